"""Pairs footnote references with their notes, so that both can be written in Markdown's syntax."""

import re
from dataclasses import dataclass, field

import msgspec

from urlctx.extractors.html.outline import Block, Outline

_LABEL = re.compile(r"\s*(\[)?(\d{1,4}|[a-z*†‡])\]?\s*")
_NOTE_TARGET = re.compile(r"fn|ftn|note", re.I)
_LEADING_LABEL = re.compile(r"^\s*\[?(?:\d{1,4}|[*†‡])(?:[\].:)]+|(?=\s)|$)")


@dataclass
class Footnotes:
    """Labels by the `href` of their references, and by the index of the block that opens each note."""

    by_target: dict[str, str] = field(default_factory=dict)
    by_block: dict[int, str] = field(default_factory=dict)


def find_footnotes(outline: Outline, kept: list[int]) -> Footnotes:
    """The notes that the kept blocks refer to, wherever they stand further down the page."""
    notes = Footnotes()
    taken: set[str] = set()
    for index in kept:
        block = outline.blocks[index]
        if not block.linked or index in notes.by_block:
            continue
        for text, style in block.runs:
            target = next((value for kind, value in style if kind == "link"), "") if style else ""
            if not target.startswith("#") or not (match := _LABEL.fullmatch(text)):
                continue
            note = outline.anchors.get(target[1:], -1)
            looks_like_reference = match[1] or ("sup", "") in style or _NOTE_TARGET.search(target)
            if not looks_like_reference or not index < note < len(outline.blocks):
                continue
            if not without_label(outline.blocks[note], match[2]).text and note + 1 < len(outline.blocks):
                note += 1
            if note not in notes.by_block:
                label = match[2] if match[2].isalnum() and match[2] not in taken else f"n{len(taken) + 1}"
                taken.add(label)
                notes.by_block[note] = label
            notes.by_target[target] = notes.by_block[note]
    return notes


def without_label(block: Block, label: str) -> Block:
    """A note without the number that the page prints before it."""
    match = _LEADING_LABEL.match(block.runs[0][0])
    if match is None or match[0].strip(" \n\t[].:)") not in (label, "*", "†", "‡"):
        return block
    runs = [(block.runs[0][0][match.end() :], block.runs[0][1]), *block.runs[1:]]
    return msgspec.structs.replace(block, runs=runs, text=block.text.removeprefix(match[0].strip()).strip())
