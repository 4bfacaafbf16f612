"""The few stretches of each document that best answer a question, for quoting without a model."""

import re

import numpy as np

from urlctx.context.arrays import Ints, Mask
from urlctx.context.collection import Collection
from urlctx.context.excerpts import Selection
from urlctx.context.layout import NO_UNIT, Kind
from urlctx.context.relevance import Search

_LONGEST_LIST = 900
_LONGEST_PARAGRAPH = 350
_SENTENCE_CHARACTERS = 80
# A line that opens with a picture is worth quoting only with this many characters beside it.
_LEAST_CAPTION = 40
# Once a passage has a word of the question, the word counts for less, so the next answers another part.
_ANSWERED = 0.25
_LEAST_SIGNAL = 0.12
_LEAST_SHARE_OF_BEST = 0.15
# Ends in a colon, or is a word or two that a page shows as a heading without marking it as one.
_INTRODUCTION = re.compile(r".*[:：]|\**[^\W\d]{2,20}+(?: [^\W\d]{2,20}+|\.)?\**")

_Run = tuple[int, int]


def highlights(
    collection: Collection, selection: Selection, question: str, per_source: int
) -> list[list[str]]:
    """Up to `per_source` verbatim stretches of the given text of each document, in its order."""
    search = Search(collection, question)
    terms, units = search.postings
    discounts = np.ones(len(units))
    free = selection.given & (collection.kinds <= Kind.HEADING) & (collection.sizes > 0)
    for unit in np.flatnonzero(free & (collection.prose < _LEAST_CAPTION)).tolist():
        free[unit] = not collection.text_of(unit).startswith("![")
    # Bylines, captions and links match or come first as often as sentences do, but make poor quotes.
    is_label = collection.kinds >= Kind.LEAD_IN
    substance = np.where(is_label, 1, np.minimum(1, collection.prose / _SENTENCE_CHARACTERS))
    openings = collection.prominence * np.where(is_label, 0.3, substance + 0.01)
    unlinked = np.minimum(1, 0.4 + 2 * collection.prose / (collection.ends - collection.starts))

    runs: list[list[_Run]] = [[] for _ in collection.documents]
    scores = search.scores()
    spans = [collection.units_of(source) for source in range(len(runs))]
    bests = [(scores[span] * free[span]).max(initial=0) for span in spans]
    relevant = scores >= _LEAST_SHARE_OF_BEST * np.array(bests)[collection.sources]
    relevant &= _matched(collection, units)
    for _ in range(min(per_source, collection.count)):
        for source, span in enumerate(spans):
            if bests[source] >= _LEAST_SIGNAL:
                worth = (scores[span] * unlinked[span] + 0.05 * openings[span]) * relevant[span] * free[span]
            else:
                worth = openings[span] * free[span]
            if not worth.any():
                continue
            first, last = _run_around(collection, selection, free, span.start + int(worth.argmax()))
            runs[source].append((first, last))
            free[first : last + 1] = False
            answered = np.isin(terms, terms[(units >= first) & (units <= last)])
            discounts[answered & (collection.sources[units] == source)] *= _ANSWERED
        scores = search.scores(discounts)

    return [
        [
            document.text[collection.starts[first] : selection.ends[last]]
            for first, last in sorted(_with_table_headers(collection, selection, found, per_source))
        ]
        for document, found in zip(collection.documents, runs, strict=True)
    ]


def _matched(collection: Collection, units: Ints) -> Mask:
    """`units` and what comes directly under them. A header brings its rows only if no row matches itself."""
    has_term = np.bincount(units, minlength=collection.count) > 0
    is_line = collection.kinds == Kind.LINE
    outdone = is_line & np.isin(collection.sources, collection.sources[is_line & has_term])
    matched: Mask = has_term | (collection.parents != NO_UNIT) & has_term[collection.parents] & ~outdone
    return matched


def _run_around(collection: Collection, selection: Selection, free: Mask, unit: int) -> _Run:
    """`unit` alone; or, if it introduces something or directly follows what does, the two together."""
    kinds, parents = collection.kinds, collection.parents
    follows_label = parents[unit] == unit - 1 != NO_UNIT and free[unit - 1] and kinds[unit] < Kind.LEAD_IN
    first = unit - 1 if follows_label else unit
    if kinds[first] == Kind.LINE or (
        kinds[first] < Kind.LEAD_IN and not _INTRODUCTION.fullmatch(collection.text_of(first))
    ):
        return unit, unit
    source = int(collection.sources[unit])
    text = collection.documents[source].text
    last = unit
    for following in range(unit + 1, collection.bounds[source + 1]):
        previous, kind = following - 1, kinds[following]
        available = free[following] or (
            selection.given[following] and kind in (Kind.TABLE_HEADER, Kind.FENCE)
        )
        if not available or selection.ends[previous] < collection.ends[previous]:
            break
        if kind == Kind.HEADING and (kinds[previous] != Kind.HEADING or parents[following] < first):
            break
        on_own_line = "\n" in text[collection.ends[previous] : collection.starts[following]]
        in_list = on_own_line and collection.passages[following] == collection.passages[previous]
        longest = _LONGEST_LIST if in_list or kinds[previous] >= Kind.LEAD_IN else _LONGEST_PARAGRAPH
        if collection.ends[following] - collection.starts[first] > longest:
            break
        # A stretch ends neither on a label nor inside a code block, whose lines depend on its last.
        closes_code = kind == Kind.FENCE and parents[previous] == following
        if closes_code or (kind < Kind.LEAD_IN and parents[following] < following):
            last = following
    return first, last


def _with_table_headers(
    collection: Collection, selection: Selection, runs: list[_Run], limit: int
) -> list[_Run]:
    """A row means little without its header, which joins the row if they touch, else takes a spare place."""
    headed = []
    spare = limit - len(runs)
    shown: set[int] = set()
    for first, last in sorted(runs):
        header = int(collection.parents[first])
        needs_header = header != NO_UNIT and collection.kinds[header] == Kind.TABLE_HEADER
        if needs_header and header not in shown and selection.given[header]:
            if header == first - 1:
                first = header
            elif spare:
                headed.append((header, header))
                spare -= 1
            shown.add(header)
        headed.append((first, last))
        shown.update(range(first, last + 1))
    return headed
