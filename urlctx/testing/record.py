"""Writes fixtures from live answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from urlctx.errors import ConfigError
from urlctx.fetch.transport import Request, Response, Transport
from urlctx.testing.files import save_fixture


class RecordingTransport:
    """Passes requests on to `live` and saves each answer. One that was not read to its end is not saved."""

    for_fixtures = True

    def __init__(self, live: Transport, folder: Path) -> None:
        self._live = live
        self._folder = folder

    @asynccontextmanager
    async def send(self, request: Request) -> AsyncIterator[Response]:
        chunks: list[bytes] = []

        async def copied(response: Response) -> AsyncIterator[bytes]:
            async for chunk in response.body:
                chunks.append(chunk)
                yield chunk

        async with self._live.send(request) as response:
            yield msgspec.structs.replace(response, body=copied(response))
        try:
            await asyncio.to_thread(
                save_fixture, self._folder, request, response.status, response.headers, b"".join(chunks)
            )
        except OSError as error:
            raise ConfigError(f"cannot write a fixture into {self._folder}: {error.strerror}") from error
