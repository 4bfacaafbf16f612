"""Every interface on small and large HTML, PDF and text, beside the peers that do the same job."""

import asyncio
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

import aiohttp
import trafilatura
import urllib3
from markitdown import MarkItDown
from mcp import Client as McpClient
from mcp import StdioServerParameters, stdio_client

from benchmarks.corpora import wcxb_pages
from benchmarks.report import Table
from benchmarks.serving import LOOPBACK, serve
from urlctx import Client, Engine

Read = Callable[[str], Awaitable[object]]

_BIN = Path(sys.executable).parent
_ALLOW = ("--allow-network", "127.0.0.1/32")
_RUNS = 9
_BATCH_SIZES = {
    "small.html": 300,
    "large.html": 60,
    "small.pdf": 100,
    "large.pdf": 10,
    "small.txt": 300,
    "large.txt": 10,
}
# Each interface's peers, and the kinds of file that a peer gives as the same product: Markdown or text.
_PEERS = {
    "async library": ["trafilatura", "markitdown"],
    "blocking library": ["trafilatura", "markitdown"],
    "urlctx read": ["trafilatura command", "markitdown command"],
    "server": [],
    "MCP": ["mcp-server-fetch"],
}
_READS = {
    "trafilatura": (".html",),
    "markitdown": (".html", ".pdf", ".txt"),
    "mcp-server-fetch": (".html", ".txt"),
}
_MARKITDOWN_LOOP = """
import markitdown, sys
converter = markitdown.MarkItDown()
for url in sys.argv[1:]:
    print(converter.convert(url).markdown)
"""
_fresh = itertools.count()


def run(corpus: Path) -> Iterator[Table]:
    pages = sorted((page.body for page in wcxb_pages(corpus) if page.truth), key=len)
    pdfs = sorted((path.read_bytes() for path in corpus.glob("pdf/readoc/**/*.pdf")), key=len)
    line = "Plain text, one sentence a line, née ASCII.\n".encode()
    files = {
        "small.html": pages[len(pages) // 4],
        "large.html": pages[len(pages) * 98 // 100],
        "small.pdf": min(corpus.glob("pdf/tables/**/*.pdf")).read_bytes(),
        "large.pdf": pdfs[-1],
        "small.txt": line * 200,
        "large.txt": line * 70_000,
    }
    with serve(files) as (origin,), tempfile.TemporaryDirectory() as scratch:
        labels = {name: f"{name} ({len(body) / 1000:,.0f} KB)" for name, body in files.items()}
        rows = asyncio.run(_single_reads(f"{origin}/file/", labels, Path(scratch)))
        columns = ["Interface", "Input", "Cold ms", "Cached ms", "Fastest peer", "Peer ms", "Ratio"]
        yield Table(f"One URL, wall time, median of {_RUNS}", columns, rows)
        rows = [_batch(f"{origin}/file/{name}", name, Path(scratch)) for name in files]
        yield Table(
            "urlctx batch, wall time with start-up",
            ["Input", "Cold s", "Cached s", "Peer", "Peer s", "Ratio"],
            rows,
        )
    importing = "import time; t = time.perf_counter(); import urlctx; print(time.perf_counter() - t)"
    seconds = median(float(_run(sys.executable, "-c", importing)) for _ in range(_RUNS))
    yield Table("Start-up", ["Measure", "ms"], [["import urlctx", f"{seconds * 1000:.1f}"]])


async def _single_reads(base: str, labels: dict[str, str], scratch: Path) -> list[list[str]]:
    async with AsyncExitStack() as stack:
        readers = await _our_readers(stack, scratch) | await _peer_readers(stack, scratch)
        rows = []
        for (interface, peers), (name, label) in itertools.product(_PEERS.items(), labels.items()):
            able = [peer for peer in peers if name.endswith(_READS[peer.split()[0]])]
            racers = [readers[each] for each in (interface, *able)]
            cold, *peer_ms = await _milliseconds(racers, base + name, cached=False)
            (warm,) = await _milliseconds(racers[:1], base + name, cached=True)
            rivals = sorted(zip(peer_ms, able, strict=True))
            versus = [(peer, f"{ms:.1f}", f"{ms / cold:.1f}") for ms, peer in rivals] or [("none", "", "")]
            rows.append([interface, label, f"{cold:.1f}", f"{warm:.2f}", *versus[0]])
        return rows


async def _milliseconds(racers: list[Read], url: str, cached: bool) -> list[float]:
    """Readers take turns, so that a busy spell on the machine slows them all alike.

    The first run only warms a reader up. A new query string makes a read cold.
    """
    seconds: list[list[float]] = [[] for _ in racers]
    for _, (read, times) in itertools.product(range(_RUNS + 1), zip(racers, seconds, strict=True)):
        started = time.perf_counter()
        await read(url if cached else f"{url}?{next(_fresh)}")
        times.append(time.perf_counter() - started)
    return [median(times[1:]) * 1000 for times in seconds]


async def _our_readers(stack: AsyncExitStack, scratch: Path) -> dict[str, Read]:
    engine = await stack.enter_async_context(Engine(policy=LOOPBACK))
    client = stack.enter_context(Client(policy=LOOPBACK))
    server = subprocess.Popen(
        [_BIN / "urlctx", "serve", "--port", "0", *_ALLOW], stderr=subprocess.PIPE, text=True
    )
    stack.enter_context(server)
    stack.callback(server.terminate)
    address = server.stderr.readline().split()[-1]
    session = await stack.enter_async_context(aiohttp.ClientSession(address, raise_for_status=True))

    async def ask_server(url: str) -> bytes:
        async with session.post("/v1/read", json={"urls": [url]}) as response:
            return await response.read()

    return {
        "async library": engine.read,
        "blocking library": _blocking(client.read),
        "urlctx read": _blocking(
            lambda url: _run(_BIN / "urlctx", "read", url, "--cache", f"sqlite:{scratch}/read", *_ALLOW)
        ),
        "server": ask_server,
        "MCP": await _mcp_fetch(stack, "urlctx", "mcp", *_ALLOW),
    }


async def _peer_readers(stack: AsyncExitStack, scratch: Path) -> dict[str, Read]:
    pool, converter = stack.enter_context(urllib3.PoolManager()), MarkItDown()

    def with_trafilatura(url: str) -> object:
        body = pool.request("GET", url).data
        return trafilatura.extract(
            body, url, output_format="markdown", include_links=True, include_comments=False
        )

    return {
        "trafilatura": _blocking(with_trafilatura),
        "markitdown": _blocking(converter.convert),
        "trafilatura command": _blocking(lambda url: _run(*_trafilatura_command(scratch), "-u", url)),
        "markitdown command": _blocking(lambda url: _run(_BIN / "markitdown", url)),
        "mcp-server-fetch": await _mcp_fetch(
            stack, "mcp-server-fetch", "--allow-private-ips", "--ignore-robots-txt"
        ),
    }


async def _mcp_fetch(stack: AsyncExitStack, program: str, *arguments: str) -> Read:
    # With Node on its PATH, mcp-server-fetch would download packages, and start Node for every page.
    command = StdioServerParameters(
        command=str(_BIN / program), args=list(arguments), env={"PATH": str(_BIN)}
    )
    quiet = stack.enter_context(open(os.devnull, "w"))  # noqa: SIM115
    client = await stack.enter_async_context(McpClient(stdio_client(command, errlog=quiet)))

    async def fetch(url: str) -> None:
        result = await client.call_tool("fetch", {"url": url})
        assert not result.is_error, result

    return fetch


def _batch(url: str, name: str, scratch: Path) -> list[str]:
    urls = [f"{url}?{next(_fresh)}" for _ in range(_BATCH_SIZES[name])]
    (listing := scratch / "urls.txt").write_text("\n".join(urls))
    ours = (_BIN / "urlctx", "batch", listing, "--cache", f"sqlite:{scratch}/batch", *_ALLOW)
    cold, warm = _seconds(*ours), _seconds(*ours)
    if name.endswith(".html"):
        peer, seconds = "trafilatura -i", _seconds(*_trafilatura_command(scratch), "-i", listing)
    else:
        peer, seconds = "markitdown loop", _seconds(sys.executable, "-c", _MARKITDOWN_LOOP, *urls)
    return [
        f"{len(urls)} × {name}",
        f"{cold:.2f}",
        f"{warm:.2f}",
        peer,
        f"{seconds:.2f}",
        f"{seconds / cold:.1f}",
    ]


def _trafilatura_command(scratch: Path) -> tuple[object, ...]:
    """Allowed to read loopback, and without its pause between requests to one site."""
    settings = (Path(trafilatura.__file__).parent / "settings.cfg").read_text()
    settings = re.sub(
        r"(?m)^SLEEP_TIME.*", "SLEEP_TIME = 0", settings.replace("PROTECTION = on", "PROTECTION = off")
    )
    (config := scratch / "trafilatura.cfg").write_text(settings)
    return _BIN / "trafilatura", "--config-file", config, "--markdown", "--links", "--no-comments"


def _blocking(read: Callable[[str], object]) -> Read:
    async def call(url: str) -> object:
        return read(url)

    return call


def _run(*command: object) -> bytes:
    output = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    assert output, command
    return output


def _seconds(*command: object) -> float:
    started = time.perf_counter()
    _run(*command)
    return time.perf_counter() - started
