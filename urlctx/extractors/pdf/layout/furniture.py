"""Removes running headers, footers and page numbers."""

import re
from collections import defaultdict

from urlctx.extractors.pdf.layout.lines import side_by_side
from urlctx.extractors.pdf.model import Sheet, Span

_MARGIN = 0.16
_FOLIO = re.compile(
    r"(?i)(?:(?:page|p\.|seite|página|pagina|стр\.|第) ?|[-–—] ?)?(\d{1,5})(?: ?(?:/|of|von|de|sur|из) ?\d{1,5})?(?: ?[-–—页頁])?"
)
_BESIDE_FOLIO = re.compile(
    r"(?i)(?:^|(?<=[|·•–—-] ))(?:page )?\d{1,5}(?: of \d+)?(?:$|(?= [|·•–—-]))|page \d+ of \d+"
)


def remove_furniture(sheets: dict[int, Sheet], body_size: float) -> None:
    """Takes the main sheet of each page, by page number. A repeated line is kept where it first appears.

    Only what repeats at the same height in a margin goes, and numbers that count along with the pages.
    """
    repeats: defaultdict[object, list[tuple[int, Span]]] = defaultdict(list)
    for number, sheet in sheets.items():
        for edge, span in _margin_spans(sheet):
            if span.size > 1.15 * body_size and not span.text.isdigit():
                continue  # The title of a slide, say.
            if folio := _FOLIO.fullmatch(span.text):
                repeats[int(folio[1]) - number].append((number, span))
            text = _BESIDE_FOLIO.sub("#", span.text) if not folio else span.text
            repeats[text, round(edge / 6)].append((number, span))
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


def _margin_spans(sheet: Sheet) -> list[tuple[float, Span]]:
    """The spans in the outermost lines that stand clear of the rest, with their distance from the edge."""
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
            if abs(heights[passed] - heights[passed - 1]) > 2.1 * row[0].size:
                clear = count
                break
        found += [(span.baseline - edge, span) for row in rows[:clear] for span in row]
    return found
