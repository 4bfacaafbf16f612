"""Text to hashed search terms, in any script and without a dictionary.

A term is a short stretch of folded characters. Which stretches count depends on the script: stems for
alphabets, overlapping groups of characters where words are run together or carry particles.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from urlctx.context.arrays import Floats, Hashes, Ints, Mask

LINK_TARGET = re.compile(r"\]\([a-z]++:(?:[^\s()\0]++|\([^\s()\0]*+\))*+\)")
"""What follows the label of a Markdown link. It is markup, and says nothing."""


class _Script(IntEnum):
    SILENT = 1  # accents, vowel points and invisible characters, which spellings differ in
    SPACE = 2
    DIGIT = 3
    ALPHABET = 4
    CLUSTERED = 5  # no spaces between words (Thai), or particles joined to their front (Arabic)
    HANGUL = 6
    KANA = 7
    HAN = 8


_SCRIPT_NAMES = {
    **dict.fromkeys(("CJK", "IDEOGRAPHIC"), _Script.HAN),
    **dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"), _Script.KANA),
    **dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "ARABIC", "HEBREW"), _Script.CLUSTERED),
    "HANGUL": _Script.HANGUL,
}
_VARIANTS = {"ı": "i", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "ँ": "ं", "٬": ",", "’": "'"}
_SCRIPT_SHIFT = 24
_BASE = 0x9E3779B97F4A7C15
_WHOLE_WORD = np.uint64(0xD6E8FEB86659FD93)

PREFIXES = ((3, 0.15), (4, 0.3), (6, 0.3))
WHOLE = 0.25
SUFFIX = (5, 0.15)
PAIR = 0.0
TRI = 0.4
UNI = 0.3
BI = 0.5


class Terms(NamedTuple):
    """Parallel arrays: each term's hash, the text it came from, and how much of a word it stands for."""

    hashes: Hashes
    owners: Ints
    weights: Floats
    positions: Ints


def find_terms(texts: Sequence[str], *, commas_group_digits: bool = True) -> Terms:
    """The terms of all `texts`, repeats included. In CSV and JSON a comma parts two numbers instead."""
    joined = "\0".join([text.replace("\0", " ") for text in texts])
    folded = unicodedata.normalize("NFKC", LINK_TARGET.sub("", joined)).casefold()
    codes, scripts = _classify(f" {folded} ")
    kept = scripts != _Script.SILENT
    kept[_thousands_separators(codes, scripts, ",.' " if commas_group_digits else ".")] = False
    if not kept.all():
        codes, scripts = codes[kept], scripts[kept]

    # With a running polynomial, any stretch is hashed by one subtraction and one multiplication.
    powers, inverses = _powers(len(codes))
    running = np.cumsum(codes * powers)
    owners = np.repeat(
        np.arange(len(texts)), np.diff(np.flatnonzero(codes == 0), prepend=0, append=len(codes))
    )
    parts = [
        ((running[ends - 1] - running[starts - 1]) * inverses[starts] + salt, starts, weight)
        for starts, ends, salt, weight in _stretches(scripts)
    ]
    positions = np.concatenate([part[1] for part in parts])
    return Terms(
        np.concatenate([part[0] for part in parts]) * np.uint64(_BASE),
        owners[positions],
        np.repeat([part[2] for part in parts], [len(part[0]) for part in parts]),
        positions,
    )


def _stretches(scripts: Ints) -> Iterator[tuple[Ints, Ints, np.uint64, float]]:
    plain = np.uint64(0)
    edges = np.flatnonzero(scripts[1:] != scripts[:-1]) + 1
    run_scripts = scripts[edges[:-1]]

    def runs(script: _Script) -> tuple[Ints, Ints]:
        chosen = np.flatnonzero(run_scripts == script)
        return edges[chosen], edges[chosen + 1]

    def groups(within: Mask, size: int, weight: float) -> tuple[Ints, Ints, np.uint64, float]:
        starts = np.flatnonzero(np.logical_and.reduce([within[i : i - size or None] for i in range(size)]))
        return starts, starts + size, plain, weight

    yield *runs(_Script.DIGIT), plain, 1.0

    starts, ends = runs(_Script.ALPHABET)
    yield starts, ends, _WHOLE_WORD, WHOLE
    for size, weight in PREFIXES:
        stems = starts[ends - starts >= size]
        yield stems, stems + size, plain, weight
    if SUFFIX:
        tails = ends[ends - starts > SUFFIX[0]]
        yield tails - SUFFIX[0], tails, plain, SUFFIX[1]
    if PAIR:
        yield starts[:-1], np.minimum(ends[1:], starts[1:] + 4), plain, PAIR

    if scripts.max() > _Script.ALPHABET:
        starts, ends = runs(_Script.CLUSTERED)
        yield starts[ends - starts < 3], ends[ends - starts < 3], plain, TRI
        yield groups(scripts == _Script.CLUSTERED, 3, TRI)
        starts, _ = runs(_Script.HANGUL)
        yield starts, starts + 1, plain, UNI
        yield groups(scripts == _Script.HANGUL, 2, BI)
        yield groups(scripts == _Script.HAN, 1, UNI)
        yield groups(scripts >= _Script.KANA, 2, BI)


def _thousands_separators(codes: Ints, scripts: Ints, separators: str) -> Ints:
    digit = scripts == _Script.DIGIT
    edges = np.flatnonzero(digit[1:] != digit[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    lengths = ends - starts
    between = ends[:-1][(starts[1:] == ends[:-1] + 1) & (lengths[:-1] <= 3) & (lengths[1:] == 3)]
    found: Ints = between[(codes[between, None] == [ord(mark) for mark in separators]).any(axis=1)]
    return found


def _classify(text: str) -> tuple[Ints, Ints]:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    table = _character_table()
    entries = table.take(points)
    if not entries.all():
        for point in set(points[entries == 0].tolist()):
            folded, script = _describe(chr(point))
            table[point] = ord(folded) | script << _SCRIPT_SHIFT
        entries = table.take(points)
    return entries & (1 << _SCRIPT_SHIFT) - 1, (entries >> _SCRIPT_SHIFT).astype(np.uint8)


@cache
def _character_table() -> Ints:
    """Filled in as characters are met. Threads that race write the same values."""
    return np.zeros(0x110000, np.uint32)


def _describe(character: str) -> tuple[str, _Script]:
    character = _VARIANTS.get(character, character)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    family = name.partition(" ")[0]
    if category == "Nd":
        return str(unicodedata.digit(character)), _Script.DIGIT
    is_point = category == "Mn" and family in ("COMBINING", "ARABIC", "HEBREW", "VARIATION")
    if is_point or category == "Cf" or name.endswith(("NUKTA", "TATWEEL")):
        return character, _Script.SILENT
    if category[0] not in "LM":
        return character, _Script.SPACE
    if family in ("LATIN", "GREEK", "CYRILLIC", "ARABIC"):
        character = unicodedata.normalize("NFD", character)[0]
    return character, _SCRIPT_NAMES.get(family, _Script.ALPHABET)


def _powers(count: int) -> tuple[Hashes, Hashes]:
    usual = _usual_powers()
    powers, inverses = usual if count <= len(usual[0]) else _compute_powers(count)
    return powers[:count], inverses[:count]


@cache
def _usual_powers() -> tuple[Hashes, Hashes]:
    return _compute_powers(1 << 17)


def _compute_powers(count: int) -> tuple[Hashes, Hashes]:
    inverse = pow(_BASE, -1, 1 << 64)
    return np.full(count, _BASE, np.uint64).cumprod(), np.full(count, inverse, np.uint64).cumprod()
