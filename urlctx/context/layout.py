"""A document's structure: its units (sentences, rows, lines, headings) and what each one depends on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

import numpy as np

from urlctx.context.arrays import Ints
from urlctx.context.sentences import Span, lines, sentences

# Beyond this many, neighbouring units are joined, which bounds the work that each question takes.
_MOST_UNITS = 100_000
_MOST_TITLE_ROWS = 5
NO_UNIT = -1


class Format(Enum):
    """How a document's text is organised."""

    MARKDOWN = auto()
    PAGED = auto()
    DELIMITED = auto()
    CODE = auto()

    @classmethod
    def of(cls, media_type: str) -> "Format":
        """The format of the text that is extracted from `media_type`."""
        if media_type == "application/pdf":
            return cls.PAGED
        if media_type in ("text/csv", "text/tab-separated-values"):
            return cls.DELIMITED
        return cls.CODE if _CODE_TYPE.search(media_type) else cls.MARKDOWN


class Kind(IntEnum):
    """What a unit is. Those from `HEADING` on frame other units."""

    SENTENCE = 0
    LINE = 1
    LEAD_IN = 2
    HEADING = 3
    TABLE_HEADER = 4
    FENCE = 5
    PAGE_MARK = 6


@dataclass(frozen=True)
class Layout:
    """Parallel arrays with a row for each unit, in document order.

    A unit is never shown without its `parents` entry (table header, code fence, lead-in, heading) and
    its `page_marks` entry. Both are unit numbers, or `NO_UNIT`. `levels` is set for headings.
    """

    starts: Ints
    ends: Ints
    kinds: Ints
    levels: Ints
    parents: Ints
    page_marks: Ints


_CODE_TYPE = re.compile(r"json|(?<!html\+)xml$|script|css|yaml|toml|sql|/x-(?!markdown|rst|tex)")
PAGE_MARK = re.compile(r"<!-- page (\d{1,9}) -->")
_STRUCTURE = re.compile(
    r"""\n(?: (?P<heading>\#{1,6})[ ][^\n]{1,400}+$
      | [ ]{0,12}(?P<fence>`{3,}+|~{3,}+)[^`\n]{0,100}+$
      | (?P<table>\|[^\n]{1,4000}+\n\|(?=[ :|]*+-)[-:| \r]{1,4000}+$)
      | (?P<page><!--[ ]page[ ]\d{1,9}[ ]-->$)
      | (?P<lead_in> (?:\*\*[^\n*]{1,80}+\*\*:? | [^\n]{2,100}+(?<=[:：]) | [^\W\d][\w ]{1,30}+)
        (?=\n\n?(?:[-*+]|\d{1,3}[.)])[ ]))
    )""",
    re.VERBOSE | re.MULTILINE,
)
_TABLE_END = re.compile(r"\n(?!\|)")
_LIST_END = re.compile(r"\n(?![-*+] |\d{1,3}[.)] |[\n ])|\n[ ]*+(?:```|~~~)")
_TWO_FIELDS = re.compile(r"[^,;\t|\s][,;\t|]++[ ]?[^,;\t|\s]")


def lay_out(text: str, format: Format) -> Layout:
    """Find the units of `text`. Everything but white space is in exactly one."""
    builder = _Builder(text)
    if format is Format.CODE:
        builder.add_lines(0, len(text), NO_UNIT)
    elif format is Format.DELIMITED:
        builder.add_delimited()
    else:
        builder.add_markdown(paged=format is Format.PAGED)
    starts, ends, kinds, levels, parents = np.array(builder.rows, np.int32).reshape(-1, 5).T.copy()
    marks = np.maximum.accumulate(np.where(kinds == Kind.PAGE_MARK, np.arange(len(kinds)), NO_UNIT))
    return Layout(starts, ends, kinds, levels, parents, marks)


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.rows: list[tuple[int, int, int, int, int]] = []
        self._shortest = len(text) // _MOST_UNITS if len(text) > 20 * _MOST_UNITS else 0
        self._headings = [(0, NO_UNIT)]

    def add_lines(self, start: int, end: int, parent: int) -> None:
        self._add_all(lines(self.text, start, end, self._shortest), Kind.LINE, parent)

    def add_delimited(self) -> None:
        header, position = NO_UNIT, 0
        for _, (start, end) in zip(
            range(_MOST_TITLE_ROWS), lines(self.text, 0, len(self.text)), strict=False
        ):
            if header == NO_UNIT or _TWO_FIELDS.search(self.text, start, end):
                first = self.rows.pop()[0] if self.rows else start
                header, position = self._add(first, end, Kind.TABLE_HEADER, NO_UNIT), end
            if _TWO_FIELDS.search(self.text, start, end):
                break
        self.add_lines(position, len(self.text), header)

    def add_markdown(self, *, paged: bool) -> None:
        # With a line break in front, the pattern starts with a literal, which makes the search fast.
        # A match's start in `padded` is then its line's start in `text`.
        padded = "\n" + self.text
        position = 0
        while len(self.rows) < 2 * _MOST_UNITS and (found := _STRUCTURE.search(padded, position)):
            start, end = found.start(), found.end() - 1
            self._add_prose(position, start, self._section)
            if found["heading"]:
                position = self._add_heading(start, end, len(found["heading"]))
            elif found["fence"]:
                position = self._add_code(start, end, found["fence"])
            elif found["table"]:
                position = self._find(_TABLE_END, end)
                self.add_lines(end, position, self._add(start, end, Kind.TABLE_HEADER, self._section))
            elif found["lead_in"]:
                position = self._find(_LIST_END, end)
                self._add_prose(end, position, self._add(start, end, Kind.LEAD_IN, self._section))
            else:
                self._add(start, end, Kind.PAGE_MARK if paged else Kind.LINE, NO_UNIT)
                position = end
            position += 1
        self._add_prose(position, len(self.text), self._section)

    @property
    def _section(self) -> int:
        return self._headings[-1][1]

    def _add_heading(self, start: int, end: int, level: int) -> int:
        while self._headings[-1][0] >= level:
            self._headings.pop()
        self._headings.append(
            (level, self._add(start, end, Kind.HEADING, self._section, len(self._headings)))
        )
        return end

    def _add_code(self, start: int, end: int, fence: str) -> int:
        opening = self._add(start, end, Kind.FENCE, self._section)
        closing = re.compile(rf"\n[ ]*+{fence[0]}{{{len(fence)},}}+[ \r]*+$", re.MULTILINE).search(
            self.text, end
        )
        if closing is None:
            self.add_lines(end, len(self.text), opening)
            return len(self.text)
        # Lines depend on the closing fence, and that on the opening one, so any excerpt is a whole block.
        spans = list(lines(self.text, end, closing.start(), self._shortest))
        self._add_all(spans, Kind.LINE, opening + len(spans) + 1)
        self._add(closing.start() + 1, closing.end(), Kind.FENCE, opening)
        return closing.end()

    def _add_prose(self, start: int, end: int, parent: int) -> None:
        self._add_all(sentences(self.text, start, end, self._shortest), Kind.SENTENCE, parent)

    def _add_all(self, spans: Iterable[Span], kind: Kind, parent: int) -> None:
        code = int(kind)
        self.rows += [(start, end, code, 0, parent) for start, end in spans]

    def _add(self, start: int, end: int, kind: Kind, parent: int, level: int = 0) -> int:
        self.rows.append((start, end, int(kind), level, parent))
        return len(self.rows) - 1

    def _find(self, pattern: re.Pattern[str], start: int) -> int:
        found = pattern.search(self.text, start)
        return found.start() if found else len(self.text)
