"""The one clock that a read runs against."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from urlctx.document import Reason
from urlctx.errors import refusal


class Deadline:
    """Seconds for one URL. The clock stops while the read waits its turn behind other reads."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.queued = 0.0
        self._left = seconds
        self._timeout: asyncio.Timeout | None = None

    @property
    def remaining(self) -> float:
        end = self._timeout.when() if self._timeout else None
        return self._left if end is None else end - asyncio.get_running_loop().time()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run a block on what is left of the time; past it, the block is cancelled as a `timeout`."""
        try:
            async with asyncio.timeout(self._left) as self._timeout:
                yield
        except TimeoutError:
            message = f"not read within the deadline of {self.seconds:g} s"
            raise refusal(Reason.TIMEOUT, message, retryable=True) from None
        finally:
            self._left, self._timeout = self.remaining, None

    @contextmanager
    def paused(self) -> Iterator[None]:
        timeout, clock = self._timeout, asyncio.get_running_loop().time
        if timeout is None or timeout.expired():
            yield
            return
        started, self._left = clock(), self.remaining
        timeout.reschedule(None)
        try:
            yield
        finally:
            self.queued += clock() - started
            timeout.reschedule(clock() + self._left)

    async def acquire(self, turn: asyncio.Semaphore | asyncio.Lock) -> None:
        """Wait for a turn, off the clock."""
        if turn.locked():
            with self.paused():
                await turn.acquire()
        else:
            await turn.acquire()
