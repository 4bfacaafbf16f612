"""A page as flat lists: blocks of text, and the boxes (elements) that hold ranges of them."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from selectolax.lexbor import LexborNode

Attributes = dict[str, str | None]
MarkKind = Literal["link", "strong", "em", "del", "sup", "sub", "code", "image", "math", "break", "fence"]
# A kind of inline formatting with its value: a target, an image's Markdown parts or a code language.
Mark = tuple[MarkKind, str]
# The marks that apply to a run of text, outermost first.
Style = tuple[Mark, ...]


def names(spaced: str) -> frozenset[str]:
    """A set of tag or class names, written on one line."""
    return frozenset(spaced.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")


class Block(msgspec.Struct, gc=False):
    """A paragraph, heading, cell or the like.

    `text` is what a reader sees, on one line; `runs` are its pieces as written, each with its style.
    `linked` counts the characters inside links, and `hints` holds the classes of inline elements.
    """

    text: str
    runs: Sequence[tuple[str, Style]]
    box: int
    linked: int = 0
    hints: str = ""

    @property
    def is_code(self) -> bool:
        """Whether this is preformatted text, whose single run keeps its white space."""
        style = self.runs[0][1] if self.runs else ()
        return bool(style) and style[-1][0] == "fence"


class Box(msgspec.Struct, gc=False):
    """An element that holds the blocks from `start` up to `end`. The body is box 0 and its own parent."""

    tag: str
    attributes: Attributes
    parent: int
    start: int
    end: int = 0


class Outline(msgspec.Struct):
    """Boxes and blocks, both in document order.

    `figures` are blocks without text (images and rules), each with the number of blocks before it.
    `anchors` maps an element's id to the first block at or after it; `concealed` are the hidden elements.
    """

    blocks: list[Block] = []
    boxes: list[Box] = []
    figures: list[tuple[int, Block]] = []
    anchors: dict[str, int] = {}
    concealed: list[LexborNode] = []
    has_password_field: bool = False
    pleads_for_scripts: bool = False
    skipped_menus: int = 0


def text_size(text: str) -> int:
    """Length in UTF-8, which tracks information across scripts: a Han character is about three letters."""
    return len(text) if text.isascii() else len(text.encode())


def total_size(blocks: Sequence[Block]) -> int:
    """The sum of the blocks' `text_size`."""
    return sum([text_size(block.text) for block in blocks])


def collapsed(text: str) -> str:
    """The text with single spaces between its words."""
    return " ".join(text.split())
