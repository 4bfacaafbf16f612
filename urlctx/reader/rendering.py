"""Turns a script shell into its document: lends the browser our fetcher, and judges what it shows."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial

from msgspec.structs import replace

from urlctx.browser import Renderer, View
from urlctx.deadline import Deadline
from urlctx.document import Document, Reason
from urlctx.errors import ReadError, refusal
from urlctx.extractors.base import Refresh
from urlctx.fetch.fetcher import Fetcher
from urlctx.fetch.status import status_error
from urlctx.fetch.transport import Request
from urlctx.fetch.visit import Download, Visit
from urlctx.reader.completeness import check_complete, explain, outages
from urlctx.reader.settings import Query
from urlctx.reader.tracing import Stopwatch
from urlctx.safety import check_rating
from urlctx.urls.parse import Url, parse_url

Admit = Callable[[Query, Deadline, Url], Awaitable[float]]
Extract = Callable[[Download, Query, Stopwatch], Awaitable[Document]]

MAX_REQUESTS = 1000
_PLAIN_CONTENT = Query(mode="main", links=False)
_NOTHING_SHOWN = (Reason.NEEDS_JAVASCRIPT, Reason.EMPTY)


class Rendering:
    def __init__(
        self, renderer: Renderer, fetcher: Fetcher, admit: Admit, extract: Extract, max_bytes: int
    ) -> None:
        self._renderer = renderer
        self._fetcher = fetcher
        self._admit = admit
        self._extract = extract
        self._max_bytes = max_bytes

    async def read(
        self, shell: Download, query: Query, visit: Visit, watch: Stopwatch
    ) -> tuple[Document, Mapping[str, str]]:
        """The document, and the headers that it is cached by. Those of what it loaded join `visit`."""
        # The page's own requests need the slot that it holds.
        visit.release()
        loader = _Loader(self._fetcher, partial(self._admit, query), visit, self._max_bytes)
        with watch.stage("render"):
            view, page = await self._first_complete_view(_for_browser(shell, visit), loader, watch)
        document = await self._extract(page, query, watch)
        visit.redirects += loader.cache_terms
        down = await asyncio.to_thread(outages, view)
        if down or view.pending:
            visit.redirects.append({"cache-control": "no-store"})
        # An unchanged shell says nothing about the data that its scripts load.
        headers = {
            name: value for name, value in shell.headers.items() if name not in ("etag", "last-modified")
        }
        return replace(document, final_url=page.url.href + page.url.route), headers

    async def _first_complete_view(
        self, shell: Download, loader: "_Loader", watch: Stopwatch
    ) -> tuple[View, Download]:
        verdict = _nothing_shown()
        async with aclosing(self._renderer.render(shell, loader.load, watch.deadline)) as views:
            async for view in views:
                page = self._page_in(view)
                try:
                    if view.html:
                        await self._check(view, page, watch.deadline)
                except Refresh:
                    raise
                except ReadError as error:
                    verdict = error
                else:
                    return view, page
        raise verdict

    def _page_in(self, view: View) -> Download:
        if arrival := view.arrival:
            check_rating(arrival.headers.get("rating"))
            if error := status_error(arrival.status, arrival.headers):
                raise error.but(message=f"the page moved on to another URL: {error.failure.message}")
            if not view.html:
                return arrival
        body = view.html.encode(errors="replace")
        if len(body) > self._max_bytes:
            raise refusal(Reason.TOO_LARGE, f"the rendered page is larger than {self._max_bytes:,} bytes")
        return Download(parse_url(view.url), 200, {"content-type": "text/html; charset=utf-8"}, body)

    async def _check(self, view: View, page: Download, deadline: Deadline) -> None:
        try:
            # A stopwatch of its own, since this time counts as rendering.
            content = await self._extract(page, _PLAIN_CONTENT, Stopwatch(deadline))
        except ReadError as error:
            if isinstance(error, Refresh) or error.failure.reason not in _NOTHING_SHOWN:
                raise
            verdict = error if error.failure.reason == Reason.EMPTY else _nothing_shown()
            raise await asyncio.to_thread(explain, view) or verdict from None
        await asyncio.to_thread(check_complete, view, content.text)


class _Loader:
    """Makes one page's requests. All of them together get as many bytes as one body."""

    def __init__(
        self, fetcher: Fetcher, admit: Callable[[Deadline, Url], Awaitable[float]], visit: Visit, limit: int
    ) -> None:
        self.cache_terms: list[Mapping[str, str]] = []
        self._fetcher, self._admit, self._visit, self._limit = fetcher, admit, visit, limit
        self._requests = self._bytes = 0

    async def load(self, request: Request) -> Download:
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise refusal(Reason.TOO_LARGE, f"the page makes more than {MAX_REQUESTS:,} requests")
        self._spend(len(request.body or b""))
        # This clock is never started, so a page cannot stop its own deadline by queueing requests.
        clock = Deadline(self._visit.deadline.remaining)
        url = parse_url(request.url)
        with Visit(clock, partial(self._admit, clock), self._screen, hops=self._visit.hops) as side:
            answer = await self._fetcher.fetch_once(url, side, replace(request, url=url.href))
        self._spend(len(answer.body))
        is_style = answer.headers.get("content-type", "").startswith("text/css")
        if answer.status < 400 and not is_style and (answer.body or "location" in answer.headers):
            self.cache_terms.append(answer.headers)
        return answer

    def _screen(self, *_: object) -> None:
        """The allowance may have run out while a request waited its turn."""
        self._spend(0)

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._limit:
            raise refusal(Reason.TOO_LARGE, f"the page loads more than {self._limit:,} bytes")


def _for_browser(shell: Download, visit: Visit) -> Download:
    """The shell as HTML, whatever it was labelled, with the cookies that redirects set on the way to it."""
    headers = {name: value for name, value in shell.headers.items() if name != "content-disposition"}
    _, separator, parameters = headers.get("content-type", "").partition(";")
    headers["content-type"] = f"text/html{separator}{parameters}"
    own = {cookie.partition("=")[0] for cookie in shell.cookies}
    pairs = visit.cookies.header_for(shell.url).get("cookie", "").split("; ")
    earlier = [f"{pair}; Path=/" for pair in pairs if pair and pair.partition("=")[0] not in own]
    return replace(shell, headers=headers, cookies=(*earlier, *shell.cookies))


def _nothing_shown() -> ReadError:
    return refusal(Reason.NEEDS_JAVASCRIPT, "the page showed no content even after its scripts had run")
