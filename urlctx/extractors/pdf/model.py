"""The values that pass from the engines to the layout, and from the layout to Markdown."""

from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

BOLD, ITALIC, MONO = 1, 2, 4
GUESSED = 8  # The font does not say which character the glyph stands for.
SCANNED = 32  # The glyph is of Tesseract's text layer.
UNKNOWN = 0xFFFD


class Gap(IntEnum):
    """What the engine knows about the gap before a glyph."""

    NONE = 0
    SPACE = 1
    MEASURE = 2
    AFTER_FIGURE = 3  # No space is drawn, and the file starts a new piece of text after a number.


class Glyphs(NamedTuple):
    """A page's visible characters in drawing order, one row each, in PDF coordinates (y grows upwards)."""

    codes: Ints
    boxes: Floats  # left, bottom, right, top
    gaps: Ints
    origins: Floats  # x and y of any point on the baseline
    angles: Floats  # of the baseline, in quarter turns anticlockwise
    sizes: Floats
    faces: Ints  # BOLD | ITALIC | MONO | GUESSED | SCANNED

    def take(self, rows: Ints | Flags) -> "Glyphs":
        """The glyphs at `rows`."""
        return Glyphs(*(column[rows] for column in self))  # type: ignore[arg-type]


class Text(NamedTuple):
    """What an engine read on a page.

    `guessed_in_truetype` says that guessed glyphs are in a TrueType font, which may hold a map of its own.
    """

    glyphs: Glyphs | None
    guessed_in_truetype: bool = False

    @property
    def length(self) -> int:
        """How many glyphs there are."""
        return len(self.glyphs.codes) if self.glyphs else 0

    @property
    def guessed(self) -> float:
        """The share of glyphs that stand for no known character."""
        return (
            int(np.count_nonzero(self.glyphs.faces & GUESSED)) / max(self.length, 1) if self.glyphs else 0.0
        )


class Field(NamedTuple):
    """A filled form field or typed note, with its box in PDF coordinates."""

    text: str
    box: tuple[float, float, float, float]


class Bookmark(NamedTuple):
    """An entry of the document's outline. `level` counts from 1."""

    title: str
    level: int


class Span(msgspec.Struct, gc=False):
    """Text on one baseline, without wide gaps. `order` is its rank in drawing order.

    From here on coordinates follow the reader, whatever the script and rotation:
    x grows along a line, and y from one line to the next.
    """

    text: str
    start: float
    end: float
    baseline: float
    size: float
    face: int
    order: int

    @property
    def top(self) -> float:
        """About the height of capitals; boxes in the file are too generous to tell lines apart."""
        return self.baseline - 0.7 * self.size

    @property
    def middle(self) -> float:
        """Half-way up the small letters."""
        return self.baseline - 0.3 * self.size

    @property
    def bottom(self) -> float:
        """A little under the baseline."""
        return self.baseline + 0.15 * self.size


class Rule(NamedTuple):
    """A drawn line at `at` on one axis, reaching from `start` to `end` on the other."""

    at: float
    start: float
    end: float


class Sheet(msgspec.Struct):
    """All of a page's text that runs in one direction, with the lines drawn across and down it."""

    spans: list[Span]
    across: list[Rule]
    down: list[Rule]
    top: float
    bottom: float
    right_to_left: bool


class Table(msgspec.Struct):
    """Rows of cells, and the spans they were made from."""

    rows: list[list[str]]
    spans: list[Span]


class Paragraph(msgspec.Struct):
    """Lines that belong together. `level` is set on headings."""

    lines: list[Span]
    kind: Literal["text", "item", "code"] = "text"
    level: int = 0

    @property
    def text(self) -> str:
        """The lines, with their breaks still in place."""
        return "\n".join([line.text for line in self.lines])


Block = Paragraph | Table
