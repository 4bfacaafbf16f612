"""Makes sense of what is drawn beside the text: lines, and the dots of lists."""

import numpy as np

from urlctx.extractors.pdf.model import Floats, Rule, Span

_SNAP = 1.5
_MAX_DOTS = 200  # More are the points of a plot.


def find_rules(marks: Floats) -> tuple[list[Rule], list[Rule]]:
    """The lines across and the lines down, among boxes given as left, top, right and bottom."""
    across, down = [], []
    for left, top, right, bottom in marks.tolist():
        if right - left >= 2 * (bottom - top):
            across.append(Rule((top + bottom) / 2, left, right))
        elif bottom - top >= 2 * (right - left):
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


def add_drawn_bullets(spans: list[Span], marks: Floats) -> None:
    """Browsers draw a bullet as a shape. Write it before the text that it stands in front of."""
    sides = marks[:, 2:] - marks[:, :2]
    dots = marks[sides.max(axis=1) < 2 * sides.min(axis=1)]
    if not spans or not 0 < len(dots) <= _MAX_DOTS:
        return
    left, top, right, bottom = dots.T[:, :, None]
    start, baseline, size = np.array([(span.start, span.baseline, span.size) for span in spans]).T
    level = np.abs((top + bottom) / 2 - baseline + 0.3 * size) < 0.3 * size
    before = (start - right > 0.15 * size) & (start - right < 1.5 * size) & (right - left < 0.6 * size)
    for index in np.flatnonzero((level & before).any(axis=0)).tolist():
        spans[index].text = f"• {spans[index].text}"
