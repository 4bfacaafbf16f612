"""The whole pipeline over loopback: how many real pages are read, and how fast beside a usual loop."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import trafilatura
import urllib3

from benchmarks.corpora import trafilatura_pages, wcxb_pages
from benchmarks.report import Table
from benchmarks.serving import LOOPBACK, serve
from urlctx import Engine, Failure


def run(corpus: Path) -> Iterator[Table]:
    sets = {
        "wcxb": [page.body for page in wcxb_pages(corpus) if page.truth.strip()],
        "trafilatura": [page.body for page in trafilatura_pages(corpus) if page.truth["with"]],
        "pdf/readoc": [path.read_bytes() for path in sorted(corpus.glob("pdf/readoc/**/*.pdf"))],
    }
    names = {
        label: [f"{label[:3]}{number}.{'pdf' if 'pdf' in label else 'html'}" for number in range(len(bodies))]
        for label, bodies in sets.items()
    }
    files = {name: body for label in sets for name, body in zip(names[label], sets[label], strict=True)}
    with serve(files) as (origin,):
        urls = {label: [f"{origin}/file/{name}" for name in listed] for label, listed in names.items()}
        yield Table(
            "Pages with content that are read",
            ["Set", "Pages", "Read", "Failures"],
            [[label, *_coverage(listed)] for label, listed in urls.items()],
        )
        ours, peer = (_cost(lambda read=read: read(urls["wcxb"])) for read in (_urlctx, _trafilatura))
    yield Table(
        f"Fetch and extract {len(urls['wcxb']):,} WCXB pages",
        ["Reader", "CPU s, workers included", "Wall s"],
        [
            ["urlctx", *(f"{seconds:.2f}" for seconds in ours)],
            ["urllib3 and trafilatura", *(f"{seconds:.2f}" for seconds in peer)],
            ["ratio", *(f"{theirs / mine:.1f}" for mine, theirs in zip(ours, peer, strict=True))],
        ],
    )


def _coverage(urls: list[str]) -> list[object]:
    # A page that refreshes to another site meets the loopback policy, and is left out.
    outcomes = Counter(outcome for outcome in _urlctx(urls) if outcome != "domain_denied")
    total, read = outcomes.total(), outcomes.pop("read", 0)
    return [total, f"{read / total:.2%}", ", ".join(f"{n} {reason}" for reason, n in outcomes.most_common())]


def _urlctx(urls: list[str]) -> list[str]:
    async def read() -> list[str]:
        async with Engine(policy=LOOPBACK) as engine:
            return [
                each.reason if isinstance(each, Failure) else "read" async for each in engine.stream(urls)
            ]

    return asyncio.run(read())


def _trafilatura(urls: list[str]) -> None:
    with urllib3.PoolManager() as pool:
        for url in urls:
            body = pool.request("GET", url).data
            trafilatura.extract(
                body, url, output_format="markdown", include_links=True, include_comments=False
            )


def _cost(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds, with those of child processes that have ended, and wall seconds."""
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    work()
    return sum(os.times()[:4]) - cpu, time.perf_counter() - wall
