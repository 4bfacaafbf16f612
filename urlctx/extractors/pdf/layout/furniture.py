"""Removes running headers and footers, and the numbers of pages and of lines of code."""

import re
from collections import defaultdict
from itertools import pairwise

from urlctx.extractors.pdf.layout.lines import as_drawn, side_by_side
from urlctx.extractors.pdf.model import MONO, Sheet, Span

_Finds = dict[int, list[Span]]  # by page index

_MARGIN = 0.16
_FOLIO = re.compile(
    r"(?i)(?:(?:page|p\.|seite|página|pagina|стр\.|第) ?|[-–—] ?)?(\d{1,5})"
    r"(?: ?(?:/|of|von|de|sur|из) ?\d{1,5})?(?: ?[-–—页頁])?"
)
_BESIDE_FOLIO = re.compile(
    r"(?i)(?:^|(?<=[|·•–—-] ))(?:page )?\d{1,5}(?: of \d+)?(?:$|(?= [|·•–—-]))|page \d+ of \d+"
)


def remove_furniture(sheets: dict[int, Sheet], body_size: float) -> None:
    """Takes the main sheet of each page, by page index. A repeated line is kept where it first appears.

    Only whole lines that repeat in a margin go, and numbers that count along with the pages.
    """
    folios: defaultdict[int, _Finds] = defaultdict(dict)
    repeats: defaultdict[tuple[bool, str], _Finds] = defaultdict(dict)
    for index, sheet in sheets.items():
        _remove_line_numbers(sheet)
        for is_header, row in _margin_rows(sheet, body_size):
            words = []
            for span in row:
                if folio := _FOLIO.fullmatch(span.text):
                    folios[int(folio[1]) - index].setdefault(index, []).append(span)
                else:
                    words.append(span)
            # Large type is the title of a slide, say, however often it comes.
            if words and all(span.size < 1.15 * body_size for span in words):
                line = " ".join(span.text for span in words)
                repeats[is_header, _BESIDE_FOLIO.sub("#", line)][index] = words
                if len(words) < len(row):  # Its number may be a year, and the same on every page.
                    repeats[is_header, "\t".join(span.text for span in row)][index] = row

    unwanted: defaultdict[int, set[int]] = defaultdict(set)
    for kind, kept in ((folios.values(), 0), (repeats.values(), 1)):
        for finds in kind:
            if len(finds) >= min(3, max(2, len(sheets))) and len(finds) > (max(finds) - min(finds)) / 4:
                for index in sorted(finds)[kept:]:
                    unwanted[index].update(span.order for span in finds[index])
    for index, orders in unwanted.items():
        sheet = sheets[index]
        sheet.spans = [span for span in sheet.spans if span.order not in orders] or sheet.spans


def _margin_rows(sheet: Sheet, body_size: float) -> list[tuple[bool, list[Span]]]:
    """The outermost lines that stand clear of the rest, and whether each is at the top."""
    depth = _MARGIN * (sheet.bottom - sheet.top)
    baselines = sorted([span.baseline for span in sheet.spans])
    found = []
    for edge, sign, heights in ((sheet.top, 1, baselines), (sheet.bottom, -1, baselines[::-1])):
        rows = side_by_side(span for span in sheet.spans if sign * (span.baseline - edge) < depth)[::sign]
        passed, clear = 0, 0
        for count, row in enumerate(rows[:3], 1):
            passed += len(row)
            # More than three parts on a line are the heads of a table's columns.
            if passed >= len(heights) or len(row) > 3:
                break
            if (
                abs(heights[passed] - heights[passed - 1])
                > (1.6 if row[0].size < 0.9 * body_size else 2.1) * row[0].size
            ):
                clear = count
                break
        found += [(sign > 0, row) for row in rows[:clear]]
    return found


def _remove_line_numbers(sheet: Sheet) -> None:
    """Remove the numbers, in another type, that count the lines of a code listing."""
    if not any(span.face & MONO for span in sheet.spans):
        return
    numbers: list[Span] = []
    for above, (first, *code) in pairwise([[], *as_drawn(sheet.spans)]):
        if not (first.text.isdecimal() and len(first.text) < 5):
            continue
        if not all(
            span.face & MONO and (span.size > 1.05 * first.size or not first.face & MONO) for span in code
        ):
            continue
        counts_on = (
            bool(numbers)
            and int(first.text) == int(numbers[-1].text) + 1
            and abs(first.end - numbers[-1].end) < 1
        )
        # A row of several parts above the first number is the header of a table.
        under_header = len(above) > 1 and 0 < first.baseline - above[0].baseline < 3 * first.size
        if counts_on or (code and not under_header and (first.text == "1" or first.order < 4)):
            numbers.append(first)
    unwanted = {span.order for span in numbers}
    sheet.spans = [span for span in sheet.spans if span.order not in unwanted]
