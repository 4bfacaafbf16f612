"""Name look-ups on threads of their own.

The event loop's default executor has only a few, so a handful of dead name servers would hold up every
other URL, and the host application too. They are daemon threads, since a look-up cannot be interrupted
and must not keep the process from exiting.
"""

import asyncio
import socket
import sys
import threading
from concurrent.futures import Future
from typing import Any

from aiohttp.abc import AbstractResolver, ResolveResult


class Resolver(AbstractResolver):
    def __init__(self, threads: int) -> None:
        # glibc reserves 64 MB of address space for each thread, which a cap on that space counts.
        self._threads = asyncio.Semaphore(2 if _address_space_is_capped() else threads)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answer: Future[list[Any]] = Future()

        def look_up() -> None:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(socket.getaddrinfo(host, port, family, socket.SOCK_STREAM))
                except Exception as error:
                    answer.set_exception(error)

        async with self._threads:
            threading.Thread(target=look_up, name="urlctx-dns", daemon=True).start()
            found = await asyncio.wrap_future(answer)
        numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=str(at[0]), port=port, family=kind, proto=proto, flags=numeric)
            for kind, _, proto, _, at in found
        ]

    async def close(self) -> None:
        """Each thread ends with its look-up."""


def _address_space_is_capped() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY
