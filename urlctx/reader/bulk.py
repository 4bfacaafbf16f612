"""Reads any number of URLs in bounded memory."""

import asyncio
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
)
from typing import Any

from urlctx.document import Result
from urlctx.errors import ReadError
from urlctx.fetch.politeness import Gate, SiteSlots
from urlctx.options import Limits
from urlctx.urls.parse import parse_url

# How far to look past URLs that wait for a slow site. A waiting URL costs a few kilobytes.
_LOOK_AHEAD = 1000


async def read_all(
    urls: Iterable[str] | AsyncIterable[str],
    read: Callable[[str], Awaitable[Result]],
    gate: Gate,
    limits: Limits,
) -> AsyncGenerator[tuple[int, Result], None]:
    """Yield each URL's position and result as it is ready. A slow consumer slows the reading."""
    # Twice the requests in flight, so that fetching goes on while other bodies are extracted.
    running_or_unread = asyncio.Semaphore(2 * limits.concurrency)
    site_slots = SiteSlots(2 * limits.per_domain)
    taken = asyncio.Semaphore(_LOOK_AHEAD)
    finished: asyncio.Queue[asyncio.Task[tuple[int, Result] | None]] = asyncio.Queue()
    tasks: set[asyncio.Task[tuple[int, Result] | None]] = set()

    def start(work: Coroutine[Any, Any, tuple[int, Result] | None]) -> None:
        task = asyncio.create_task(work)
        task.add_done_callback(finished.put_nowait)
        tasks.add(task)

    async def read_one(position: int, url: str) -> tuple[int, Result]:
        try:
            site = await gate.site_of(parse_url(url))
        except ReadError:
            site = ""
        async with site_slots.of(site):
            await running_or_unread.acquire()
            return position, await read(url)

    async def feed() -> None:
        position = 0
        async for url in _as_async(urls):
            start(read_one(position, url))
            position += 1
            await taken.acquire()
            if position % 32 == 0:
                await asyncio.sleep(0)

    start(feed())
    try:
        while tasks:
            task = await finished.get()
            tasks.remove(task)
            if (item := task.result()) is not None:
                running_or_unread.release()
                taken.release()
                yield item
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _as_async(urls: Iterable[str] | AsyncIterable[str]) -> AsyncIterator[str]:
    if isinstance(urls, AsyncIterable):
        async for url in urls:
            yield url
    else:
        for url in urls:
            yield url
