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

from urlctx.document import Document, Result
from urlctx.errors import ReadError
from urlctx.fetch.politeness import Gate
from urlctx.fetch.slots import FairSlots
from urlctx.options import Limits
from urlctx.urls.parse import parse_url

# How far to look past URLs that wait for a slow site. A waiting URL costs a few kilobytes.
_LOOK_AHEAD = 1000
_MAX_UNREAD_BYTES = 64 * 2**20

# A URL's position, its site and its result.
_Finished = tuple[int, str, Result]


class _Backlog:
    """The bytes of results that the consumer has not taken yet."""

    def __init__(self) -> None:
        self._bytes = 0
        self._shrunk = asyncio.Event()

    def add(self, size: int) -> None:
        self._bytes += size
        if size < 0:
            self._shrunk.set()

    async def wait_for_room(self) -> None:
        while self._bytes > _MAX_UNREAD_BYTES:
            self._shrunk.clear()
            await self._shrunk.wait()


async def read_all(
    urls: Iterable[str] | AsyncIterable[str],
    read: Callable[[str], Awaitable[Result]],
    gate: Gate,
    limits: Limits,
) -> AsyncGenerator[tuple[int, Result], None]:
    """Yield each URL's position and result as it is ready. A slow consumer slows the reading."""
    # Twice the requests in flight, so that fetching goes on while other bodies are extracted.
    running_or_unread = FairSlots(2 * limits.concurrency, 2 * limits.per_domain)
    unread = _Backlog()
    taken = asyncio.Semaphore(_LOOK_AHEAD)
    finished: asyncio.Queue[asyncio.Task[_Finished | None]] = asyncio.Queue()
    tasks: set[asyncio.Task[_Finished | None]] = set()

    def start(work: Coroutine[Any, Any, _Finished | None]) -> None:
        task = asyncio.create_task(work)
        task.add_done_callback(finished.put_nowait)
        tasks.add(task)

    async def read_one(position: int, url: str) -> _Finished:
        try:
            site = await gate.site_of(parse_url(url))
        except ReadError:
            site = ""
        await running_or_unread.acquire(site)
        await unread.wait_for_room()
        result = await read(url)
        unread.add(_size(result))
        return position, site, result

    async def feed() -> None:
        position = 0
        async for url in _as_async(urls):
            start(read_one(position, str(url)))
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
                position, site, result = item
                running_or_unread.release(site)
                unread.add(-_size(result))
                taken.release()
                yield position, result
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _size(result: Result) -> int:
    return (
        len(result.text) + sum(len(each.data) for each in result.images)
        if isinstance(result, Document)
        else 0
    )


async def _as_async(urls: Iterable[str] | AsyncIterable[str]) -> AsyncIterator[str]:
    if isinstance(urls, AsyncIterable):
        async for url in urls:
            yield url
    else:
        for url in urls:
            yield url
