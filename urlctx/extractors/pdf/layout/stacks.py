"""Finds the tables that are marked by rules of one width, above, under or between their rows."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from urlctx.extractors.pdf.layout.aligned import aligned_table, column_edges, has_figures, is_list, split_rows
from urlctx.extractors.pdf.layout.lines import CAPTION, side_by_side
from urlctx.extractors.pdf.layout.unclaimed import Unclaimed
from urlctx.extractors.pdf.model import MONO, Rule, Sheet, Span, Table


def stacked_tables(sheet: Sheet, free: Unclaimed) -> Iterator[Table]:
    """The sheet's tables of this kind. The caller claims the spans of each before asking for the next."""
    stacks: dict[tuple[int, int], list[Rule]] = {}
    for rule in sheet.across:
        if rule.end - rule.start > 40:
            left, right = round(rule.start / 4), round(rule.end / 4)
            near = ((left + a, right + b) for a in (0, -1, 1) for b in (0, -1, 1))
            stacks.setdefault(next((key for key in near if key in stacks), (left, right)), []).append(rule)
    for stack in sorted(stacks.values(), key=lambda stack: stack[0].start - stack[0].end):
        start, end = stack[0].start, stack[0].end
        run: list[list[Span]] = []
        top = stack[0].at
        for upper, lower in zip_longest(stack, stack[1:]):
            lines = side_by_side(free.within(start, end, upper.at, lower.at)) if lower else []
            if lower and _is_tabular(lines, upper, lower, run):
                run += lines
                continue
            if run and (table := _stacked_table(run, Rule(top, start, end), upper.at, sheet, free)):
                yield table
            run, top = [], (lower or upper).at


def _is_tabular(lines: list[list[Span]], upper: Rule, lower: Rule, above: list[list[Span]]) -> bool:
    """Whether what lies between two rules can be rows of a table."""
    if not lines:
        return lower.at - upper.at < 20
    size = lines[0][0].size
    if any(line[0].start < upper.start - size or line[-1].end > upper.end + size for line in lines):
        return False
    heights = [upper.at, *(line[0].baseline for line in lines), lower.at]
    if max(after - before for before, after in pairwise(heights)) > 4.5 * size:
        return False
    if len(lines) == 1:
        return len(lines[0]) > 1 or (lower.at - upper.at < 2.6 * size and not CAPTION.match(lines[0][0].text))
    if any(CAPTION.match(line[0].text) and len(line) == 1 for line in lines):
        return False
    edges = column_edges(lines)
    is_listing = all(span.face & MONO for line in lines for span in line if not span.text.isdigit())
    if is_listing and not has_figures(lines, edges):
        return False
    if not edges:
        # Under a header, a table that is left to be filled in has only its first column.
        header_edges = column_edges(above) if 0 < len(above) < 4 else []
        return bool(header_edges) and len(column_edges(above + lines)) >= len(header_edges)
    # Columns of running text between a header's rule and a footer's make one very tall row.
    rows = split_rows(lines, edges, [])
    return max(map(len, rows)) < 20 or (len(rows) > 1 and max(map(len, rows)) < 0.6 * len(lines))


def _stacked_table(
    lines: list[list[Span]], top: Rule, bottom: float, sheet: Sheet, free: Unclaimed
) -> Table | None:
    edges = column_edges(lines)
    if not edges or (is_list(lines) and not has_figures(lines, edges)):
        return None
    # With rules only under or between the rows, the header, the last row and totals lie outside them.
    reach = 2.2 * lines[0][0].size
    above = side_by_side(free.within(top.start, top.end, top.at - reach, top.at))[-1:]
    lines = [line for line in above if _fits(line, edges) and len(line) > len(edges) / 2] + lines
    while below := side_by_side(free.within(top.start, top.end, bottom, bottom + reach)):
        if not _fits(below[0], edges):
            break
        lines.append(below[0])
        bottom = max(span.middle for span in below[0]) + 0.01
    heights = [
        rule.at
        for rule in sheet.across
        if rule.start < top.end and rule.end > top.start and rule.end - rule.start > 15
    ]
    table = aligned_table(lines, column_edges(lines), heights, sheet.right_to_left)
    return table if len(table.rows) > 1 and len(table.rows[0]) > 1 else None


def _fits(line: list[Span], edges: list[float]) -> bool:
    return len({bisect(edges, span.start) for span in line}) == len(line) > 1
