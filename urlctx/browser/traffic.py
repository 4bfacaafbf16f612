"""Answers every request of one page through `load`, and keeps track of what the page is waiting for.

This uses the DevTools protocol's own interception. Playwright's routes never see a redirect's target and
answer CORS checks with a yes, which would let a page read any site that the engine can reach.
"""

import asyncio
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Error

from urlctx.browser.base import Load
from urlctx.document import Failure, Reason
from urlctx.errors import ReadError, refusal
from urlctx.fetch.status import REDIRECTS, status_error
from urlctx.fetch.transport import Request
from urlctx.fetch.visit import Download
from urlctx.urls.parse import parse_url

MAX_NAVIGATIONS = 10
# An endpoint that has answered this often without changing the page's text is being polled.
_ANSWERS_OF_A_POLL = 2

_DATA = frozenset({"XHR", "Fetch", "EventSource"})
_NEEDED = _DATA | {"Script"}

# These describe one connection or one encoding, and the engine has its own.
_FRAMING = frozenset(
    {"host", "connection", "accept-encoding", "content-encoding", "content-length", "transfer-encoding"}
)
# The browser works these out anew for each hop, or they say nothing private.
_FOR_ANY_ORIGIN = frozenset({"accept", "content-type", "cookie", "origin", "referer"})


@dataclass(frozen=True)
class _Open:
    endpoint: int
    since: float


class Traffic:
    """The requests of the page in `frame`, whose first navigation is answered with `page`."""

    def __init__(self, session: CDPSession, frame: str, page: Download, load: Load) -> None:
        self.arrival: Download | None = None
        self.data: list[bytes] = []
        self.failures: dict[str, Failure] = {}
        # When the page last got an answer that may change what it shows.
        self.last_news = monotonic()
        # Set when the page cannot go on: it left for a URL that failed, or for something that is no page.
        self.ended: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()
        self._session, self._frame, self._load = session, frame, load
        self._first: Download | None = page
        self._navigations = 0
        self._open: dict[str, _Open] = {}
        self._answers: Counter[int] = Counter()
        # The origin of each redirected request, or None once its chain has left the first origin.
        self._redirected: dict[str, str | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed = False

    async def start(self) -> None:
        """Begin to intercept."""
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")

    async def aclose(self) -> None:
        """Cancel the requests in flight, and make no more."""
        self._closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def waits(self) -> list[float]:
        """How long each unanswered request has been open, polls aside."""
        now = monotonic()
        return [now - request.since for request in self._open.values() if not self._is_poll(request)]

    @property
    def is_idle(self) -> bool:
        """Whether no request at all is open."""
        return not self._open

    def text_changed(self) -> None:
        """What was taken for a poll may have brought the text."""
        self._answers.clear()

    def note_failure(self, url: str, message: str) -> None:
        """Record a request that failed inside the browser, unless its cause is known already."""
        self.failures.setdefault(url, Failure(url=url, reason=Reason.NEEDS_JAVASCRIPT, message=message))

    def end(self, error: Exception | None) -> None:
        """Stop waiting for the page. The first cause stands."""
        if not self.ended.done():
            self.ended.set_result(error)

    def _is_poll(self, request: _Open) -> bool:
        return self._answers[request.endpoint] >= _ANSWERS_OF_A_POLL

    def _on_request(self, event: dict[str, Any]) -> None:
        if not self._closed:
            task = asyncio.create_task(self._answer(event))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        key, asked = event["requestId"], event["request"]
        endpoint = hash((asked["method"], asked["url"].partition("?")[0], asked.get("postData")))
        navigates = event["resourceType"] == "Document" and event["frameId"] == self._frame
        try:
            # The page may have cancelled the request, or be gone.
            with suppress(Error):
                answer = None
                if _is_wanted(event):
                    self._open[key] = _Open(endpoint, monotonic())
                    answer = await (self._navigate(event) if navigates else self._subresource(event))
                if answer is None:
                    await self._session.send(
                        "Fetch.failRequest", {"requestId": key, "errorReason": "Aborted"}
                    )
                else:
                    await self._session.send("Fetch.fulfillRequest", {"requestId": key, **_reply(answer)})
        except Exception as error:
            self.end(error)
        finally:
            if request := self._open.pop(key, None):
                if not self._is_poll(request):
                    self.last_news = monotonic()
                self._answers[endpoint] += 1

    async def _navigate(self, event: dict[str, Any]) -> Download | None:
        if first := self._first:
            self._first = None
            return first
        self._navigations += 1
        if self._navigations > MAX_NAVIGATIONS:
            raise refusal(Reason.TOO_MANY_REDIRECTS, f"the page moved on more than {MAX_NAVIGATIONS} times")
        try:
            answer = await self._send(event)
        except ReadError as error:
            raise error.but(message=f"the page moved on to another URL: {error.failure.message}") from error
        if answer.status in (204, 205) or _is_redirect(answer):
            return answer
        # What the last document asked for says nothing about this one.
        self._open = {key: request for key, request in self._open.items() if key == event["requestId"]}
        self.failures.clear()
        self.arrival = answer
        if status_error(answer.status, answer.headers) or not _is_html(answer.headers):
            self.end(None)
            return None
        return answer

    async def _subresource(self, event: dict[str, Any]) -> Download | None:
        url, kind = event["request"]["url"], event["resourceType"]
        answer, error = None, None
        try:
            answer = await self._send(event)
            if answer.status >= 400:
                error = status_error(answer.status, answer.headers)
        except ReadError as refused:
            error = refused
        if kind in _NEEDED and event["frameId"] == self._frame and event["requestId"] in self._open:
            if error:
                self.failures[url] = error.but(url=url).failure
            else:
                # A second try has made good the first.
                self.failures.pop(url, None)
                if answer and answer.body and kind in _DATA and event["request"]["method"] != "OPTIONS":
                    self.data.append(answer.body)
        return answer

    async def _send(self, event: dict[str, Any]) -> Download:
        asked = event["request"]
        origin = parse_url(asked["url"]).origin
        # Unlike the request's id, this one lasts through redirects.
        chain = event.get("networkId", "")
        at_home = self._redirected.get(chain, origin) == origin
        headers = {
            name: value
            for name, value in ((name.lower(), value) for name, value in asked["headers"].items())
            if name not in _FRAMING and (at_home or name in _FOR_ANY_ORIGIN)
        }
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        answer = await self._load(Request(asked["url"], headers, asked["method"], body or None))
        if _is_redirect(answer):
            self._redirected[chain] = origin if at_home else None
        return answer


def _is_wanted(event: dict[str, Any]) -> bool:
    """Images, media, fonts, beacons and prefetches bring no text."""
    if event["resourceType"] == "Other":
        # The script of a worker, or else the page's icon.
        return not event["request"]["headers"].get("Accept", "").startswith("image/")
    return event["resourceType"] in (*_NEEDED, "Document", "Stylesheet", "Preflight")


def _is_redirect(answer: Download) -> bool:
    return answer.status in REDIRECTS and "location" in answer.headers


def _is_html(headers: Mapping[str, str]) -> bool:
    is_download = headers.get("content-disposition", "").lower().startswith("attachment")
    return "html" in headers.get("content-type", "").lower() and not is_download


def _reply(answer: Download) -> dict[str, Any]:
    headers = [(name, value) for name, value in answer.headers.items() if name not in _FRAMING]
    headers += [("set-cookie", cookie) for cookie in answer.cookies]
    return {
        "responseCode": answer.status,
        # Without a phrase, Chromium rejects any status that it does not know.
        "responsePhrase": "OK" if answer.status < 400 else "Error",
        "responseHeaders": [{"name": name, "value": value} for name, value in headers if value.isprintable()],
        "body": b64encode(answer.body).decode(),
    }
