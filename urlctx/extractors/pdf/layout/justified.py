"""Rejoins the words of justified lines, whose gaps can be as wide as those between a table's cells."""

from itertools import pairwise

from urlctx.extractors.pdf.layout.lines import NUMBER, as_drawn, as_line, renumbered
from urlctx.extractors.pdf.model import MONO, Span


def join_justified(spans: list[Span], right_to_left: bool) -> list[Span]:
    """Takes and gives spans in drawing order."""
    lines = as_drawn(spans)
    if len(lines) == len(spans):
        return spans
    joined: list[Span] = []
    for at, line in enumerate(lines):
        if len(line) > 1 and _is_justified(line, lines[max(at - 2, 0) : at] + lines[at + 1 : at + 3]):
            joined.append(as_line(line, right_to_left))
        else:
            joined += line
    return renumbered(joined)


def _is_justified(line: list[Span], neighbours: list[list[Span]]) -> bool:
    """Such a line has even gaps and is flush with its neighbours, but its words do not stand under theirs."""
    size = line[0].size
    gaps = [after.start - before.end for before, after in pairwise(line)]
    # Only a line that is stretched a little can have both narrow and wide gaps, or just one wide one.
    widest = 1.3 if len(line) == 2 or any(" " in span.text for span in line) else 6.0
    if max(gaps) > min(widest * size, min(gaps) + 0.4 * size) or line[0].face & MONO:
        return False
    near = [
        other for other in neighbours if 0.5 * size < abs(other[0].baseline - line[0].baseline) < 4 * size
    ]
    flush = any(
        abs(other[-1].end - line[-1].end) < 0.3 * size and abs(other[0].start - line[0].start) < 2.5 * size
        for other in near
    )
    if not flush or 2 * sum(bool(NUMBER.fullmatch(span.text)) for span in line) >= len(line):
        return False
    cells = [span for other in near for span in other]
    return not all(any(_stands_under(span, cell, span is line[-1]) for cell in cells) for span in line[1:])


def _stands_under(span: Span, other: Span, is_last: bool) -> bool:
    if abs(span.start - other.start) < 0.3 or abs(span.start + span.end - other.start - other.end) < 0.6:
        return True
    # Every justified line ends flush, so there a shared end means something only above a figure.
    return abs(span.end - other.end) < 0.3 and (
        not is_last or bool(NUMBER.fullmatch(other.text) or NUMBER.fullmatch(span.text))
    )
