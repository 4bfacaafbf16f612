"""What a service feels: warm reads, fan-out, shared fetches and stalls of its event loop."""

import asyncio
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from benchmarks.corpora import wcxb_pages
from benchmarks.report import Table
from benchmarks.serving import LOOPBACK, serve
from urlctx import Document, Engine, Limits

_SITES = 20


def run(corpus: Path) -> Iterator[Table]:
    pages = {f"{n}.html": page.body for n, page in enumerate(islice(wcxb_pages(corpus), 400)) if page.truth}
    pdfs = {f"{n}.pdf": path.read_bytes() for n, path in enumerate(corpus.glob("pdf/readoc/**/*.pdf"))}
    large = {
        "large.txt": "A line of plain text, née ASCII.\n".encode() * 900_000,
        "large.json": b"[" + b'{"id": 1234567, "name": "a row of data"},' * 730_000 + b"0]",
    }
    small = {"small.html": b"<p>A paragraph of ordinary prose, long enough to be content.</p>" * 100}
    with serve(pages | pdfs | large | small, _SITES) as origins:
        rows = asyncio.run(_measure(origins, list(pages), [*pdfs, *large, *large, *large]))
    yield Table("Latency", ["Measure", "Result"], rows)


async def _measure(origins: list[str], pages: list[str], heavy: list[str]) -> list[list[str]]:
    def spread(route: str, names: list[str]) -> list[str]:
        return [f"{origins[n % _SITES]}/{route}/{name}?{n}" for n, name in enumerate(names)]

    memory = await _warm_read(spread("file", pages), "memory", Limits())
    with tempfile.TemporaryDirectory() as folder:
        # With no room in memory, every read goes to the file.
        sqlite = await _warm_read(spread("file", pages), f"sqlite:{folder}/cache", Limits(memory_cache=1))
    fan_outs = [
        await _fan_out(spread("slow", pages[start : start + _SITES])) for start in range(0, 200, _SITES)
    ]
    light = [await _fan_out(spread("slow", ["small.html"] * _SITES)) for _ in range(10)]
    async with Engine(policy=LOOPBACK) as engine:
        await asyncio.gather(*(engine.read(spread("slow", pages)[0]) for _ in range(200)))
        requests = engine.stats.requests
    mixed = [name for n, other in enumerate(heavy) for name in (other, *pages[n :: len(heavy)])]
    stalls = await _stalls(spread("file", mixed * 2))
    return [
        ["Warm read from memory, median", f"{memory * 1e6:.0f} µs"],
        ["Warm read from SQLite, median", f"{sqlite * 1e6:.0f} µs"],
        ["20 sites that answer in 200 ms, 6 KB pages: median, worst", _ms(median(light), max(light))],
        ["The same with WCXB pages", _ms(median(fan_outs), max(fan_outs))],
        ["Requests for 200 concurrent readers of one cold URL", str(requests)],
        [
            "Loop stall among pages, PDFs and 30 MB bodies: p99, worst",
            _ms(quantiles(stalls, n=100)[98], max(stalls)),
        ],
    ]


async def _warm_read(urls: list[str], cache: str, limits: Limits) -> float:
    async with Engine(policy=LOOPBACK, cache=cache, limits=limits) as engine:
        cached = [result.url for result in await engine.read_many(urls) if isinstance(result, Document)]
        seconds = []
        for url in cached * 5:
            started = time.perf_counter()
            document = await engine.read(url)
            seconds.append(time.perf_counter() - started)
            assert document.source == "cache"
    return median(seconds)


async def _fan_out(urls: list[str]) -> float:
    async with Engine(policy=LOOPBACK) as engine:
        started = time.perf_counter()
        await engine.read_many(urls)
        return time.perf_counter() - started


async def _stalls(urls: list[str]) -> list[float]:
    """By how much each 5 ms sleep overruns while the URLs are read."""
    async with Engine(policy=LOOPBACK) as engine:

        async def drain() -> None:
            async for _ in engine.stream(urls):
                pass

        reading, late = asyncio.create_task(drain()), []
        while not reading.done():
            started = time.perf_counter()
            await asyncio.sleep(0.005)
            late.append(time.perf_counter() - started - 0.005)
        await reading
    return late


def _ms(*seconds: float) -> str:
    return ", ".join(f"{each * 1000:.0f} ms" for each in seconds)
