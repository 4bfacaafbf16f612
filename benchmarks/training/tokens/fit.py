"""Ridge regression from the n-grams of short passages to their exact token counts."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from benchmarks.training.tokens.exact import Counter
from benchmarks.training.tokens.texts import Text
from urlctx.tokens.ngrams import PADDING, TABLE_SIZE, TABLES, WEIGHT_UNIT, Weights, weight_indexes

FOLDS = 5
STEPS = 80
# After the tables comes a column for each single byte. These go nearly unpenalised, so that they stand in
# for pairs never seen, and are then added into the pairs' table.
_SINGLES_START = TABLES * TABLE_SIZE
_PENALTIES = np.repeat(np.float32([1.0, 1.5, 1.5, 0.01]), [TABLE_SIZE] * TABLES + [256])


@dataclass(frozen=True)
class Passages:
    """A row for each passage: its n-gram counts, its exact count for each profile and its fold."""

    ngrams: sparse.csr_array
    counts: dict[str, np.ndarray]
    folds: np.ndarray


def fold_of(text: Text) -> int:
    """The round of cross-validation that holds this text out."""
    return zlib.crc32(text.group.encode()) % FOLDS


def cut_passages(texts: Sequence[Text], counters: dict[str, Counter]) -> Passages:
    """Short passages give many equations, and keep the estimate good on short texts too."""
    rng = random.Random(0)
    cuts = [(passage, fold_of(text)) for text in texts for passage in _cuts(text.text, rng)]
    passages, folds = zip(*cuts, strict=True)
    columns, values = zip(*map(_ngram_counts, passages), strict=True)
    row_starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    shape = (len(passages), len(_PENALTIES))
    ngrams = sparse.csr_array((np.concatenate(values), np.concatenate(columns), row_starts), shape)
    counts = {profile: np.array([*map(count, passages)], np.float32) for profile, count in counters.items()}
    return Passages(ngrams, counts, np.array(folds))


def _cuts(text: str, rng: random.Random) -> Iterator[str]:
    end = 0
    while end < len(text):
        start, end = end, end + rng.randrange(10, 250)
        yield text[start:end]


def _ngram_counts(passage: str) -> tuple[np.ndarray, np.ndarray]:
    data = passage.encode(errors="replace")
    singles = np.frombuffer(data, np.uint8).astype(np.uint32) + _SINGLES_START
    found = np.append(weight_indexes(data + PADDING, 0, len(data)), singles)
    columns, counts = np.unique(found, return_counts=True)
    return columns.astype(np.int32), counts.astype(np.float32)


def fit(passages: Passages, profile: str, held_out_fold: int | None = None) -> Weights:
    """The weights, in the layout that `urlctx.tokens` reads."""
    kept = passages.folds != held_out_fold
    ngrams, counts = passages.ngrams[kept], passages.counts[profile][kept]
    # A count's variance grows with the count.
    importance = 1 / counts

    def left_side(weights: np.ndarray) -> np.ndarray:
        return ngrams.T @ (importance * (ngrams @ weights)) + _PENALTIES * weights

    equations = LinearOperator((len(_PENALTIES),) * 2, left_side, dtype=np.float32)
    scaling = sparse.diags_array(1 / (ngrams.power(2).T @ importance + _PENALTIES))
    solution, _ = cg(equations, ngrams.T @ (importance * counts), M=scaling, rtol=0, maxiter=STEPS)
    weights, singles = np.split(solution, [_SINGLES_START])
    # A pair's first byte is the low one of its index.
    weights[:TABLE_SIZE] += np.tile(singles, 256)
    return np.rint(weights / WEIGHT_UNIT).astype("<i2")
