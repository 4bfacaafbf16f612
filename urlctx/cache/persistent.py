"""The persistent tier: entries in a `Store` that may fail at any time without failing a read."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from urlctx.cache.entry import Entry, decode_row, encode_row
from urlctx.cache.store import Store
from urlctx.stats import Stats

T = TypeVar("T")
log = logging.getLogger("urlctx.cache")

_PATIENCE_SECONDS = 3.0
_RETRY_SECONDS = 1.0
# Faults closer together than this are one outage, and one line in the log.
_OUTAGE_SECONDS = 600.0
_LARGE_ROW = 2**20


class PersistentCache:
    """`fingerprint` is called once, off the event loop, and its result starts every key."""

    def __init__(self, store: Store, fingerprint: Callable[[], str], stats: Stats) -> None:
        self._store = store
        self._fingerprint = fingerprint
        self._prefix: asyncio.Future[str] | None = None
        self._stats = stats
        self._last_fault = -math.inf
        # Kept apart, because a full disk or a locked file can still be read.
        self._skip_until = {"read": 0.0, "write": 0.0}

    async def get(self, key: str) -> Entry | None:
        key = await self._full_key(key)
        row = await self._attempt("read", lambda: self._store.get(key))
        if row is None:
            return None
        try:
            return (
                await asyncio.to_thread(decode_row, key, row)
                if len(row) > _LARGE_ROW
                else decode_row(key, row)
            )
        except (ValueError, TypeError) as error:
            self._report(error)
            return None

    async def set(self, key: str, entry: Entry, seconds: float) -> None:
        key = await self._full_key(key)

        async def write() -> None:
            large = entry.weight() > _LARGE_ROW
            row = await asyncio.to_thread(encode_row, key, entry) if large else encode_row(key, entry)
            await self._store.set(key, row, seconds)

        await self._attempt("write", write)

    async def delete(self, key: str) -> None:
        key = await self._full_key(key)
        await self._attempt("write", lambda: self._store.delete(key))

    async def _full_key(self, key: str) -> str:
        if self._prefix is None:
            self._prefix = asyncio.ensure_future(asyncio.to_thread(self._fingerprint))
        return f"{await asyncio.shield(self._prefix)} {key}"

    async def _attempt(self, kind: Literal["read", "write"], call: Callable[[], Awaitable[T]]) -> T | None:
        started = time.monotonic()
        if started < self._skip_until[kind]:
            return None
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await call()
        except Exception as error:
            # A store that hangs is left alone for longer, so that little of the time goes on waiting.
            now = time.monotonic()
            self._skip_until[kind] = now + max(_RETRY_SECONDS, 5 * (now - started))
            self._report(error)
            return None

    def _report(self, error: Exception) -> None:
        self._stats.cache_errors += 1
        if time.monotonic() - self._last_fault > _OUTAGE_SECONDS:
            log.warning(
                "the cache failed, so pages are read live meanwhile: %s: %s", type(error).__name__, error
            )
        self._last_fault = time.monotonic()
