"""Removes running headers and footers, and the numbers of pages and of lines of code."""

import re
from collections import defaultdict
from itertools import pairwise

from urlctx.extractors.pdf.layout.lines import as_drawn, side_by_side
from urlctx.extractors.pdf.model import MONO, Sheet, Span

_MARGIN = 0.16
_FOLIO = re.compile(
    r"(?i)(?:(?:page|p\.|seite|página|pagina|стр\.|第) ?|[-–—] ?)?(\d{1,5})"
    r"(?: ?(?:/|of|von|de|sur|из) ?\d{1,5})?(?: ?[-–—页頁])?"
)
_BESIDE_FOLIO = re.compile(
    r"(?i)(?:^|(?<=[|·•–—-] ))(?:page )?\d{1,5}(?: of \d+)?(?:$|(?= [|·•–—-]))|page \d+ of \d+"
)


def remove_furniture(sheets: dict[int, Sheet], body_size: float) -> None:
    """Takes the main sheet of each page, by page number. A repeated line is kept where it first appears.

    Only what repeats in a margin goes, and numbers that count along with the pages.
    """
    repeats: defaultdict[object, list[tuple[int, Span]]] = defaultdict(list)
    for number, sheet in sheets.items():
        _remove_line_numbers(sheet)
        for is_header, span in _margin_spans(sheet, body_size):
            if span.size > 1.15 * body_size and not span.text.isdigit():
                continue  # The title of a slide, say.
            if folio := _FOLIO.fullmatch(span.text):
                repeats[int(folio[1]) - number].append((number, span))
            text = _BESIDE_FOLIO.sub("#", span.text) if not folio else span.text
            repeats[text, is_header].append((number, span))
    unwanted: defaultdict[int, set[int]] = defaultdict(set)
    for key, found in repeats.items():
        pages = {number for number, _ in found}
        first = min(pages)
        if len(pages) >= min(3, max(2, len(sheets))) and len(pages) > (max(pages) - first) / 4:
            for number, span in found:
                if isinstance(key, int) or number > first:
                    unwanted[number].add(span.order)
    for number, orders in unwanted.items():
        sheet = sheets[number]
        sheet.spans = [span for span in sheet.spans if span.order not in orders] or sheet.spans


def _margin_spans(sheet: Sheet, body_size: float) -> list[tuple[bool, Span]]:
    """The spans in the outermost lines that stand clear of the rest, and whether each is at the top."""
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
        found += [(sign > 0, span) for row in rows[:clear] for span in row]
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
