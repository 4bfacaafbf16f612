"""Shares an allowance of tokens among documents, and writes out what each gets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from urlctx.context.arrays import Floats, Ints, Mask, changes, sums
from urlctx.context.collection import Collection
from urlctx.context.layout import NO_UNIT, Kind
from urlctx.context.markup import GAP

_PROMINENCE_WEIGHT = 0.25
_GUARANTEED_PART = 0.5
_SHORTEST_CLIP = 12
_SEPARATOR_TOKENS = 1.0


@dataclass(frozen=True)
class Selection:
    """Which units the model is given, and where each ends: a unit too long for its share is clipped."""

    given: Mask
    ends: Ints


class Excerpter:
    """Ranks units once, so that trying one allowance after another is cheap.

    A step adds one unit with whatever it depends on and is not yet in. Each document takes its own steps,
    best first, up to a guaranteed floor. Above the floors, the best steps win wherever they are.
    """

    def __init__(self, collection: Collection, relevance: Floats, tokens: Sequence[float], room: int) -> None:
        """`tokens` is roughly what each whole document costs, and `room` what all may cost together."""
        self._collection = collection
        lengths = (collection.ends - collection.starts).astype(np.float64)
        count = len(collection.documents)
        self._rates = np.array(tokens) / np.maximum(1, sums(collection.sources, lengths, count))
        self._costs = lengths * self._rates[collection.sources] + _SEPARATOR_TOKENS

        self._is_body = collection.kinds < Kind.HEADING
        priority = relevance + _PROMINENCE_WEIGHT * collection.prominence
        self._order = np.lexsort((-priority, collection.sources))
        self._steps = _first_steps(collection, self._order)
        step_costs = sums(self._steps, self._costs, collection.count)
        # Steps are ordered by document, like units, so `sources` and `bounds` hold for them too.
        self._spent = np.concatenate([[0], np.cumsum(step_costs)])
        self._floors = _floors(self._spent, collection.bounds, room)

        above_floor = (
            self._spent[1:] - (self._spent[collection.bounds[:-1]] + self._floors)[collection.sources]
        )
        contested = np.flatnonzero(above_floor > 0)
        contested = contested[np.argsort(-priority[self._order[contested]], kind="stable")]
        self._bidders = collection.sources[contested]
        self._bids = np.minimum(step_costs, above_floor)[contested]
        self._bids_before = np.cumsum(self._bids) - self._bids
        self.total = float(self._spent[-1])

    def select(self, allowance: float) -> Selection:
        """The best units that cost about `allowance` tokens in all."""
        collection = self._collection
        spare = allowance - self._floors.sum()
        if spare < 0:
            shares = self._floors * allowance / self._floors.sum()
        else:
            won = np.clip(spare - self._bids_before, 0, self._bids)
            shares = self._floors + sums(self._bidders, won, len(self._floors))
        firsts = collection.bounds[:-1]
        stops = self._spent.searchsorted(self._spent[firsts] + shares + 1e-6, "right") - 1
        given = self._steps < stops[collection.sources]
        ends = collection.ends.copy()
        has_body = sums(collection.sources, given & self._is_body, len(firsts)) > 0
        for source in np.flatnonzero(~has_body & (stops < collection.bounds[1:])).tolist():
            step = int(stops[source])
            self._clip(step, shares[source] - self._spent[step] + self._spent[firsts[source]], given, ends)
        return Selection(given, ends)

    def _clip(self, step: int, share: float, given: Mask, ends: Ints) -> None:
        """Give the start of its next unit to a source that would otherwise say nothing."""
        collection = self._collection
        unit = int(self._order[step])
        source = collection.sources[unit]
        frames = np.flatnonzero(self._steps == step)
        frames = frames[frames != unit]
        if self._costs[frames].sum() > 0.75 * share:
            frames = frames[collection.kinds[frames] == Kind.PAGE_MARK]
        length = int((share - self._costs[frames].sum() - _SEPARATOR_TOKENS) / self._rates[source])
        if length < _SHORTEST_CLIP:
            return
        text = collection.text_of(unit)
        if length < len(text):
            space = text.rfind(" ", length // 2, length + 1)
            # Half a number would be a wrong number.
            text = text[:space].rstrip() if space > 0 else text[:length].rstrip("0123456789.,")
        if text:
            given[frames] = given[unit] = True
            ends[unit] = collection.starts[unit] + len(text)


def write_out(collection: Collection, selection: Selection) -> list[str]:
    """The text that is given of each document, with a mark wherever something is left out."""
    units = np.flatnonzero(selection.given)
    clipped = selection.ends[units] < collection.ends[units]
    opens_run = changes(units - np.arange(len(units))) | changes(collection.sources[units])
    opens_run[1:] |= clipped[:-1]
    firsts, lasts = units[opens_run], units[np.roll(opens_run, -1)]
    pieces: list[list[str]] = [[] for _ in collection.documents]
    for source, start, end, after_gap in zip(
        collection.sources[firsts].tolist(),
        collection.starts[firsts].tolist(),
        selection.ends[lasts].tolist(),
        (firsts > collection.bounds[collection.sources[firsts]]).tolist(),
        strict=True,
    ):
        text = collection.documents[source].text
        if after_gap:
            pieces[source].append(GAP)
        pieces[source].append(text[_with_indent(text, start) : end])
    for source, piece in enumerate(pieces):
        first, last = collection.bounds[source], collection.bounds[source + 1] - 1
        if first <= last and (not selection.given[last] or selection.ends[last] < collection.ends[last]):
            piece.append(GAP)
    return ["\n".join(piece) for piece in pieces]


def _with_indent(text: str, start: int) -> int:
    before = text[max(0, start - 80) : start].rstrip(" \t")
    return max(0, start - 80) + len(before) if before.endswith("\n") else start


def _first_steps(collection: Collection, order: Ints) -> Ints:
    """For each unit, the first step that needs it: its own, or that of a unit which it frames."""
    steps = np.empty(collection.count, np.int64)
    steps[order] = np.arange(collection.count)
    for links in (collection.parents, collection.page_marks):
        units = np.flatnonzero(links != NO_UNIT)
        while len(units := units[steps[units] < steps[links[units]]]):
            np.minimum.at(steps, links[units], steps[units])
            frames = links[units]
            units = frames[changes(frames) & (links[frames] != NO_UNIT)]
    return steps


def _floors(spent: Floats, bounds: Ints, room: int) -> Floats:
    """What each document is sure of: all of it if that is within an even share, else part of such a share."""
    totals = np.diff(spent[bounds])
    even = float(room)
    left = float(room)
    for waiting, total in zip(range(len(totals), 0, -1), np.sort(totals).tolist(), strict=True):
        even = left / waiting
        if total > even:
            break
        left -= total
    return np.where(totals <= even, totals, _GUARANTEED_PART * even)
