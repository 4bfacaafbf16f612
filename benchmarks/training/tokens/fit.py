"""Ridge regression from the n-grams of short passages to their exact token counts."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from benchmarks.training.tokens.exact import Counter
from benchmarks.training.tokens.texts import Text
from urlctx.tokens.ngrams import PADDING, TABLE_SIZE, WEIGHT_UNIT, Weights, table_indexes

FOLDS = 5
STEPS = 120
# Columns are single bytes, pairs, then hashed runs of four. Single bytes go nearly unpenalised, so that they
# stand in for pairs never seen; afterwards they are added into the pairs' table.
_SIZES = (256, TABLE_SIZE, TABLE_SIZE)
_PENALTIES = (0.01, 0.3, 0.7)
_BLANK = re.compile(r"(?<=\S)\s")


@dataclass(frozen=True)
class Passages:
    """A row for each passage: its n-gram counts, its exact count for each profile and its fold."""

    ngrams: sparse.csr_array
    counts: dict[str, np.ndarray]
    folds: np.ndarray


def fold_of(text: Text) -> int:
    return zlib.crc32(text.group.encode()) % FOLDS


def cut_passages(texts: Sequence[Text], counters: dict[str, Counter]) -> Passages:
    """Short passages give many equations, and keep the estimate good on short texts too."""
    rng = random.Random(0)
    passages, folds = zip(
        *((cut, fold_of(text)) for text in texts for cut in _cuts(text.text, rng)), strict=True
    )
    columns, values = zip(*map(_ngram_counts, passages), strict=True)
    row_starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    ngrams = sparse.csr_array(
        (np.concatenate(values), np.concatenate(columns), row_starts), (len(passages), sum(_SIZES))
    )
    counts = {profile: np.array([*map(count, passages)], np.float32) for profile, count in counters.items()}
    return Passages(ngrams, counts, np.array(folds))


def _cuts(text: str, rng: random.Random) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + rng.randrange(10, 200)
        blank = _BLANK.search(text, end, end + 40)
        end = blank.start() if blank else end + 40
        yield text[start:end]
        start = end


def _ngram_counts(passage: str) -> tuple[np.ndarray, np.ndarray]:
    data = passage.encode(errors="replace")
    pairs, hashes = table_indexes(data + PADDING, 0, len(data))
    found = [np.frombuffer(data, np.uint8), pairs.astype(np.int32) + 256, hashes + 256 + TABLE_SIZE]
    columns, counts = np.unique(np.concatenate(found), return_counts=True)
    return columns.astype(np.int32), counts.astype(np.float32)


def fit(passages: Passages, profile: str, held_out_fold: int | None = None) -> Weights:
    """The weights, in the layout that `urlctx.tokens` reads."""
    ngrams, counts = passages.ngrams, passages.counts[profile]
    # A count's variance grows with the count.
    importance = (passages.folds != held_out_fold) / counts
    penalties = np.repeat(_PENALTIES, _SIZES).astype(np.float32)
    normal = LinearOperator(
        (len(penalties),) * 2,
        lambda w: ngrams.T @ (importance * (ngrams @ w)) + penalties * w,
        dtype=np.float32,
    )
    scaling = sparse.diags_array(1 / (ngrams.power(2).T @ importance + penalties))
    solution, _ = cg(normal, ngrams.T @ (importance * counts), M=scaling, rtol=0, maxiter=STEPS)
    singles, pairs, hashes = np.split(solution, np.cumsum(_SIZES)[:-1])
    # A pair's first byte is the low one of its index.
    return np.rint(np.stack([pairs + np.tile(singles, 256), hashes]) / WEIGHT_UNIT).astype("<i2")
