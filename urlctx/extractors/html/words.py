"""Turns the words of many strings into slots of a weight table, all at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

SLOT_BITS = 18

# Letters fold to lower case and digits to "0", so dates and counts of one shape are one word.
_FOLD = bytes(
    ord(c.lower()) if c.isascii() and c.isalpha() else ord("0") if c in "0123456789" else 0
    for c in map(chr, range(256))
)
_STEM_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Words(NamedTuple):
    """For each word, its slot and the index of its string; for each string, its number of words."""

    slots: Ints
    owners: Ints
    counts: Ints

    def scale(self) -> Floats:
        """What a string's sum of weights is multiplied by, so that long strings do not dominate."""
        return 1 / np.sqrt(np.maximum(self.counts, 1))

    def part(self, first: int, last: int) -> "Words":
        """The words of the strings from `first` up to `last`."""
        start, end = self.owners.searchsorted((first, last))
        return Words(self.slots[start:end], self.owners[start:end] - first, self.counts[first:last])

    def total(self, values: Floats | NDArray[np.float32]) -> Floats:
        """For each string, the sum of a value over its words."""
        return np.bincount(self.owners, values, len(self.counts)).astype(float, copy=False)


def split_words(strings: list[str]) -> Words:
    """The ASCII words of each string, also split at camelCase, and stemmed to their first eight letters."""
    joined = ("\0" + "\0".join(strings)).encode() + bytes(9)
    raw = np.frombuffer(joined, np.uint8)
    folded = joined.translate(_FOLD)
    codes = np.frombuffer(folded, np.uint8)
    inside = codes != 0
    hump = (raw[:-1] >= ord("a")) & (raw[1:] != codes[1:]) & (codes[1:] >= ord("a"))
    starts = (inside[1:] & (hump | ~inside[:-1])).nonzero()[0] + 1
    ends = (inside[:-1] & (hump | ~inside[1:])).nonzero()[0] + 1
    # Overlapping views of eight bytes each read a word's stem as one integer.
    windows: NDArray[np.uint64] = np.ndarray((len(folded) - 7,), "<u8", folded, strides=(1,))
    stems = windows[starts] & _STEM_MASKS.take(ends - starts, mode="clip")
    slots = (stems * _GOLDEN_RATIO >> np.uint64(64 - SLOT_BITS)).astype(np.intp)
    firsts = starts.searchsorted((raw == 0).nonzero()[0][: len(strings) + 1])
    counts = firsts[1:] - firsts[:-1]
    return Words(slots, np.arange(len(strings)).repeat(counts), counts)
