"""Runs the suites in `benchmarks/suites/`. Each has `run(corpus)`, which yields tables."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks import suites


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpora")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(known)}; all by default")
    arguments = parser.parse_args()
    corpus = arguments.corpus.expanduser()
    if not corpus.is_dir():
        parser.error(f"{corpus} is not a folder")
    if unknown := set(arguments.suites) - set(known):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    for name in arguments.suites or known:
        for table in import_module(f"benchmarks.suites.{name}").run(corpus):
            print(table, flush=True)


if __name__ == "__main__":
    main()
