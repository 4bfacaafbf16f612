"""Starts worker processes.

They are started with `python -m`, so the host is neither forked nor run again, and needs no `__main__` guard.
"""

import os
import subprocess
import sys
from collections.abc import Sequence

Process = subprocess.Popen[bytes]

# Started by `spawn_spare`, and taken over by the next pool.
spares: list[Process] = []


def spawn(memory: int, preload: Sequence[str]) -> Process:
    """On Linux the process ends with the calling thread."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        # Numeric libraries reserve address space for each core, which the memory cap would count.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "urlctx.workers.child", str(os.getpid()), str(memory), *preload],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        # Ctrl-C is for the host to handle.
        start_new_session=True,
    )


def spawn_spare(memory: int, url: str) -> None:
    """For a one-shot command: a worker loads the likely extractor while the command loads the rest."""
    is_pdf = url.partition("?")[0].lower().endswith(".pdf")
    spares.append(spawn(memory, ["application/pdf" if is_pdf else "text/html"]))
