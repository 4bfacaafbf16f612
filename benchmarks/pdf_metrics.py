"""How closely Markdown made from a PDF matches its reference. Each score is between 0 and 1."""

import re
import unicodedata
from collections import Counter
from itertools import groupby, pairwise

from rapidfuzz.distance import Indel

from benchmarks.metrics import overlap, visible_text

_HEADING = re.compile(r"#{1,6} +(?:\**[0-9IVX.]+\** +)?(?P<title>.*)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def letters(markdown: str) -> str:
    """The letters, marks and digits that a reader sees, in one normal form."""
    text = unicodedata.normalize("NFKC", visible_text(markdown))
    return "".join(
        character for character in text if unicodedata.category(character).startswith(("L", "M", "N"))
    )


def reading_score(markdown: str, reference: str) -> float:
    """Edit similarity of the letters, which falls when text is lost, added or out of order."""
    return Indel.normalized_similarity(letters(markdown), letters(reference))


def heading_score(markdown: str, reference: str) -> float:
    """F1 of the headings, whatever their level, numbering and case."""
    return overlap(_headings(markdown), _headings(reference)).f1


def table_score(markdown: str, reference: str) -> float:
    """F1 of the pairs of different cells that follow each other along a row or down a column."""
    return overlap(_neighbouring_cells(markdown), _neighbouring_cells(reference)).f1


def _headings(markdown: str) -> Counter[str]:
    titles = Counter()
    in_code = False
    for line in markdown.split("\n"):
        in_code ^= line.lstrip().startswith("```")
        if not in_code and (heading := _HEADING.match(line)):
            titles[letters(heading["title"]).casefold()] += 1
    return titles


def _neighbouring_cells(markdown: str) -> Counter[tuple[str, str, str]]:
    pairs = Counter()
    for is_table, lines in groupby(markdown.splitlines(), lambda line: line.startswith("|")):
        if not is_table:
            continue
        rows = [list(map(letters, _CELL_BORDER.split(line))) for line in lines if not _is_divider(line)]
        for direction, series in (("across", rows), ("down", list(zip(*rows, strict=False)))):
            for cells in series:
                filled = [cell for cell in cells if cell]
                pairs.update((direction, *pair) for pair in pairwise(filled) if pair[0] != pair[1])
    return pairs


def _is_divider(line: str) -> bool:
    return "-" in line and not line.strip("|:- \t")
