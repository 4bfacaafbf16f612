"""Where one claim's terms occur, and the units of a source that cover them best."""

from dataclasses import dataclass

import numpy as np

from urlctx.context.arrays import Floats, Mask, sums
from urlctx.context.collection import Collection, Postings

_MOST_QUOTES = 3
# By chance alone, three units cover much of any claim, so only the first two count as evidence.
_COUNTED_QUOTES = 2
_LEAST_FURTHER_GAIN = 0.06
_NEARBY_UNITS = 3
_CONTEXT_WEIGHT = 0.15


@dataclass(frozen=True)
class Match:
    """The units of one source that best cover a claim, best first.

    `quoted` marks the claim's terms in those units, and `nearby` those around the best one, such as the
    rest of its list. Both include the source's title.
    """

    source: int
    units: list[int]
    quoted: Mask
    nearby: Mask


@dataclass(frozen=True)
class Trace:
    """One claim's terms. `weights` sum to 1, and `words` is the claim's length in content words.

    `in_sources` and `in_titles` have a row for each source and a column for each term. `clauses` has a row
    for each clause, which marks the terms that no other clause has.
    """

    collection: Collection
    words: float
    weights: Floats
    numeric: Mask
    postings: Postings
    in_sources: Mask
    in_titles: Mask
    clauses: Mask

    def share(self, *matches: Match) -> float:
        """How much of the claim the `matches` hold together, from 0 to 1."""
        return float(self.held(*matches).sum())

    def held(self, *matches: Match) -> Floats:
        """What each term adds to the share of the `matches`."""
        quoted = np.logical_or.reduce([match.quoted for match in matches])
        nearby = np.logical_or.reduce([match.nearby for match in matches])
        held: Floats = self.weights * (0.6 * quoted + 0.4 * nearby)
        return held

    def best_by_source(self, wanted: Mask | Floats) -> Floats:
        """For each source, the share of the `wanted` terms that its best unit holds."""
        terms, units = self.postings
        bounds = self.collection.bounds
        scores = sums(units, (self.weights * wanted)[terms], self.collection.count + 1)
        best: Floats = np.maximum.reduceat(scores, bounds)[:-1] * (bounds[1:] > bounds[:-1])
        return best

    def match(self, source: int, wanted: Mask) -> Match:
        """Cover the `wanted` terms greedily with units of `source`, which must hold at least one."""
        span = self.collection.units_of(source)
        inside = (self.postings.units >= span.start) & (self.postings.units < span.stop)
        terms, units = self.postings.terms[inside], self.postings.units[inside] - span.start
        brevity = (self.collection.sizes[span] + 20.0) ** -0.1
        # Terms that are not wanted, or are covered by now, still favour a unit on the right subject.
        context = _CONTEXT_WEIGHT * sums(units, self.weights[terms], len(brevity))
        open_weights = self.weights * wanted
        quoted = self.in_titles[source].copy()
        chosen: list[int] = []
        while len(chosen) < _MOST_QUOTES:
            gains = sums(units, open_weights[terms], len(brevity))
            best = int(((gains + context) * brevity * (gains > 0)).argmax())
            if chosen and gains[best] < _LEAST_FURTHER_GAIN:
                break
            chosen.append(best)
            held = terms[units == best]
            open_weights[held] = open_weights[self.in_titles[source]] = 0
            quoted[held] |= len(chosen) <= _COUNTED_QUOTES

        passages = self.collection.passages[span]
        around = (np.abs(units - chosen[0]) <= _NEARBY_UNITS) | (passages[units] == passages[chosen[0]])
        nearby = self.in_titles[source].copy()
        nearby[terms[around]] = True
        return Match(source, [span.start + unit for unit in chosen], quoted, nearby)
