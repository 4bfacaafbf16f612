"""Endurance: many reads with faults among them, and cache writers killed in mid-write."""

import asyncio
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.report import Table
from benchmarks.serving import LOOPBACK, serve
from urlctx import Document, Engine, Limits

_READS = 100_000
_KILLS = 100
_GIVE_UP_SECONDS = 900
_PAGES = 50
# Each fault's share of the faulty tenth, and the reason that it must give.
_FAULTS = {
    "reset": (30, "connection"),
    "cut": (25, "connection"),
    "oversize": (25, "too_large"),
    "missing": (12, "http_status"),
    "drip": (5, "timeout"),
    "bomb": (2, "too_large"),
    "crash": (1, "unreadable"),
}
_WRITER = """
import asyncio, sys, urlctx
from benchmarks.serving import LOOPBACK
from benchmarks.suites.soak import urls_to_write

async def write():
    limits = urlctx.Limits(memory_cache=1, disk_cache=20 * 2**20)
    async with urlctx.Engine(policy=LOOPBACK, cache=sys.argv[1], limits=limits) as engine:
        await engine.read(urls_to_write(sys.argv[2])[0])
        print(flush=True)
        async for _ in engine.stream(urls_to_write(sys.argv[2]) * 50, max_age=0):
            pass

asyncio.run(write())
"""


def run(corpus: Path) -> Iterator[Table]:
    filler = "<p>A paragraph of ordinary prose, long enough to be taken for content.</p>" * 10
    files = {f"{n}.html": f"<title>Page {n}</title>{filler}".encode() for n in range(_PAGES)}
    files |= {f"{n}.txt": _text(n).encode() for n in range(_PAGES)}
    with serve(files, sites=40) as origins:
        yield asyncio.run(asyncio.wait_for(_read_with_faults(origins), _GIVE_UP_SECONDS))
        yield _kill_writers(origins[0])


def urls_to_write(origin: str) -> list[str]:
    return [f"{origin}/file/{n % _PAGES}.txt?{n}" for n in range(200)]


def _text(number: int) -> str:
    return " ".join([f"text {number}"] * 600 * (number + 1))


async def _read_with_faults(origins: list[str]) -> Table:
    rng = random.Random(0)

    def urls() -> Iterator[str]:
        for number in range(_READS):
            fault = rng.choices(list(_FAULTS), [share for share, _ in _FAULTS.values()])[0]
            path = f"fault/{fault}" if number % 10 == 0 else f"file/{number % _PAGES}.html"
            yield f"{rng.choice(origins)}/{path}?{number}"

    me, rows, done, wrong, started = psutil.Process(), [], 0, 0, time.perf_counter()
    others = set(me.children())
    limits = Limits(timeout=3, memory_cache=16 * 2**20)
    extractors = {"text/x-command": "tests.support.extractors:obey"}
    async with Engine(policy=LOOPBACK, limits=limits, extractors=extractors) as engine:
        async for result in engine.stream(urls()):
            name = result.url.rpartition("/")[2].partition("?")[0]
            expected = _FAULTS[name][1] if name in _FAULTS else f"Page {name.removesuffix('.html')}"
            wrong += (result.title if isinstance(result, Document) else result.reason) != expected
            if (done := done + 1) % (_READS // 5) == 0:
                workers = set(me.children()) - others
                memory = f"{me.memory_info().rss / 1e6:.0f}"
                rows.append(
                    [
                        f"{done:,}",
                        wrong,
                        memory,
                        me.num_fds(),
                        len(workers),
                        f"{time.perf_counter() - started:.0f}",
                    ]
                )
    columns = ["Reads", "Wrong results", "Memory MB", "Descriptors", "Workers", "Seconds"]
    return Table("Reads on 40 sites, a tenth of them faulty", columns, rows)


def _kill_writers(origin: str) -> Table:
    rng, intact, hits, wrong, errors = random.Random(0), 0, 0, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _WRITER, f"sqlite:{folder}/cache", origin]
        for _ in range(_KILLS // 2):
            writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
            for writer in writers:
                writer.stdout.readline()
            for writer in writers:
                with writer:
                    time.sleep(rng.uniform(0.02, 0.2))
                    writer.kill()
            with closing(sqlite3.connect(f"{folder}/cache")) as db:
                intact += db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            counts = asyncio.run(_read_back(f"sqlite:{folder}/cache", origin))
            hits, wrong, errors = hits + counts[0], wrong + counts[1], errors + counts[2]
    columns = ["Kills", "Files intact", "Cache hits checked", "Wrong documents", "Cache errors"]
    row = [_KILLS, f"{intact} of {_KILLS // 2}", f"{hits:,}", wrong, errors]
    return Table("SIGKILL of writers that share one SQLite file, two at a time", columns, [row])


async def _read_back(cache: str, origin: str) -> tuple[int, int, int]:
    async with Engine(policy=LOOPBACK, cache=cache) as engine:
        results = await engine.read_many(urls_to_write(origin))
        wrong = sum(getattr(result, "text", None) != _text(n % _PAGES) for n, result in enumerate(results))
        return engine.stats.documents["cache"], wrong, engine.stats.cache_errors
