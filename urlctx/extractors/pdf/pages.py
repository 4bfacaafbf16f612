"""Reads each page with the engine that reads it best, and says what has no readable text."""

import time
from enum import Enum
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from urlctx.extractors.pdf.engines.file import Page, PdfFile
from urlctx.extractors.pdf.layout.sheets import make_sheets
from urlctx.extractors.pdf.model import Glyphs, Sheet

if TYPE_CHECKING:
    from urlctx.extractors.pdf.engines.miner import Miner

# Shares of a page's glyphs that stand for no known character. Formulas alone stay under the first.
_SECOND_OPINION = 0.1
_GARBLED = 0.6
_MAX_FRUITLESS_OPINIONS = 3
_OPINION_SECONDS = 12.0


class Flaw(Enum):
    """Why a page's text is missing, in the words of the note that stands in its place."""

    BLANK = "This page is blank"
    PICTURE = "This page has no text"
    STAMPED = "The picture on this page has no text layer"
    GARBLED = "The fonts on this page do not say what its text is"
    DAMAGED = "This page is damaged and could not be read"


class Reading(msgspec.Struct):
    """The text of a page, and what is wrong with it, if anything."""

    sheets: list[Sheet]
    flaw: Flaw | None = None


class PageReader:
    """Uses PDFium, and pdfminer.six where that knows more of the characters or is preferred."""

    def __init__(self, file: PdfFile, *, prefer_pdfminer: bool) -> None:
        self._file = file
        self._prefer_pdfminer = prefer_pdfminer
        self._miner: Miner | None = None
        self._fruitless = 0
        self._seconds = 0.0

    def read(self, index: int) -> Reading:
        """Pages must be read in rising order."""
        page = self._file.read_page(index)
        if page is None:
            return Reading([], Flaw.DAMAGED)
        glyphs, guessed = self._best_glyphs(index, page)
        sheets = make_sheets(glyphs, page.drawings.marks, page.fields, np.array(page.box))
        if guessed > _GARBLED and not _reads_like_words(sheets):
            return Reading([], Flaw.GARBLED)
        if not sheets:
            drawn = len(page.drawings.pictures) or page.drawings.path_count or len(page.drawings.texts)
            return Reading([], Flaw.PICTURE if drawn else Flaw.BLANK)
        return Reading(sheets, Flaw.STAMPED if _is_stamped_scan(page, sheets) else None)

    def _best_glyphs(self, index: int, page: Page) -> tuple[Glyphs | None, float]:
        # pdfminer.six is some ten times slower, so it is dropped when it does not help or takes too long.
        affordable = self._fruitless < _MAX_FRUITLESS_OPINIONS and self._seconds < _OPINION_SECONDS
        if not (self._prefer_pdfminer or (page.guessed > _SECOND_OPINION and affordable)):
            return page.glyphs, page.guessed
        from urlctx.extractors.pdf.engines.miner import Miner

        started = time.thread_time()
        self._miner = self._miner or Miner(self._file.body)
        glyphs, unknown = self._miner.read_glyphs(index)
        self._seconds += time.thread_time() - started
        better = unknown < page.guessed / 2 or (
            self._prefer_pdfminer and unknown <= page.guessed + _SECOND_OPINION
        )
        if glyphs is not None and better:
            self._fruitless = 0
            return glyphs, unknown
        self._fruitless += 1
        return page.glyphs, page.guessed


def _reads_like_words(sheets: list[Sheet]) -> bool:
    """For want of a map PDFium takes a glyph's code for its character, which is right in many fonts."""
    text = " ".join(span.text for sheet in sheets for span in sheet.spans)
    vowels = sum(map(text.count, "aeiou"))
    return vowels > 0.15 * len(text) or sum(map(text.count, "AEIOU")) > 0.25 * len(text)


def _is_stamped_scan(page: Page, sheets: list[Sheet]) -> bool:
    """Whether a picture fills the page, with no text but a stamp or a page number in the margins."""
    pictures = page.drawings.pictures
    left, bottom, right, top = page.box
    if not len(pictures) or (pictures[:, 2:] - pictures[:, :2]).prod(axis=1).sum() < 0.6 * (right - left) * (
        top - bottom
    ):
        return False
    return all(
        min(span.baseline - sheet.top, sheet.bottom - span.baseline) < 0.12 * (sheet.bottom - sheet.top)
        for sheet in sheets
        for span in sheet.spans
    )
