"""A loopback web server in a process of its own, so that its work is not counted as the reader's.

`/file/NAME` serves a folder, `/slow/NAME` the same after 200 ms, and `/fault/KIND` misbehaves.
"""

import asyncio
import gzip
import mimetypes
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from aiohttp import web

from tests.support import loopback_only  # noqa: F401  (importing it keeps this process on loopback)
from urlctx import Policy

LOOPBACK = Policy(allow_networks=["127.0.0.1/32"], allow_domains=["127.0.0.1"])


@contextmanager
def serve(files: Mapping[str, bytes], sites: int = 1) -> Iterator[list[str]]:
    """Yields one origin for each site. They differ by port, and all serve the same files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, body in files.items():
            Path(folder, name).write_bytes(body)
        command = [sys.executable, "-m", "benchmarks.serving", folder, str(sites)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            yield [f"http://127.0.0.1:{port}" for port in server.stdout.readline().split()]


@cache
def _bomb() -> bytes:
    return gzip.compress(b"inflates " * 2**23)


async def _fault(request: web.BaseRequest, kind: str) -> web.StreamResponse:
    if kind == "bomb":
        return web.Response(body=_bomb(), content_type="text/plain", headers={"Content-Encoding": "gzip"})
    if kind == "missing":
        return web.Response(status=404)
    if kind == "crash":
        return web.Response(body=b"crash", content_type="text/x-command")
    length = 40 * 2**20 if kind == "oversize" else 1000
    response = web.StreamResponse(headers={"Content-Type": "text/plain", "Content-Length": str(length)})
    if kind != "reset":
        await response.prepare(request)
        await response.write(b"x")
    for _ in range(60 if kind == "drip" else 0):
        await asyncio.sleep(0.5)
        await response.write(b"x")
    if kind != "oversize":
        request.transport.abort()
    return response


async def _main(folder: Path, sites: int) -> None:
    files = {path.name: path.read_bytes() for path in folder.iterdir()}

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        route, _, name = request.path[1:].partition("/")
        if route == "fault":
            return await _fault(request, name)
        if name not in files:
            return web.Response(status=404)
        if route == "slow":
            await asyncio.sleep(0.2)
        return web.Response(body=files[name], content_type=mimetypes.guess_type(name)[0])

    http, loop = web.Server(answer, handler_cancellation=True, access_log=None), asyncio.get_running_loop()
    listeners = [await loop.create_server(http, "127.0.0.1", 0, backlog=512) for _ in range(sites)]
    print(*(listener.sockets[0].getsockname()[1] for listener in listeners), flush=True)
    # The parent closes this pipe when it is done, or by dying.
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(_main(Path(sys.argv[1]), int(sys.argv[2])))
