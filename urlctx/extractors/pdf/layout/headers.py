"""Gives each table its true header, where its first row is a title or the page has cut it off."""

from urlctx.extractors.pdf.layout.lines import CAPTION, NUMBER, as_line, side_by_side
from urlctx.extractors.pdf.model import BOLD, Block, Paragraph, Sheet, Table

# Shares of a page's height: where running headers and footers stand, and what a full page leaves empty.
_MARGIN, _UNFILLED = 0.09, 0.25


def mend_headers(pages: list[list[Block]], sheets: dict[int, Sheet]) -> None:
    """`sheets` holds the sheet that each page's blocks were made from, by page index."""
    unfinished: Table | None = None
    for index, blocks in enumerate(pages):
        body = [block for block in blocks if not _is_marginal(block, sheets[index])]
        for table in [block for block in body if isinstance(block, Table)]:
            if unfinished and table is body[0] and _continues(table, unfinished):
                table.rows.insert(0, unfinished.rows[0])
            elif title := _take_title(table, sheets[index]):
                blocks.insert(blocks.index(table), title)
        unfinished = None
        if body and isinstance(body[-1], Table):
            sheet, lowest = sheets[index], max(span.baseline for span in body[-1].spans)
            unfinished = body[-1] if sheet.bottom - lowest < _UNFILLED * (sheet.bottom - sheet.top) else None


def _is_marginal(block: Block, sheet: Sheet) -> bool:
    if isinstance(block, Table) or block.level or CAPTION.match(block.text):
        return False
    baseline = block.lines[0].baseline
    return min(baseline - sheet.top, sheet.bottom - baseline) < _MARGIN * (sheet.bottom - sheet.top)


def _continues(table: Table, before: Table) -> bool:
    """Whether a table has the columns of the one before it, and starts with a row like any other."""
    first = table.rows[0]
    if len(first) != len(before.rows[0]) or first == before.rows[0]:
        return False
    shift = min(span.start for span in table.spans) - min(span.start for span in before.spans)
    top_line, last_line = side_by_side(table.spans)[0], side_by_side(before.spans)[-1]
    if abs(shift) > 6 * top_line[0].size:
        return False
    if all(span.face & BOLD for span in top_line) and not all(span.face & BOLD for span in last_line):
        return False
    for column, cell in enumerate(first):
        figures = [bool(NUMBER.fullmatch(row[column])) for row in before.rows[1:] if row[column]]
        if figures and cell and bool(NUMBER.fullmatch(cell)) not in figures and len(cell) > 1:
            return False
    return True


def _take_title(table: Table, sheet: Sheet) -> Paragraph | None:
    """Removes a first row that is one line of text at the table's edge, above a row of column heads."""
    first, *rest = table.rows
    if len(rest) < 2 or len(first) < 3 or set(first) - {""} != {first[0]} or not all(rest[0]):
        return None
    top_line, *lines = side_by_side(table.spans)
    title = as_line(top_line, sheet.right_to_left)
    if title.text != first[0]:
        return None
    table.rows, table.spans = rest, [span for line in lines for span in line]
    return Paragraph([title])
