"""Writes paragraphs and tables as Markdown."""

import re

from urlctx.extractors.pdf.layout.lines import BULLETS, character_width
from urlctx.extractors.pdf.model import Block, Paragraph, Table
from urlctx.extractors.pdf.words import Joiner

_BULLET = re.compile(rf"^(?:[{BULLETS}] ?|[*∗·–-] )")
_LEADER = re.compile(r"(?: ?[.·…]){5,} ?|_{6,}")
_MAY_BE_MARKUP = re.compile(r"[\\`*_<\]~&]")
_INLINE_MARKUP = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~]) | ` | (?<=\S)\*|\*(?=\S) | (?<![^\W_])_(?=\S) | (?<=\])\( | ~(?=~)
    | (?<=<)! | <(?=[A-Za-z/?]) | &(?=\#?\w{1,32};)""",
    re.VERBOSE,
)
_BLOCK_MARKUP = re.compile(r"#{1,6}(?: |$)|[>|]|[-=_*+ ]+$|\[[^\]]*\]:")
_CLOSING_HASHES = re.compile(r"(?<= )#(?=#*$)")
_MARKER = re.compile(r"(?i)<!--(?= ?page)")


def write_blocks(blocks: list[Block], joiner: Joiner) -> list[str]:
    """Each block as Markdown. The items of a list make one block."""
    written: list[str] = []
    indents: list[float] = []
    for block in blocks:
        if isinstance(block, Paragraph) and block.kind == "item" and not block.level:
            in_list = bool(indents)
            item = _item(block, indents, joiner)
            written.append(f"{written.pop()}\n{item}" if in_list else item)
            continue
        indents.clear()
        if isinstance(block, Table):
            written.append(_table(block, joiner))
        elif block.level:
            title = _CLOSING_HASHES.sub(r"\\#", _inline(joiner.join(block.text)))
            written.append(f"{'#' * block.level} {title}")
        elif block.kind == "code":
            written.append(_code(block))
        else:
            written.append(_line(joiner.join(block.text)))
    return [text for text in written if text]


def _inline(text: str) -> str:
    """Escape what would turn into markup. A comment is broken after its `<`, so it never spells a marker."""
    if "...." in text or ". . . " in text or "____" in text or "……" in text:
        text = _LEADER.sub(lambda leader: "___" if "_" in leader[0] else " ... ", text).strip()
    if "  " in text:
        text = " ".join(text.split())
    return _INLINE_MARKUP.sub(r"\\\g<0>", text) if _MAY_BE_MARKUP.search(text) else text


def _line(text: str) -> str:
    text = _inline(text)
    return "\\" + text if _BLOCK_MARKUP.match(text) else text


def _item(item: Paragraph, indents: list[float], joiner: Joiner) -> str:
    """`indents` holds where the bullets of the enclosing items stand, and is brought up to date."""
    first = item.lines[0]
    if indents and first.start > indents[-1] + 8 * first.size:
        indents.clear()  # The list goes on in the next column.
    while indents and indents[-1] > first.start - first.size / 2:
        indents.pop()
    indents.append(first.start)
    # An asterisk may be the mark of a footnote, and is as good a bullet in Markdown.
    bullet = "*" if first.text[0] in "*∗" else "-"
    text = _line(_BULLET.sub("", joiner.join(item.text)))
    return f"{'  ' * (len(indents) - 1)}{bullet} {text}".rstrip()


def _code(code: Paragraph) -> str:
    margin = min(line.start for line in code.lines)
    width = character_width(max(code.lines, key=lambda line: len(line.text)))
    lines = []
    baseline = code.lines[0].baseline
    for line in code.lines:
        if line.baseline - baseline > 2 * line.size:
            lines.append("")
        lines.append(" " * min(round((line.start - margin) / width), 80) + line.text)
        baseline = line.baseline
    # Nothing can be escaped in a code block, so a would-be marker is widened instead.
    text = _MARKER.sub("<!--  ", "\n".join(lines))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`{3,}", text))])
    return f"{fence}\n{text}\n{fence}"


def _table(table: Table, joiner: Joiner) -> str:
    rows = [[_inline(joiner.join(cell)).replace("|", r"\|") for cell in row] for row in table.rows]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
