"""Puts a sheet into reading order, by cutting it into bands and the bands into columns.

Geometry says where a cut is possible. The order in which the file draws its text says whether the
cut is meant: it goes down columns of running text, but across the rows of a table or a list.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import attrgetter

import msgspec

from urlctx.extractors.pdf.layout.aligned import has_figures
from urlctx.extractors.pdf.layout.lines import (
    LABEL,
    MAX_LANES,
    Interval,
    as_drawn,
    by_order,
    covered,
    side_by_side,
    typical_size,
)
from urlctx.extractors.pdf.model import Span, Table

# Rows of spans to be read from top to bottom, or a finished table.
Region = list[list[Span]] | Table
_MAX_DEPTH = 12


class _Piece(msgspec.Struct):
    """A table, or spans that are drawn one after the other, each under the last. No cut goes through it."""

    spans: list[Span]
    order: int
    start: float
    end: float
    top: float
    bottom: float
    table: Table | None = None


def reading_order(spans: list[Span], tables: list[Table]) -> list[Region]:
    """The regions of a sheet, in the order in which they are read."""
    pieces = [_piece(stack) for stack in _stacks(spans)] + [_piece(table.spans, table) for table in tables]
    gutter = 0.6 * typical_size(spans) if spans else 0
    return _arrange(pieces, gutter, 0)


def _stacks(spans: list[Span]) -> list[list[Span]]:
    stacks = [spans[:1]] if spans else []
    for above, span in pairwise(spans):
        size = span.size
        under = 0.5 * size < span.baseline - above.baseline < 1.9 * size
        # Lines of very different widths may be a title and the first column under it.
        if (
            under
            and span.start < above.end
            and above.start < span.end
            and abs(above.size - size) < 0.15 * size
        ):
            stacks[-1].append(span)
        else:
            stacks.append([span])
    return stacks


def _piece(spans: list[Span], table: Table | None = None) -> _Piece:
    if len(spans) == 1:
        span = spans[0]
        return _Piece(spans, span.order, span.start, span.end, span.top, span.bottom, table)
    ends = sorted([span.end for span in spans])
    # One line that runs over the margin should not close the gutter.
    end = ends[-2] if len(spans) > 4 and not table else ends[-1]
    first, last = (
        (min(spans, key=attrgetter("baseline")), max(spans, key=attrgetter("baseline")))
        if table
        else (spans[0], spans[-1])
    )
    return _Piece(spans, first.order, min([span.start for span in spans]), end, first.top, last.bottom, table)


def _arrange(pieces: list[_Piece], gutter: float, depth: int) -> list[Region]:
    regions: list[Region] = []
    flowing: list[list[Span]] = []
    for group in _groups(_bands(pieces), gutter):
        for part, sides in _parts(group, gutter):
            found = (
                [region for side in sides for region in _arrange(side, gutter, depth + 1)]
                if sides and depth < _MAX_DEPTH
                else None
            )
            if found is None and not any(piece.table for piece in part):
                flowing += _rows(part)
                continue
            if flowing:
                regions.append(flowing)
                flowing = []
            regions += found or [
                piece.table or side_by_side(piece.spans) for piece in sorted(part, key=by_order)
            ]
    return [*regions, flowing] if flowing else regions


def _bands(pieces: list[_Piece]) -> list[list[_Piece]]:
    bands: list[list[_Piece]] = []
    bottom = 0.0
    for piece in sorted(pieces, key=attrgetter("top")):
        if bands and piece.top < bottom:
            bands[-1].append(piece)
            bottom = max(bottom, piece.bottom)
        else:
            bands.append([piece])
            bottom = piece.bottom
    return bands


def _lanes(pieces: list[_Piece], gutter: float, known: list[Interval] | None = None) -> list[Interval]:
    return covered([(piece.start, piece.end) for piece in pieces] + (known or []), gutter)


def _groups(bands: list[list[_Piece]], gutter: float) -> list[list[list[_Piece]]]:
    """Runs of bands that one gutter runs through; other bands stand alone."""
    groups: list[list[list[_Piece]]] = []
    start = 0
    while start < len(bands):
        lanes, end = _lanes(bands[start], gutter), start + 1
        while end < len(bands) and (widened := _widened(lanes, bands[end], gutter)):
            lanes, end = widened, end + 1
        # A column may begin higher than its neighbour. Asked sooner, a title could narrow the gutter.
        while groups and len(groups[-1]) == 1 and (widened := _widened(lanes, groups[-1][0], gutter)):
            groups.pop()
            lanes, start = widened, start - 1
        groups.append(bands[start:end])
        start = end
    return groups


def _widened(lanes: list[Interval], band: list[_Piece], gutter: float) -> list[Interval]:
    """The lanes with the band in them, or none if it closes their gutter."""
    if not 1 < len(lanes) <= MAX_LANES:
        return []
    widened = _lanes(band, gutter, lanes)
    return widened if len(widened) > 1 and _keeps_main_gutter(lanes, widened) else []


def _keeps_main_gutter(lanes: list[Interval], widened: list[Interval]) -> bool:
    """A lane beside bullets or line numbers does not hold bands together once the others have closed."""
    if len(widened) >= len(lanes):
        return True
    widest = max(end - start for start, end in widened)
    return widest < 0.8 * (widened[-1][1] - widened[0][0])


def _parts(group: list[list[_Piece]], gutter: float) -> Iterator[tuple[list[_Piece], list[list[_Piece]]]]:
    """The parts of a group from top to bottom, each with its columns if it has any."""
    if len(group) == 1 and len(group[0]) == 1:
        yield group[0], []
        return
    inner = [piece.order for band in group[1:-1] for piece in band]
    head = group[:1] if len(group) > 1 and _stands_apart(group[0], group[1], inner) else []
    foot = group[-1:] if len(group) > 1 + len(head) and _stands_apart(group[-1], group[-2], inner) else []
    group = group[len(head) : len(group) - len(foot)]
    yield from ((band, []) for band in head)
    parts = _divided_as_drawn(group)
    whole = [piece for band in group for piece in band]
    if len(parts) > 3 and (sides := _interleaved_columns(whole, gutter)):
        yield whole, sides
    else:
        # Several low parts with columns are the rows of a table whose cells wrap.
        is_table = sum(len(_lanes(part, gutter)) > 1 for part in parts) > 2
        for part in parts:
            yield part, [] if is_table and _is_row(part, gutter) else _columns(part, gutter)
    yield from ((band, []) for band in foot)


def _is_row(part: list[_Piece], gutter: float) -> bool:
    is_low = all(len(piece.spans) < 16 and not piece.table for piece in part)
    return is_low and len(part) <= 2 * len(_lanes(part, gutter))


def _stands_apart(band: list[_Piece], neighbour: list[_Piece], inner_orders: list[int]) -> bool:
    """Whether a band is a header or footer: one line, at some distance or drawn out of turn."""
    if any(len(piece.spans) > 1 for piece in band):
        return False
    below = min(piece.top for piece in neighbour) - max(piece.bottom for piece in band)
    above = min(piece.top for piece in band) - max(piece.bottom for piece in neighbour)
    if max(above, below) > 1.8 * band[0].spans[0].size:
        return True
    if below > above:
        return bool(inner_orders) and min(map(by_order, band)) > max(inner_orders)
    return bool(inner_orders) and max(map(by_order, band)) < min(inner_orders)


def _divided_as_drawn(group: list[list[_Piece]]) -> list[list[_Piece]]:
    """Divide the bands wherever everything above is drawn before everything below."""
    latest = accumulate((max(map(by_order, band)) for band in group), max)
    earliest = list(accumulate((min(map(by_order, band)) for band in reversed(group)), min))[::-1]
    parts = [list(group[0])]
    for band, before, after in zip(group[1:], latest, earliest[1:], strict=False):
        if before < after:
            parts.append([])
        parts[-1] += band
    return parts


def _columns(part: list[_Piece], gutter: float) -> list[list[_Piece]]:
    """The two sides of the gutter that drawing crosses least, unless the part is read across it."""
    if len(part) < 2 or len(lanes := _lanes(part, gutter)) < 2:
        return []
    edges = [start for start, _ in lanes[1:]]
    crossings = [0] * len(edges)
    for before, after in pairwise(sorted(part, key=by_order)):
        if abs(before.spans[-1].baseline - after.spans[0].baseline) < before.spans[-1].size:
            for edge in range(bisect(edges, before.start), bisect(edges, after.start)):
                crossings[edge] += 1
    best = min(range(len(edges)), key=lambda at: (crossings[at], lanes[at][1] - lanes[at + 1][0]))
    sides = [[piece for piece in part if (piece.start >= edges[best]) == later] for later in (False, True)]
    if any(piece.table for piece in part):
        return sides
    first, second = ([span for piece in side for span in piece.spans] for side in sides)
    fewer, more = sorted(len({round(span.baseline) for span in side}) for side in (first, second))
    # One line beside a few is a row of a table or a list, whose other cell wraps.
    if (fewer == 1 and (crossings[best] or more < 10)) or crossings[best] > 1 + fewer / 4:
        return []
    return [] if _pairs_up(first, second, edges) else sides


def _pairs_up(first: list[Span], second: list[Span], edges: list[float]) -> bool:
    """Whether two sides are labels and their values, although one was drawn after the other."""
    if sum(len(span.text) for span in first) > 40 * len(first) and sum(
        len(span.text) for span in second
    ) > 12 * len(second):
        return False
    rows = side_by_side(first + second)
    if sum(len(row) > 1 for row in rows) < 0.8 * min(len(side_by_side(first)), len(side_by_side(second))):
        return False
    labels = sum(span.text.endswith((":", "：")) or bool(LABEL.fullmatch(span.text)) for span in first)
    short = sum(len(span.text) for span in first + second) < 20 * len(first + second)
    return (
        len(rows) == 1
        or labels >= 0.6 * len(first)
        or ((short or len(edges) == 1) and has_figures(rows, edges))
    )


def _interleaved_columns(pieces: list[_Piece], gutter: float) -> list[list[_Piece]]:
    """Columns of running text that are drawn line by line across the page, as scanners' text layers are."""
    lanes = _lanes(pieces, gutter)
    widths = [end - start for start, end in lanes]
    if len(lanes) < 2 or min(widths) < max(12 * gutter, 0.7 * max(widths)):
        return []
    starts = [start for start, _ in lanes]
    sides: list[list[_Piece]] = [[] for _ in lanes]
    for piece in pieces:
        sides[bisect(starts, piece.start) - 1].append(piece)
    for side, width in zip(sides, widths, strict=True):
        spans = [span for piece in side for span in piece.spans]
        full = sum(span.end - span.start > 0.7 * width and len(span.text) > 15 for span in spans)
        # Running text seldom starts a line with a capital or a digit; the cells of a table do.
        fresh = sum(span.text[:1].isupper() or span.text[:1].isdigit() for span in spans)
        if (
            full < max(4, 0.6 * len(spans))
            or (fresh > 0.6 * len(spans) and len(spans) < 12)
            or len(side) < len(spans) / 2
        ):
            return []
    return sides


def _rows(part: list[_Piece]) -> list[list[Span]]:
    """The rows of a part that could not be cut."""
    if len(part) == 1:
        return [[span] for span in part[0].spans]
    wide = (
        piece for piece in part if len(piece.spans) > 1 and piece.end - piece.start > 6 * piece.spans[0].size
    )
    tall = sorted(wide, key=attrgetter("top"))
    overlapping = any(
        after.top < min(before.bottom, after.bottom) - 1.5 * after.spans[0].size
        for before, after in pairwise(tall)
    )
    if overlapping and len(_lanes(part, 1)) == 1:
        # Text flows around a box, or something reaches across columns. Sorting would shuffle the lines,
        # so keep to the drawing order.
        return as_drawn(sorted((span for piece in part for span in piece.spans), key=by_order))
    return side_by_side(span for piece in part for span in piece.spans)
