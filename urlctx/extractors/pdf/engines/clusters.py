"""Repairs PDFium's reading of scripts whose glyphs do not match their characters one to one.

A file spells out such a cluster of glyphs in an ActualText mark. PDFium repeats the spelling when
the cluster's glyphs end up apart, gives it the box of the first glyph alone, and may reverse it.
"""

import ctypes
import re
import unicodedata
from itertools import repeat

import numpy as np

from urlctx.extractors.pdf.engines.drawings import bounds
from urlctx.extractors.pdf.engines.native import Handle, bare, integers, pointers
from urlctx.extractors.pdf.model import Gap, Glyphs, Ints

# PDFium reverses the letters of a right-to-left ligature, but for those that it expands by itself.
_REVERSED = re.compile("(?!ل[اأإآ]$|الله$)[\u0590-\u08ff]+")
_MAX_MARKS = 8


def restore_clusters(glyphs: Glyphs, objects: Ints, texts: Ints) -> Glyphs:
    """Give each cluster once, in reading order, with all of its characters in one box.

    `objects` holds each glyph's text object, and `texts` all those of the page.
    """
    mark_of, spellings = _actual_texts(texts)
    extents = _extents(mark_of)
    characters = "".join(map(chr, glyphs.codes.tolist()))
    starts = np.flatnonzero(np.append(True, (glyphs.boxes[1:] != glyphs.boxes[:-1]).any(axis=1))).tolist()
    owners, boxes = objects.tolist(), glyphs.boxes.tolist()
    clusters: list[str] = []
    for start, end in zip(starts, [*starts[1:], len(objects)], strict=True):
        text = characters[start:end]
        if mark := mark_of.get(owners[start]):
            text = spellings.pop(mark, "")
            # Inside a form XObject the objects' boxes are in other coordinates, and do not hold the glyph.
            left, right = extents[mark]
            if left - 1 <= boxes[start][0] and boxes[start][2] <= right + 1:
                boxes[start][0], boxes[start][2] = left, right
        elif len(text) > 1:
            text = text[::-1] if _REVERSED.fullmatch(text) else text
        clusters.append(text)
    _drop_echoes(clusters, [boxes[start] for start in starts])
    kept = np.repeat(starts, list(map(len, clusters)))
    return glyphs.take(kept)._replace(
        codes=np.fromiter(map(ord, "".join(clusters)), np.int64),
        boxes=np.array(boxes)[kept],
        gaps=np.where(np.diff(kept, prepend=-1) == 0, Gap.NONE.value, Gap.MEASURE.value),
    )


def _drop_echoes(clusters: list[str], boxes: list[list[float]]) -> None:
    """Some files map a vowel or tone sign to the whole cluster that it sits on; keep the wider glyph."""
    places: dict[str, list[int]] = {}
    for at, text in enumerate(clusters):
        if len(text) > 1 and unicodedata.category(text[-1]) == "Mn":
            left, bottom, right, top = boxes[at]
            for other in places.setdefault(text, [])[-3:]:
                other_left, other_bottom, other_right, other_top = boxes[other]
                shared = min(right, other_right) - max(left, other_left)
                lower, taller = sorted((top - bottom, other_top - other_bottom))
                apart = max(bottom, other_bottom) - min(top, other_top)
                # Some boxes hold only the ink, and then a small sign floats clear of its letter.
                on_one_line = other_bottom < (bottom + top) / 2 < other_top + 2 or (
                    lower < 0.6 * taller and apart < 2 * lower
                )
                if on_one_line and shared > 0.3 * min(right - left, other_right - other_left):
                    clusters[at if right - left <= other_right - other_left else other] = ""
            places[text].append(at)


def _actual_texts(texts: Ints) -> tuple[dict[int, int], dict[int, str]]:
    """The ActualText mark of each text object that has one, and what each mark spells."""
    counts = integers("FPDFPageObj_CountMarks", pointers(texts))
    mark_of: dict[int, int] = {}
    spellings: dict[int, str] = {}
    for depth in reversed(range(min(counts.max(initial=0), _MAX_MARKS))):
        marked = texts[counts > depth]
        marks = integers(
            "FPDFPageObj_GetMark", pointers(marked), repeat(ctypes.c_ulong(depth)), result=ctypes.c_ssize_t
        )
        for mark in set(marks.tolist()):
            if spelling := _spelling(ctypes.c_void_p(mark)):
                spellings[mark] = spelling
        mark_of.update(
            pair for pair in zip(marked.tolist(), marks.tolist(), strict=True) if pair[1] in spellings
        )
    return mark_of, spellings


def _spelling(mark: Handle) -> str:
    read = bare("FPDFPageObjMark_GetParamBlobValue")
    size = ctypes.c_ulong()
    if not read(mark, b"ActualText", None, size, ctypes.byref(size)):
        return ""
    buffer = ctypes.create_string_buffer(size.value)
    read(mark, b"ActualText", buffer, size, ctypes.byref(size))
    return buffer.raw.decode(
        "utf-16" if buffer.raw[:2] in (b"\xfe\xff", b"\xff\xfe") else "utf-8-sig", "ignore"
    )


def _extents(mark_of: dict[int, int]) -> dict[int, tuple[float, float]]:
    """How far to the left and the right the glyphs of each mark reach."""
    extents: dict[int, tuple[float, float]] = {}
    boxes = bounds(pointers(np.fromiter(mark_of, np.int64))).tolist()
    for mark, (left, _, right, _) in zip(mark_of.values(), boxes, strict=True):
        known = extents.get(mark)
        extents[mark] = (min(known[0], left), max(known[1], right)) if known else (left, right)
    return extents
