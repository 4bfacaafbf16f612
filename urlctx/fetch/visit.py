"""The state of one read as it moves from hop to hop, and what it ends with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from urlctx.deadline import Deadline
from urlctx.fetch.transport import Response
from urlctx.urls.parse import Url

if TYPE_CHECKING:
    from aiohttp import CookieJar


class Download(msgspec.Struct, frozen=True):
    """The last answer of a chain of redirects. Of an error page, `body` is only the start."""

    url: Url
    status: int
    headers: Mapping[str, str]
    body: bytes
    cookies: tuple[str, ...] = ()


class Cookies:
    """The cookies of one read, for redirects that need them. Most reads never get any."""

    def __init__(self) -> None:
        self._jar: CookieJar | None = None

    def remember(self, url: Url, response: Response) -> None:
        if response.cookies:
            from aiohttp import CookieJar
            from yarl import URL

            if self._jar is None:
                self._jar = CookieJar(unsafe=True, quote_cookie=False)
            self._jar.update_cookies_from_headers(response.cookies, URL(url.href, encoded=True))

    def header_for(self, url: Url) -> dict[str, str]:
        if self._jar is None:
            return {}
        from yarl import URL

        cookies = self._jar.filter_cookies(URL(url.href, encoded=True)).values()
        pairs = [f"{cookie.key}={cookie.coded_value}" for cookie in cookies]
        header = "; ".join(filter(str.isprintable, pairs))
        return {"cookie": header} if header else {}


@dataclass(slots=True)
class Visit:
    """A context manager: leaving it gives back the slots that bound how many bodies are in memory."""

    deadline: Deadline
    # Refuses a URL before it is requested, or returns the seconds to leave before the site's next request.
    admit: Callable[[Url], Awaitable[float]]
    # Refuses a body by its first bytes, its Content-Type and its URL.
    screen: Callable[[bytes, str | None, str], object] | None = None
    # Take this much of a body and ignore the rest.
    truncate_at: int | None = None
    # Headers that make the request for one particular URL conditional.
    validators: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    cookies: Cookies = field(default_factory=Cookies)
    # Each URL requested, with the addresses that may have answered it.
    hops: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    redirects: list[Mapping[str, str]] = field(default_factory=list)
    # What gives back each slot that the visit holds.
    held: list[Callable[[], None]] = field(default_factory=list)

    def release(self) -> None:
        while self.held:
            self.held.pop()()

    def __enter__(self) -> "Visit":
        return self

    def __exit__(self, *error: object) -> None:
        self.release()
