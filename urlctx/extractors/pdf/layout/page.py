"""The layout steps for one page, in order."""

from collections.abc import Iterator

from urlctx.extractors.pdf.layout.lines import as_line
from urlctx.extractors.pdf.layout.paragraphs import Norm, make_paragraphs
from urlctx.extractors.pdf.layout.regions import reading_order
from urlctx.extractors.pdf.layout.ruled import ruled_tables
from urlctx.extractors.pdf.layout.unruled import with_unruled_tables
from urlctx.extractors.pdf.model import Block, Sheet, Table


def lay_out(sheet: Sheet, norm: Norm) -> Iterator[Block]:
    """The paragraphs and tables of a sheet, in reading order. Every span ends up in one of them."""
    tables, spans = ruled_tables(sheet)
    for region in reading_order(spans, tables):
        parts = (
            [region] if isinstance(region, Table) else with_unruled_tables(region, sheet, norm.mono_is_code)
        )
        for part in parts:
            if isinstance(part, Table):
                yield part
            else:
                yield from make_paragraphs([as_line(row, sheet.right_to_left) for row in part], norm)
