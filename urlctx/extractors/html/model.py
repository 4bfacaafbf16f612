"""The trained model: a lexicon and a network of one hidden layer, stored as plain arrays."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.features import Features
from urlctx.extractors.html.lexicon import Lexicon, Weights
from urlctx.extractors.html.words import SLOT_BITS, Floats

MODEL_PATH = Path(__file__).with_name("model.npz")
FORMAT_VERSION = 1
# How far from its mean, in standard deviations, a feature is believed; odd pages stay within training's range.
FEATURE_LIMIT = 4.0

# BLAS wakes its threads for any larger product, and they then spin for longer than the product takes.
_ROWS_PER_PRODUCT = 12
_ROWS_PER_BATCH = 256 * _ROWS_PER_PRODUCT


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
        log_odds = np.empty(count)
        for start in range(0, count, _ROWS_PER_BATCH):
            size = min(count - start, _ROWS_PER_BATCH)
            inputs = feature_rows(features, start, size, padding=-size % _ROWS_PER_PRODUCT)
            inputs = standardised(inputs, self.mean, self.scale)
            hidden = inputs.reshape(-1, _ROWS_PER_PRODUCT, len(self.mean)) @ self.hidden
            hidden += self.hidden_bias
            log_odds[start : start + size] = (np.maximum(hidden, 0, out=hidden) @ self.output).ravel()[:size]
        return 0.5 + np.tanh((log_odds + self.output_bias) / 2) / 2


def feature_rows(features: Features, start: int, size: int, padding: int = 0) -> Weights:
    """One row for each of `size` blocks, with counts and sizes squeezed to a logarithmic scale."""
    columns = np.zeros((len(features), size + padding), np.float32)
    for column, values in zip(columns[:, :size], features.values(), strict=True):
        column[...] = values[start : start + size] if isinstance(values, np.ndarray) else values
    squeezed: Weights = np.copysign(np.log(1 + 3 * abs(columns)), columns, out=columns)
    return np.ascontiguousarray(squeezed.T)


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
        halved = {
            name: table.astype(np.float16) for name, table in zip(Lexicon._fields[1:], tables, strict=True)
        }
        slots = rows.nonzero()[0].astype(np.uint32)
        np.savez_compressed(path, version=FORMAT_VERSION, slots=slots, **halved, **self.network._asdict())


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    """The model in a file, read once. It is never changed, so threads share it."""
    with np.load(path, allow_pickle=False) as arrays:
        if arrays["version"] != FORMAT_VERSION:
            raise ValueError(f"{path} holds a model of format {arrays['version']}, not {FORMAT_VERSION}")
        slots = arrays["slots"]
        rows = np.zeros(1 << SLOT_BITS, np.uint16)
        rows[slots] = np.arange(1, len(slots) + 1)
        lexicon = Lexicon(rows, *(arrays[name].astype(np.float32) for name in Lexicon._fields[1:]))
        return Model(lexicon, Network(*(arrays[name] for name in Network._fields)))
