"""PDF to Markdown."""

import threading

import pypdfium2

from urlctx.document import Metadata, Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload

_LOCK = threading.Lock()


def extract_pdf(payload: Payload) -> Extraction:
    """Read a PDF as Markdown, each page behind its marker."""
    with _LOCK:
        try:
            document = pypdfium2.PdfDocument(payload.body[max(payload.body.find(b"%PDF-"), 0) :])
        except pypdfium2.PdfiumError as error:
            raise refusal(Reason.UNREADABLE, f"the PDF cannot be opened: {error}") from error
        try:
            pages = [page.get_textpage().get_text_range() for page in document]
            title = document.get_metadata_value("Title")
        finally:
            document.close()
    texts = (" ".join(text.split()).replace("<", r"\<") for text in pages)
    text = "\n\n".join(f"<!-- page {number} -->\n\n{text}" for number, text in enumerate(texts, 1))
    return Extraction(text=text, title=title, metadata=Metadata(page_count=len(pages)))
