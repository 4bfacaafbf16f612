"""The estimator: each byte adds the weights of the runs of two, three and four bytes that start at it.

Pairs tell scripts and kinds of character apart. The longer runs are hashed, and correct for single CJK
characters and common words. `python -m benchmarks.training.tokens` fits the weights.
"""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

# Part of the file name, so that weights are never read with another layout than they were fitted for.
FORMAT_VERSION = 1
TABLES = 3
TABLE_SIZE = 2**16
WEIGHT_UNIT = 1 / 1024
PADDING = b"\0\0\0"

# A run is read as a 32-bit number, multiplied, and its top half kept. Zero bytes at the end of a multiplier
# push the run's last bytes out, so these give the pair itself, then Fibonacci hashes of three and of four.
_MULTIPLIERS = np.array([[0x00010000], [0x9E377900], [0x9E3779B1]], np.uint32)
_TABLE_STARTS = np.arange(TABLES, dtype=np.uint32)[:, None] * TABLE_SIZE
_HALF = np.uint32(16)
# Keeps the working arrays inside the processor's cache, whatever the size of the text.
_BLOCK_BYTES = 2**13
# In a phrase repeated over and over the errors of a few weights add up, so the estimate has a floor.
_MOST_BYTES_PER_TOKEN = 16

Weights = NDArray[np.int16]


def file_name(profile: str) -> str:
    """The name, in this folder, of a profile's weights."""
    return f"{profile}.v{FORMAT_VERSION}.npy"


def load_weights(profile: str) -> Weights:
    """The tables, one after another, in `WEIGHT_UNIT`s."""
    with (files("urlctx.tokens") / file_name(profile)).open("rb") as file:
        weights: Weights = np.load(file, allow_pickle=False)
    return weights


def weight_indexes(padded: bytes, start: int, count: int) -> NDArray[np.uint32]:
    """For `count` bytes from `start`, a row of places in each table. The data must end in `PADDING`."""
    indexes: NDArray[np.uint32] = np.ndarray(count, "<u4", padded, start, 1).copy() * _MULTIPLIERS
    indexes >>= _HALF
    indexes += _TABLE_STARTS
    return indexes


def estimate(text: str, weights: Weights) -> int:
    """The number of tokens that `weights` give `text`."""
    padded = text.encode(errors="replace") + PADDING
    length = len(padded) - len(PADDING)
    total = 0
    for start in range(0, length, _BLOCK_BYTES):
        indexes = weight_indexes(padded, start, min(_BLOCK_BYTES, length - start))
        # No index is out of range, and "wrap" is the fastest way not to check.
        total += int(np.add.reduce(weights.take(indexes.ravel().astype(np.intp), mode="wrap"), 0, np.int32))
    return max(round(total * WEIGHT_UNIT), -(-length // _MOST_BYTES_PER_TOKEN))
