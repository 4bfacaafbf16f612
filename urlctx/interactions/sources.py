"""Which URLs a turn reads, and reading them. They come from the user's words or a search, nowhere else."""

import asyncio
import html
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from urlctx.document import Document, Result
from urlctx.errors import ConfigError, ReadError
from urlctx.interactions import steps
from urlctx.interactions.request import ReadOptions, Request, SearchTool, UrlContextTool
from urlctx.interactions.search import SearchBackend
from urlctx.interactions.transcript import Transcript, new_id
from urlctx.models import Message
from urlctx.urls import check_url, find_urls
from urlctx.urls.parse import distinct_urls

if TYPE_CHECKING:
    from urlctx.context import Context
    from urlctx.engine import Engine

PAGES_PER_SEARCH = 5
_MAX_QUERY_CHARACTERS = 400


class Sources:
    """The pages for one turn. Making one fetches nothing, and raises whatever can be known in advance.

    Within the URL limit the newest question's URLs come first, then a new search's, then earlier turns'.
    """

    def __init__(
        self,
        engine: "Engine",
        request: Request,
        messages: Sequence[Message],
        found_urls: Sequence[str],
        search: SearchBackend | None,
    ) -> None:
        url_tool, search_tool = request.tool(UrlContextTool), request.tool(SearchTool)
        if search_tool and search is None:
            raise ConfigError(
                "the google_search tool needs a search backend: give search= or --search a SearXNG address"
            )
        *earlier, self.question = [message.text for message in messages if message.role == "user"]
        self.found_urls = tuple(found_urls)
        self.omitted: list[str] = []
        self.options: ReadOptions = url_tool or UrlContextTool()
        self._engine = engine
        self._within = self.options.policy()
        self._reads = bool(url_tool or search_tool)
        # A function's result continues a question that has had its search.
        self._search = search if search_tool and messages[-1].role == "user" else None
        self._query = _query(self.question) if self._search else ""
        self._given = distinct_urls(engine.urls_in(self.question) if url_tool else ())
        self._given_earlier = distinct_urls(find_urls("\n".join(reversed(earlier))) if url_tool else ())

    async def gather(
        self, transcript: Transcript, max_tokens: int, on_result: Callable[[Result], object] | None
    ) -> "Context | None":
        """Search, read and pack, adding the tool steps. None when there was nothing to read."""
        if not self._reads:
            return None
        hits = await self._find(self._search, transcript) if self._search and self._query else []
        found = distinct_urls([*hits, *self.found_urls])
        given = self._given_earlier | self._given
        # Earlier dictionaries decide the order, and the last the spelling: the user's newest.
        wanted = list((self._given | distinct_urls(hits) | self._given_earlier | found | given).values())
        limit = self._engine.limits.max_urls
        urls, self.omitted = wanted[:limit], wanted[limit:]
        self.found_urls = tuple(found.values())[:limit]
        if not urls:
            return None

        call = steps.UrlContextCall(new_id("call"), steps.UrlArguments(urls, self.omitted))
        transcript.add(call)
        results = await self._read(urls, set(given.values()))
        transcript.add(steps.UrlContextResult(call.id, [_outcome(result) for result in results]))
        if on_result:
            for result in results:
                on_result(result)
        return await self._engine.pack(self.question, results, max_tokens=max_tokens)

    async def _find(self, search: SearchBackend, transcript: Transcript) -> list[str]:
        call = steps.GoogleSearchCall(new_id("call"), steps.SearchArguments([self._query]))
        transcript.add(call)
        room, pages = self._engine.limits.max_urls - len(self._given), PAGES_PER_SEARCH
        hits: list[str] = []
        for identity, url in distinct_urls(await search.search(self._query)).items():
            if not (room and pages):
                break
            hits.append(url)
            room -= identity not in self._given
            # A hit that the policy refuses, such as a video, is reported but takes no page's place.
            pages -= self._allowed(url)
        transcript.add(steps.GoogleSearchResult(call.id, [steps.SearchResult(_as_links(hits), hits)]))
        return hits

    def _allowed(self, url: str) -> bool:
        policy = self._engine.policy
        try:
            check_url(url, policy)
            if self._within:
                check_url(url, msgspec.structs.replace(self._within, allow_networks=policy.allow_networks))
        except ReadError:
            return False
        return True

    async def _read(self, urls: list[str], given: set[str]) -> list[Result]:
        async def read(batch: list[str], robots: bool) -> dict[str, Result]:
            results = await self._engine.read_many(
                batch,
                max_age=self.options.max_age,
                mode=self.options.mode,
                robots=robots,
                within=self._within,
            )
            return dict(zip(batch, results, strict=True))

        asked, found = await asyncio.gather(
            read([url for url in urls if url in given], robots=False),
            read([url for url in urls if url not in given], robots=True),
        )
        results = asked | found
        return [results[url] for url in urls]


def _query(question: str) -> str:
    """The question's own words. Its URLs, which may hold tokens, are not sent to a search engine."""
    question = question[: 10 * _MAX_QUERY_CHARACTERS]
    for url in sorted(find_urls(question), key=len, reverse=True):
        question = question.replace(url, " ")
    return " ".join(question.split())[:_MAX_QUERY_CHARACTERS]


def _as_links(urls: list[str]) -> str:
    # Callers put this HTML into pages, so only web addresses become links.
    web = [html.escape(url) for url in urls if url.startswith(("http://", "https://"))]
    return "<ul>" + "".join(f'<li><a href="{url}">{url}</a></li>' for url in web) + "</ul>"


def _outcome(result: Result) -> steps.UrlResult:
    if isinstance(result, Document):
        return steps.UrlResult(result.url, result.status, result.final_url, result.title, result.tokens)
    return steps.UrlResult(
        result.url,
        result.status,
        reason=result.reason.value,
        message=result.message,
        http_status=result.http_status,
        retryable=result.retryable,
    )
