"""Searches the text that a model was given for a claim's words and numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

import numpy as np

from urlctx.context import numerals
from urlctx.context.arrays import Floats, Hashes, Ints, Mask, changes, ranges, sums
from urlctx.context.collection import Collection, Postings, rarity
from urlctx.context.excerpts import Selection
from urlctx.context.index import term_keys
from urlctx.context.stopwords import URL, content_words
from urlctx.context.terms import find_terms

_MOST_QUOTES = 3
_MOST_UNITS_READ_FOR_A_NUMBER = 200
LEN = 0.1
FURTHER = 0.06


@dataclass(frozen=True)
class Match:
    """The units of one source that best cover a claim. `covered` marks the claim's terms that they hold."""

    source: int
    units: list[int]
    covered: Mask


@dataclass(frozen=True)
class Trace:
    """Where one claim's terms occur. `weights` sum to 1, and `words` is the claim's length in content words."""

    words: float
    weights: Floats
    postings: Postings
    in_titles: Mask
    collection: Collection
    brevity: Floats

    def likeliest_sources(self, wanted: Mask | Floats) -> Floats:
        """For each source, the share of the `wanted` terms that its best unit holds."""
        terms, units = self.postings
        scores = sums(units, (self.weights * wanted)[terms], self.collection.count + 1)
        best: Floats = np.maximum.reduceat(scores, self.collection.bounds)[:-1]
        return best * (np.diff(self.collection.bounds) > 0)

    def found_in(self, sources: Sequence[int]) -> Mask:
        """The terms that occur anywhere in `sources`."""
        terms, units = self.postings
        chosen = np.zeros(len(self.in_titles), np.bool_)
        chosen[list(sources)] = True
        return np.bincount(terms[chosen[self.collection.sources[units]]], minlength=len(self.weights)) > 0

    def match(self, source: int, wanted: Mask) -> Match:
        """Cover the `wanted` terms greedily with units of `source`."""
        span = self.collection.units_of(source)
        inside = (self.postings.units >= span.start) & (self.postings.units < span.stop)
        terms, units = self.postings.terms[inside], self.postings.units[inside] - span.start
        brevity = self.brevity[span]
        # Terms that are not wanted, or are covered by now, still break ties in favour of the right context.
        context = 0.15 * sums(units, self.weights[terms], len(brevity))
        covered = np.zeros(len(self.weights), np.bool_)
        chosen: list[int] = []
        while len(chosen) < _MOST_QUOTES:
            gains = sums(units, (self.weights * (wanted & ~covered))[terms], len(brevity))
            best = int(((gains + context) * brevity * (gains > 0)).argmax())
            if chosen and gains[best] < FURTHER:
                break
            chosen.append(span.start + best)
            if len(chosen) < _MOST_QUOTES:
                covered[terms[units == best]] = True
        return Match(source, chosen, covered | self.in_titles[source])


class Evidence:
    """The given text of a collection."""

    def __init__(self, collection: Collection, selection: Selection) -> None:
        self.collection = collection
        self.selection = selection
        self._given_count = int(selection.given.sum())
        self._brevity = (collection.sizes + 20.0) ** -LEN
        self._clipped = np.flatnonzero(selection.ends < collection.ends).tolist()

    def quote(self, unit: int) -> str:
        """What the model saw of `unit`."""
        return self.collection.text_of(unit)[: self.selection.ends[unit] - self.collection.starts[unit]]

    def traces(self, claims: Sequence[str]) -> Iterator[Trace]:
        """A trace for each claim, from one search for all of them."""
        # A claim made of nothing but stop words can still be a quotation.
        texts = [
            content if any(map(str.isalnum, content)) else claim
            for claim, content in zip(claims, content_words(list(claims)), strict=True)
        ]
        found = find_terms(texts)
        keys, numbers = np.unique(term_keys(found.hashes), return_inverse=True)
        postings = self._lookup(keys)
        counts = np.bincount(postings.terms, minlength=len(keys))
        firsts = np.cumsum(counts) - counts
        rarities = rarity(np.maximum(counts, 1), self._given_count + SMOOTH)
        new = changes(postings.terms) | changes(self.collection.sources[postings.units])
        spread = np.bincount(postings.terms[new], minlength=len(keys))
        rarities *= 1 - SPREAD * np.maximum(spread - 1, 0) / len(self.collection.documents)
        in_titles = self._in_titles(keys)

        order = np.lexsort((numbers, found.owners))
        order = order[changes(found.owners[order]) | changes(numbers[order])]
        order = order[np.argsort(found.positions[order], kind="stable")]
        for own in np.split(order, found.owners[order].searchsorted(np.arange(1, len(texts)))):
            terms = numbers[own]
            weights = found.weights[own] * rarities[terms]
            units = postings.units[ranges(firsts[terms], counts[terms])]
            yield Trace(
                words=float(found.weights[own].sum()),
                weights=weights / weights.sum(),
                postings=Postings(np.repeat(np.arange(len(terms)), counts[terms]), units),
                in_titles=in_titles[:, terms],
                collection=self.collection,
                brevity=self._brevity,
            )

    def has_number(self, readings: numerals.Readings, matches: Sequence[Match]) -> bool:
        """Whether a source of `matches` states the number anywhere in what was given of it."""
        return any(readings & _values(text) for text in self._places(readings, matches))

    def _places(self, readings: numerals.Readings, matches: Sequence[Match]) -> Iterable[str]:
        yield from (self.quote(unit) for match in matches for unit in match.units)
        clues = find_terms(numerals.clues(readings))
        # A clue's first term is the whole of it; the rest are stems.
        keys = term_keys(clues.hashes[np.unique(clues.owners, return_index=True)[1]])
        for match in matches:
            document = self.collection.documents[match.source]
            yield f"{document.title} | {document.metadata.date or ''}"
            units = (
                self.collection.indexes[match.source].lookup(keys)[1] + self.collection.bounds[match.source]
            )
            units = units[self.selection.given[units]][:_MOST_UNITS_READ_FOR_A_NUMBER]
            yield from map(self.quote, units.tolist())

    def _lookup(self, keys: Hashes) -> Postings:
        terms, units = self.collection.lookup(keys)
        given = self.selection.given[units]
        for unit in self._clipped:
            seen = term_keys(find_terms([self.quote(unit)]).hashes)
            given[units == unit] &= np.isin(keys[terms[units == unit]], seen)
        return Postings(terms[given], units[given])

    def _in_titles(self, keys: Hashes) -> Mask:
        titles = find_terms([document.title[:200] for document in self.collection.documents])
        held = np.zeros((len(self.collection.documents), len(keys) + 1), np.bool_)
        title_keys = term_keys(titles.hashes)
        shared = np.isin(title_keys, keys)
        held[titles.owners[shared], keys.searchsorted(title_keys[shared])] = True
        return held


SMOOTH = 20
SPREAD = 0.0
_values = numerals.values
