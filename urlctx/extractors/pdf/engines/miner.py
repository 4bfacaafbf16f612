"""Reads the glyphs of a page with pdfminer.six, which knows more ways to find their characters."""

import io
import logging
import math
from collections.abc import Iterator

import numpy as np
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFType3Font, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import MATRIX_IDENTITY, Matrix

from urlctx.extractors.pdf.engines.fonts import angles_and_sizes, face_of
from urlctx.extractors.pdf.model import GUESSED, UNKNOWN, Floats, Gap, Glyphs, Text


class Miner:
    """One file, whose pages are asked for in rising order."""

    def __init__(self, body: bytes) -> None:
        # pdfminer warns about every oddity of a file. A level that the application set is left alone.
        logger = logging.getLogger("pdfminer")
        if logger.level == logging.NOTSET:
            logger.setLevel(logging.CRITICAL)
        self._resources = PDFResourceManager()
        self._pages: Iterator[tuple[int, PDFPage]] = enumerate(PDFPage.get_pages(io.BytesIO(body)))

    def read_text(self, index: int) -> Text:
        """The text of a page, or none when it is damaged."""
        device = _Collector(self._resources)
        try:
            page = next(page for number, page in self._pages if number == index)
            # Without the page's own rotation and origin, coordinates are the same as PDFium's.
            PDFPageInterpreter(self._resources, device).render_contents(
                page.resources, page.contents, MATRIX_IDENTITY
            )
        except MemoryError:
            raise
        except Exception:  # Damage surfaces as almost any kind of error.
            return Text(None)
        if not device.rows:
            return Text(None)
        return Text(_glyphs(np.nan_to_num(np.array(device.rows), posinf=0, neginf=0)))


class _Collector(PDFTextDevice):
    """Notes each character, without pdfminer's own layout analysis."""

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.rows: list[tuple[float, ...]] = []
        self._faces: dict[PDFFont, int] = {}

    def render_char(
        self,
        matrix: Matrix,
        font: PDFFont,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        *_: object,
    ) -> float:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = chr(UNKNOWN)
        if font not in self._faces:
            self._faces[font] = face_of(str(font.fontname), font.flags)
        advance = font.char_width(cid) * fontsize * scaling
        if font.is_vertical():
            box = -fontsize / 2, advance, fontsize / 2, 0.0
        else:
            box = 0.0, rise - 0.2 * fontsize, advance, rise + 0.8 * fontsize
        size = fontsize
        if isinstance(font, PDFType3Font) and not 0.1 < font.char_width(cid) < 3:
            size = math.copysign(2 * advance, fontsize)  # A drawn font in units of its own.
        for position, character in enumerate(text):
            gap = Gap.NONE if position else Gap.MEASURE
            self.rows.append((ord(character), gap, self._faces[font], size, *box, *matrix))
        return advance


def _glyphs(rows: Floats) -> Glyphs:
    codes, gaps, faces = rows[:, :3].astype(np.int64).T
    faces[codes == UNKNOWN] |= GUESSED
    nominal, origins = rows[:, 3], rows[:, 12:]
    corners = rows[:, 4:8].reshape(-1, 2, 2) @ rows[:, 8:12].reshape(-1, 2, 2) + origins[:, None]
    angles, sizes = angles_and_sizes(rows[:, 8:12], nominal)
    return Glyphs(
        codes, np.hstack([corners.min(axis=1), corners.max(axis=1)]), gaps, origins, angles, sizes, faces
    )
