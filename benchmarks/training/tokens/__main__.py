"""Rebuilds the weights in `urlctx/tokens/`: `python -m benchmarks.training.tokens CORPUS`."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.training.tokens.exact import exact_counters
from benchmarks.training.tokens.fit import cut_passages, fit
from benchmarks.training.tokens.texts import all_texts
from urlctx.tokens import ngrams


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training.tokens")
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpora")
    corpus = parser.parse_args().corpus.expanduser()
    counters = exact_counters(corpus)
    passages = cut_passages(all_texts(corpus), counters)
    for profile in counters:
        path = Path(ngrams.__file__).with_name(ngrams.file_name(profile))
        np.save(path, fit(passages, profile))
        print(f"wrote {path}, fitted on {len(passages.folds):,} passages")


if __name__ == "__main__":
    main()
