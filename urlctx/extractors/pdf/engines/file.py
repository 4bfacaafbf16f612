"""An open PDF. Every call into PDFium starts here, under the lock."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, Self

from urlctx.document import Metadata, Reason
from urlctx.errors import refusal
from urlctx.extractors.pdf.engines.drawings import Box, Drawings, read_drawings
from urlctx.extractors.pdf.engines.forms import read_fields
from urlctx.extractors.pdf.engines.glyphs import read_text
from urlctx.extractors.pdf.engines.native import LOCK, Handle, pdfium, wide_string
from urlctx.extractors.pdf.model import Bookmark, Field, Text

if TYPE_CHECKING:
    from PIL import Image as Pillow

_CAUSES = {
    pdfium.FPDF_ERR_PASSWORD: "the PDF needs a password",
    pdfium.FPDF_ERR_SECURITY: "the PDF is encrypted in a way that cannot be read, such as with a certificate",
}
_MAX_BOOKMARKS = 20_000


class Page(NamedTuple):
    """What PDFium found on a page."""

    box: Box
    text: Text
    drawings: Drawings
    fields: list[Field]


class PdfFile:
    """Use as a context manager. Other threads get their turn with PDFium between pages."""

    def __init__(self, body: bytes) -> None:
        # PDFium reads from this memory for as long as the document is open.
        self.body = body[max(body.find(b"%PDF-"), 0) :]
        self._form: Handle | None = None
        self._form_settings = pdfium.FPDF_FORMFILLINFO(version=1)

    def __enter__(self) -> Self:
        with LOCK:
            self._document = pdfium.FPDF_LoadMemDocument64(self.body, len(self.body), None)
            # PDFium also opens the first part of a file, with pages missing or blank.
            ending = self.body[self.body.rfind(b"endobj") + 1 :]
            cut_off = not any(keyword in ending for keyword in (b"trailer", b"startxref", b"%%EOF"))
            if cut_off or not self._document:
                damage = "the PDF is cut off before its end" if cut_off else "the PDF is damaged"
                cause = damage if self._document else _CAUSES.get(pdfium.FPDF_GetLastError(), damage)
                pdfium.FPDF_CloseDocument(self._document)
                raise refusal(Reason.UNREADABLE, cause)
            self.page_count: int = pdfium.FPDF_GetPageCount(self._document)
            if pdfium.FPDF_GetFormType(self._document) != pdfium.FORMTYPE_NONE:
                self._form = pdfium.FPDFDOC_InitFormFillEnvironment(self._document, self._form_settings)
            self.is_dynamic_form: bool = pdfium.FPDF_GetFormType(self._document) == pdfium.FORMTYPE_XFA_FULL
        return self

    def __exit__(self, *_: object) -> None:
        with LOCK:
            if self._form:
                pdfium.FPDFDOC_ExitFormFillEnvironment(self._form)
            pdfium.FPDF_CloseDocument(self._document)

    def info(self, key: bytes) -> str:
        """An entry of the document's information dictionary, on one line."""
        with LOCK:
            value = wide_string(pdfium.FPDF_GetMetaText, self._document, key)
        return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value).split())

    def metadata(self) -> Metadata:
        """What the file says about itself."""
        with LOCK:
            language = wide_string(pdfium.FPDFCatalog_GetLanguage, self._document)
        return Metadata(
            author=self.info(b"Author") or None,
            date=_iso_date(self.info(b"CreationDate")) or _iso_date(self.info(b"ModDate")),
            language=language if re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*", language) else None,
            description=self.info(b"Subject") or None,
            page_count=self.page_count,
        )

    def bookmarks(self) -> dict[int, list[Bookmark]]:
        """The outline, by the index of the page that each entry leads to."""
        found: dict[int, list[Bookmark]] = {}
        seen: set[int] = set()
        with LOCK:
            waiting = [(pdfium.FPDFBookmark_GetFirstChild(self._document, None), 1)]
            while waiting and len(seen) < _MAX_BOOKMARKS:
                entry, level = waiting.pop()
                if not entry or ctypes.addressof(entry.contents) in seen:
                    continue
                seen.add(ctypes.addressof(entry.contents))
                target = pdfium.FPDFBookmark_GetDest(self._document, entry)
                title = wide_string(pdfium.FPDFBookmark_GetTitle, entry)
                page = pdfium.FPDFDest_GetDestPageIndex(self._document, target)
                found.setdefault(page, []).append(Bookmark(title, level))
                waiting.append((pdfium.FPDFBookmark_GetNextSibling(self._document, entry), level))
                waiting.append((pdfium.FPDFBookmark_GetFirstChild(self._document, entry), level + 1))
        return found

    def read_page(self, index: int) -> Page | None:
        """The contents of a page, or None when it is damaged."""
        with self._page(index) as page:
            if not page:
                return None
            box = pdfium.FS_RECTF()
            pdfium.FPDF_GetPageBoundingBox(page, ctypes.byref(box))
            drawings = read_drawings(page)
            text = read_text(page, drawings.texts)
            return Page(
                (box.left, box.bottom, box.right, box.top), text, drawings, read_fields(page, self._form)
            )

    def render(self, index: int, longest_side: int) -> "Pillow.Image":
        """A picture of a page."""
        from PIL import Image as Pillow

        with self._page(index) as page:
            sides = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
            width, height = (max(1, round(side * longest_side / max(*sides, 1))) for side in sides)
            pixels = ctypes.create_string_buffer(b"\xff" * (width * height * 4))
            bitmap = pdfium.FPDFBitmap_CreateEx(width, height, pdfium.FPDFBitmap_BGRx, pixels, width * 4)
            flags = pdfium.FPDF_ANNOT | pdfium.FPDF_RENDER_LIMITEDIMAGECACHE
            pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
            pdfium.FPDFBitmap_Destroy(bitmap)
        return Pillow.frombytes("RGB", (width, height), pixels.raw, "raw", "BGRX")

    @contextmanager
    def _page(self, index: int) -> Iterator[Handle]:
        with LOCK:
            page = pdfium.FPDF_LoadPage(self._document, index)
            try:
                yield page
            finally:
                pdfium.FPDF_ClosePage(page)


def _iso_date(stamp: str) -> str | None:
    if parts := re.match(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)", stamp):
        with suppress(ValueError):
            return date(*map(int, parts.groups())).isoformat()
    return None
