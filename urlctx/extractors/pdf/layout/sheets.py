"""Splits a page by the direction of its text, and turns each part so that it reads like English.

Rotated, vertical and right-to-left pages then need no layout logic of their own.
"""

import numpy as np

from urlctx.extractors.pdf.layout.spans import Strip, make_spans
from urlctx.extractors.pdf.model import Field, Flags, Floats, Glyphs, Ints, Rule, Sheet, Span
from urlctx.extractors.pdf.scripts import is_right_to_left, is_wide, plain_letters

# For each quarter turn of the baseline, what takes PDF coordinates to the reader's.
_TURNS = np.array([[[1, 0], [0, -1]], [[0, 1], [1, 0]], [[-1, 0], [0, 1]], [[0, -1], [-1, 0]]], float)
_DOWNWARDS, _SLANTED = 3, 4
_SNAP = 1.5


def make_sheets(glyphs: Glyphs | None, rules: Floats, fields: list[Field], page_box: Floats) -> list[Sheet]:
    """The sheets of a page, that with most text first. It gets the drawn lines and the form fields."""
    sheets: list[Sheet] = []
    if glyphs is not None and len(glyphs.codes):
        turns, upright = _directions(glyphs)
        counts = np.bincount(turns)
        for turn in sorted(np.flatnonzero(counts).tolist(), key=lambda turn: -counts[turn]):
            rows = np.flatnonzero(turns == turn)
            part = glyphs if len(rows) == len(turns) else glyphs.take(rows)
            first = not sheets
            sheets.append(
                _sheet(
                    part,
                    upright[rows],
                    turn % 4,
                    rules if first else rules[:0],
                    fields if first else [],
                    page_box,
                )
            )
    elif fields:
        _, top, _, bottom = _turned(page_box, _TURNS[0])[0].tolist()
        sheets.append(Sheet(_with_fields([], fields, _TURNS[0]), [], [], top, bottom, False))
    return [sheet for sheet in sheets if sheet.spans]


def _directions(glyphs: Glyphs) -> tuple[Ints, Flags]:
    """Each glyph's direction, and whether it stands upright in a vertical line."""
    nearest = np.rint(glyphs.angles)
    # Watermarks and labels at an angle go apart, where they cannot break into the lines they cross.
    turns = np.where(np.abs(glyphs.angles - nearest) < 0.15, nearest.astype(np.int64) % 4, _SLANTED)
    upright = np.zeros(len(turns), bool)
    if glyphs.codes.max() < 0x2E80 or len(turns) < 2:
        return turns, upright
    steps = np.diff(glyphs.boxes[:, :2] + glyphs.boxes[:, 2:], axis=0) / (
        2 * np.maximum(glyphs.sizes[1:, None], 0.1)
    )
    right, down = steps[:, 0], -steps[:, 1]
    level = turns == 0
    wide = is_wide(glyphs.codes) & level
    upright = _in_runs((np.abs(right) < 0.5) & (down > 0.2) & (down < 1.6) & wide[1:] & wide[:-1], 5)
    if upright.sum() > wide.sum() / 2:
        # On a vertical page, short runs across are numbers set within a line.
        upright = level & ~_in_runs((np.abs(down) < 0.3) & (right > 0.2) & (right < 1.6), 3)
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
    glyphs: Glyphs, upright: Flags, turn: int, rules: Floats, fields: list[Field], page_box: Floats
) -> Sheet:
    matrix = _TURNS[turn]
    left, top, right, bottom = _turned(glyphs.boxes, matrix).T
    sizes = np.where(glyphs.sizes > 0.01, glyphs.sizes, np.maximum(bottom - top, 1))
    baselines = np.where(upright, (top + bottom) / 2 + 0.3 * sizes, glyphs.origins @ matrix[:, 1])
    backwards = is_right_to_left(glyphs.codes).sum() if glyphs.codes.max() >= 0x590 else 0
    right_to_left = bool(backwards and backwards > (glyphs.codes > 0x40).sum() / 2)
    strip = Strip(glyphs.codes, glyphs.gaps, left, right, baselines, sizes, glyphs.faces)
    across, down = _rules(_turned(rules, matrix))
    spans = make_spans(strip, down, has_right_to_left=bool(backwards), right_to_left=right_to_left)
    if right_to_left:
        matrix = matrix * [-1, 1]
        across, down = _rules(_turned(rules, matrix))
        for span in spans:
            span.start, span.end = -span.end, -span.start
    _, top, _, bottom = _turned(page_box, matrix)[0].tolist()
    return Sheet(_with_fields(spans, fields, matrix), across, down, top, bottom, right_to_left)


def _rules(boxes: Floats) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    for left, top, right, bottom in boxes.tolist():
        if right - left > bottom - top:
            across.append(Rule((top + bottom) / 2, left, right))
        else:
            down.append(Rule((left + right) / 2, top, bottom))
    return _joined(across), _joined(down)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Borders are often drawn cell by cell; join the pieces that continue one another."""
    snapped: list[Rule] = []
    for piece in sorted(pieces):
        near = snapped and piece.at - snapped[-1].at < _SNAP
        snapped.append(Rule(snapped[-1].at, piece.start, piece.end) if near else piece)
    joined: list[Rule] = []
    for piece in sorted(snapped):
        if joined and piece.at == joined[-1].at and piece.start <= joined[-1].end + 2 * _SNAP:
            joined[-1] = Rule(piece.at, joined[-1].start, max(piece.end, joined[-1].end))
        else:
            joined.append(piece)
    return joined


def _with_fields(spans: list[Span], fields: list[Field], matrix: Floats) -> list[Span]:
    """Put each value into the drawing order next to the text that is most likely its label."""
    if not fields:
        return spans
    size = float(np.median([span.size for span in spans])) if spans else 10.0
    starts, ends, baselines = (
        np.array([(span.start, span.end, span.baseline) for span in spans]).reshape(-1, 3).T
    )
    ranked = [(span.order, 0.0, span.start, span) for span in spans]
    boxes = _turned(np.array([field.box for field in fields]), matrix).tolist()
    for field, (left, top, right, bottom) in zip(fields, boxes, strict=True):
        text = plain_letters(" ".join("".join(c if c.isprintable() else " " for c in field.text).split()))
        baseline = min((top + bottom) / 2, top + 1.5 * size) + 0.3 * size
        label = -1
        if spans:
            sideways = np.maximum(np.maximum(left - ends, starts - right), 0)
            beside = (baselines > top) & (baselines < bottom + 0.3 * size)
            distance = np.where(
                beside, sideways / 10, sideways + np.abs(top - baselines) + 40 * (baselines > top)
            )
            label = int(distance.argmin())
            baseline = float(baselines[label]) if beside[label] else baseline
        end = min(right, left + 1 + 0.5 * size * len(text))
        level = spans and baseline == spans[label].baseline
        ranked.append(
            (
                label,
                0.0 if level else baseline - top + 1,
                left + 1,
                Span(text, left + 1, max(end, left + 2), baseline, size, 0, 0),
            )
        )
    spans = [span for *_, span in sorted(ranked, key=lambda entry: entry[:3]) if span.text]
    for order, span in enumerate(spans):
        span.order = order
    return spans
