"""Decides which paragraphs are headings, from their style, their numbering and the file's outline."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from urlctx.extractors.pdf.layout.lines import CAPTION
from urlctx.extractors.pdf.layout.paragraphs import LEADS_TO_PAGE, Norm
from urlctx.extractors.pdf.model import BOLD, ITALIC, Block, Bookmark, Paragraph, Table

_NUMBERING = re.compile(
    r"(?:(?:\d{1,2}|[A-Z])(?P<deeper>(?:\.\d{1,2})+)\.?|\d{1,2}\.?|[IVX]{1,5}\.|(?P<letter>[A-Z])\.) +(?=\w)"
)
_NUMBER_IN_TITLE = re.compile(
    r"^(?:(?:chapter|appendix|part|section|[\d.]+|[ivx]+\.?|[a-z](?:\.[\d.]*)?) +)+"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_TWO_LETTERS = re.compile(r"[^\W\d_]\W{0,2}[^\W\d_]|[\u2e80-\ud7af]")
_NEVER = re.compile(rf"{LEADS_TO_PAGE.pattern}|(?:\. ?){{4}}|[=@∑∫]|[$€£¥] ?[\d.,]+$")
_STOCK_TITLE = re.compile("abstract|references|bibliography|acknowledge?ments?")
_MAX_LENGTH = 200


class _Style(NamedTuple):
    size: float
    face: int
    capitals: bool


def mark_headings(pages: list[list[Block]], bookmarks: dict[int, list[Bookmark]], norm: Norm) -> None:
    """Set the level of every paragraph that is a heading."""
    listed, found = [], []
    for index, blocks in enumerate(pages):
        listed += _match_outline(blocks, bookmarks.get(index, []))
        found += _by_appearance(blocks, norm, is_first_page=index == 0)
    _set_levels(listed, found)


def _key(text: str) -> str:
    """A title's letters, without its numbering."""
    folded = unicodedata.normalize("NFKC", text).casefold().strip()
    return _NOT_LETTERS.sub("", _NUMBER_IN_TITLE.sub("", folded))


def _style(paragraph: Paragraph) -> _Style:
    line = paragraph.lines[0]
    return _Style(round(line.size * 2) / 2, line.face & (BOLD | ITALIC), line.text.isupper())


def _match_outline(blocks: list[Block], bookmarks: list[Bookmark]) -> list[Paragraph]:
    """The paragraphs that the outline names. One that merely begins with a title is split after it."""
    if not bookmarks:
        return []
    places: dict[str, list[tuple[Paragraph, int]]] = {}
    for block in blocks:
        if isinstance(block, Paragraph) and (block.kind != "code" or len(block.lines) == 1):
            for count in {1, len(block.lines)} if len(block.lines) < 5 else {1}:
                places.setdefault(_key(" ".join(line.text for line in block.lines[:count])), []).append(
                    (block, count)
                )
    headings = []
    rests: dict[int, Paragraph] = {}
    for title, level in bookmarks:
        key = _key(title)
        if key and (free := [place for place in places.get(key, []) if not place[0].level]):
            # A running header or a list of contents may hold the same words, in smaller type.
            heading, count = max(free, key=lambda place: _style(place[0])[:2])
            if count < len(heading.lines):
                rests[id(heading)] = Paragraph(heading.lines[count:])
                heading.lines = heading.lines[:count]
            heading.level = level
            headings.append(heading)
    blocks[:] = [part for block in blocks for part in (block, rests.get(id(block))) if part is not None]
    return headings


def _by_appearance(blocks: list[Block], norm: Norm, *, is_first_page: bool) -> list[Paragraph]:
    """Goes up the page, since large type is a heading only if text follows it; in a figure, labels do."""
    firsts = [block.lines[0] for block in blocks if isinstance(block, Paragraph)]
    largest = max((line.size for line in firsts if len(line.text) > 3), default=0)
    headings: list[Paragraph] = []
    following: Block | None = None
    text_follows = False
    for position, block in reversed(list(enumerate(blocks))):
        if isinstance(block, Table) or block.kind != "text" or len(block.lines) > 4:
            text_follows = True
        elif not block.level:
            line = block.lines[0]
            is_title = line.size == largest > 1.15 * norm.size and (is_first_page or position < 2)
            if _reads_like_title(block.text) and (
                is_title
                or _is_stock_title(block)
                or (text_follows and _stands_out(block, following, norm, is_first_page))
            ):
                headings.append(block)
            else:
                is_text = len(line.text) > 25 or abs(line.size - norm.size) < 0.1 * norm.size
                text_follows = is_text or (text_follows and len(line.text) > 3)
        following = block
    return headings[::-1]


def _reads_like_title(text: str) -> bool:
    if len(text) > _MAX_LENGTH or (len(text) > 60 and text.endswith((".", "。"))):
        return False
    return bool(_TWO_LETTERS.search(text)) and not _NEVER.search(text) and not CAPTION.match(text)


def _is_stock_title(paragraph: Paragraph) -> bool:
    text = paragraph.text
    return len(text) < 22 and not text[0].islower() and bool(_STOCK_TITLE.fullmatch(_key(text)))


def _stands_out(paragraph: Paragraph, following: Block | None, norm: Norm, is_first_page: bool) -> bool:
    line, text = paragraph.lines[0], paragraph.text
    scale = line.size / norm.size
    is_large = scale > 1.12
    if len(paragraph.lines) > 2 + is_large or text.endswith((",", ";", "、", "。")):
        return False
    emphasis = line.face & paragraph.lines[-1].face & ~norm.face
    numbered = _NUMBERING.match(text)
    if is_large:
        # Under a paper's title, its authors are centred, in somewhat large plain type.
        may_be_authors = is_first_page and scale < 1.28 and not (emphasis & BOLD or numbered)
        return not may_be_authors or _is_flush(paragraph, following)
    if len(text) > 120 or text.endswith(".") or text[0].islower():
        return False
    if numbered and scale > 0.7 and text.isupper():
        return True
    if scale < 0.88:
        return False
    if emphasis & BOLD:
        more_of_the_same = (
            isinstance(following, Paragraph)
            and not following.level
            and _style(following) == _style(paragraph)
        )
        return bool(numbered) or not (
            more_of_the_same or text.endswith(":") or (text[-1].isdigit() and len(text) > 40)
        )
    is_subsection = numbered and (numbered["deeper"] or numbered["letter"])
    return bool(is_subsection and (emphasis & ITALIC or scale > 1.05))


def _is_flush(paragraph: Paragraph, following: Block | None) -> bool:
    line = paragraph.lines[0]
    return isinstance(following, Table) or (
        following is not None
        and following.lines[0].size < line.size
        and abs(following.lines[0].start - line.start) < 0.3 * line.size
    )


def _prominence(style: _Style) -> tuple[float, int, int, bool]:
    small_capitals = style.capitals and not style.face  # They are measured by their smaller letters.
    return style.size + 2 * small_capitals, style.face & BOLD, -style.face, style.capitals


def _set_levels(listed: list[Paragraph], found: list[Paragraph]) -> None:
    """Levels follow the outline where there is one, and otherwise the rank of the style and the numbering."""
    votes = Counter((_style(heading), heading.level) for heading in listed)
    known = {style: level for (style, level), _ in reversed(votes.most_common())}
    styles = sorted({*known, *map(_style, found)}, key=_prominence, reverse=True)
    # A title above the outline's first level moves the whole outline down.
    shift = int(bool(known) and styles[0] not in known)
    levels: dict[_Style, int] = {}
    previous: _Style | None = None
    for style in styles:
        alike = previous is not None and previous[:2] == style[:2]
        level = levels[previous] + (not alike) if previous else 1
        levels[style] = known[style] + shift if style in known else level
        previous = style
    for heading in listed:
        heading.level = min(heading.level + shift, 6)
    depths: dict[_Style, int] = {}
    for heading in found:
        numbered = _NUMBERING.match(heading.text)
        depth = (numbered["deeper"] or "").count(".") if numbered else None
        style = _style(heading)
        deeper = 0 if depth is None else max(depth - depths.setdefault(style, depth), 0)
        heading.level = min(levels[style] + deeper, 6)
