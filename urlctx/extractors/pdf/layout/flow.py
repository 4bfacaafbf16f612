"""Rejoins sentences that the end of a column or a page, a figure or a footnote has broken apart."""

import re

import msgspec

from urlctx.extractors.pdf.layout.lines import CAPTION
from urlctx.extractors.pdf.layout.paragraphs import SENTENCE_END, Norm
from urlctx.extractors.pdf.model import Block, Paragraph, Table

_FOOTNOTE_MARK = re.compile("[¹²³⁴-⁹*∗†‡]")
_BROKEN_WORD = re.compile(r"[^\W\d_][-\u2010\u00ad]")
# Most Asian scripts have no lower case to show that a line is in mid-sentence.
_CASELESS = re.compile("[\u0590-\u1fff\u3041-\ud7af]")


def mend_flow(pages: list[list[Block]], norm: Norm) -> None:
    """Move whatever interrupts a sentence behind its paragraph. Nothing leaves its page but half a word."""
    broken: Paragraph | None = None
    for blocks in pages:
        carried = broken
        mended: list[Block] = []
        aside: list[Block] = []
        for block in blocks:
            if isinstance(block, Table) or _is_aside(block, norm):
                (aside if broken else mended).append(block)
                continue
            if broken and _resumes(broken, block, aside, broken is carried):
                if broken is carried:
                    _pull_back_half_word(broken, block)
                    mended.append(block)
                else:
                    broken.lines += block.lines
                    block = broken
                mended += aside
            else:
                mended += [*aside, block]
            aside = []
            broken = block if _is_unfinished(block) else None
        blocks[:] = mended + aside
        broken = None if broken is carried else broken


def _is_aside(paragraph: Paragraph, norm: Norm) -> bool:
    line = paragraph.lines[0]
    return not paragraph.level and (
        abs(line.size - norm.size) > 0.06 * norm.size or bool(CAPTION.match(line.text))
    )


def _is_unfinished(paragraph: Paragraph) -> bool:
    last = paragraph.lines[-1]
    running = paragraph.kind != "code" and not paragraph.level
    return running and last.end - last.start > 10 * last.size and not last.text.endswith(SENTENCE_END)


def _resumes(broken: Paragraph, paragraph: Paragraph, between: list[Block], on_new_page: bool) -> bool:
    last, first = broken.lines[-1], paragraph.lines[0]
    if paragraph.kind != "text" or paragraph.level:
        return False
    starts = [block.lines[0].text for block in between if isinstance(block, Paragraph)]
    if between and not any(CAPTION.match(text) or _FOOTNOTE_MARK.match(text) for text in starts):
        return False
    if not (between or on_new_page or first.baseline < last.baseline):
        return False
    full = len(broken.lines) > 1 and last.end > broken.lines[-2].end - last.size
    return first.text[:1].islower() or (full and bool(_CASELESS.match(first.text)))


def _pull_back_half_word(broken: Paragraph, paragraph: Paragraph) -> None:
    first = paragraph.lines[0]
    half, _, rest = first.text.partition(" ")
    if rest and _BROKEN_WORD.fullmatch(broken.lines[-1].text[-2:]):
        broken.lines.append(msgspec.structs.replace(first, text=half))
        first.text = rest
