"""A fixed number of places, shared fairly between sites."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext


class FairSlots:
    """A free place goes to the waiting site that holds the fewest.

    The last quarter is kept for sites that hold none, so that slow sites cannot fill every place.
    """

    def __init__(self, total: int, per_site: int) -> None:
        self._free = total
        self._reserve = total // 4
        self._per_site = per_site
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    async def acquire(
        self, site: str, while_waiting: Callable[[], AbstractContextManager[object]] = nullcontext
    ) -> None:
        if site not in self._waiting and self._may_take(site):
            self._take(site)
            return
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(site, deque()).append(granted)
        try:
            with while_waiting():
                await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release(site)
            raise

    def release(self, site: str) -> None:
        self._free += 1
        self._held[site] -= 1
        if not self._held[site]:
            del self._held[site]
        while self._free and (chosen := self._next_site()) is not None:
            # Put back at the end, so that sites that hold alike take turns.
            queue = self._waiting.pop(chosen)
            granted = queue.popleft()
            if queue:
                self._waiting[chosen] = queue
            if not granted.cancelled():
                self._take(chosen)
                granted.set_result(None)

    def _next_site(self) -> str | None:
        newcomer = next((site for site in self._waiting if site not in self._held), None)
        if newcomer is not None:
            return newcomer
        return min(filter(self._may_take, self._waiting), key=self._held.__getitem__, default=None)

    def _may_take(self, site: str) -> bool:
        held = self._held[site]
        return held < self._per_site and self._free > (self._reserve if held and len(self._held) > 1 else 0)

    def _take(self, site: str) -> None:
        self._free -= 1
        self._held[site] += 1
