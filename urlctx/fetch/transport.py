"""The seam for one HTTP hop."""

from collections.abc import AsyncIterable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Protocol

import msgspec


class Request(msgspec.Struct, frozen=True):
    """`url` is canonical and has passed the validator. Header names are lower case."""

    url: str
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes | None = None


class Response(msgspec.Struct, frozen=True):
    """Header names are lower case, and repeated headers are joined by ", ".

    `body` yields decompressed chunks. `cookies` holds the Set-Cookie values, which cannot be joined.
    `addresses` are those that may have answered, for judging a cached copy later.
    """

    status: int
    headers: Mapping[str, str]
    body: AsyncIterable[bytes]
    cookies: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()


class Transport(Protocol):
    """Makes one request and follows no redirect. A failure to get or finish the answer is a `ReadError`.

    The engine validates each URL, but only the transport can judge the address that it dials.
    """

    def send(self, request: Request, /) -> AbstractAsyncContextManager[Response]: ...
