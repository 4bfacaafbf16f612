"""Rebuilds the model file from the corpora. The same corpora and libraries give the same arrays."""

import argparse
from pathlib import Path

from benchmarks.training.html import Trainer
from benchmarks.training.html.examples import load_examples
from urlctx.extractors.html.model import MODEL_PATH


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training.html", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpora")
    parser.add_argument("--output", type=Path, default=MODEL_PATH, help="where to write the model")
    arguments = parser.parse_args()
    examples = load_examples(arguments.corpus.expanduser())
    Trainer(examples).model().save(arguments.output)
    print(f"{arguments.output}: {arguments.output.stat().st_size:,} bytes from {len(examples):,} examples")


if __name__ == "__main__":
    main()
