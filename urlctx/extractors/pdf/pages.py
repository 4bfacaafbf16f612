"""Reads each page with the engine that reads it best, and says what has no readable text."""

import time
from collections import Counter
from enum import Enum
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from urlctx.extractors.pdf.engines.file import Page, PdfFile
from urlctx.extractors.pdf.layout.sheets import make_sheets
from urlctx.extractors.pdf.model import GUESSED, UNKNOWN, Ints, Sheet, Text
from urlctx.extractors.pdf.scripts import is_wide

if TYPE_CHECKING:
    from urlctx.extractors.pdf.engines.miner import Miner

# Shares of a page's glyphs that stand for no known character. The symbols of formulas are often
# among them, but pdfminer.six knows those no better.
_SOME, _MOST = 0.02, 0.6
# Real text has at least this many vowels or, in a table, digits.
_USUAL_SHARES = ((b"aeiou", 0.12), (b"AEIOU", 0.28), (b"0123456789", 0.45))
# So many guessed glyphs in a row, and so many different ones, are words and not the symbols of a formula.
_WORDS = 8
_MAX_FRUITLESS_OPINIONS = 3
_OPINION_SECONDS = 12.0


class Flaw(Enum):
    """Why a page's text is missing, in the words of the note that stands in its place."""

    BLANK = "This page is blank"
    PICTURE = "This page has no text"
    STAMPED = "The picture on this page has no text layer"
    GARBLED = "The fonts on this page do not say what all of its text is"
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
        text = self._best_text(index, page.text)
        glyphs, garbled = text.glyphs, _is_garbled(text)
        if glyphs and garbled:
            glyphs = glyphs.take(glyphs.faces & GUESSED == 0)
        sheets = make_sheets(glyphs, page.drawings.marks, page.fields, np.array(page.box))
        if garbled:
            return Reading(sheets, Flaw.GARBLED)
        if not sheets:
            return Reading([], Flaw.BLANK if page.drawings.is_empty else Flaw.PICTURE)
        return Reading(sheets, Flaw.STAMPED if _is_stamped_scan(page, sheets) else None)

    def _best_text(self, index: int, first: Text) -> Text:
        doubtful = (first.guessed_in_truetype and first.guessed > _SOME) or _is_garbled(first)
        # pdfminer.six is many times slower, so it is dropped when it does not help or takes too long.
        affordable = self._fruitless < _MAX_FRUITLESS_OPINIONS and self._seconds < _OPINION_SECONDS
        if not (self._prefer_pdfminer or (doubtful and affordable)):
            return first
        from urlctx.extractors.pdf.engines.miner import Miner

        started = time.thread_time()
        self._miner = self._miner or Miner(self._file.body)
        second = self._miner.read_text(index)
        self._seconds += time.thread_time() - started
        bar = first.guessed + _SOME if self._prefer_pdfminer else first.guessed / 2
        # pdfminer.six silently skips the text of fonts whose encoding it does not know.
        is_better = second.length > 0.8 * first.length and second.guessed < bar
        is_better = is_better and (not _is_garbled(first) or _reads_like_text(_gained(first, second)))
        self._fruitless = 0 if is_better else self._fruitless + 1
        return second if is_better else first


def _is_garbled(text: Text) -> bool:
    """For want of a map PDFium takes a glyph's code for its character, which is right in many fonts."""
    if text.glyphs is None or not text.guessed:
        return False
    codes, guessed = text.glyphs.codes, text.glyphs.faces & GUESSED > 0
    if text.guessed > _MOST:
        return not _reads_like_latin(codes[guessed])
    run = np.cumsum(~guessed)
    words = codes[guessed & (np.bincount(run, guessed)[run] >= _WORDS)]
    are_words = len(set(words.tolist())) >= _WORDS or (len(words) > 0 and (words == UNKNOWN).all())
    return bool(are_words) and not _reads_like_latin(words)


def _gained(first: Text, second: Text) -> Ints:
    """The characters of the second reading that the first was not sure of."""
    sure = first.glyphs.codes[first.glyphs.faces & GUESSED == 0].tolist() if first.glyphs else []
    found = second.glyphs.codes[second.glyphs.codes != ord(" ")].tolist() if second.glyphs else []
    return np.fromiter((Counter(found) - Counter(sure)).elements(), np.int64)


def _reads_like_latin(codes: Ints) -> bool:
    shares = np.bincount(codes.clip(0, 0x80), minlength=0x81) / len(codes)
    return any(shares[list(usual)].sum() > share for usual, share in _USUAL_SHARES)


def _reads_like_text(codes: Ints) -> bool:
    """pdfminer.six also guesses, without saying so, but then only at Latin letters and punctuation."""
    if not len(codes):
        return False
    other_scripts = ((codes >= 0x370) & (codes < 0x2000)) | is_wide(codes)
    return other_scripts.mean() > 0.3 or _reads_like_latin(codes)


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
