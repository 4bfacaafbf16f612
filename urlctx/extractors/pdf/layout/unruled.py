"""Finds tables that nothing marks but the alignment of their text."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from urlctx.extractors.pdf.layout.aligned import aligned_table, column_edges, has_figures, is_list
from urlctx.extractors.pdf.layout.lines import CAPTION, LABEL, MAX_LANES, Interval, by_start, covered
from urlctx.extractors.pdf.layout.regions import Region
from urlctx.extractors.pdf.model import MONO, Sheet, Span, Table

Row = list[Span]
_MATHEMATICS = re.compile("[=∑∫∏√∂∈≤≥≡→⊂⊗∞]")
_LEADER = re.compile(r"(?:\. ?){5}")


def with_unruled_tables(rows: list[Row], sheet: Sheet, mono_is_code: bool) -> Iterator[Region]:
    """The rows of a region, with those that make a table replaced by it."""
    split = [_has_cells(row, mono_is_code) for row in rows]
    for at, (above, row) in enumerate(pairwise(rows)):
        # A cell that is centred beside a taller one falls between its lines.
        if row[0].baseline - above[0].baseline < 0.9 * row[0].size and (
            row[-1].end < above[0].start or above[-1].end < row[0].start
        ):
            split[at] = split[at + 1] = True
    done = at = 0
    while at < len(rows):
        if not split[at]:
            at += 1
            continue
        end = _end_of_run(rows, split, at)
        start = _start_of_run(rows, at, end, done)
        if end - at > 1 and (table := _table(rows[start:end], sheet)):
            if start > done:
                yield rows[done:start]
            yield table
            done = end
        at = end
    if done < len(rows):
        yield rows[done:]


def _start_of_run(rows: list[Row], first: int, end: int, limit: int) -> int:
    """Take in the lines above that keep clear of the first column: tall cells, and headings over several."""
    leftmost = min((row[0] for row in rows[first:end]), key=by_start)
    start = first
    while start > max(limit, first - 8):
        above = rows[start - 1][0]
        near = (
            0 < rows[start][0].baseline - above.baseline < 2 * leftmost.size
            and above.size < 1.1 * leftmost.size
        )
        if not near or above.start < leftmost.end + leftmost.size or CAPTION.match(above.text):
            break
        start -= 1
    return start


def _has_cells(row: Row, mono_is_code: bool) -> bool:
    if len(row) < 2 or (
        mono_is_code
        and all(span.face & MONO for span in row[1:])
        and (row[0].face & MONO or row[0].text.isdigit())
    ):
        return False
    return not CAPTION.match(row[0].text) and (len(row) > 2 or not LABEL.fullmatch(row[0].text))


def _end_of_run(rows: list[Row], split: list[bool], start: int) -> int:
    """How far the columns of the row at `start` carry on. `split` says which rows have several cells."""
    size = rows[start][0].size
    lanes = _lanes(rows[start], [], size)
    end = start + 1
    for at in range(start + 1, len(rows)):
        row = rows[at]
        step = row[0].baseline - rows[at - 1][0].baseline
        widened = _lanes(row, lanes, size)
        if not 0 < step < 3.6 * size or not 1 < len(widened) <= MAX_LANES or row[0].size > 1.15 * size:
            break
        if split[at]:
            if len(widened) < 0.6 * len(lanes) and at > start + 1:
                break
            # A heading over several columns must not hide them from the rows to come.
            lanes = _lanes(row, [], size) if at == start + 1 and len(row) > len(widened) else widened
            end = at + 1
        elif len(widened) < len(lanes):
            break
        elif row[0].start >= lanes[0][1] and step < 2 * size and end == at:
            end = at + 1  # The rest of a cell that wraps.
        elif at - end >= 3:
            break
    return end


def _lanes(row: Row, known: list[Interval], size: float) -> list[Interval]:
    return covered(known + [(span.start, span.end) for span in row], 0.4 * size)


def _table(lines: list[Row], sheet: Sheet) -> Table | None:
    """Prose, formulas and labels in figures also have gaps that line up by chance, so ask for more."""
    edges = column_edges(lines)
    if not edges or is_list(lines):
        return None
    spans = [span for line in lines for span in line]
    if sum(bool(_MATHEMATICS.search(span.text) or _LEADER.search(span.text)) for span in spans) > 0.3 * len(
        lines
    ):
        return None
    columns: list[list[Span]] = [[] for _ in range(len(edges) + 1)]
    for span in spans:
        columns[bisect(edges, span.start)].append(span)
    if len(columns) == 2 and [span.text for span in columns[0]] == [
        str(at + 1) for at in range(len(columns[0]))
    ]:
        return None  # A list, numbered without full stops.
    if sum(map(_aligned_count, columns)) < 0.7 * len(spans):
        return None
    if sum(
        bisect(edges, span.start) < bisect(edges, span.end - span.size) for line in lines[2:] for span in line
    ) > 0.25 * len(lines):
        return None
    heights = [rule.at for rule in sheet.across if rule.start < edges[0] < rule.end]
    table = aligned_table(lines, edges, heights, sheet.right_to_left)
    filled = [sum(map(bool, row)) for row in table.rows]
    full_rows = sum(count > 1 for count in filled)
    if sum(filled) < 0.45 * len(filled) * len(columns) or full_rows < 0.5 * len(filled):
        return None
    plain_grid = len(lines) == len(filled) and (min(filled) == len(columns) or has_figures(lines, edges))
    enough = 2 if len(columns) > 2 and plain_grid else 3
    return table if full_rows >= enough else None


def _aligned_count(column: list[Span]) -> int:
    """How many of the spans share their start, their end or their middle with another."""
    places = [
        (round(span.start / 2), round(span.end / 2), round((span.start + span.end) / 4)) for span in column
    ]
    counts = Counter((kind, at) for place in places for kind, at in enumerate(place))
    return sum(
        any(
            counts[kind, at - 1] + counts[kind, at] + counts[kind, at + 1] > 1
            for kind, at in enumerate(place)
        )
        for place in places
    )
