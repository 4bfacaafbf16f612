"""Runs coroutines for blocking callers, on an event loop in a background thread."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from urlctx.errors import ConfigError

T = TypeVar("T")

# A forked child must never finalise its parent's loops, whose pollers are still shared.
_inherited: list[asyncio.AbstractEventLoop] = []


class Bridge:
    """Safe to call from many threads, from inside another running loop, and after a fork."""

    def __init__(self) -> None:
        self._reset()
        self._closed = False

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            future = self._submit(work)
        except ConfigError:
            work.close()
            raise
        try:
            return future.result()
        except CancelledError:
            raise ConfigError("the client was closed during this call") from None
        finally:
            # After Ctrl-C, the work must not go on unseen.
            future.cancel()

    def iterate(self, items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
        async def advance() -> list[T]:
            async for item in items:
                return [item]
            return []

        async def finish() -> None:
            # An interrupted `advance` is being cancelled, which ends the generator by itself.
            if not items.ag_running:  # type: ignore[attr-defined]
                await items.aclose()

        try:
            while step := self.run(advance()):
                yield step[0]
        finally:
            if not self._closed and threading.current_thread() is not self._thread:
                self.run(finish())

    def close(self, last_work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Run `last_work`, if anything ever ran in this process, and stop the loop."""
        self._notice_fork()
        with self._lock:
            self._closed = True
        if (loop := self._loop) and self._thread:
            done = asyncio.run_coroutine_threadsafe(last_work(), loop)
            done.add_done_callback(lambda _: loop.call_soon_threadsafe(self._stop.set))
            # The collector may close a forgotten client from the loop's own thread, which cannot wait.
            if threading.current_thread() is not self._thread:
                self._thread.join()
                done.result()

    def _notice_fork(self) -> None:
        if self._pid != os.getpid():
            _inherited.extend([self._loop] if self._loop else [])
            self._reset()

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None
        self._stop = asyncio.Event()

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        self._notice_fork()
        with self._lock:
            if self._closed:
                raise ConfigError("this client is closed")
            if threading.current_thread() is self._thread:
                raise ConfigError("a blocking client cannot be called from its own async hook or model")
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(
                    target=self._serve, args=(self._loop,), name="urlctx", daemon=True
                )
                self._thread.start()
            return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._stop.wait())
