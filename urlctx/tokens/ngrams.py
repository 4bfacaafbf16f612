"""The estimator: each byte adds the weight of the pair, and of the four bytes, that start at it.

Pairs have a table of their own, which tells scripts and kinds of character apart. Runs of four share a hashed
table that corrects for common words. `python -m benchmarks.training.tokens` fits both.
"""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

# Part of the file name, so that weights are never read with another layout than they were fitted for.
FORMAT_VERSION = 1
TABLE_SIZE = 2**16
WEIGHT_UNIT = 1 / 1024

PADDING = b"\0\0\0"
_MULTIPLIER = np.uint32(0x9E3779B1)  # Fibonacci hashing
_HALF_WORD = np.uint32(16)
# Keeps the working arrays inside the processor's cache, whatever the size of the text.
_BLOCK_BYTES = 2**15
# No token is longer on average, even in a run of one character, where an error in one weight adds up.
_MOST_BYTES_PER_TOKEN = 64

Weights = NDArray[np.int16]


def file_name(profile: str) -> str:
    """The name, in this folder, of a profile's weights."""
    return f"{profile}.v{FORMAT_VERSION}.npy"


def load_weights(profile: str) -> Weights:
    """Two rows of `TABLE_SIZE` weights, for pairs and for runs of four, in `WEIGHT_UNIT`s."""
    with (files("urlctx.tokens") / file_name(profile)).open("rb") as file:
        weights: Weights = np.load(file, allow_pickle=False)
    return weights


def table_indexes(padded: bytes, start: int, count: int) -> tuple[NDArray[np.uint16], NDArray[np.uint32]]:
    """For `count` bytes from `start`, their places in the two tables. The data must end in `PADDING`."""
    pairs = np.ndarray(count, "<u2", padded, start, 1)
    hashes = np.ndarray(count, "<u4", padded, start, 1) * _MULTIPLIER
    hashes >>= _HALF_WORD
    return pairs, hashes


def estimate(text: str, weights: Weights) -> int:
    """The number of tokens that `weights` give `text`."""
    padded = text.encode(errors="replace") + PADDING
    length = len(padded) - len(PADDING)
    total = 0
    for start in range(0, length, _BLOCK_BYTES):
        pairs, hashes = table_indexes(padded, start, min(_BLOCK_BYTES, length - start))
        total += int(np.add.reduce(weights[0].take(pairs) + weights[1].take(hashes), dtype=np.int32))
    return max(round(total * WEIGHT_UNIT), -(-length // _MOST_BYTES_PER_TOKEN))
