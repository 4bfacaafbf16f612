"""Alters training pages to resemble the sites that the corpora lack: hashed, East Asian, plain or empty."""

import re
import zlib
from dataclasses import replace

import msgspec
import numpy as np

from urlctx.extractors.html.head import Head
from urlctx.extractors.html.outline import Outline

DISGUISES = (
    "hashed",
    "small",
    "han",
    "small hashed",
    "hashed han",
    "small hashed han",
    "small hashed",
    "frame",
)


def disguised(outline: Outline, head: Head, disguise: str) -> tuple[Outline, Head]:
    """The page with hashes for class names, or Han characters for words, as many unseen sites have."""
    boxes, blocks = outline.boxes, outline.blocks
    if "hashed" in disguise:
        boxes = [msgspec.structs.replace(box, attributes=_hashed(box.attributes)) for box in boxes]
        blocks = [msgspec.structs.replace(block, hints="") for block in blocks]
    if "small" in disguise:
        head = replace(head, meta={}, entities=[], types=frozenset(), base_url="https://example.com/page")
    if "han" in disguise.split():
        blocks = [
            msgspec.structs.replace(
                block, text=text, linked=round(block.linked * len(text) / len(block.text))
            )
            for block in blocks
            for text in [_in_han(block.text)]
        ]
        head = replace(
            head, title=_in_han(head.title), base_url="https://example.com/news/20240101/123456.html"
        )
    return msgspec.structs.replace(outline, boxes=boxes, blocks=blocks), head


def _hashed(attributes: dict[str, str | None]) -> dict[str, str | None]:
    kept = {name: value for name, value in attributes.items() if name in ("role", "aria-hidden")}
    if classes := attributes.get("class"):
        kept["class"] = "".join("bcdfghjkmnpqvwxz"[int(c, 16)] for c in f"{zlib.crc32(classes.encode()):x}")
    return kept


def _in_han(text: str) -> str:
    def characters(word: re.Match[str]) -> str:
        return chr(0x6000 + zlib.crc32(word[0].encode()) % 0x2000) * max(round(len(word[0]) / 3.3), 1)

    return re.sub(r"[^\W\d]+ ?", characters, text).translate(str.maketrans(".,:", "。，："))


def small_sample(outline: Outline, target: np.ndarray, headline: int | None, seed: int) -> np.ndarray:
    """Which blocks make a small page of this one: the start of its content, and a little of the rest."""
    random = np.random.default_rng(seed)
    is_content = target > 0.5
    shown = is_content & (is_content.cumsum() <= random.choice([2, 4, 8, 16, 32]))
    # Unwanted blocks in the midst of the content are mostly the reference's own omissions.
    content = np.flatnonzero(is_content)
    index = np.arange(len(target))
    outside = (index < content[0]) | (index > content[-1]) if len(content) else ~is_content
    stretches = random.random(len(target) // 3 + 1) < random.choice([0, 3, 9, 18]) / max(outside.sum(), 1)
    shown |= outside & stretches[index // 3]
    shown[headline or 0] = True
    return shown


def frame_of(target: np.ndarray, headline: int | None) -> np.ndarray:
    """Which blocks are left when scripts fail to bring the content: the site's header and footer."""
    content = [*np.flatnonzero(target > 0.5), *([] if headline is None else [headline])] or [0]
    index = np.arange(len(target))
    return (index < min(content)) | (index > max(max(content), len(target) - 25))


def subset(outline: Outline, shown: np.ndarray) -> Outline:
    """The outline with only the blocks that `shown` marks, and without the wrappers that hold no more."""
    before = [0, *shown.cumsum().tolist()]
    boxes, number = [], {0: 0}
    for index, box in enumerate(outline.boxes):
        start, end, parent = before[box.start], before[box.end], number[box.parent]
        if index and (
            start == end or (box.tag == "div" and boxes[parent].end - boxes[parent].start == end - start)
        ):
            number[index] = parent
        else:
            number[index] = len(boxes)
            boxes.append(msgspec.structs.replace(box, parent=parent, start=start, end=end))
    blocks = [outline.blocks[index] for index in np.flatnonzero(shown)]
    return Outline([msgspec.structs.replace(block, box=number[block.box]) for block in blocks], boxes)
