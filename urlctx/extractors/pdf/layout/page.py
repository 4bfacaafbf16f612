"""The layout steps for one page, in order."""

from collections.abc import Iterator

from urlctx.extractors.pdf.layout.grids import grid_tables
from urlctx.extractors.pdf.layout.lines import as_line
from urlctx.extractors.pdf.layout.paragraphs import Norm, make_paragraphs
from urlctx.extractors.pdf.layout.regions import reading_order
from urlctx.extractors.pdf.layout.stacks import stacked_tables
from urlctx.extractors.pdf.layout.unclaimed import Unclaimed
from urlctx.extractors.pdf.layout.unruled import with_unruled_tables
from urlctx.extractors.pdf.model import Block, Sheet, Span, Table

_MAX_RULES = 1000  # More are a map or a plot.


def lay_out(sheet: Sheet, norm: Norm) -> Iterator[Block]:
    """The paragraphs and tables of a sheet, in reading order. Every span ends up in one of them."""
    tables, spans = _ruled_tables(sheet)
    for region in reading_order(spans, tables):
        parts = (
            [region] if isinstance(region, Table) else with_unruled_tables(region, sheet, norm.mono_is_code)
        )
        for part in parts:
            if isinstance(part, Table):
                yield part
            else:
                yield from make_paragraphs([as_line(row, sheet.right_to_left) for row in part], norm)


def _ruled_tables(sheet: Sheet) -> tuple[list[Table], list[Span]]:
    """The tables that drawn lines give away, and the spans outside them."""
    if len(sheet.across) < 2 or max(len(sheet.across), len(sheet.down)) > _MAX_RULES:
        return [], sheet.spans
    free = Unclaimed(sheet.spans)
    tables = []
    for find in (grid_tables, stacked_tables):
        for table in find(sheet, free):
            tables.append(table)
            free.claim(table.spans)
    return tables, free.among(sheet.spans)
