"""Finds the tables whose cells are boxed in by drawn lines."""

from bisect import bisect, bisect_left
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from urlctx.extractors.pdf.layout.aligned import aligned_table, column_edges, has_figures, is_list, split_rows
from urlctx.extractors.pdf.layout.lines import NUMBER, as_line, covered, side_by_side
from urlctx.extractors.pdf.layout.unclaimed import Unclaimed
from urlctx.extractors.pdf.model import Rule, Sheet, Span, Table

_TOUCH = 3.0
# A merged cell is repeated in each place that it covers, unless it is long.
_MAX_REPEATED = 80

Cell = tuple[int, int, int, int]  # first row, first column, last row, last column


def grid_tables(sheet: Sheet, free: Unclaimed) -> Iterator[Table]:
    """The sheet's grids. The caller claims the spans of each before asking for the next."""
    # Small grids first, so that a frame around the page does not swallow the tables in it.
    for across, down in sorted(
        _networks(sheet.across, sheet.down), key=lambda pair: pair[0][-1].at - pair[0][0].at
    ):
        xs = _distinct(
            [rule.at for rule in down] + [min(r.start for r in across), max(r.end for r in across)]
        )
        ys = _distinct([rule.at for rule in across] + [min(r.start for r in down), max(r.end for r in down)])
        if len(xs) < 3 or len(ys) < 2:
            continue
        spans = free.within(xs[0], xs[-1], ys[0], ys[-1])
        if len(spans) > 1 and (table := _grid_table(_Grid(xs, ys, across, down), spans, sheet.right_to_left)):
            yield table


def _networks(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that touch one another."""
    if not down:
        return
    y, left, right = np.array(across).T[:, :, None]
    x, top, bottom = np.array(down).T
    touch = (left - _TOUCH <= x) & (x <= right + _TOUCH) & (top - _TOUCH <= y) & (y <= bottom + _TOUCH)
    unvisited = touch.any(axis=1)
    while unvisited.any():
        rows = np.arange(len(across)) == unvisited.argmax()
        while True:
            columns = touch[rows].any(axis=0)
            grown = touch[:, columns].any(axis=1)
            if (grown == rows).all():
                break
            rows = grown
        unvisited &= ~rows
        yield [across[at] for at in np.flatnonzero(rows)], [down[at] for at in np.flatnonzero(columns)]


def _distinct(positions: list[float]) -> list[float]:
    return [(start + end) / 2 for start, end in covered([(at, at) for at in positions], 1.5 * _TOUCH)]


class _Grid:
    """Rows and columns between the lines at `ys` and `xs`, merged where a border is missing."""

    def __init__(self, xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> None:
        self.xs, self.ys = xs, ys
        self._floors = _borders(across, ys, xs)
        self._walls = _borders(down, xs, ys)

    def cell_of(self, span: Span) -> Cell:
        height, width = len(self.ys) - 1, len(self.xs) - 1
        row = min(max(bisect(self.ys, span.middle) - 1, 0), height - 1)
        column = min(
            max(bisect(self.xs, min(span.start + span.size, (span.start + span.end) / 2)) - 1, 0), width - 1
        )
        first_column, last_column = _reach(self._walls, column, row, width)
        first_row, last_row = _reach(self._floors, row, column, height)
        return first_row, first_column, last_row, last_column

    def parts(self, cell: Cell, spans: list[Span]) -> dict[Cell, list[Span]]:
        """A merged cell whose text keeps to the columns is several: banded styles leave out the walls."""
        top, left, bottom, right = cell
        walls = self.xs[left + 1 : right + 1]
        parts: dict[Cell, list[Span]] = {}
        for span in spans if walls else ():
            column = left + bisect(walls, span.start)
            if column != left + bisect(walls, span.end):
                return {cell: spans}
            parts.setdefault((top, column, bottom, column), []).append(span)
        return parts if len(parts) > 1 else {cell: spans}


def _borders(rules: list[Rule], positions: list[float], crossings: list[float]) -> set[tuple[int, int]]:
    """Pairs of a grid line and a stretch along it that is drawn."""
    middles = [(before + after) / 2 for before, after in pairwise(crossings)]
    between = [(before + after) / 2 for before, after in pairwise(positions)]
    return {
        (bisect(between, rule.at), stretch)
        for rule in rules
        for stretch in range(bisect_left(middles, rule.start), bisect(middles, rule.end))
    }


def _reach(borders: set[tuple[int, int]], at: int, stretch: int, count: int) -> tuple[int, int]:
    first = last = at
    while first > 0 and (first, stretch) not in borders:
        first -= 1
    while last + 1 < count and (last + 1, stretch) not in borders:
        last += 1
    return first, last


def _grid_table(grid: _Grid, spans: list[Span], right_to_left: bool) -> Table | None:
    members: dict[Cell, list[Span]] = {}
    for span in spans:
        members.setdefault(grid.cell_of(span), []).append(span)
    for cell in list(members):
        for part, inside in grid.parts(cell, members.pop(cell)).items():
            members.setdefault(part, []).extend(inside)
    cells = {cell: side_by_side(inside) for cell, inside in members.items()}
    tops, lefts = sorted({cell[0] for cell in cells}), sorted({cell[1] for cell in cells})
    if (
        len(lefts) < 2
        or _is_frame(cells, len(tops))
        or _is_drawing(grid, cells)
        or _is_patchwork(cells, len(lefts))
    ):
        return None
    if _hides_structure(grid, cells, spans):
        lines = side_by_side(spans)
        edges = column_edges(lines)
        return aligned_table(lines, edges, grid.ys, right_to_left) if edges else None
    if len(tops) < 2:
        return None
    rows = [[""] * len(lefts) for _ in tops]
    texts = {
        cell: "\n".join(as_line(line, right_to_left).text for line in lines) for cell, lines in cells.items()
    }
    for (top, left, _, _), text in sorted(texts.items()):
        row, column = bisect_left(tops, top), bisect_left(lefts, left)
        rows[row][column] = f"{rows[row][column]}\n{text}".lstrip()
    for (top, left, bottom, right), text in texts.items():
        columns = range(bisect_left(lefts, left), bisect(lefts, right))
        if len(text) <= _MAX_REPEATED and len(columns) < len(lefts):
            for cells_of_row in rows[bisect_left(tops, top) : bisect(tops, bottom)]:
                for column in columns if top == tops[0] else columns[:1]:
                    cells_of_row[column] = cells_of_row[column] or text
    return Table(rows, spans)


def _is_frame(cells: dict[Cell, list[list[Span]]], row_count: int) -> bool:
    """Whether the lines only fence off the parts of a page, as in a newspaper or a form."""
    longest = max(cells.values(), key=len)
    across_all = max(cell[3] - cell[1] for cell, lines in cells.items() if lines is longest) > 0
    return (
        len(longest) > (12 if across_all else 25)
        and (row_count < 4 or across_all)
        and not any(
            all(NUMBER.fullmatch(line[0].text) for line in lines) and len(lines) > 5
            for lines in cells.values()
        )
    )


def _is_drawing(grid: _Grid, cells: dict[Cell, list[list[Span]]]) -> bool:
    """Whether the grid is that of a chart: all but empty, without even a header."""
    columns, rows = len(grid.xs) - 1, len(grid.ys) - 1
    return (
        len(cells) < min(0.3 * columns * rows, columns + rows - 1)
        and sum(cell[0] == 0 for cell in cells) < columns - 1
    )


def _is_patchwork(cells: dict[Cell, list[list[Span]]], column_count: int) -> bool:
    """Whether boxes of many widths are pieced together, as on a form, which reads better line by line."""
    widths = {(left, right) for _, left, _, right in cells if right > left}
    return len(widths) > max(8, column_count)


def _hides_structure(grid: _Grid, cells: dict[Cell, list[list[Span]]], spans: list[Span]) -> bool:
    """Whether the text has more columns or rows than are drawn."""
    columns: dict[int, list[list[Span]]] = {}
    bands: dict[int, list[Span]] = {}
    for (top, left, bottom, right), lines in cells.items():
        if left == right:
            columns.setdefault(left, []).extend(lines)
        if top == bottom and len(lines) > 1:
            bands.setdefault(top, []).extend(span for line in lines for span in line)
    for lines in columns.values():
        split = sum(len(line) > 1 for line in lines)
        if split >= max(2, 0.6 * len(lines)) and not is_list(lines) and column_edges(lines):
            return True
    edges = grid.xs[1:-1]
    for band in bands.values():
        lines = side_by_side(band)
        if has_figures(lines, edges) or (len(grid.ys) <= 4 and len(lines) > 2):
            rows = split_rows(lines, edges, [])
            if sum(len(row[0]) > 1 for row in rows) > 1:
                return True
    return False
