"""Tells data tables from layout, and writes them as rectangular pipe tables."""

from collections.abc import Callable
from dataclasses import dataclass, field

from urlctx.extractors.html.outline import HEADINGS, Block, Box, Outline

_MAX_COLSPAN = 100
# Spans and ragged rows may multiply the cells by this much; past it, a few bytes could ask for gigabytes.
_MAX_GROWTH = 20
_MAX_REPEATED_TEXT = 500
_LONGEST_VALUE = 60


@dataclass
class Table:
    """A table's box and its rows of cells. Its first `head` rows are in <thead>."""

    box: Box
    rows: list[list[Box]] = field(default_factory=list)
    head: int = 0
    is_layout: bool = False


def data_tables(outline: Outline) -> list[Table]:
    """The tables that hold data, in order. Tables that only arrange the page are left out."""
    boxes = outline.boxes
    if "table" not in [box.tag for box in boxes]:
        return []
    tables: list[Table] = []
    owners: dict[int, Table] = {}
    for index, box in enumerate(boxes):
        owner = owners.get(box.parent)
        if box.tag == "table":
            if owner is not None:
                owner.is_layout = True
            owner = Table(box, is_layout=box.attributes.get("role") in ("presentation", "none"))
            tables.append(owner)
        elif owner is None:
            continue
        elif box.tag == "tr":
            owner.rows.append([])
            owner.head += boxes[box.parent].tag == "thead"
        elif box.tag in ("td", "th") and owner.rows:
            owner.rows[-1].append(box)
        elif box.tag == "h1" or (box.tag in ("pre", "h2") and not _has_header(owner)):
            owner.is_layout = True
        owners[index] = owner
    return [table for table in tables if not table.is_layout and _holds_data(table, outline)]


def _has_header(table: Table) -> bool:
    return table.head > 0 or any(cell.tag == "th" for row in table.rows[:2] for cell in row)


def _holds_data(table: Table, outline: Outline) -> bool:
    filled = [sum(cell.end > cell.start for cell in row) for row in table.rows]
    if _has_header(table):
        return sum(filled) > 1 and (max(filled) > 1 or (table.rows[0] != [] and table.rows[0][0].tag == "th"))
    if sum(count > 1 for count in filled) < 2 and (len(filled) > 1 or filled < [2]):
        return False
    for cell in (cell for row in table.rows for cell in row):
        blocks = outline.blocks[cell.start : cell.end]
        if len(blocks) > 5 or (len(blocks) > 1 and sum(len(block.text) for block in blocks) > 600):
            return False
        if len(filled) == 1 and any(outline.boxes[b.box].tag in HEADINGS or len(b.text) > 80 for b in blocks):
            return False
    return True


def write_table(table: Table, cell_text: Callable[[Box], str]) -> str:
    """Each value under its header, with spanned values repeated and stacked headers joined."""
    grid = _grid(table, cell_text)
    head = table.head or next(
        (index for index, row in enumerate(table.rows) if any(cell.tag != "th" for cell in row)), 1
    )
    width = max(map(len, grid))
    if width * len(grid) <= _MAX_GROWTH * sum(map(len, grid)):
        columns = [column for column in range(width) if any(row[column : column + 1] > [""] for row in grid)]
        grid = [[row[column] if column < len(row) else "" for column in columns] for row in grid]
        width = len(columns)
    if not head and not _has_header(table) and width > 2:
        head = 1  # authors often write the header row with plain cells
    header = [
        " ".join(dict.fromkeys(row[column] for row in grid[:head] if column < len(row) and row[column]))
        for column in range(width)
    ]
    rows = [header, ["---"] * width, *(row for row in grid[head:] if any(row))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _grid(table: Table, cell_text: Callable[[Box], str]) -> list[list[str]]:
    grid: list[list[str | None]] = [[] for _ in table.rows]
    allowance = _MAX_GROWTH * sum(map(len, table.rows)) + 1_000
    for top, cells in enumerate(table.rows):
        row, column = grid[top], 0
        for cell in cells:
            while column < len(row) and row[column] is not None:
                column += 1
            text = cell_text(cell).replace("|", "\\|")
            width = _span(cell, "colspan", _MAX_COLSPAN) or 1
            height = _span(cell, "rowspan", len(grid) - top) or len(grid) - top
            cost = width * height - 1 + (height - 1) * column
            if cost > allowance:
                width = height = 1
            else:
                allowance -= cost
            # A cell alone in its row is a title or a note, not a value for each column.
            is_note = len(cells) == height == 1 and len(text) > _LONGEST_VALUE
            repeated = "" if is_note or len(text) > _MAX_REPEATED_TEXT else text
            for spanned in grid[top : top + height]:
                spanned.extend([None] * (column + width - len(spanned)))
                spanned[column : column + width] = [repeated] * width
            row[column] = text
            column += width
    return [[text or "" for text in row] for row in grid]


def _span(cell: Box, name: str, most: int) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return min(int(value[:9]), most) if value.isdecimal() else 1


def cell_blocks(outline: Outline, cell: Box, figures: dict[int, list[Block]]) -> list[Block]:
    """What a cell shows: its text or, failing that, its images (a tick or a flag is often the value)."""
    return outline.blocks[cell.start : cell.end] or figures.get(id(cell), [])
