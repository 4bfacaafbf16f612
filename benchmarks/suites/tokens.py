"""Token estimates against the real tokenizers: error, cross-validated, and speed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.report import Table, cpu_seconds
from benchmarks.training.tokens.exact import Counter, exact_counters
from benchmarks.training.tokens.fit import FOLDS, cut_passages, fit, fold_of
from benchmarks.training.tokens.generated import generated_texts
from benchmarks.training.tokens.texts import Text, all_texts, token_corpus_rows
from urlctx.tokens import estimate_tokens
from urlctx.tokens.ngrams import estimate

COLUMNS = ["Texts", "Count", "Mean %", "p95 %", "Lowest ratio", "`len/4` mean %", "`len/4` p95 %"]


def run(corpus: Path) -> Iterator[Table]:
    try:
        counters = exact_counters(corpus)
    except (ImportError, FileNotFoundError) as missing:
        counters = {}
        yield Table("Token error", ["Skipped"], [[f"needs the real tokenizers (docs/tokens.md): {missing}"]])
    yield _speed([row["text"] for row in token_corpus_rows(corpus)], counters)
    if counters:
        yield from _errors(corpus, counters)


def _errors(corpus: Path, counters: dict[str, Counter]) -> Iterator[Table]:
    texts = all_texts(corpus)
    passages = cut_passages(texts, counters)
    real = [text for text in texts if text.part != "generated"]
    # Generated text is there to cover each kind of character, so it is checked with a new seed instead.
    fresh = [Text(f"{kind}, new seed", kind, text) for kind, text in generated_texts(seed=1)]
    for profile, count in counters.items():
        fits = [fit(passages, profile, fold) for fold in range(FOLDS)]
        rows = _error_rows(real, lambda text, fits=fits: estimate(text.text, fits[fold_of(text)]), count)
        rows += _error_rows(fresh, lambda text, profile=profile: estimate_tokens(text.text, profile), count)
        yield Table(f"Token error, {profile}, {FOLDS}-fold cross-validation by site or file", COLUMNS, rows)


def _error_rows(texts: Sequence[Text], guess: Callable[[Text], int], count: Counter) -> list[list[object]]:
    ratios = defaultdict(list)
    for text in texts:
        ratios[text.part].append(np.array([guess(text), len(text.text) / 4]) / count(text.text))
    rows = []
    for part, pairs in ratios.items():
        ours, baseline = np.transpose(pairs)
        rows.append([part, len(ours), *_mean_and_p95(ours), f"{ours.min():.2f}", *_mean_and_p95(baseline)])
    return rows


def _mean_and_p95(ratios: np.ndarray) -> list[str]:
    errors = 100 * np.abs(ratios - 1)
    return [f"{errors.mean():.1f}", f"{np.percentile(errors, 95):.1f}"]


def _speed(documents: list[str], counters: dict[str, Counter]) -> Table:
    whole = "\n".join(documents)
    passages = [whole[start : start + 200] for start in range(0, len(whole), 200)]
    megabytes = len(whole.encode()) / 1e6
    rows = []
    for name, count in {"urlctx": estimate_tokens, **{f"exact {k}": v for k, v in counters.items()}}.items():
        seconds = partial(_best_seconds, count)
        rates = [f"{megabytes / seconds(texts):.0f}" for texts in ([whole], documents)]
        rows.append([name, *rates, f"{seconds(passages) / len(passages) * 1e6:.1f}"])
    return Table(
        "Token counting speed",
        ["Counter", "One text, MB/s", "Documents, MB/s", "µs for 200 characters"],
        rows,
    )


def _best_seconds(count: Counter, texts: list[str]) -> float:
    return min(cpu_seconds(lambda: [*map(count, texts)])[0] for _ in range(9))
