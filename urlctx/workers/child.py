"""The worker process: `python -m urlctx.workers.child PARENT_PID MEMORY_BYTES [MEDIA_TYPE...]`."""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import msgspec

from urlctx.errors import ReadError
from urlctx.extractors.base import Payload
from urlctx.extractors.dispatch import find_extractor, run_extractor
from urlctx.tokens import estimate_tokens
from urlctx.workers.wire import Job, perform, read_frame, write_frames

_PR_SET_PDEATHSIG = 1


def main(parent: int, memory: int, preload: list[str]) -> None:
    _die_with(parent)
    _cap_memory(memory)
    # Whatever an extractor prints must not land among the replies.
    jobs, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _widen_pipe(jobs.fileno())
    # Nothing that is loaded now becomes garbage, so the collector need never look at it.
    gc.disable()
    for media_type in preload:
        with suppress(ReadError):
            run_extractor(find_extractor(media_type), Payload(body=b"Any text", media_type=media_type))
        estimate_tokens("")
    gc.freeze()
    gc.enable()
    write_frames(replies, b"ready")
    with suppress(EOFError):
        while True:
            write_frames(replies, _answer(read_frame(jobs), read_frame(jobs)))


def _answer(header: bytes, body: bytes) -> bytes:
    job = msgspec.msgpack.decode(header, type=Job)
    return msgspec.msgpack.encode(perform(job.extractor, msgspec.structs.replace(job.payload, body=body)))


def _die_with(parent: int) -> None:
    """An idle worker sees its input close. This covers one that is busy when the parent is killed."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    elif sys.platform != "win32":
        threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _widen_pipe(descriptor: int) -> None:
    """A whole page then passes in one write. The system may refuse, which only costs a little time."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 2**20)


def _cap_memory(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited, hard = resource.getrlimit(resource.RLIMIT_AS)
        # macOS refuses the limit, and would not enforce it.
        with suppress(ValueError, OSError):
            cap = memory if inherited == resource.RLIM_INFINITY else min(memory, inherited)
            resource.setrlimit(resource.RLIMIT_AS, (cap, hard))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
