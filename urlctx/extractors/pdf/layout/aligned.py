"""Makes a table out of text that is aligned in columns, with few or no lines drawn."""

import re
from bisect import bisect, bisect_left
from itertools import accumulate, pairwise

from urlctx.extractors.pdf.layout.lines import LABEL, NUMBER, as_line, covered, typical_size
from urlctx.extractors.pdf.model import Span, Table

Row = list[Span]
_CURRENCY = re.compile("[$€£¥₹]")


def column_edges(lines: list[Row]) -> list[float]:
    """Where one column ends and the next begins."""
    spans = [span for line in lines for span in line]
    stretches = covered([(span.start, span.end) for span in spans], 0.15 * typical_size(spans))
    edges = [(before[1] + after[0]) / 2 for before, after in pairwise(stretches)]
    if len(lines) > 2:
        columns: list[list[Row]] = [[] for _ in stretches]
        for line in lines:
            for column, cell in _by_column(line, edges).items():
                columns[column].append(cell)
        edges = sorted(edges + [edge for column in columns for edge in _bridged_edges(column)])
    return _without_false_edges(lines, edges)


def _bridged_edges(lines: list[Row]) -> list[float]:
    """Edges that a few cells reach across, as a heading over several columns does."""
    edges: list[float] = []
    waiting = [lines]
    while waiting:
        lines = waiting.pop()
        gaps = [(before.end, after.start) for line in lines for before, after in pairwise(line)]
        if len(gaps) < 2:
            continue
        spans = [span for line in lines for span in line]
        gap_starts, gap_ends = map(sorted, zip(*gaps, strict=True))
        starts, ends = sorted(span.start for span in spans), sorted(span.end for span in spans)
        candidates = []
        for edge in {end - 1.5 for end in gap_ends} | {start + 1.5 for start in gap_starts}:
            apart = bisect(gap_starts, edge) - bisect(gap_ends, edge)
            across = bisect(starts, edge) - bisect(ends, edge)
            if apart >= 2 and across <= 0.67 * apart:
                candidates.append((across / apart, -apart, edge))
        if candidates:
            edge = min(candidates)[2]
            edges.append(edge)
            waiting.append([[span for span in line if span.end <= edge] for line in lines])
            waiting.append([[span for span in line if span.start >= edge] for line in lines])
    return edges


def _without_false_edges(lines: list[Row], edges: list[float]) -> list[float]:
    """Rejoin a currency sign with its amount, and a heading with figures that are aligned differently."""
    used: list[set[int]] = [set() for _ in range(len(edges) + 1)]
    only_signs = [True] * len(used)
    for number, line in enumerate(lines):
        for span in line:
            column = bisect(edges, span.start)
            used[column].add(number)
            only_signs[column] = only_signs[column] and bool(_CURRENCY.fullmatch(span.text))
    kept = []
    for column, edge in enumerate(edges):
        before, after = used[column], used[column + 1]
        stacked = (
            not before
            or not after
            or ((max(before) < min(after) or max(after) < min(before)) and min(max(before), max(after)) < 2)
        )
        if only_signs[column] or (stacked and (column > 0 or before == {0})):
            used[column + 1] = before | after
        else:
            kept.append(edge)
    return kept


def _by_column(line: Row, edges: list[float]) -> dict[int, Row]:
    cells: dict[int, Row] = {}
    for span in line:
        cells.setdefault(bisect(edges, span.start), []).append(span)
    return cells


def split_rows(lines: list[Row], edges: list[float], rules: list[float]) -> list[list[Row]]:
    """Group lines into the rows of a table, whose cells may wrap. `rules` are heights of drawn lines."""
    # Files draw a table cell by cell, so a row ends where everything above comes before everything below.
    latest = list(accumulate((max(span.order for span in line) for line in lines), max))
    earliest = list(accumulate((min(span.order for span in line) for line in reversed(lines)), min))[::-1]
    clean = [before < after for before, after in zip(latest, earliest[1:], strict=False)]
    if sum(clean) < 2 and len(lines) > 3 and has_figures(lines, edges):
        clean = [True] * len(clean)  # This one is drawn column by column.
    cells = [_by_column(line, edges) for line in lines]
    steps = [after[0].baseline - before[0].baseline for before, after in pairwise(lines)]
    ruled = [
        bisect(rules, before[0].baseline) != bisect(rules, after[0].baseline)
        for before, after in pairwise(lines)
    ]
    row_steps = [
        step
        for at, step in enumerate(steps)
        if clean[at] and not ruled[at] and 0 in cells[at + 1] and len(cells[at + 1]) > 1
    ]
    if len(row_steps) < sum(ruled) > 1:
        row_steps = [step for at, step in enumerate(steps) if ruled[at]]
    row_step = sorted(row_steps or steps or [0])[len(row_steps or steps) // 3]
    rows = [[lines[0]]]
    filled = set(cells[0])
    for at, line in enumerate(lines[1:]):
        if not ruled[at] and (not clean[at] or _continues(cells[at + 1], filled, steps[at], row_step)):
            rows[-1].append(line)
            filled.update(cells[at + 1])
        else:
            rows.append([line])
            filled = set(cells[at + 1])
    return rows


def _continues(cells: dict[int, Row], filled: set[int], step: float, row_step: float) -> bool:
    """Whether a line holds the rest of the cells above it, which fill the columns in `filled`."""
    firsts = [cell[0] for cell in cells.values()]
    if step < 0.8 * firsts[0].size:
        return True  # It overlaps the line above, as a cell does that is centred beside a taller one.
    if step > min(1.08 * row_step, 1.9 * firsts[0].size):
        return False
    if filled == {0} and 0 in cells and len(cells) > 1:
        return firsts[0].text[:1].islower()  # A long label, with the figures on its last line.
    if not filled.issuperset(cells):
        return False
    figures = any(NUMBER.fullmatch(span.text) for span in firsts)
    if step < 0.88 * row_step:
        return len(cells) == 1 or not figures
    if figures or len(cells) == len(filled):
        return False
    if all(span.text[:1].islower() for span in firsts):
        return True
    return 0 not in cells and len(cells) <= len(filled) / 2 + 0.5 and step < 1.45 * firsts[0].size


def has_figures(lines: list[Row], edges: list[float]) -> bool:
    """Whether some column after the first holds a number on most lines."""
    counts = [0] * (len(edges) + 1)
    for line in lines:
        for span in line[1:]:
            if NUMBER.fullmatch(span.text):
                counts[bisect(edges, span.start)] += 1
    return max(counts) >= max(2, 0.6 * len(lines))


def is_list(lines: list[Row]) -> bool:
    """Whether the first column holds only bullets or item numbers, with one column of text beside them."""
    split = [line for line in lines if len(line) > 1]
    return sum(bool(LABEL.fullmatch(line[0].text)) and len(line) == 2 for line in split) > 0.69 * len(split)


def aligned_table(lines: list[Row], edges: list[float], rules: list[float], right_to_left: bool) -> Table:
    """The table that the lines make, given the edges between its columns."""
    rows: list[list[str]] = []
    for row in split_rows(lines, edges, rules):
        cells: list[list[str]] = [[] for _ in range(len(edges) + 1)]
        for line in row:
            for column, spans in _by_column(line, edges).items():
                text = as_line(spans, right_to_left).text
                last = bisect_left(edges, spans[-1].end - spans[-1].size)
                # A heading over several columns is repeated in each, since Markdown cannot merge cells.
                for spanned in range(
                    column, max(column, last) + 1 if column and len(rows) < 2 else column + 1
                ):
                    cells[spanned].append(text)
        rows.append(["\n".join(cell) for cell in cells])
    return Table(rows, [span for line in lines for span in line])
