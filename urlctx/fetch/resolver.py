"""Name look-ups on threads of their own.

The event loop's default executor has only a few, so a handful of dead name servers would hold up every
other URL, and the host application too.
"""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from aiohttp.abc import AbstractResolver, ResolveResult


class Resolver(AbstractResolver):
    def __init__(self, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, "urlctx-dns")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await asyncio.get_running_loop().run_in_executor(
            self._threads, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM
        )
        numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=str(at[0]), port=port, family=kind, proto=proto, flags=numeric)
            for kind, _, proto, _, at in found
        ]

    async def close(self) -> None:
        # A look-up cannot be interrupted, so one that hangs is left to the system's own time limit.
        self._threads.shutdown(wait=False, cancel_futures=True)
