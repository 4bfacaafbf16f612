"""The network transport: pooled aiohttp connections, with the address guard on the socket."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from string import printable
from urllib.parse import quote

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from cachetools import TTLCache
from yarl import URL

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.fetch.compression import ACCEPT_ENCODING, decompressed
from urlctx.fetch.resolver import Resolver
from urlctx.fetch.route import Route
from urlctx.fetch.transport import Request, Response
from urlctx.options import Policy
from urlctx.urls.addresses import check_address
from urlctx.urls.hosts import listed_reason

_MAX_HEADER_BYTES = 128 * 1024
# Idle connections cost descriptors, so a crawl over many sites keeps them open to a few only.
_MAX_POOLED_HOSTS = 64
_KEEP_ALIVE_SECONDS = 15
_NETWORK_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError)


@dataclass(slots=True)
class _Dial:
    """What the guard did for one request. aiohttp merges the errors of a host's addresses into text."""

    host: str
    refused: ReadError | None = None
    attempted: bool = False
    peer: str | None = None
    closed: asyncio.Future[None] | None = None


_dial: ContextVar[_Dial] = ContextVar("urlctx_dial")


class _WatchedResponse(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        # Later, a short answer may already have handed its connection back to the pool.
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            _dial.get().peer = peer[0]
        if connection.protocol is not None and (closed := connection.protocol.closed):
            _dial.get().closed = closed
            closed.remove_done_callback(_note_exception)
            closed.add_done_callback(_note_exception)
        return await super().start(connection)


def _note_exception(closed: asyncio.Future[None]) -> BaseException | None:
    """Asking for it also keeps asyncio from logging it as never retrieved."""
    return closed.exception() if closed.done() and not closed.cancelled() else None


class LiveTransport:
    def __init__(self, policy: Policy, route: Route, concurrency: int) -> None:
        self._policy = policy
        self._route = route
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._resolver = Resolver(concurrency)
        # aiohttp sweeps once per keep-alive period, so an idle connection can last for two.
        self._pooled_hosts: TTLCache[str, bool] = TTLCache(_MAX_POOLED_HOSTS, 2 * _KEEP_ALIVE_SECONDS)

    @asynccontextmanager
    async def send(self, request: Request) -> AsyncIterator[Response]:
        url = URL(request.url, encoded=True)
        dial = _Dial((url.raw_host or "").removesuffix("."))
        proxy = self._route.proxy_for(request.url)
        token = _dial.set(dial)
        try:
            addresses = await self._judge_behind_proxy(dial.host) if proxy else ()
            answer = await self._request(request, url, proxy)
        except _NETWORK_ERRORS as error:
            raise self._explain(error, dial) from error
        finally:
            _dial.reset(token)
        async with answer:
            headers = _headers_of(answer)
            yield Response(
                answer.status,
                headers,
                decompressed(_chunks(answer, dial), headers.get("content-encoding", "")),
                cookies=tuple(answer.headers.getall("set-cookie", ())),
                addresses=(dial.peer,) if dial.peer and not proxy else addresses,
            )

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()
        await self._resolver.close()

    async def _request(self, request: Request, url: URL, proxy: str | None) -> aiohttp.ClientResponse:
        headers = request.headers
        if url.raw_authority in self._pooled_hosts or len(self._pooled_hosts) < _MAX_POOLED_HOSTS:
            self._pooled_hosts[url.raw_authority] = True
        else:
            headers = {**headers, "connection": "close"}

        async def attempt() -> aiohttp.ClientResponse:
            return await self._session(proxied=bool(proxy)).request(
                request.method, url, headers=headers, data=request.body, proxy=proxy, allow_redirects=False
            )

        if request.method == "GET":
            # aiohttp retries a dropped connection once, but may pick a second dead one from the pool.
            try:
                return await attempt()
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
                if isinstance(error, aiohttp.ClientConnectorError):
                    raise
        return await attempt()

    def _session(self, proxied: bool) -> aiohttp.ClientSession:
        """A proxied session dials nothing but the caller's own proxy, so it has no socket guard."""
        if proxied not in self._sessions:
            self._sessions[proxied] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    ssl=self._route.ssl or True,
                    resolver=self._resolver,
                    keepalive_timeout=_KEEP_ALIVE_SECONDS,
                    socket_factory=None if proxied else self._guarded_socket,
                ),
                headers={"accept-encoding": ACCEPT_ENCODING},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                response_class=_WatchedResponse,
                auto_decompress=False,
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
                max_headers=256,
            )
        return self._sessions[proxied]

    def _guarded_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = info
        dial = _dial.get()
        try:
            check_address(address[0], self._policy, dial.host)
        except ReadError as error:
            dial.refused = error
            raise OSError(errno.EACCES, "address not allowed") from None
        dial.attempted = True
        return socket.socket(family, kind, protocol)

    async def _judge_behind_proxy(self, host: str) -> tuple[str, ...]:
        """The proxy may dial any of a name's addresses, so all of them must pass."""
        looks_private = listed_reason(host) in (Reason.LOCAL_ADDRESS, Reason.PRIVATE_ADDRESS)
        if self._route.proxy_resolves and not looks_private:
            return ()
        addresses = tuple(found["host"] for found in await self._resolver.resolve(host))
        for address in addresses:
            check_address(address, self._policy, host)
        return addresses

    def _explain(self, error: Exception, dial: _Dial) -> ReadError:
        if dial.refused and not dial.attempted:
            return dial.refused
        if isinstance(error, aiohttp.ClientSSLError):
            cause = getattr(error.__cause__, "verify_message", None) or getattr(error.__cause__, "reason", "")
            return refusal(Reason.TLS, f"no verified TLS connection to {dial.host}: {cause}")
        if isinstance(error, socket.gaierror):
            advice = "if only the proxy can resolve it, set proxy_resolves=True (--proxy-resolves)"
            return refusal(Reason.DNS, f"{dial.host} does not resolve; {advice}")
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            passing = error.os_error.errno == socket.EAI_AGAIN
            return refusal(
                Reason.DNS, f"{error.host} does not resolve{self._route.hint()}", retryable=passing
            )
        return refusal(
            Reason.CONNECTION, _connection_fault(error, dial.host) + self._route.hint(), retryable=True
        )


def _connection_fault(error: Exception, host: str) -> str:
    """In our own words: aiohttp's messages repeat the URL's query and the proxy's password."""
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status} when asked for {host}"
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return "could not connect to the proxy"
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"could not connect to {host}" + (f": {os.strerror(error.errno)}" if error.errno else "")
    if isinstance(error, aiohttp.ClientResponseError):
        return f"{host} did not answer in valid HTTP"
    return f"{host} dropped the connection without an answer"


def _headers_of(answer: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, value in answer.headers.items():
        name = raw_name.lower()
        if not value.isascii():
            # Header bytes have no declared encoding. Escaped, a Location keeps the ones that were sent.
            value = quote(value, safe=printable, errors="surrogateescape")
        only_one_holds = name in ("location", "content-type", "content-length")
        headers[name] = value if only_one_holds or name not in headers else f"{headers[name]}, {value}"
    headers.pop("set-cookie", None)
    return headers


async def _chunks(answer: aiohttp.ClientResponse, dial: _Dial) -> AsyncIterator[bytes]:
    try:
        while chunk := await answer.content.readany():
            yield chunk
        # A body with no stated length ends with its connection, and aiohttp takes a reset for that end.
        framed = "content-length" in answer.headers or "transfer-encoding" in answer.headers
        if not framed and dial.closed and (reset := _note_exception(dial.closed)):
            raise reset
    except _NETWORK_ERRORS as error:
        raise refusal(Reason.CONNECTION, "the body was cut off before its end", retryable=True) from error
