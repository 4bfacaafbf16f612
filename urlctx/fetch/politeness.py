"""Decides when a request may start: so many per site, so many in all, and none while a site rests."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from cachetools import TLRUCache

from urlctx.fetch.slots import FairSlots
from urlctx.fetch.visit import Visit
from urlctx.options import Limits
from urlctx.urls.parse import Url
from urlctx.urls.sites import obvious_site, site_of, suffix_list

_MAX_RESTING_SITES = 10_000


class Gate:
    def __init__(self, limits: Limits) -> None:
        self._overall = FairSlots(limits.concurrency, limits.concurrency)
        self._per_site = limits.per_domain
        # A site's semaphore lasts while anyone holds or awaits it.
        self._sites: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._resting_until: TLRUCache[str, float] = TLRUCache(
            _MAX_RESTING_SITES, lambda _, until, now: until
        )
        self._loading: asyncio.Future[Any] | None = None

    async def site_of(self, url: Url) -> str:
        if site := obvious_site(url):
            return site
        if self._loading is None:
            self._loading = asyncio.ensure_future(asyncio.to_thread(suffix_list))
        await asyncio.shield(self._loading)
        return site_of(url)

    @asynccontextmanager
    async def turn(self, site: str, visit: Visit, spacing: float) -> AsyncIterator[None]:
        """Hold one of the site's slots for the block. `visit` gets an overall one, to keep with the body.

        The site's comes first, so that requests queued for a slow site keep no slot from other sites.
        """
        slots = self._sites.setdefault(site, asyncio.Semaphore(self._per_site))
        await visit.deadline.acquire(slots)
        try:
            await self._overall.acquire(site, visit.deadline.paused)
            while (rest := self.rest_left(site)) > 0:
                self._overall.release(site)
                with visit.deadline.paused():
                    await asyncio.sleep(rest)
                    await self._overall.acquire(site)
            visit.held.append(partial(self._overall.release, site))
            if spacing:
                self.rest(site, spacing)
            yield
        finally:
            slots.release()

    def rest(self, site: str, seconds: float) -> None:
        if seconds > self.rest_left(site):
            self._resting_until[site] = time.monotonic() + seconds

    def rest_left(self, site: str) -> float:
        return max(0.0, self._resting_until.get(site, 0.0) - time.monotonic())
