"""Answers requests from fixtures."""

import os
import shlex
import uuid
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from urlctx.errors import ConfigError
from urlctx.fetch import stand_in
from urlctx.fetch.transport import Request, Response
from urlctx.testing.files import load_fixtures, request_digest
from urlctx.urls.parse import parse_url


class MissingFixture(ConfigError):
    """A requested URL has no fixture. It is raised, so that no test can take it for a failed page."""


class FixtureTransport:
    """Replays the fixtures in `folder` and those given to `add`. `requests` lists what was asked for.

    Only the network is replaced: URLs are still validated and bodies still extracted.
    """

    for_fixtures = True

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.requests: list[Request] = []
        self._folder = folder
        self._answers: dict[tuple[str, str], tuple[int, dict[str, str], bytes | Path]] = {
            (fixture.url, fixture.request_digest): (fixture.status, _lower(fixture.headers), body or b"")
            for fixture, body in (load_fixtures(Path(folder)) if folder is not None else ())
        }

    def add(
        self,
        url: str,
        body: str | bytes = b"",
        *,
        content_type: str = "text/html",
        status: int = 200,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """Answer `url` with this from now on."""
        if isinstance(body, str):
            body, content_type = body.encode(), f"{content_type.partition(';')[0]}; charset=utf-8"
        fields = {"content-type": content_type, **_lower(headers or {})}
        self._answers[parse_url(url).href, ""] = status, fields, body

    @asynccontextmanager
    async def send(self, request: Request) -> AsyncIterator[Response]:
        """The `Transport` call. A site with no fixture for its robots.txt has none."""
        self.requests.append(request)
        answer = self._answers.get((request.url, request_digest(request)))
        if answer is None and parse_url(request.url).target != "/robots.txt":
            command = (
                f"urlctx record {shlex.quote(request.url)} --into {shlex.quote(str(self._folder or 'DIR'))}"
            )
            raise MissingFixture(f"no fixture for {request.url}; record one with: {command}")
        status, headers, body = answer or (404, {}, b"")
        yield Response(status, headers, _chunks(body))


@contextmanager
def offline(fixtures: FixtureTransport | str | os.PathLike[str] | None = None) -> Iterator[FixtureTransport]:
    """Within the block, every engine of this process reads `fixtures` (a folder or transport) only.

    That includes engines made earlier, and `urlctx.read`. Persistent caches are neither read nor written.
    """
    transport = fixtures if isinstance(fixtures, FixtureTransport) else FixtureTransport(fixtures)
    previous, stand_in.active = stand_in.active, stand_in.StandIn(transport, uuid.uuid4().hex)
    try:
        yield transport
    finally:
        stand_in.active = previous


def _lower(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}


async def _chunks(body: bytes | Path) -> AsyncIterator[bytes]:
    yield body.read_bytes() if isinstance(body, Path) else body
