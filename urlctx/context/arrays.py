"""Array types and the few array idioms that this package shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def changes(values: NDArray[Any]) -> Mask:
    """True for the first of each run of equal values."""
    first = np.ones(len(values), np.bool_)
    first[1:] = values[1:] != values[:-1]
    return first


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every pair, end to end."""
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.arange(len(shifts)) + shifts.astype(np.int64, copy=False)


def latest(marked: Mask) -> Ints:
    """For each position, the nearest marked position at or before it; 0 where there is none."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def sums(groups: Ints, values: Floats | Ints | Mask, count: int) -> Floats:
    """The total of `values` in each of `count` groups."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)
