"""Groups spans that stand side by side, and finds the empty lanes between them."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter

from urlctx.extractors.pdf.model import MONO, Span
from urlctx.extractors.pdf.scripts import reads_right_to_left

Interval = tuple[float, float]

# No page has more columns than this; scattered labels can, and following them would take long.
MAX_LANES = 100

# With the private-use characters that Symbol and Wingdings bullets come out as.
BULLETS = "•◦▪▫■□●○‣⁃∙►▶▸➢➤❖◆◇✓✔\uf06e\uf076\uf0a7\uf0a8\uf0b7\uf0d8\uf0fc"
LABEL = re.compile(rf"[{BULLETS}*∗·–—☐☒-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,5}})[.)]|\[\w{{1,8}}\]")
NUMBER = re.compile(r"[-+−–(<>~≈±$€£¥₹ ]*\d[\d.,:/%±×eE() +−–-]*[kKMBx*†€]*")

CAPTION = re.compile(
    r"(?i)(?:table|tab\.|fig(?:ure|\.)?|algorithm|listing|abbildung|tabelle|[図表图])"
    r" ?(?:(?:[A-Z]\.?)?\d|[IVX]+\b)"
)

by_start = attrgetter("start")
by_order = attrgetter("order")


def side_by_side(spans: Iterable[Span]) -> list[list[Span]]:
    """The spans as rows from top to bottom, each row from its start to its end."""
    rows: list[list[Span]] = []
    baseline = size = 0.0
    for span in sorted(spans, key=attrgetter("baseline")):
        if rows and span.baseline - baseline < 0.55 * min(max(size, span.size), 1.4 * min(size, span.size)):
            rows[-1].append(span)
            if span.size <= size:
                continue
        else:
            rows.append([span])
        baseline, size = span.baseline, span.size
    for row in rows:
        if len(row) > 1:
            row.sort(key=by_start)
    return rows


def as_drawn(spans: list[Span]) -> list[list[Span]]:
    """Spans in drawing order, as rows: a row ends where the next span is not further along the same line."""
    rows = [spans[:1]] if spans else []
    for before, span in pairwise(spans):
        if abs(span.baseline - before.baseline) < 0.5 * before.size and span.start > before.start:
            rows[-1].append(span)
        else:
            rows.append([span])
    return rows


def as_line(row: list[Span], right_to_left: bool) -> Span:
    """One span for a whole row. In monospaced text, gaps keep their width."""
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda span: len(span.text))
    face = main.face
    for span in row:
        if not LABEL.fullmatch(span.text):
            face &= span.face
    if right_to_left and not reads_right_to_left("".join(span.text for span in row), True):
        text = " ".join(span.text for span in reversed(row))
    else:
        text = row[0].text
        for before, span in pairwise(row):
            gap = span.start - before.end
            if face & MONO:
                text += " " * min(max(round(gap / character_width(main)), 1), 80)
            elif abs(gap) > 0.12 * main.size:
                text += " "
            text += span.text
    return Span(
        text, row[0].start, max(span.end for span in row), main.baseline, main.size, face, row[0].order
    )


def character_width(span: Span) -> float:
    """The mean width of a span's characters."""
    return max((span.end - span.start) / max(len(span.text), 1), 0.2 * span.size)


def covered(intervals: Iterable[Interval], min_gap: float) -> list[Interval]:
    """The stretches that the intervals cover. Gaps narrower than `min_gap` count as covered."""
    stretches: list[Interval] = []
    for start, end in sorted(intervals):
        if not stretches or start - stretches[-1][1] >= min_gap:
            stretches.append((start, end))
        elif end > stretches[-1][1]:
            stretches[-1] = stretches[-1][0], end
    return stretches


def typical_size(spans: list[Span]) -> float:
    """The median font size."""
    return sorted([span.size for span in spans])[len(spans) // 2]


def renumbered(spans: list[Span]) -> list[Span]:
    """The spans, each with its place in the list as its order."""
    for order, span in enumerate(spans):
        span.order = order
    return spans
