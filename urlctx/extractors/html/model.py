"""The trained model: a lexicon and a network of one hidden layer, stored as plain arrays."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.features import Features, logistic
from urlctx.extractors.html.lexicon import Lexicon, Weights
from urlctx.extractors.html.words import SLOT_BITS, Floats

MODEL_PATH = Path(__file__).with_name("model.npz")
FORMAT_VERSION = 1
# Features are clipped at this many standard deviations, so that odd pages stay within training's range.
FEATURE_LIMIT = 4.0

# BLAS wakes its threads for any larger product, and they then spin for longer than the product takes.
_ROWS_PER_PRODUCT = 12


class Network(NamedTuple):
    """Scores blocks from their features, which are named, in order, by `names`."""

    names: NDArray[np.str_]
    mean: Weights
    scale: Weights
    hidden: Weights
    hidden_bias: Weights
    output: Weights
    output_bias: Weights

    def probabilities(self, features: Features, count: int) -> Floats:
        """The chance that each of `count` blocks is main content."""
        rows = standardised(feature_rows(features, count, -count % _ROWS_PER_PRODUCT), self.mean, self.scale)
        hidden = rows.reshape(-1, _ROWS_PER_PRODUCT, len(self.mean)) @ self.hidden
        hidden += self.hidden_bias
        log_odds = (np.maximum(hidden, 0, out=hidden) @ self.output).ravel()[:count] + self.output_bias
        return logistic(log_odds.astype(float))


def feature_rows(features: Features, count: int, padding: int = 0) -> Weights:
    """One row for each of `count` blocks, with counts and sizes squeezed to a logarithmic scale."""
    columns = np.zeros((len(features), count + padding), np.float32)
    filled = columns[:, :count]
    for index, values in enumerate(features.values()):
        filled[index] = values
    sizes = abs(columns)
    sizes *= 3
    sizes += 1
    return np.ascontiguousarray(np.copysign(np.log(sizes, out=sizes), columns, out=sizes).T)


def standardised(rows: Weights, mean: Weights, scale: Weights) -> Weights:
    """The rows, changed in place to the spread that the network expects."""
    rows -= mean
    rows *= scale
    return rows.clip(-FEATURE_LIMIT, FEATURE_LIMIT, out=rows)


class Model(NamedTuple):
    """Everything that is learned."""

    lexicon: Lexicon
    network: Network

    def save(self, path: Path) -> None:
        """Write the arrays, with the word tables at half precision."""
        rows, *tables = self.lexicon
        arrays: dict[str, Any] = {
            name: table.astype(np.float16) for name, table in zip(Lexicon._fields[1:], tables, strict=True)
        }
        slots = rows.nonzero()[0].astype(np.uint32)
        np.savez_compressed(path, version=FORMAT_VERSION, slots=slots, **arrays, **self.network._asdict())


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    """The model in a file, read once. It is never changed, so threads share it."""
    with np.load(path, allow_pickle=False) as arrays:
        if arrays["version"] != FORMAT_VERSION:
            raise ValueError(f"{path} holds a model of format {arrays['version']}, not {FORMAT_VERSION}")
        slots = arrays["slots"]
        rows = np.zeros(1 << SLOT_BITS, np.uint16)
        rows[slots] = np.arange(1, len(slots) + 1)
        # `take` copies a whole table at each call unless its rows are contiguous.
        lexicon = Lexicon(rows, *(arrays[name].astype(np.float32, "C") for name in Lexicon._fields[1:]))
        return Model(lexicon, Network(*(arrays[name] for name in Network._fields)))
