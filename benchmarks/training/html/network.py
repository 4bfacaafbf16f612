"""Fits the network: several small ones, trained apart and then joined side by side as one."""

import numpy as np
from scipy.special import expit

from urlctx.extractors.html.model import Network, standardised

MEMBERS = 8
HIDDEN_UNITS = 16
STEPS = 8_000
BATCH = 256
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 3e-4
DROPOUT = 0.1


def fit_network(names: list[str], rows: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Network:
    """The network for blocks with these feature rows, which are standardised in place."""
    mean, scale = rows.mean(0, np.float64).astype(np.float32), 1 / (rows[::7].std(0) + 0.01)
    rows = standardised(rows, mean, scale)
    members = [_fit_member(rows, target, weight, np.random.default_rng(seed)) for seed in range(MEMBERS)]
    hidden, hidden_bias, output, output_bias = zip(*members, strict=True)
    return Network(
        names=np.array(names),
        mean=mean,
        scale=scale,
        hidden=np.hstack(hidden),
        hidden_bias=np.hstack(hidden_bias),
        output=np.hstack(output) / MEMBERS,
        output_bias=np.mean(output_bias, 0),
    )


def _fit_member(
    rows: np.ndarray, target: np.ndarray, weight: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    """Adam on the cross-entropy, drawing blocks in proportion to their weight."""
    width = rows.shape[1]
    hidden = random.normal(0, width**-0.5, (width, HIDDEN_UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, HIDDEN_UNITS).astype(np.float32)
    hidden_bias, output_bias = np.zeros(HIDDEN_UNITS, np.float32), np.zeros(1, np.float32)
    parameters = [hidden, hidden_bias, output, output_bias]
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in parameters]
    masks = ((random.random((16 * BATCH, width)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
    for step, batch in enumerate(random.choice(len(rows), (STEPS, BATCH), p=weight / weight.sum())):
        inputs = rows[batch] * masks[random.integers(15 * BATCH) :][:BATCH]
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        error = ((expit(active @ output + output_bias) - target[batch]) / BATCH).astype(np.float32)
        inner = np.outer(error, output) * (active > 0)
        slopes = [
            inputs.T @ inner + WEIGHT_DECAY * hidden,
            inner.sum(0),
            error @ active + WEIGHT_DECAY * output,
            error.sum(keepdims=True),
        ]
        for values, slope, (mean, square) in zip(parameters, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            values -= LEARNING_RATE * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-6)
    # Decay leaves unused units with weights so small that the processor handles them slowly.
    return [np.where(abs(values) < 1e-6, 0, values) for values in parameters]
