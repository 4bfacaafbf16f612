"""The layout steps for one page, in order."""

from urlctx.extractors.pdf.layout.lines import as_line
from urlctx.extractors.pdf.layout.paragraphs import Norm, make_paragraphs, runs_on
from urlctx.extractors.pdf.layout.regions import reading_order
from urlctx.extractors.pdf.layout.ruled import ruled_tables
from urlctx.extractors.pdf.layout.unruled import with_unruled_tables
from urlctx.extractors.pdf.model import Block, Paragraph, Sheet, Table


def lay_out(sheet: Sheet, norm: Norm) -> list[Block]:
    """The paragraphs and tables of a sheet, in reading order. Every span ends up in one of them."""
    blocks: list[Block] = []
    tables, spans = ruled_tables(sheet)
    for region in reading_order(spans, tables):
        for part in (
            [region] if isinstance(region, Table) else with_unruled_tables(region, sheet, norm.mono_is_code)
        ):
            if isinstance(part, Table):
                blocks.append(part)
                continue
            paragraphs = make_paragraphs([as_line(row, sheet.right_to_left) for row in part], norm)
            if blocks and isinstance(blocks[-1], Paragraph) and runs_on(blocks[-1], paragraphs[0]):
                blocks[-1].lines += paragraphs.pop(0).lines
            blocks += paragraphs
    return blocks
