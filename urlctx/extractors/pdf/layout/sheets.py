"""Splits a page by the direction of its text, and turns each part so that it reads like English.

Rotated, vertical and right-to-left pages then need no layout logic of their own.
"""

import numpy as np

from urlctx.extractors.pdf.layout.fields import with_fields
from urlctx.extractors.pdf.layout.justified import join_justified
from urlctx.extractors.pdf.layout.marks import add_drawn_bullets, find_rules
from urlctx.extractors.pdf.layout.spans import Strip, make_spans
from urlctx.extractors.pdf.model import Field, Flags, Floats, Glyphs, Ints, Sheet, Span
from urlctx.extractors.pdf.scripts import is_right_to_left, is_wide

# For each quarter turn of the baseline, what takes PDF coordinates to the reader's.
_TURNS = np.array([[[1, 0], [0, -1]], [[0, 1], [1, 0]], [[-1, 0], [0, 1]], [[0, -1], [-1, 0]]], float)
_DOWNWARDS, _SLANTED = 3, 4
_MIRROR = np.array([[-1, 0], [0, 1]], float)


def make_sheets(glyphs: Glyphs | None, marks: Floats, fields: list[Field], page_box: Floats) -> list[Sheet]:
    """The sheets of a page, that with most text first. It gets the drawn marks and the form fields."""
    if glyphs is None or not len(glyphs.codes):
        spans = _with_fields([], fields, _TURNS[0])
        return [Sheet(spans, [], [], *_height(page_box, _TURNS[0]), False)] if spans else []
    turns, upright = _directions(glyphs)
    counts = np.bincount(turns).tolist()
    sheets = []
    for turn in sorted(np.flatnonzero(counts).tolist(), key=lambda turn: -counts[turn]):
        rows = turns == turn
        part = glyphs if counts[turn] == len(turns) else glyphs.take(rows)
        sheets.append(_sheet(part, upright[rows], turn % 4, marks, fields, page_box))
        marks, fields = marks[:0], []
    return [sheet for sheet in sheets if sheet.spans]


def _directions(glyphs: Glyphs) -> tuple[Ints, Flags]:
    """Each glyph's direction, and whether it stands upright in a vertical line."""
    nearest = np.rint(glyphs.angles)
    # Watermarks and labels at an angle go apart, where they cannot break into the lines they cross.
    turns = np.where(np.abs(glyphs.angles - nearest) < 0.15, nearest.astype(np.int64) % 4, _SLANTED)
    upright = np.zeros(len(turns), bool)
    if glyphs.codes.max() < 0x2E80 or len(turns) < 2:
        return turns, upright
    # Vertical lines are aligned by their right edges, which even small punctuation comes close to.
    em = np.maximum(glyphs.sizes[1:], 0.1)
    right, down = (
        np.diff(glyphs.boxes[:, 2]) / em,
        -np.diff(glyphs.boxes[:, 1] + glyphs.boxes[:, 3]) / (2 * em),
    )
    level = turns == 0
    wide = is_wide(glyphs.codes) & level
    upright = _in_runs((np.abs(right) < 0.5) & (down > 0.2) & (down < 1.6) & wide[1:] & wide[:-1], 5)
    if upright.sum() > wide.sum() / 2:
        # On a vertical page, short runs across are numbers set within a line.
        across = (np.abs(down) < 0.3) & (right > 0.2) & (right < 1.6)
        upright = level & ~_in_runs(across, 3) & ~_in_runs(across & wide[1:] & wide[:-1], 2)
    return np.where(upright, _DOWNWARDS, turns), upright


def _in_runs(links: Flags, length: int) -> Flags:
    """Which glyphs are part of at least `length` links in a row; a link joins a glyph to the next."""
    run = np.append(0, np.cumsum(~links))
    in_runs: Flags = np.bincount(run)[run] > length
    return in_runs


def _turned(boxes: Floats, matrix: Floats) -> Floats:
    corners = (boxes.reshape(-1, 2) @ matrix).reshape(-1, 4)
    return np.hstack([np.minimum(corners[:, :2], corners[:, 2:]), np.maximum(corners[:, :2], corners[:, 2:])])


def _sheet(
    glyphs: Glyphs, upright: Flags, turn: int, marks: Floats, fields: list[Field], page_box: Floats
) -> Sheet:
    matrix = _TURNS[turn]
    left, top, right, bottom = _turned(glyphs.boxes, matrix).T
    sizes = np.where(glyphs.sizes > 0.01, glyphs.sizes, np.maximum(bottom - top, 1))
    baselines = np.where(upright, top + 0.8 * sizes, glyphs.origins @ matrix[:, 1])
    backwards = is_right_to_left(glyphs.codes).sum() if glyphs.codes.max() >= 0x590 else 0
    right_to_left = bool(backwards and backwards > (glyphs.codes > 0x40).sum() / 2)
    strip = Strip(glyphs.codes, glyphs.gaps, left, right, baselines, sizes, glyphs.faces)
    marks = _turned(marks, matrix)
    across, down = find_rules(marks)
    spans = make_spans(strip, down, right_to_left=right_to_left)
    if right_to_left:
        matrix, marks = matrix @ _MIRROR, _turned(marks, _MIRROR)
        across, down = find_rules(marks)
        for span in spans:
            span.start, span.end = -span.end, -span.start
    spans = join_justified(spans, right_to_left)
    if len(marks):
        add_drawn_bullets(spans, marks)
    return Sheet(_with_fields(spans, fields, matrix), across, down, *_height(page_box, matrix), right_to_left)


def _with_fields(spans: list[Span], fields: list[Field], matrix: Floats) -> list[Span]:
    if not fields:
        return spans
    boxes = _turned(np.array([field.box for field in fields]), matrix)
    return with_fields(spans, [field.text for field in fields], boxes)


def _height(page_box: Floats, matrix: Floats) -> tuple[float, float]:
    _, top, _, bottom = _turned(page_box, matrix)[0].tolist()
    return top, bottom
