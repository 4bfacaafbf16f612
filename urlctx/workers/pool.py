"""Decides where each extraction runs, and starts and retires workers to match the load.

A worker takes a few hundred milliseconds to start and a typical page a few to extract. So small text runs
on one thread of this process until there is enough of it to pay for workers.
"""

import asyncio
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from weakref import WeakSet

from urlctx.deadline import Deadline
from urlctx.document import Document
from urlctx.errors import ConfigError
from urlctx.extractors.base import Extractor, Payload
from urlctx.extractors.dispatch import BUILT_IN
from urlctx.options import Limits
from urlctx.stats import Stats
from urlctx.workers.process import spares
from urlctx.workers.wire import Outcome, perform
from urlctx.workers.worker import Worker

_SMALL_BODY = 2 * 2**20
# Their decoders are native code, and a few bytes can ask for any amount of time or memory.
_ALWAYS_ISOLATED = ("application/pdf", "image/")
_WAITS_BEFORE_WORKERS = 32
_START_ATTEMPTS = 3
_IDLE_SECONDS = 60.0


@dataclass(slots=True)
class _Waiter:
    media_type: str
    small: bool
    # None grants the in-process thread.
    granted: asyncio.Future[Worker | None]


class WorkerPool:
    def __init__(self, limits: Limits, stats: Stats) -> None:
        self._size = limits.workers or usable_cores()
        self._memory = limits.worker_memory
        self._stats = stats
        self._thread = ThreadPoolExecutor(1, "urlctx-extract")
        self._thread_busy = False
        self._waits = self._failed_starts = 0
        self._waiters: deque[_Waiter] = deque()
        self._starting: set[asyncio.Task[None]] = set()
        self._idle: dict[Worker, asyncio.TimerHandle] = {}
        # Each busy worker, and whether its job is small and so about to end.
        self._busy: dict[Worker, bool] = {}
        self._unjoined: WeakSet[Worker] = WeakSet()
        # Small jobs wait for a spare, since it is further on with loading than this process is.
        self._spare = self._start(Worker(spares.pop()), [], None) if spares else None

    async def extract(self, extractor: Extractor | str, payload: Payload, deadline: Deadline) -> Document:
        if not isinstance(extractor, str):
            # A function object cannot be handed to another process without pickle.
            return (await asyncio.to_thread(perform, extractor, payload)).unwrap()
        small = (
            len(payload.body) <= _SMALL_BODY
            and not payload.media_type.startswith(_ALWAYS_ISOLATED)
            and extractor in BUILT_IN.values()
        )
        worker = await self._wait_for_place(payload.media_type, small, deadline)
        if worker is None:
            return (await self._run_on_thread(extractor, payload)).unwrap()
        try:
            outcome = await worker.run(extractor, payload)
        except BaseException:
            self._release(worker, broken=True)
            raise
        self._release(worker)
        return outcome.unwrap()

    def close(self) -> None:
        self._waiters.clear()
        for task in self._starting:
            task.cancel()
        for timer in self._idle.values():
            timer.cancel()
        workers = list(self._unjoined)
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()
        self._thread.shutdown(cancel_futures=True)

    async def _run_on_thread(self, extractor: str, payload: Payload) -> Outcome:
        """A thread cannot be interrupted, so it stays taken until it is done, even if the read gives up."""
        job = asyncio.wrap_future(self._thread.submit(perform, extractor, payload))
        job.add_done_callback(lambda _: self._release(None))
        return await asyncio.shield(job)

    async def _wait_for_place(self, media_type: str, small: bool, deadline: Deadline) -> Worker | None:
        granted: asyncio.Future[Worker | None] = asyncio.get_running_loop().create_future()
        self._waiters.append(_Waiter(media_type, small, granted))
        self._assign()
        if granted.done():
            return granted.result()
        self._waits += 1
        try:
            with deadline.paused():
                return await granted
        except asyncio.CancelledError:
            if not granted.cancelled() and granted.exception() is None:
                self._release(granted.result())
            raise

    def _release(self, worker: Worker | None, broken: bool = False) -> None:
        if worker is None:
            self._thread_busy = False
        else:
            self._busy.pop(worker, None)
            if broken:
                worker.stop()
            else:
                self._idle[worker] = asyncio.get_running_loop().call_later(
                    _IDLE_SECONDS, self._retire, worker
                )
        self._assign()

    def _retire(self, worker: Worker) -> None:
        del self._idle[worker]
        worker.stop()
        self._waits = 0

    def _assign(self) -> None:
        """Hand the free places to the waiters, oldest first, and start workers for those left over."""
        while self._waiters:
            if not self._waiters[0].granted.done():
                if (worker := self._take_idle()) is None:
                    break
                self._busy[worker] = self._waiters[0].small
                self._waiters[0].granted.set_result(worker)
            self._waiters.popleft()
        # The thread competes with the event loop, so it rests if a worker will soon be free.
        worker_soon = any(self._busy.values()) or self._spare in self._starting
        if not (self._thread_busy or worker_soon) and (
            first := next((each for each in self._waiting() if each.small), None)
        ):
            self._thread_busy = True
            first.granted.set_result(None)
        wanting = (each for each in self._waiting() if not each.small or self._waits >= _WAITS_BEFORE_WORKERS)
        for waiter in islice(wanting, len(self._starting), self._size - len(self._busy) - len(self._idle)):
            self._start(Worker(), [waiter.media_type], waiter)

    def _waiting(self) -> Iterator[_Waiter]:
        return (waiter for waiter in self._waiters if not waiter.granted.done())

    def _take_idle(self) -> Worker | None:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.alive:
                return worker
            worker.stop()
        return None

    def _start(self, worker: Worker, preload: list[str], cause: _Waiter | None) -> asyncio.Task[None]:
        self._unjoined.add(worker)
        self._stats.workers_started += 1
        task = asyncio.create_task(self._await_start(worker, preload, cause))
        self._starting.add(task)
        return task

    async def _await_start(self, worker: Worker, preload: list[str], cause: _Waiter | None) -> None:
        try:
            await worker.start(self._memory, preload)
            self._failed_starts = 0
        except ConfigError as error:
            # One may be killed as it starts; only a run of failures shows that none can.
            self._failed_starts += 1
            if self._failed_starts >= _START_ATTEMPTS and cause and not cause.granted.done():
                cause.granted.set_exception(error)
        finally:
            self._starting.discard(asyncio.current_task())
        self._release(worker, broken=self._failed_starts > 0)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
