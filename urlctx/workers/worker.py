"""The parent's handle on one worker process."""

import asyncio
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, cast

import msgspec

from urlctx.document import Reason
from urlctx.errors import ConfigError, refusal
from urlctx.extractors.base import Payload
from urlctx.workers.process import Process, spawn
from urlctx.workers.wire import Job, Outcome, read_frame, write_frames

_decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


class Worker:
    """One thread makes all the blocking calls. Linux ends the process when that thread ends."""

    def __init__(self, process: Process | None = None) -> None:
        self._thread = ThreadPoolExecutor(1, "urlctx-worker")
        self._process = process
        self._starting_or_stopping = threading.Lock()
        self._stopped = False

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def start(self, memory: int, preload: Sequence[str]) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._start, memory, preload)
        except (EOFError, OSError, RuntimeError) as error:
            advice = f"`{sys.executable} -m urlctx.workers.child` must run within Limits.worker_memory"
            raise ConfigError(f"no extraction worker could be started: {advice}") from error

    async def run(self, extractor: str, payload: Payload) -> Outcome:
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._thread, self._run, extractor, payload
            )
        except (EOFError, OSError, msgspec.DecodeError) as error:
            self.stop()
            message = f"the {payload.media_type} extractor crashed or ran out of memory"
            raise refusal(Reason.UNREADABLE, message) from error

    def stop(self) -> None:
        """Kill the process. The thread then reaps it and ends, which `join` waits for."""
        with self._starting_or_stopping:
            if self._stopped:
                return
            self._stopped = True
            if self._process is not None:
                self._process.kill()
        # While the interpreter exits, executors take no more work; `join` reaps in that case.
        with suppress(RuntimeError):
            self._thread.submit(self._reap)
        self._thread.shutdown(wait=False)

    def join(self) -> None:
        self._thread.shutdown()
        self._reap()

    def _start(self, memory: int, preload: Sequence[str]) -> None:
        with self._starting_or_stopping:
            if self._stopped:
                raise EOFError
            self._process = self._process or spawn(memory, preload)
        self._jobs, self._replies = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        read_frame(self._replies)

    def _run(self, extractor: str, payload: Payload) -> Outcome:
        job = Job(extractor, msgspec.structs.replace(payload, body=b""))
        write_frames(self._jobs, msgspec.msgpack.encode(job), payload.body)
        return _decode_outcome(read_frame(self._replies))

    def _reap(self) -> None:
        if self._process is not None:
            # Leaving the block closes the pipes, which may fail to flush, and waits for the process.
            with suppress(OSError), self._process:
                pass
