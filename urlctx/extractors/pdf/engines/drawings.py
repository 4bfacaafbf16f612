"""Walks the objects of a page: its text, the marks that may be borders or bullets, and its pictures."""

import ctypes
from typing import NamedTuple

import numpy as np

from urlctx.extractors.pdf.engines.native import Handle, bare, each, floats, integers, pdfium, pointers
from urlctx.extractors.pdf.model import Floats, Ints

MAX_THICKNESS = 4.5
MIN_LENGTH = 4.0
MAX_DOT = 10.0
# Plots and maps have far more segments than any table, and reading each costs several calls.
MAX_SEGMENTS = 6000
_MAX_DEPTH = 16

Box = tuple[float, float, float, float]


class Drawings(NamedTuple):
    """Boxes are left, bottom, right, top."""

    texts: Ints  # addresses of the text objects
    marks: Floats
    pictures: Floats
    is_empty: bool


def read_drawings(page: Handle) -> Drawings:
    """The objects of a page, with those inside its form XObjects."""
    count = pdfium.FPDFPage_CountObjects(page)
    return _read(integers("FPDFPage_GetObject", each(page), range(count), result=ctypes.c_ssize_t), 0)


def bounds(objects: list[Handle]) -> Floats:
    """The box of each object."""
    return floats("FPDFPageObj_GetBounds", len(objects), 4, objects, outputs=4)


def _read(addresses: Ints, depth: int) -> Drawings:
    kinds = integers("FPDFPageObj_GetType", pointers(addresses))
    paths = pointers(addresses[kinds == pdfium.FPDF_PAGEOBJ_PATH])
    texts = [addresses[kinds == pdfium.FPDF_PAGEOBJ_TEXT]]
    images = bounds(pointers(addresses[kinds == pdfium.FPDF_PAGEOBJ_IMAGE]))
    # dvips draws each rule as a picture of one pixel, stretched.
    is_rule = (images[:, 2:] - images[:, :2]).min(axis=1) < 1.5
    marks, pictures = [_marks(paths), images[is_rule]], [images]
    for form in pointers(addresses[kinds == pdfium.FPDF_PAGEOBJ_FORM]) if depth < _MAX_DEPTH else ():
        indexes = range(bare("FPDFFormObj_CountObjects")(form))
        children = integers(
            "FPDFFormObj_GetObject",
            [form] * len(indexes),
            map(ctypes.c_ulong, indexes),
            result=ctypes.c_ssize_t,
        )
        inner = _read(children, depth + 1)
        texts.append(inner.texts)
        if len(inner.marks) or len(inner.pictures):
            matrix = floats("FPDFPageObj_GetMatrix", 1, 6, [form])[0]
            marks.append(_transformed(inner.marks, matrix))
            pictures.append(_transformed(inner.pictures, matrix))
    return Drawings(
        np.concatenate(texts), np.concatenate(marks), np.concatenate(pictures), not len(addresses)
    )


def _transformed(boxes: Floats, matrix: Floats) -> Floats:
    corners = boxes.reshape(-1, 2, 2) @ matrix[:4].reshape(2, 2) + matrix[4:]
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def _marks(paths: list[Handle]) -> Floats:
    """Thin paths and dots as they are, and the straight edges of the others."""
    boxes = bounds(paths)
    if not paths:
        return boxes
    sides = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1)
    thin = (sides[:, 0] <= MAX_THICKNESS) & (sides[:, 1] >= np.maximum(MIN_LENGTH, 2 * sides[:, 0]))
    dots = (sides[:, 0] > 1.5) & (sides[:, 1] <= MAX_DOT) & (sides[:, 1] < 1.2 * sides[:, 0])
    edges: list[Box] = []
    budget = MAX_SEGMENTS
    for index in np.flatnonzero((sides[:, 0] > 2 * MAX_THICKNESS) & ~dots).tolist():
        count = bare("FPDFPath_CountSegments")(paths[index])
        if count <= budget:
            edges += _edges(paths[index], count)
            budget -= count
    return np.concatenate([boxes[thin | dots], np.array(edges).reshape(-1, 4)])


def _edges(path: Handle, count: int) -> list[Box]:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    bare("FPDFPath_GetDrawMode")(path, ctypes.byref(filled), ctypes.byref(stroked))
    if not stroked and count <= 5:
        return []  # Shading: word processors paint it line by line inside a cell, so its edges mislead.
    x, y = ctypes.c_float(), ctypes.c_float()
    point = ctypes.byref(x), ctypes.byref(y)
    outlines: list[list[Box]] = [[]]
    last_x = last_y = 0.0
    for index in range(count):
        segment = ctypes.c_void_p(bare("FPDFPath_GetPathSegment", ctypes.c_void_p)(path, index))
        kind = bare("FPDFPathSegment_GetType")(segment)
        bare("FPDFPathSegment_GetPoint")(segment, *point)
        if kind == pdfium.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        elif kind == pdfium.FPDF_SEGMENT_LINETO and min(abs(x.value - last_x), abs(y.value - last_y)) < 0.1:
            outlines[-1].append((last_x, last_y, x.value, y.value))
        elif kind == pdfium.FPDF_SEGMENT_LINETO or not stroked:
            return []  # A curve of a plot, or a shape.
        last_x, last_y = x.value, y.value
    matrix = floats("FPDFPageObj_GetMatrix", 1, 6, [path])[0]
    edges: list[Box] = []
    for outline in filter(None, outlines):
        sides = _transformed(np.array(outline), matrix)
        extent = sides[:, 2:].max(axis=0) - sides[:, :2].min(axis=0)
        # A filled path is a border when it is thin, or a frame: one rectangle cut out of another.
        if stroked or extent.min() <= MAX_THICKNESS or len(outlines) == 3:
            edges += sides.tolist()
    return edges
