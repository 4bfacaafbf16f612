"""The few stretches of each document that best answer a question, for quoting without a model."""

import numpy as np

from urlctx.context.arrays import Mask
from urlctx.context.collection import Collection
from urlctx.context.excerpts import Selection
from urlctx.context.layout import NO_UNIT, Kind
from urlctx.context.relevance import Search

_LONGEST_LIST = 900
_LONGEST_PARAGRAPH = 350
_SENTENCE_CHARACTERS = 80
# Once a passage has a word of the question, the word counts for less, so the next answers another part.
_ANSWERED = 0.25
_LEAST_SIGNAL = 0.12
_LEAST_SHARE_OF_BEST = 0.25

_Run = tuple[int, int]


def highlights(
    collection: Collection, selection: Selection, question: str, per_source: int
) -> list[list[str]]:
    """Up to `per_source` verbatim stretches of the given text of each document, in its order."""
    search = Search(collection, question)
    terms, units = search.postings
    discounts = np.ones(len(units))
    free = selection.given & (collection.kinds <= Kind.HEADING) & (collection.sizes > 0)
    # Bylines, captions and buttons often come first, but a whole sentence is a better opening.
    substance = np.minimum(1, (collection.ends - collection.starts) / _SENTENCE_CHARACTERS)
    openings = collection.prominence * np.where(collection.kinds == Kind.HEADING, 0.6, substance)

    runs: list[list[_Run]] = [[] for _ in collection.documents]
    scores = search.scores()
    spans = [collection.units_of(source) for source in range(len(runs))]
    bests = [(scores[span] * free[span]).max(initial=0) for span in spans]
    relevant = scores >= _LEAST_SHARE_OF_BEST * np.array(bests)[collection.sources]
    # A row or a line of code stands alone: those that merely lie beside a match are not of interest.
    is_line, has_term = collection.kinds == Kind.LINE, np.bincount(units, minlength=collection.count) > 0
    relevant &= ~is_line | has_term | ~np.isin(collection.sources, collection.sources[is_line & has_term])
    for _ in range(min(per_source, collection.count)):
        for source, span in enumerate(spans):
            if bests[source] >= _LEAST_SIGNAL:
                worth = (scores[span] + 0.05 * openings[span]) * relevant[span] * free[span]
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


def _run_around(collection: Collection, selection: Selection, free: Mask, unit: int) -> _Run:
    """`unit` alone; or, if it is or directly follows a heading, the heading with what comes under it."""
    kinds, parents = collection.kinds, collection.parents
    first = unit
    if parents[unit] == unit - 1 != NO_UNIT and free[unit - 1] and kinds[unit] < Kind.LEAD_IN:
        first = unit - 1
    last = unit
    if kinds[first] < Kind.LEAD_IN:
        return first, last
    stop = collection.bounds[collection.sources[unit] + 1]
    while last + 1 < stop and selection.given[last + 1] and selection.ends[last] == collection.ends[last]:
        following = last + 1
        text = collection.documents[collection.sources[unit]].text
        on_own_line = "\n" in text[collection.ends[last] : collection.starts[following]]
        in_list = on_own_line and collection.passages[following] == collection.passages[last]
        opens_body = kinds[last] >= Kind.LEAD_IN
        length = collection.ends[following] - collection.starts[first]
        if parents[following] < first or kinds[following] >= Kind.FENCE:
            break
        if not free[following] and kinds[following] != Kind.TABLE_HEADER:
            break
        if kinds[following] == Kind.HEADING and not opens_body:
            break
        if length > (_LONGEST_LIST if in_list or opens_body else _LONGEST_PARAGRAPH):
            break
        last = following
    while last > first and kinds[last] >= Kind.LEAD_IN:
        last -= 1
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
