"""Decides when a request may start: so many per site, so many in all, and none while a site rests."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from cachetools import TLRUCache

from urlctx.deadline import Deadline
from urlctx.options import Limits
from urlctx.urls.parse import Url
from urlctx.urls.sites import obvious_site, site_of, suffix_list

_MAX_RESTING_SITES = 10_000


class SiteSlots:
    """A semaphore for each site, which lasts while anyone holds or awaits it."""

    def __init__(self, per_site: int) -> None:
        self._per_site = per_site
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, site: str) -> asyncio.Semaphore:
        slots = self._slots.get(site)
        if slots is None:
            slots = self._slots[site] = asyncio.Semaphore(self._per_site)
        return slots


class Gate:
    def __init__(self, limits: Limits) -> None:
        self.overall = asyncio.Semaphore(limits.concurrency)
        self._slots = SiteSlots(limits.per_domain)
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
    async def turn(self, site: str, deadline: Deadline, spacing: float) -> AsyncIterator[None]:
        """Hold one of the site's slots, and take one of `overall`, which is the caller's to release.

        The site's comes first, so that requests queued for a slow site keep no slot from other sites.
        """
        slots = self._slots.of(site)
        await deadline.acquire(slots)
        try:
            await deadline.acquire(self.overall)
            while (rest := self.rest_left(site)) > 0:
                self.overall.release()
                with deadline.paused():
                    await asyncio.sleep(rest)
                    await self.overall.acquire()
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
