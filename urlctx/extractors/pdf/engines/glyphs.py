"""Reads the glyphs of a page with PDFium."""

import ctypes
from itertools import repeat

import numpy as np

from urlctx.extractors.pdf.engines.clusters import restore_clusters
from urlctx.extractors.pdf.engines.drawings import bounds
from urlctx.extractors.pdf.engines.fonts import angles_and_sizes, face_of
from urlctx.extractors.pdf.engines.native import Handle, bare, each, floats, integers, pdfium, pointers
from urlctx.extractors.pdf.model import BOLD, GUESSED, UNKNOWN, Flags, Floats, Gap, Glyphs, Ints, Text
from urlctx.extractors.pdf.scripts import is_clustered, is_right_to_left, is_wide

_LINE_END_HYPHEN = 2
_ENDS_FIGURE = np.isin(np.arange(0x100), list(b"0123456789%"))
_BITMAP = 16  # Beside the style bits: a nameless font of drawn glyphs, as old TeX files have.
# Such fonts have no Unicode map. Their codes are ASCII but for these, in TeX's OT1 and T1 encodings.
_TEX_CODES = dict(
    zip(b"\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16", "ﬀﬁﬂﬃﬄﬀﬁﬂﬃﬄ“”–—", strict=True)
)


def read_text(page: Handle, texts: Ints) -> Text:
    """The text of a page whose text objects are `texts`."""
    _keep_inkless_text(texts)
    text_page = pdfium.FPDFText_LoadPage(page)
    try:
        return _read(text_page, texts)
    finally:
        pdfium.FPDFText_ClosePage(text_page)


def _keep_inkless_text(texts: Ints) -> None:
    """PDFium skips text objects that leave no ink, or takes them for doubles, so give them an outline.

    They are lone spaces, and Chinese, Japanese or Korean text in a font that this machine lacks.
    """
    objects = pointers(texts)
    boxes = bounds(objects)
    extents = boxes[:, 2:] - boxes[:, :2]
    inkless = [objects[index] for index in np.flatnonzero(extents.min(axis=1) < 0.02).tolist()]
    if inkless:
        unchanged = ctypes.byref(pdfium.FS_MATRIX(1, 0, 0, 1, 0, 0))
        integers("FPDFTextObj_SetTextRenderMode", inkless, repeat(pdfium.FPDF_TEXTRENDERMODE_STROKE))
        integers("FPDFPageObj_SetStrokeWidth", inkless, repeat(ctypes.c_float(0.5)))
        integers("FPDFPageObj_TransformF", inkless, repeat(unchanged))  # Has the box worked out again.


def _read(text_page: Handle, texts: Ints) -> Text:
    page = each(text_page)
    codes = integers("FPDFText_GetUnicode", page, range(pdfium.FPDFText_CountChars(text_page)))
    shaped = codes.max(initial=0) >= 0x590 and bool((is_right_to_left(codes) | is_clustered(codes)).any())
    blank = (codes == 0x20) | (codes == 0x0A) | ((codes == 0x0D) & (np.append(codes[1:], 0) == 0x0A))
    if shaped:
        # PDFium's order and spacing cannot be trusted here, so real spaces are kept, as glyphs with a place.
        blank[blank] = integers("FPDFText_IsGenerated", page, np.flatnonzero(blank).tolist()) > 0
    rows = np.flatnonzero(~blank)
    if not len(rows):
        return Text(None)
    boxes = floats("FPDFText_GetLooseCharBox", len(rows), 4, page, rows.tolist())[:, [0, 3, 2, 1]]
    gaps = _gaps(text_page, codes, rows)
    codes = codes[rows]

    # The font is asked for only where it can have changed: at a new word, or where the height differs.
    after_figure = np.append(False, _ENDS_FIGURE.take(codes[:-1], mode="clip"))
    after_figure[1:] &= boxes[1:, 0] - boxes[:-1, 2] > 0.1 * (boxes[1:, 3] - boxes[1:, 1])
    changes = (gaps != Gap.NONE) | after_figure | shaped
    changes[1:] |= (boxes[1:, 1] != boxes[:-1, 1]) | (boxes[1:, 3] != boxes[:-1, 3])
    changes[0] = True
    probes = rows[changes]
    objects = integers("FPDFText_GetTextObject", page, probes.tolist(), result=ctypes.c_ssize_t)
    probe_of = np.cumsum(changes) - 1
    is_new = np.append(True, objects[1:] != objects[:-1])
    object_of = (np.cumsum(is_new) - 1)[probe_of]
    fresh = np.flatnonzero(after_figure & (np.diff(object_of, prepend=0) > 0))
    made_up = integers("FPDFText_IsGenerated", page, (rows[fresh] - 1).tolist()) > 0
    gaps[fresh[made_up | (gaps[fresh] == Gap.NONE)]] = Gap.AFTER_FIGURE
    origins, angles, sizes, faces = _styles(text_page, probes[is_new], objects[is_new])
    glyphs = Glyphs(
        codes, boxes, gaps, origins[object_of], angles[object_of], sizes[object_of], faces[object_of]
    )

    bitmap = glyphs.faces & _BITMAP > 0
    guessed = (integers("FPDFText_HasUnicodeMapError", page, probes.tolist()) > 0)[probe_of]
    glyphs.faces[guessed] |= GUESSED
    if codes.max() >= 0x2E80:
        _centre_vertical_glyphs(glyphs)
    if bitmap.any():
        _measure_bitmap_fonts(glyphs, bitmap)
    _read_control_codes(text_page, rows, glyphs, bitmap)
    recoverable = bool(guessed.any()) and _any_truetype(objects[probe_of[guessed]])
    return Text(restore_clusters(glyphs, objects, texts) if shaped else glyphs, recoverable)


def _read_control_codes(text_page: Handle, rows: Ints, glyphs: Glyphs, bitmap: Flags) -> None:
    codes = glyphs.codes
    codes[(codes < 0) | (codes > 0x10FFFF)] = UNKNOWN
    for index in np.flatnonzero(codes < 0x20).tolist():
        row = int(rows[index])
        if codes[index] == _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(text_page, row):
            codes[index] = ord("-")
            glyphs.gaps[index + 1 : index + 2] = Gap.MEASURE
        elif pdfium.FPDFText_HasUnicodeMapError(text_page, row):
            known = bitmap[index] and codes[index] in _TEX_CODES
            codes[index] = ord(_TEX_CODES[codes[index]]) if known else UNKNOWN


def _gaps(text_page: Handle, codes: Ints, rows: Ints) -> Ints:
    """Trust PDFium's spaces, but not its line breaks, nor the spaces it makes up in CJK text."""
    before = codes[rows - 1]
    skipped = np.diff(rows, prepend=rows[0]) > 1
    gaps = np.where(skipped, Gap.SPACE.value, Gap.NONE.value)
    gaps[skipped & (before == 0x0A) & (codes[np.maximum(rows - 3, 0)] != 0x20)] = Gap.MEASURE
    if codes.max() >= 0x2E80:
        wide = is_wide(codes)
        doubted = np.flatnonzero((before == 0x20) & (wide[rows] | wide[np.maximum(rows - 2, 0)]))
        made_up = integers("FPDFText_IsGenerated", each(text_page), (rows[doubted] - 1).tolist()) > 0
        gaps[doubted[made_up]] = Gap.MEASURE
    return gaps


def _styles(text_page: Handle, rows: Ints, objects: Ints) -> tuple[Floats, Floats, Floats, Ints]:
    """Origin, angle, size and face of the text objects, each given with one of its characters."""
    handles = pointers(objects)
    matrices = floats("FPDFText_GetMatrix", len(rows), 6, each(text_page), rows.tolist())
    nominal = floats("FPDFTextObj_GetFontSize", len(rows), 1, handles)[:, 0]
    fonts = integers("FPDFTextObj_GetFont", handles, result=ctypes.c_ssize_t).tolist()
    face_by_font = {font: _face(ctypes.c_void_p(font)) for font in set(fonts)}
    faces = np.fromiter(map(face_by_font.__getitem__, fonts), np.int64)
    # Word processors imitate a missing bold font by outlining the plain one.
    faces[integers("FPDFTextObj_GetTextRenderMode", handles) == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE] |= (
        BOLD
    )
    return matrices[:, 4:], *angles_and_sizes(matrices[:, :4], nominal), faces


def _face(font: Handle) -> int:
    name = ctypes.create_string_buffer(128)
    bare("FPDFFont_GetBaseFontName")(font, name, ctypes.c_size_t(len(name)))
    if not name.value:
        return _BITMAP
    return face_of(name.value.decode("latin-1"), max(bare("FPDFFont_GetFlags")(font), 0))


def _measure_bitmap_fonts(glyphs: Glyphs, bitmap: Flags) -> None:
    """Drawn fonts choose their own units, so a size that is far from what the glyphs measure is replaced."""
    glyphs.faces[bitmap] &= ~_BITMAP
    extents = glyphs.boxes[:, 2:] - glyphs.boxes[:, :2]
    for size in np.unique(glyphs.sizes[bitmap].round(2))[:50]:
        members = bitmap & (glyphs.sizes.round(2) == size)
        measured = 2 * float(np.median(extents[members].min(axis=1)))
        if not measured / 3 < size < measured * 5:
            glyphs.sizes[members] = measured


def _centre_vertical_glyphs(glyphs: Glyphs) -> None:
    """A vertical font centres its glyphs on their origin, but PDFium's boxes for them stray to the left."""
    centres, half = glyphs.origins[:, 0], glyphs.sizes / 2
    vertical = is_wide(glyphs.codes) & (glyphs.angles == 0) & (glyphs.boxes[:, 0] < centres - 0.6 * half)
    glyphs.boxes[vertical, 0], glyphs.boxes[vertical, 2] = (
        (centres - half)[vertical],
        (centres + half)[vertical],
    )


def _any_truetype(objects: Ints) -> bool:
    read = bare("FPDFFont_GetFontData")
    for font in pointers(
        np.unique(integers("FPDFTextObj_GetFont", pointers(objects), result=ctypes.c_ssize_t))
    ):
        size = ctypes.c_size_t()
        read(font, None, size, ctypes.byref(size))
        program = ctypes.create_string_buffer(size.value)
        read(font, program, size, ctypes.byref(size))
        if program.raw[:4] in (b"\0\1\0\0", b"true"):
            return True
    return False
