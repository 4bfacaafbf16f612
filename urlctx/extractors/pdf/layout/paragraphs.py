"""Joins lines into paragraphs, list items and blocks of code."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from urlctx.extractors.pdf.layout.lines import BULLETS, character_width
from urlctx.extractors.pdf.model import BOLD, MONO, Paragraph, Span
from urlctx.extractors.pdf.scripts import UNSPACED

_BULLET = re.compile(rf"[{BULLETS}]|[*∗·–☐☒-] ")
_NUMBERED = re.compile(r"\(?(?:\d{1,3}|[a-z]|[ivx]{1,5})[.)] |\[\w{1,8}\] |\d{1,2}(?:\.\d{1,2})+\.? ")
_FIRST_WORD = re.compile(rf"[{UNSPACED}]|\S+")
SENTENCE_END = tuple('.!?:;。！？：؟।”"')
LEADS_TO_PAGE = re.compile(r"\. ?\. ?\d[\d, –]*$")


class Norm(NamedTuple):
    """How a document's running text is set. `leading` is the distance between lines, in ems."""

    size: float
    face: int
    leading: float
    mono_is_code: bool


def measure_norm(pages: list[list[Span]]) -> Norm:
    """The commonest style and line distance."""
    styles: Counter[tuple[float, int]] = Counter()
    leadings: Counter[float] = Counter()
    for spans in pages[:: len(pages) // 50 + 1]:
        for span in spans:
            styles[round(span.size, 1), span.face] += len(span.text)
        for above, span in pairwise(spans):
            step = (span.baseline - above.baseline) / span.size
            if 0.9 < step < 2.6 and span.start < above.end and not above.text.endswith(SENTENCE_END):
                leadings[round(step, 1)] += len(above.text)
    mono = sum(count for (_, face), count in styles.items() if face & MONO)
    mono_is_code = mono < 0.85 * styles.total()
    prose = [style for style, _ in styles.most_common() if not (mono_is_code and style[1] & MONO)]
    size, face = prose[0] if prose else (10.0, 0)
    return Norm(size, face, leadings.most_common(1)[0][0] if leadings else 1.2, mono_is_code)


def make_paragraphs(lines: list[Span], norm: Norm) -> list[Paragraph]:
    """The paragraphs of one column of lines."""
    paragraphs: list[Paragraph] = []
    column_end = max([line.end for line in lines])
    for run in _runs(lines, norm, column_end):
        if norm.mono_is_code and all(line.face & MONO for line in run):
            _add_code(paragraphs, run)
            continue
        if _is_address(run, norm):
            paragraphs += map(_paragraph, run)
            continue
        margin = max([line.end for line in run])
        if len(run) < 6 and margin - run[0].start < 0.6 * (column_end - run[0].start):
            margin = column_end  # A few short lines say nothing about where the margin is.
        paragraphs.append(_paragraph(run[0]))
        for line in run[1:]:
            if _starts_paragraph(paragraphs[-1], line, margin, norm):
                paragraphs.append(_paragraph(line))
            else:
                paragraphs[-1].lines.append(line)
    return paragraphs


def _is_address(run: list[Span], norm: Norm) -> bool:
    """Whether the lines are short and each starts afresh, as in an address or a menu, but not a title."""
    if len(run) < 3 and (run[0].face & BOLD or run[0].size > 1.1 * norm.size):
        return False
    return run[0].size < 1.3 * norm.size and all(
        line.end - line.start < 16 * line.size
        and (line.text[0].isupper() or line.text[0].isdigit())
        and line.text[-1] != "-"
        for line in run
    )


def _paragraph(line: Span) -> Paragraph:
    return Paragraph([line], "item" if _BULLET.match(line.text) else "text")


def _runs(lines: list[Span], norm: Norm, column_end: float) -> list[list[Span]]:
    """Split the lines wherever there is extra space or the style changes."""
    steps = [(line.baseline - above.baseline) / max(line.size, above.size) for above, line in pairwise(lines)]
    # The step from a heading to its text says nothing about the leading of either.
    even = [abs(above.size - line.size) < 0.2 * line.size for above, line in pairwise(lines)]
    leadings = [step if is_even else 0 for step, is_even in zip(steps, even, strict=True)]
    runs = [lines[:1]]
    for at, (above, line) in enumerate(pairwise(lines)):
        step = steps[at]
        nearby = [other for other in leadings[max(at - 1, 0) : at + 2] if other > 0.95]
        # A part may be set tighter than the rest, or, when its lines plainly run on, looser.
        unfinished = line.text[:1].islower() and not above.text.endswith(SENTENCE_END)
        loosest = 2.4 if unfinished else max(norm.leading, 1.4 * (line.size > 1.15 * norm.size))
        changed = above.face ^ line.face
        if changed & MONO and norm.mono_is_code:
            # Code that merely did not fit on the line above is part of the sentence.
            restyled = column_end - above.end > min(line.end - line.start, 12 * line.size)
        else:
            runs_on = unfinished and len(above.text) > 30 and above.size < 1.25 * line.size
            restyled = not runs_on and (
                abs(above.size - line.size) > 0.07 * line.size or bool(changed & BOLD)
            )
        if restyled or not 0 < step < 1.12 * min([*nearby, loosest]) + 0.08:
            runs.append([])
        runs[-1].append(line)
    return runs


def _starts_paragraph(paragraph: Paragraph, line: Span, margin: float, norm: Norm) -> bool:
    first, above = paragraph.lines[0], paragraph.lines[-1]
    size = line.size
    if above.text[-1].isdigit() and LEADS_TO_PAGE.search(above.text[-30:]):
        return True
    finished = above.text.endswith(SENTENCE_END)
    word = _FIRST_WORD.match(line.text)
    room = margin - above.end - character_width(line) * (word.end() if word else 0)
    if _BULLET.match(line.text):
        return line.text[0] in BULLETS or finished or paragraph.kind == "item" or room > size
    if _NUMBERED.match(line.text) and (finished or room > size or _NUMBERED.match(first.text)):
        return True
    if not finished and (line.text[:1].islower() or above.text.endswith("-")):
        return room > 0.5 * (margin - line.start) and room > 8 * size
    indent = (line.start - above.start) / size
    centred = abs(indent + (line.end - above.end) / size) < 1 < 2 * abs(indent)
    if centred and (size > 1.1 * norm.size or line.face & BOLD):
        return False
    if size > 1.3 * norm.size and not finished and len(paragraph.lines) < 3:
        return False  # A title is broken for its looks, not because its line is full.
    if room > (1.2 if finished else 3.0) * size:
        return True
    if above is first:
        hangs = paragraph.kind == "item" or bool(_NUMBERED.match(first.text))
        return indent > 0.7 and finished and room > 0 and not hangs
    hangs = first.start < above.start - 0.5 * size
    return (indent > 0.7 and finished) or (indent < -0.7 and hangs)


def _add_code(paragraphs: list[Paragraph], run: list[Span]) -> None:
    """Blank lines in a listing do not end it."""
    if paragraphs and paragraphs[-1].kind == "code":
        last = paragraphs[-1].lines[-1]
        if 0 < run[0].baseline - last.baseline < 4 * last.size:
            paragraphs[-1].lines += run
            return
    paragraphs.append(Paragraph(run, "code"))
