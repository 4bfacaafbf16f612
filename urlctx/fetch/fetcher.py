"""Follows a URL to its last answer: each hop admitted, given its turn, and retried when the site asks."""

import asyncio
from collections.abc import Mapping

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.fetch.body import BodyReader, read_error_page
from urlctx.fetch.politeness import Gate
from urlctx.fetch.status import is_challenge, redirect_target, retry_after
from urlctx.fetch.transport import Request, Transport
from urlctx.fetch.visit import Download, Visit
from urlctx.options import Limits
from urlctx.stats import Stats
from urlctx.urls.parse import Url, parse_url, redact

_MAX_RETRIES = 2
_FIRST_BACK_OFF = 1.0


class Fetcher:
    def __init__(
        self, transport: Transport, limits: Limits, headers: Mapping[str, str], stats: Stats
    ) -> None:
        self.gate = Gate(limits)
        self._transport = transport
        self._max_redirects = limits.max_redirects
        self._bodies = BodyReader(limits.max_bytes)
        self._headers = headers
        self._stats = stats

    async def fetch(
        self,
        url: Url,
        visit: Visit,
        headers: Mapping[str, str],
    ) -> Download:
        while True:
            try:
                download = await self.fetch_once(url, visit, Request(url.href, headers))
            except ReadError as error:
                if visit.redirects:
                    raise _after_redirect(error, url.href) from error.__cause__
                raise
            if not (location := redirect_target(download.status, download.headers)):
                return download
            url = self.follow(location, download, visit)

    def follow(self, location: str, download: Download, visit: Visit) -> Url:
        """Count a redirect, by header or by meta refresh, and return its target."""
        visit.redirects.append(download.headers)
        if len(visit.redirects) > self._max_redirects:
            raise refusal(Reason.TOO_MANY_REDIRECTS, f"more than {self._max_redirects} redirects")
        try:
            return parse_url(location, download.url.href)
        except ReadError as error:
            raise _after_redirect(error, location) from None

    async def fetch_once(self, url: Url, visit: Visit, request: Request) -> Download:
        """One hop: a redirect is returned, not followed."""
        # Admission may fetch robots.txt, which needs a slot of its own.
        visit.release()
        spacing = await visit.admit(url)
        site, retries = await self.gate.site_of(url), 0
        while True:
            async with self.gate.turn(site, visit, spacing):
                download = await self._send(url, visit, request)
                wait = _wait_asked_for(download, retries)
                can_wait = wait is not None and wait < visit.deadline.remaining
                if wait is not None and download.status == 429:
                    # Sitting out part of a wait that no read can afford would help nobody.
                    self.gate.rest(site, wait if can_wait else _FIRST_BACK_OFF)
            if wait is None or not can_wait or retries == _MAX_RETRIES or request.method != "GET":
                return download
            retries += 1
            visit.release()
            await asyncio.sleep(wait)

    async def _send(self, url: Url, visit: Visit, request: Request) -> Download:
        headers = {
            **request.headers,
            **self._headers,
            **visit.cookies.header_for(url),
            **visit.validators.get(url.href, {}),
        }
        self._stats.requests += 1
        async with self._transport.send(
            Request(request.url, headers, request.method, request.body)
        ) as response:
            visit.hops.append((url.href, response.addresses))
            visit.cookies.remember(url, response)
            if response.status >= 400:
                body = await read_error_page(response)
            elif response.status >= 300:
                body = b""
            else:
                body = await self._bodies.read(response, url.href, visit)
        self._stats.bytes_fetched += len(body)
        return Download(url, response.status, response.headers, body, response.cookies)


def _wait_asked_for(download: Download, retries: int) -> float | None:
    """The seconds after which another try is welcome, or None if none is."""
    if download.status not in (429, 503) or is_challenge(download.headers):
        return None
    wait = retry_after(download.headers)
    return _FIRST_BACK_OFF * 2**retries if wait is None and download.status == 429 else wait


def _after_redirect(error: ReadError, target: str) -> ReadError:
    return error.but(message=f"redirected to {redact(target)}: {error.failure.message}")
