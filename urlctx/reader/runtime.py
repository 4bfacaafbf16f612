"""Builds the parts that belong to one event loop in one process, and closes them."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from urlctx.browser import Renderer
from urlctx.cache.entry import Entry
from urlctx.cache.fingerprint import fingerprint
from urlctx.cache.memory import MemoryStore
from urlctx.cache.persistent import PersistentCache
from urlctx.cache.store import open_store
from urlctx.errors import ReadError
from urlctx.extractors.dispatch import extract
from urlctx.fetch import stand_in
from urlctx.fetch.fetcher import Fetcher
from urlctx.fetch.transport import Request, Response
from urlctx.reader.admission import Admission
from urlctx.reader.live import LiveReader
from urlctx.reader.reader import Reader
from urlctx.reader.settings import Settings
from urlctx.stats import Stats
from urlctx.workers.pool import WorkerPool

if TYPE_CHECKING:
    from urlctx.fetch.live import LiveTransport


class Runtime:
    """What the caller passed in as an object (a transport, store or renderer) stays the caller's to close."""

    def __init__(self, settings: Settings, memory: MemoryStore[Entry] | None, stats: Stats) -> None:
        self.loop, self.pid = asyncio.get_running_loop(), os.getpid()
        self.pool = WorkerPool(settings.limits, stats)
        self._owned = AsyncExitStack()
        self._owned.callback(self.pool.close)
        transport = settings.transport
        if transport is None:
            transport = network = _NetworkOnDemand(settings)
            self._owned.push_async_callback(network.aclose)
        self.fetcher = Fetcher(transport, settings.limits, settings.headers, stats)
        admission = Admission(settings.policy, settings.moderator)
        live = LiveReader(settings, admission, self.fetcher, self.pool, self._renderer(settings))
        self.reader = Reader(settings, admission, live, memory, self._persistent(settings, stats), stats)
        self._owned.push_async_callback(live.robots.aclose)
        self._owned.push_async_callback(self.reader.flights.aclose)
        # A loop closes its unfinished async generators as it shuts down. So an engine that outlives one
        # `asyncio.run`, or is never closed, still lets go of its sockets while that can be done.
        self._lifetime = self._until_the_loop_ends()
        with suppress(StopIteration):
            self._lifetime.asend(None).send(None)

    async def aclose(self) -> None:
        await self._lifetime.aclose()

    async def _until_the_loop_ends(self) -> AsyncGenerator[None, None]:
        async with self._owned:
            yield

    def _persistent(self, settings: Settings, stats: Stats) -> PersistentCache | None:
        store = settings.cache
        # Fixtures must neither be hidden by real pages nor be taken for them later.
        if getattr(settings.transport, "for_fixtures", False):
            return None
        if isinstance(store, str):
            opened = open_store(store, settings.limits.disk_cache)
            if opened is None:
                return None
            self._owned.push_async_callback(opened.aclose)
            store = opened
        # Token counts are part of a row, and only an engine with its own counter takes them afresh.
        shaping = (*settings.shaping(), settings.count_tokens is None)
        return PersistentCache(store, partial(fingerprint, settings.extractors, shaping), stats)

    def _renderer(self, settings: Settings) -> Renderer | None:
        if isinstance(settings.renderer, Renderer) or not settings.renderer:
            return settings.renderer or None
        from urlctx.browser.chromium import Chromium

        chromium = Chromium(settings.renderer, settings.limits.max_bytes)
        self._owned.push_async_callback(chromium.aclose)
        return chromium


@cache
def load_libraries(network: bool) -> None:
    """Load what nearly every read needs, so that the first one is no slower than the rest."""
    if network:
        import_module("urlctx.fetch.live")
    with suppress(ReadError):
        extract(b"<p>Any page will do.</p>", content_type="text/html")


class _NetworkOnDemand:
    """aiohttp is slow to import and reads the CA store as it does, so a cached read does without it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport: LiveTransport | None = None

    @asynccontextmanager
    async def send(self, request: Request) -> AsyncIterator[Response]:
        if self._transport is None and not stand_in.active:
            live = await asyncio.to_thread(import_module, "urlctx.fetch.live")
            policy, route, limits = self._settings.policy, self._settings.route, self._settings.limits
            self._transport = self._transport or live.LiveTransport(policy, route, limits.concurrency)
        transport = stand_in.active.transport if stand_in.active else self._transport
        assert transport is not None
        async with transport.send(request) as response:
            yield response

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()
