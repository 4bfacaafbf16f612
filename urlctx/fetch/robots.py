"""robots.txt, as RFC 9309 defines it, with Crawl-delay."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from cachetools import TLRUCache

from urlctx.deadline import Deadline
from urlctx.document import Failure, Reason
from urlctx.errors import ReadError, refusal
from urlctx.fetch import stand_in
from urlctx.fetch.fetcher import Fetcher
from urlctx.fetch.visit import Visit
from urlctx.flights import Flights
from urlctx.urls.parse import Url, parse_url

if TYPE_CHECKING:
    from protego import Protego

_MAX_BYTES = 500 * 1024  # section 2.5
_KEEP_RULES_SECONDS = 24 * 3600  # section 2.4
_KEEP_FAILURE_SECONDS = 30
_KEPT_BYTES = 16 * 2**20
_FETCH_SECONDS = 10.0
_MAX_CRAWL_DELAY = 120.0
_UNREACHABLE = (Reason.DNS, Reason.CONNECTION, Reason.TLS, Reason.TIMEOUT, Reason.ROBOTS)


class Robots:
    def __init__(self, fetcher: Fetcher, admit: Callable[[Url], Awaitable[float]], user_agent: str) -> None:
        self._fetcher = fetcher
        self._admit = admit
        self._user_agent = user_agent
        self._flights: Flights[Protego | Failure] = Flights()
        # Origin to its rules, or why they cannot be had, and the weight of the entry.
        self._known: TLRUCache[str, tuple[Protego | Failure, int]] = TLRUCache(
            _KEPT_BYTES,
            lambda _, known, now: (
                now + (_KEEP_FAILURE_SECONDS if isinstance(known[0], Failure) else _KEEP_RULES_SECONDS)
            ),
            getsizeof=lambda known: known[1],
        )

    async def check(self, url: Url, deadline: Deadline) -> float:
        """Raise `ReadError` if the URL is off limits, or return the site's crawl delay."""
        key = stand_in.key_prefix() + url.origin
        if known := self._known.get(key):
            rules = known[0]
        else:
            # The file is shared by all of a site's URLs, so it is fetched on a clock of its own.
            with deadline.paused():
                rules = await self._flights.join(key, lambda: self._learn(key, url.origin, deadline.seconds))
        if isinstance(rules, Failure):
            raise ReadError(rules)
        if not rules.can_fetch(url.href, self._user_agent):
            raise refusal(Reason.ROBOTS, "the site's robots.txt disallows it")
        delay = rules.crawl_delay(self._user_agent) or 0.0
        if delay > _MAX_CRAWL_DELAY:
            message = f"robots.txt asks for {delay:g} s between requests; the limit is {_MAX_CRAWL_DELAY:g}"
            raise refusal(Reason.ROBOTS, message)
        return delay

    async def aclose(self) -> None:
        await self._flights.aclose()

    async def _learn(self, key: str, origin: str, seconds: float) -> "Protego | Failure":
        from protego import Protego

        try:
            text = await self._download(origin, min(seconds, _FETCH_SECONDS))
        except ReadError as error:
            if error.failure.reason in _UNREACHABLE:
                # Section 2.3.1.4: while the file is unreachable, everything is disallowed.
                failure = error.but(message=f"robots.txt could not be read: {error.failure.message}").failure
                self._known[key] = failure, 1000
                return failure
            text = ""
        rules = await asyncio.to_thread(Protego.parse, text)
        self._known[key] = rules, 1000 + len(text)
        return rules

    async def _download(self, origin: str, seconds: float) -> str:
        with Visit(Deadline(seconds), self._admit, truncate_at=_MAX_BYTES) as visit:
            async with visit.deadline.running():
                file = await self._fetcher.fetch(
                    parse_url(f"{origin}/robots.txt"), visit, {"accept": "text/plain"}
                )
        if file.status >= 500 or file.status == 429:
            raise refusal(
                Reason.ROBOTS, f"the site answered {file.status}", http_status=file.status, retryable=True
            )
        # Section 2.3.1.3: with no file, everything is allowed.
        return file.body.decode("utf-8-sig", "replace") if file.status < 300 else ""
