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

LINK_TARGET = re.compile(r"\]\([a-z]++:(?>[^\s()\0]++|\([^\s()\0]*+\))*+\)")
"""What follows the label of a Markdown link. It is markup, and says nothing."""


class _Script(IntEnum):
    SILENT = 1  # accents, vowel points and invisible characters, which spellings differ in
    SPACE = 2
    CURRENCY = 3  # every sign counts as "$", so that a question about prices finds them all
    DIGIT = 4
    ALPHABET = 5
    ABJAD = 6  # particles join the front of a word, and inflection changes its middle
    UNSPACED = 7
    HANGUL = 8
    KANA = 9
    HAN = 10


_SCRIPT_NAMES = {
    **dict.fromkeys(("CJK", "IDEOGRAPHIC"), _Script.HAN),
    **dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"), _Script.KANA),
    **dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"), _Script.UNSPACED),
    **dict.fromkeys(("ARABIC", "HEBREW"), _Script.ABJAD),
    "HANGUL": _Script.HANGUL,
}
_VARIANTS = {"ı": "i", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "ँ": "ं", "٬": ",", "’": "'"}
# Folded, so without accents: English, Romance and Germanic languages, Russian, Hindi.
_ENDINGS = (
    "s e y es ed ing ies ied a o as os en "
    "а е и о у ы ь ю я ам ах ая ев еи ем ие ии их ия ов ое ои ом ую ые ыи ым ых ям ях ами его ого ому ями "
    "ा ि ी े ों ें"
)
_CODE_BITS = 21
_BASE = 0x9E3779B97F4A7C15
_WHOLE_WORD = np.uint64(0xD6E8FEB86659FD93)
_PART = np.uint64(0)


class Terms(NamedTuple):
    """Parallel arrays: each term's hash, the text it came from, and how much of a word it stands for."""

    hashes: Hashes
    owners: Ints
    weights: Floats

    @property
    def numeric(self) -> Mask:
        """Which terms are numbers: only they stand for a whole word."""
        return np.equal(self.weights, 1)


def find_terms(texts: Sequence[str], *, commas_group_digits: bool = True) -> Terms:
    """The terms of all `texts`, repeats included. In CSV and JSON a comma parts two numbers instead."""
    joined = "\0".join([text.replace("\0", " ") for text in texts])
    folded = unicodedata.normalize("NFKC", LINK_TARGET.sub("", joined)).casefold()
    codes, scripts = _classify(f" {folded} ")
    kept = scripts != _Script.SILENT.value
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
        for starts, ends, salt, weight in _stretches(codes, scripts)
    ]
    return Terms(
        np.concatenate([part[0] for part in parts]) * np.uint64(_BASE),
        owners[np.concatenate([part[1] for part in parts])],
        np.repeat([part[2] for part in parts], [len(part[0]) for part in parts]),
    )


def _stretches(codes: Ints, scripts: Ints) -> Iterator[tuple[Ints, Ints, np.uint64, float]]:
    """Each kind of term, as starts, ends, a salt for the hash and a weight.

    The weights make a sentence count for about as many words in one script as in another.
    """
    edges = np.flatnonzero(scripts[1:] != scripts[:-1]) + 1
    run_scripts = scripts[edges[:-1]]

    def runs(script: _Script) -> tuple[Ints, Ints]:
        chosen = np.flatnonzero(run_scripts == script.value)
        return edges[chosen], edges[chosen + 1]

    def stems(starts: Ints, ends: Ints, size: int) -> tuple[Ints, Ints]:
        starts = starts[ends - starts >= size]
        return starts, starts + size

    def groups(within: Mask, size: int) -> tuple[Ints, Ints]:
        starts = np.flatnonzero(np.logical_and.reduce([within[i : i - size] for i in range(size)]))
        return starts, starts + size

    yield *runs(_Script.DIGIT), _WHOLE_WORD, 1.0
    yield *runs(_Script.CURRENCY), _WHOLE_WORD, 0.5

    starts, ends = runs(_Script.ALPHABET)
    bare_ends = _without_endings(codes, starts, ends)
    yield starts, bare_ends, _WHOLE_WORD, 0.4
    yield *stems(starts, ends, 3), _PART, 0.15
    yield *stems(starts, ends, 4), _PART, 0.25
    yield *stems(starts, bare_ends, 6), _PART, 0.25
    # The end of a compound, or of a verb with a prefix.
    tails = bare_ends[bare_ends - starts > 5]
    yield tails - 5, tails, _PART, 0.15

    if scripts.max() > _Script.ALPHABET:
        yield *runs(_Script.ABJAD), _WHOLE_WORD, 0.2
        yield *groups(scripts == _Script.ABJAD.value, 3), _PART, 0.25
        yield *groups(scripts == _Script.UNSPACED.value, 3), _PART, 0.15
        # Particles and endings come last, so the start of a word is its surest part.
        starts, ends = runs(_Script.HANGUL)
        yield *stems(starts, ends, 1), _PART, 0.25
        yield *stems(starts, ends, 2), _PART, 0.45
        yield *groups(scripts == _Script.HANGUL.value, 2), _PART, 0.2
        yield *groups(scripts == _Script.HAN.value, 1), _PART, 0.22
        yield *groups(scripts >= _Script.KANA.value, 2), _PART, 0.25


def _without_endings(codes: Ints, starts: Ints, ends: Ints) -> Ints:
    """Where each word ends without its longest common inflection, keeping at least three letters."""
    bare_ends = ends.copy()
    tails = np.zeros(len(ends), np.int64)
    for size, endings in enumerate(_packed_endings(), 1):
        tails = tails << _CODE_BITS | codes[ends - size]
        inflected = endings.take(endings.searchsorted(tails), mode="clip") == tails
        bare_ends = np.where(inflected & (ends - starts >= size + 3), ends - size, bare_ends)
    return bare_ends


@cache
def _packed_endings() -> list[Ints]:
    """The endings of one, two and three letters, each as a number, sorted."""
    packed: list[list[int]] = [[], [], []]
    for ending in _ENDINGS.split():
        packed[len(ending) - 1].append(sum(ord(c) << _CODE_BITS * place for place, c in enumerate(ending)))
    return [np.sort(numbers) for numbers in packed]


def _thousands_separators(codes: Ints, scripts: Ints, separators: str) -> Ints:
    digit = scripts == _Script.DIGIT.value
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
            table[point] = ord(folded) | script << _CODE_BITS
        entries = table.take(points)
    return entries & (1 << _CODE_BITS) - 1, (entries >> _CODE_BITS).astype(np.uint8)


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
    if category == "Sc":
        return "$", _Script.CURRENCY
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
