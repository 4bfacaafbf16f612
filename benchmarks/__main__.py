"""Runs the suites in `benchmarks/suites/`. Each has `run(corpus)`, which yields tables."""

import argparse
import pkgutil
import subprocess
import sys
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
    names = arguments.suites or known
    if len(names) > 1:
        # In one process, the heap that a suite leaves behind would slow the next and count as its memory.
        for name in names:
            subprocess.run([sys.executable, "-m", "benchmarks", corpus, name], check=True)
        return
    for table in import_module(f"benchmarks.suites.{names[0]}").run(corpus):
        print(table, flush=True)


if __name__ == "__main__":
    main()
