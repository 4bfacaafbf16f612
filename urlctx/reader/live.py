"""Reads a URL from its site: fetch, extract, and render if need be."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from time import time

import msgspec

from urlctx.browser import Renderer
from urlctx.cache.entry import Entry, Hop
from urlctx.cache.freshness import Freshness, freshness_of
from urlctx.deadline import Deadline
from urlctx.document import Document, Reason
from urlctx.errors import ReadError
from urlctx.extractors.base import Extractor, Payload, Refresh
from urlctx.extractors.dispatch import BUILT_IN, find_extractor
from urlctx.extractors.sniff import sniff_media_type
from urlctx.fetch.fetcher import Fetcher
from urlctx.fetch.robots import Robots
from urlctx.fetch.status import WALL_STATUSES, status_error
from urlctx.fetch.visit import Download, Visit
from urlctx.reader.admission import Admission
from urlctx.reader.settings import Query, Settings
from urlctx.reader.tracing import Stopwatch
from urlctx.safety import check_rating
from urlctx.urls.github import raw_files
from urlctx.urls.parse import Url
from urlctx.workers.pool import WorkerPool

_ACCEPT_HTML = "text/html, application/xhtml+xml, */*;q=0.8"
_ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_OWN_HTML = BUILT_IN["text/html"]
_WALLS = (Reason.BOT_CHALLENGE, Reason.PAYWALL, Reason.LOGIN_REQUIRED)


class Fetched(msgspec.Struct, frozen=True):
    """`freshness` is None when the site forbids storing the document."""

    document: Document
    freshness: Freshness | None
    hops: tuple[Hop, ...]


class LiveReader:
    def __init__(
        self,
        settings: Settings,
        admission: Admission,
        fetcher: Fetcher,
        pool: WorkerPool,
        renderer: Renderer | None,
    ) -> None:
        self.robots = Robots(fetcher, self._admit_robots_file, settings.headers["user-agent"])
        self._extractors = settings.extractors
        self._admission = admission
        self._fetcher = fetcher
        self._pool = pool
        self._rendering = None
        if renderer:
            from urlctx.reader.rendering import Rendering

            self._rendering = Rendering(
                renderer, fetcher, self._admit, self._extract, settings.limits.max_bytes
            )

    async def read(self, url: Url, query: Query, cached: Entry | None, watch: Stopwatch) -> Fetched:
        """Revalidates `cached` where it can."""
        if files := raw_files(url):
            await self._admit(query, watch.deadline, url)
        for raw_file in files:
            try:
                fetched = await self._visit(raw_file, query, cached, watch)
                return msgspec.structs.replace(fetched, hops=((url.href, ()), *fetched.hops))
            except ReadError as error:
                if error.failure.http_status != 404 and error.failure.reason != Reason.DOMAIN_DENIED:
                    raise
        return await self._visit(url, query, cached, watch)

    async def _visit(self, url: Url, query: Query, cached: Entry | None, watch: Stopwatch) -> Fetched:
        # A site's own Markdown is its main content with links, and would bypass a caller's HTML extractor.
        markdown = query.mode == "main" and query.links and "text/html" not in self._extractors
        headers = {"accept": _ACCEPT_MARKDOWN if markdown else _ACCEPT_HTML}
        validators = {cached.document.final_url: cached.freshness.conditional_headers()} if cached else {}
        admit = partial(self._admit, query, watch.deadline)
        with Visit(watch.deadline, admit, self._choose_extractor, validators=validators) as visit:
            while True:
                with watch.stage("fetch"):
                    page = await self._fetcher.fetch(url, visit, headers)
                check_rating(page.headers.get("rating"))
                if cached and page.status == 304 and validators.get(page.url.href):
                    confirmed = msgspec.structs.replace(cached.document, source="revalidated")
                    return _finish(confirmed, {**cached.freshness.headers, **page.headers}, visit)
                try:
                    return await self._document_from(page, url.route, query, visit, watch)
                except Refresh as refresh:
                    url = self._fetcher.follow(refresh.target, page, visit)

    async def _document_from(
        self, page: Download, route: str, query: Query, visit: Visit, watch: Stopwatch
    ) -> Fetched:
        if error := status_error(page.status, page.headers):
            raise await self._wall_behind(page, watch) or error
        try:
            document = await self._extract(page, query, watch)
            return _finish(document, page.headers, visit)
        except ReadError as error:
            if error.failure.reason != Reason.NEEDS_JAVASCRIPT or self._rendering is None:
                raise
        # As in a browser, a redirect keeps the fragment that selects the view.
        shell_url = msgspec.structs.replace(page.url, route=page.url.route or route)
        shell = msgspec.structs.replace(page, url=shell_url)
        document, headers = await self._rendering.read(shell, query, visit, watch)
        return _finish(document, headers, visit)

    async def _extract(self, page: Download, query: Query, watch: Stopwatch) -> Document:
        content_type = page.headers.get("content-type")
        media_type, extractor = self._choose_extractor(page.body, content_type, page.url.href)
        payload = Payload(
            body=page.body,
            media_type=media_type,
            url=page.url.href,
            content_type=content_type,
            mode=query.mode,
            links=query.links,
        )
        with watch.stage("extract"):
            if BUILT_IN.get(media_type) == _OWN_HTML != extractor:
                await self._check_own_label(payload, watch.deadline)
            return await self._pool.extract(extractor, payload, watch.deadline)

    async def _check_own_label(self, page: Payload, deadline: Deadline) -> None:
        """A caller's HTML extractor cannot be relied on to report that a page calls itself adult."""
        try:
            source = await self._pool.extract(_OWN_HTML, msgspec.structs.replace(page, mode="raw"), deadline)
        except ReadError:
            return
        check_rating(source.metadata.rating)

    def _choose_extractor(
        self, head: bytes, content_type: str | None, url: str
    ) -> tuple[str, Extractor | str]:
        media_type = sniff_media_type(head, content_type, url)
        return media_type, find_extractor(media_type, self._extractors)

    async def _wall_behind(self, page: Download, watch: Stopwatch) -> ReadError | None:
        """The more exact failure, when an error page turns out to be a challenge, paywall or sign-in form."""
        content_type = page.headers.get("content-type")
        if page.status not in WALL_STATUSES or sniff_media_type(page.body, content_type) != "text/html":
            return None
        payload = Payload(
            body=page.body, media_type="text/html", url=page.url.href, content_type=content_type
        )
        try:
            with watch.stage("extract"):
                await self._pool.extract(_OWN_HTML, payload, watch.deadline)
        except ReadError as error:
            if error.failure.reason in _WALLS:
                return error.but(http_status=page.status)
        return None

    async def _admit(self, query: Query, deadline: Deadline, url: Url) -> float:
        self._admission.check_rules(url, query.within)
        await self._admission.moderate_url(url.href)
        return await self.robots.check(url, deadline) if query.robots else 0.0

    async def _admit_robots_file(self, url: Url) -> float:
        self._admission.check_rules(url, None)
        return 0.0


def _finish(document: Document, headers: Mapping[str, str], visit: Visit) -> Fetched:
    now = time()
    return Fetched(
        msgspec.structs.replace(document, fetched_at=datetime.fromtimestamp(now, UTC)),
        freshness_of(headers, visit.redirects, now),
        tuple(dict.fromkeys(visit.hops)),
    )
