"""Joins glyphs into spans. This step sees every character, so it works on whole arrays."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np

from urlctx.extractors.pdf.layout.lines import as_drawn, renumbered
from urlctx.extractors.pdf.model import BOLD, ITALIC, MONO, SCANNED, Flags, Floats, Gap, Ints, Rule, Span
from urlctx.extractors.pdf.scripts import is_right_to_left, is_wide, logical_order, plain_letters

# Widths are in ems, that is, as shares of the font size.
_WIDE_GAP = 0.75
_GAP_BETWEEN_NUMBERS = 0.48
_WORD_GAP = 0.16
_SURE_WORD_GAP = 0.28
_IDEOGRAPH_GAP = 0.7
_WIDE_IDEOGRAPH_GAP = 0.9
_BREAK = ord("\n")

_SPACES = [*b"\t\n\r \x85\xa0", *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
_DIRECTION_MARKS = [0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_INVISIBLE = [*range(0x20), *range(0x7F, 0xA0), 0x200B, 0xFEFF, 0xFFFE, *_DIRECTION_MARKS]
# TeX draws an accent as a glyph of its own, over the letter.
_COMBINING = str.maketrans(
    "`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
)
_EXPONENT = re.compile(r"[-−+]?\d+(?:[,–-]\d+)*")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_PLAIN, _SPACE, _HIDDEN, _ACCENT, _DIGIT = range(5)
_KINDS = np.zeros(0x10000, np.uint8)
_KINDS[_INVISIBLE] = _HIDDEN
_KINDS[_SPACES] = _SPACE
_KINDS[list(_COMBINING)] = _ACCENT
_KINDS[ord("0") : ord("9") + 1] = _DIGIT


class Strip(NamedTuple):
    """Glyphs of one direction, turned so that x grows along their lines."""

    codes: Ints
    gaps: Ints
    lefts: Floats
    rights: Floats
    baselines: Floats
    sizes: Floats
    faces: Ints

    def take(self, rows: Ints | Flags) -> "Strip":
        """The glyphs at `rows`."""
        return Strip(*(column[rows] for column in self))  # type: ignore[arg-type]


def make_spans(strip: Strip, borders: list[Rule], *, right_to_left: bool) -> list[Span]:
    """The spans in drawing order. None reaches across one of the upright `borders`."""
    bidirectional = strip.codes.max() >= 0x590 and is_right_to_left(strip.codes).any()
    strip, has_spaces = _without_blanks(_as_seen(strip) if bidirectional else strip)
    if not len(strip.codes):
        return []
    _settle_scanned_words(strip)
    strip = _with_accents_combined(strip)
    separators = _separators(strip, borders, has_spaces)
    starts = np.flatnonzero(np.append(True, separators == _BREAK))
    lengths = np.diff(starts, append=len(strip.codes))
    # The largest of a few glyphs gives size and baseline: not a subscript, and seldom an initial.
    probes = starts[:, None] + (lengths[:, None] * [0.25, 0.5, 0.75]).astype(np.int64)
    probes[lengths < 8, 0] = starts[lengths < 8]
    typical = probes[np.arange(len(starts)), strip.sizes[probes].argmax(axis=1)]
    _raise_exponents(strip, np.repeat(typical, lengths))
    texts = _texts(strip.codes, separators)
    if bidirectional:
        texts = [logical_order(text, right_to_left) for text in texts]
    columns = (
        np.minimum.reduceat(strip.lefts, starts),
        np.maximum.reduceat(strip.rights, starts),
        strip.baselines[typical],
        strip.sizes[typical],
        _prevailing_faces(strip, starts, lengths),
    )
    spans = list(
        map(Span, map(plain_letters, texts), *(column.tolist() for column in columns), range(len(starts)))
    )
    if right_to_left:
        # They were made from left to right; rank those of each line the other way.
        return renumbered([span for line in as_drawn(spans) for span in reversed(line)])
    return spans


def _separators(strip: Strip, borders: list[Rule], has_spaces: bool) -> Ints:
    """What goes between each glyph and the next: nothing (0), a space or a break."""
    codes, gaps, lefts, rights, baselines, sizes, faces = strip
    em = np.maximum(sizes[1:], sizes[:-1])
    distance = (lefts[1:] - rights[:-1]) / em
    digits = _kinds(codes) == _DIGIT
    limit = np.where(digits[1:] & digits[:-1] & (faces[1:] & MONO == 0), _GAP_BETWEEN_NUMBERS, _WIDE_GAP)
    word_gap = np.full(len(em), _SURE_WORD_GAP if has_spaces else _WORD_GAP)
    if codes.max() >= 0x2E80:
        wide = is_wide(codes)
        unspaced = wide & ((codes < 0xAC00) | (codes > 0xD7AF))
        word_gap[unspaced[1:] | unspaced[:-1]] = _IDEOGRAPH_GAP
        limit[wide[1:] | wide[:-1]] = _WIDE_IDEOGRAPH_GAP
    after_figure = gaps[1:] == Gap.AFTER_FIGURE
    spaced = (gaps[1:] == Gap.SPACE) | after_figure | ((gaps[1:] == Gap.MEASURE) & (distance > word_gap))
    # PDFium misses the spaces of tightly set lines, where a gap stands out between letters that touch.
    lone_gap = (distance[1:-1] > 0.14) & (np.abs(distance[:-2]) < 0.06) & (np.abs(distance[2:]) < 0.06)
    spaced[1:-1] |= lone_gap & (gaps[2:-1] == Gap.NONE) & (codes[2:-1] < 0x590) & (codes[1:-2] < 0x590)
    # A step back is allowed for a subscript under a superscript.
    joined = _on_one_line(baselines, sizes) & (distance < limit) & (lefts[1:] - lefts[:-1] > -1.5 * em)
    # A spreadsheet sets a number against the right edge of its cell, and text against the left of the next.
    links = np.flatnonzero(after_figure & (faces[1:] == faces[:-1]) & (sizes[1:] == sizes[:-1]))
    if len(links) > 1:
        _, lane, counts = np.unique(lefts[links + 1].round(), return_inverse=True, return_counts=True)
        joined[links[counts[lane] > 1]] = False
    if borders:
        joined[_across_borders(strip, np.flatnonzero(joined & (distance > 0.15)), borders)] = False
    return np.where(joined, spaced * ord(" "), _BREAK)


def _prevailing_faces(strip: Strip, starts: Ints, lengths: Ints) -> Ints:
    # Every font for ideographs is monospaced; that does not make them code.
    faces = np.where(strip.codes >= 0x2E80, strip.faces & ~MONO, strip.faces)
    prevailing = np.zeros(len(starts), np.int64)
    for bit, share in ((BOLD, 0.8), (ITALIC, 0.7), (MONO, 0.95)):
        prevailing[np.add.reduceat(faces & bit, starts) >= share * bit * lengths] |= bit
    return prevailing


def _kinds(codes: Ints) -> Ints:
    return _KINDS.take(codes, mode="clip")  # type: ignore[return-value]


def _on_one_line(baselines: Floats, sizes: Floats) -> Flags:
    """Whether each glyph and the next overlap in height."""
    tops = baselines - 0.75 * sizes
    bottoms = baselines + 0.2 * sizes
    shared = np.minimum(bottoms[1:], bottoms[:-1]) - np.maximum(tops[1:], tops[:-1])
    return shared > 0.2 * np.minimum(sizes[1:], sizes[:-1])


def _as_seen(strip: Strip) -> Strip:
    """Sort each line from left to right, since files and engines order right-to-left text in many ways."""
    count = len(strip.codes)
    same_cluster = np.append(
        False, (strip.lefts[1:] == strip.lefts[:-1]) & (strip.rights[1:] == strip.rights[:-1])
    )
    cluster = np.cumsum(~same_cluster)
    line = np.append(0, np.cumsum(~_on_one_line(strip.baselines, strip.sizes)))
    # The characters of a right-to-left cluster go in backwards, as the whole line will be reversed.
    within = np.where(is_right_to_left(strip.codes), -1, 1) * np.arange(count)
    order = np.lexsort((within, -cluster, strip.lefts + strip.rights, line))
    return strip.take(order)._replace(gaps=np.full(count, Gap.MEASURE.value))


def _without_blanks(strip: Strip) -> tuple[Strip, bool]:
    """Drop control characters, and note spaces on the glyph after them. Also says if spaces are drawn."""
    kinds = _kinds(strip.codes)
    blank = (kinds == _SPACE) | (kinds == _HIDDEN)
    if not blank.any():
        return strip, False
    spaces = np.cumsum((kinds == _SPACE) | (strip.gaps == Gap.SPACE))[~blank]
    strip = strip.take(~blank)
    strip.gaps[np.diff(spaces, prepend=0) > 0] = Gap.SPACE
    return strip, bool((kinds == _SPACE).mean() > 0.01)


def _settle_scanned_words(strip: Strip) -> None:
    """Tesseract squeezes the space after a word into the word's box, and sizes each line by its ink."""
    scanned = strip.faces & SCANNED > 0
    if scanned.any():
        words = scanned & (strip.codes != ord("|"))  # A table's border is often read as a bar.
        last = np.flatnonzero(words[:-1] & words[1:] & (strip.gaps[1:] == Gap.SPACE))
        strip.rights[last] += strip.rights[last] - strip.lefts[last]
        usual = np.median(strip.sizes[scanned])
        strip.sizes[scanned & (np.abs(strip.sizes - usual) < 0.22 * usual)] = usual


def _with_accents_combined(strip: Strip) -> Strip:
    """Move each accent that stands over a letter behind that letter, as a combining mark."""
    accents = np.flatnonzero(_kinds(strip.codes) == _ACCENT).tolist()
    codes, gaps, lefts, rights, baselines, sizes, _ = strip
    places = np.arange(len(codes), dtype=float)
    moved = False
    for accent in accents:
        near = slice(max(accent - 150, 0), accent + 150)
        middle = (lefts[accent] + rights[accent]) / 2
        under = (
            (lefts[near] < middle)
            & (middle < rights[near])
            & (abs(baselines[near] - baselines[accent]) < 0.6 * sizes[accent])
        )
        letter = next(
            (
                at
                for at in (np.flatnonzero(under) + near.start).tolist()
                if at != accent and chr(codes[at]).isalpha()
            ),
            None,
        )
        if letter is None:
            continue
        if accent + 1 < len(codes):
            gaps[accent + 1] = Gap.MEASURE
        for column in strip[2:]:
            column[accent] = column[letter]
        codes[accent], gaps[accent], places[accent] = _COMBINING[codes[accent]], Gap.NONE, letter + 0.5
        if codes[letter] == ord("ı"):
            codes[letter] = ord("i")
        moved = True
    return strip.take(places.argsort(kind="stable")) if moved else strip


def _raise_exponents(strip: Strip, typical: Ints) -> None:
    """Write raised numbers as such: 10⁶ must not become 106, nor a footnote's mark part of a figure.

    `typical` holds, for each glyph, one that has the size and baseline of its span.
    """
    sizes = strip.sizes[typical]
    raised = (strip.baselines[typical] - strip.baselines > 0.2 * sizes) & (strip.sizes < 0.9 * sizes)
    rows = np.flatnonzero(raised).tolist()
    for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
        members = [row for _, row in run]
        text = "".join(map(chr, strip.codes[members].tolist()))
        if _EXPONENT.fullmatch(text):
            strip.codes[members] = list(map(ord, text.translate(_RAISED)))


def _across_borders(strip: Strip, links: Ints, borders: list[Rule]) -> Ints:
    """Those of the links between glyphs that a border runs through."""
    at, top, bottom = np.array(borders[:500]).T[:, :, None]
    height = strip.baselines[links] - 0.3 * strip.sizes[links]
    cut = (strip.rights[links] <= at) & (at <= strip.lefts[links + 1]) & (top < height) & (height < bottom)
    crossing: Ints = links[cut.any(axis=0)]
    return crossing


def _texts(codes: Ints, separators: Ints) -> list[str]:
    """The text of each span, given what goes between neighbouring glyphs: nothing, a space or a break."""
    woven = np.zeros(2 * len(codes) - 1, "<u4")
    woven[::2], woven[1::2] = codes, separators
    text = woven[woven > 0].tobytes().decode("utf-32-le", "surrogatepass")
    # PDFium gives a character beyond U+FFFF as its two UTF-16 halves.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").split("\n")
