"""The steps from a PDF's bytes to its Markdown."""

import re
from collections.abc import Iterator

from urlctx.document import Image, Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.pdf.engines.file import PdfFile
from urlctx.extractors.pdf.layout.flow import mend_flow
from urlctx.extractors.pdf.layout.furniture import remove_furniture
from urlctx.extractors.pdf.layout.headers import mend_headers
from urlctx.extractors.pdf.layout.headings import mark_headings
from urlctx.extractors.pdf.layout.page import lay_out
from urlctx.extractors.pdf.layout.paragraphs import measure_norm
from urlctx.extractors.pdf.markdown import write_blocks
from urlctx.extractors.pdf.model import Block, Paragraph
from urlctx.extractors.pdf.pages import Flaw, PageReader, Reading
from urlctx.extractors.pdf.words import Joiner

MAX_PAGES = 10_000
MAX_PAGE_IMAGES = 20

_PLACEHOLDER_TITLE = re.compile(
    r"(?i)^(?:untitled|unknown|about:blank|\(?anonymous\)?|title"
    r"|(?:document|presentation|slide) ?\d*|powerpoint presentation)$"
    r"|^microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|qxd|pptx?|xlsx?|rtf|odt|e?ps|html?)$"
)


def extract_pdf(payload: Payload) -> Extraction:
    """Read a PDF as Markdown, each page behind its marker. Safe to call from several threads."""
    return _convert(payload, prefer_pdfminer=False)


def extract_pdf_with_pdfminer(payload: Payload) -> Extraction:
    """Like `extract_pdf`, but takes the text of every page that it can read from pdfminer.six."""
    return _convert(payload, prefer_pdfminer=True)


def _convert(payload: Payload, *, prefer_pdfminer: bool) -> Extraction:
    with PdfFile(payload.body) as file:
        if file.page_count > MAX_PAGES:
            raise refusal(
                Reason.TOO_COMPLEX, f"the PDF has {file.page_count:,} pages; the limit is {MAX_PAGES:,}"
            )
        reader = PageReader(file, prefer_pdfminer=prefer_pdfminer)
        readings = [reader.read(index) for index in range(file.page_count)]
        images = _page_images(file, readings)
        _refuse_if_nothing_read(readings, file.is_dynamic_form)
        bookmarks, metadata, stated_title = file.bookmarks(), file.metadata(), file.info(b"Title")

    main_sheets = {index: reading.sheets[0] for index, reading in enumerate(readings) if reading.sheets}
    norm = measure_norm([sheet.spans for sheet in main_sheets.values()])
    if payload.mode == "main":
        remove_furniture(main_sheets, norm.size)
    bodies = [list(lay_out(reading.sheets[0], norm)) if reading.sheets else [] for reading in readings]
    mark_headings(bodies, bookmarks, norm)
    mend_headers(bodies, main_sheets)
    mend_flow(bodies, norm)
    pages = [
        body + [block for sheet in reading.sheets[1:] for block in lay_out(sheet, norm)]
        for body, reading in zip(bodies, readings, strict=True)
    ]

    joiner = Joiner(lambda: _texts(pages))
    written: list[str] = []
    for number, (blocks, reading) in enumerate(zip(pages, readings, strict=True), 1):
        written += [f"<!-- page {number} -->", *write_blocks(blocks, joiner)]
        if reading.flaw:
            written.append(
                f"[{reading.flaw.value}{'; it is supplied as an image' if number in images else ''}.]"
            )
    title = (
        stated_title
        if stated_title and not _PLACEHOLDER_TITLE.search(stated_title)
        else _first_heading(pages[0], joiner)
    )
    return Extraction(
        text="\n\n".join(written), title=title, metadata=metadata, images=tuple(images.values())
    )


def _refuse_if_nothing_read(readings: list[Reading], is_dynamic_form: bool) -> None:
    if (
        is_dynamic_form
        and len(readings) == 1
        and any("Adobe Reader" in span.text for sheet in readings[0].sheets for span in sheet.spans)
    ):
        raise refusal(
            Reason.UNREADABLE, "the PDF is a dynamic XFA form; its page only asks for another viewer"
        )
    flaws = {reading.flaw for reading in readings}
    if flaws == {Flaw.BLANK}:
        raise refusal(Reason.EMPTY, "every page of the PDF is blank")
    if flaws <= {Flaw.BLANK, Flaw.DAMAGED}:
        raise refusal(Reason.UNREADABLE, "the PDF is damaged: none of its pages can be read")


def _page_images(file: PdfFile, readings: list[Reading]) -> dict[int, Image]:
    """Pictures of the first pages that only a vision model can read, by page number.

    A page that turns out to be of one colour is noted as blank instead.
    """
    visual = (Flaw.PICTURE, Flaw.STAMPED, Flaw.GARBLED)
    indexes = [index for index, reading in enumerate(readings) if reading.flaw in visual]
    if not indexes:
        return {}
    from urlctx.extractors.image import MAX_SIDE, prepare_image

    images: dict[int, Image] = {}
    for index in indexes[: 2 * MAX_PAGE_IMAGES]:
        picture = file.render(index, MAX_SIDE)
        if picture.getcolors(1):
            readings[index].flaw = None if readings[index].sheets else Flaw.BLANK
        else:
            images[index + 1] = prepare_image(picture, index + 1)
        if len(images) == MAX_PAGE_IMAGES:
            break
    return images


def _texts(pages: list[list[Block]]) -> Iterator[str]:
    for blocks in pages:
        for block in blocks:
            if isinstance(block, Paragraph):
                yield block.text
            else:
                yield from (cell for row in block.rows for cell in row)


def _first_heading(blocks: list[Block], joiner: Joiner) -> str:
    headings = [block for block in blocks if isinstance(block, Paragraph) and block.level]
    return joiner.join(max(headings, key=lambda heading: heading.lines[0].size).text) if headings else ""
