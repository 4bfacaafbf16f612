"""The engine: reads URLs, one or many, and packs them for a model."""

import asyncio
import copy
import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Sequence
from contextlib import aclosing
from ssl import SSLContext
from typing import TYPE_CHECKING, Self, TypedDict, Unpack

from urlctx.browser import Renderer
from urlctx.cache.entry import Entry
from urlctx.cache.memory import MemoryStore
from urlctx.cache.store import Store
from urlctx.document import Document, Failure, Mode, Result
from urlctx.errors import ConfigError, ReadError, TooManyUrls
from urlctx.extractors.base import Extractors
from urlctx.fetch.route import Route
from urlctx.fetch.transport import Transport
from urlctx.options import Limits, Policy
from urlctx.reader.bulk import read_all
from urlctx.reader.runtime import Runtime, load_libraries
from urlctx.reader.settings import Query, Settings
from urlctx.safety import Moderator
from urlctx.stats import Stats
from urlctx.tokens import estimate_tokens
from urlctx.urls import find_urls
from urlctx.urls.parse import distinct_urls
from urlctx.version import __version__

if TYPE_CHECKING:
    from urlctx.context import Context

USER_AGENT = f"urlctx/{__version__}"

# A forked child must never finalise its parent's runtimes: their sockets and pollers are still shared.
_inherited: list[Runtime] = []


class ReadOptions(TypedDict, total=False):
    """The keywords that every way of reading takes."""

    # "main": the main content; "full": the whole page; "raw": the decoded source.
    mode: Mode
    # False leaves link targets out of the Markdown.
    links: bool
    # Reuse a copy fetched at most this many seconds ago, whatever the site says; 0 always asks the site.
    max_age: float | None
    # When the site is down, accept a copy that expired at most this many seconds ago.
    stale_if_error: float | None
    # Obey robots.txt, unless `Policy.robots` decides.
    robots: bool
    # Domain rules for this call, on top of the engine's policy.
    within: Policy | None


class Engine:
    """Reads URLs. Make one per process, use it from one event loop, and close it with `async with`.

    `cache` is "memory", "off", "sqlite:PATH", "redis://..." or a `Store`. `extractors` maps media types to
    functions. `renderer=True` runs script-only pages in Chromium. `proxy` is a URL or "env", and
    `proxy_resolves=True` leaves names to it, unjudged. `ssl` is a context that trusts a private CA.
    """

    def __init__(
        self,
        *,
        policy: Policy | None = None,
        limits: Limits | None = None,
        cache: str | Store = "memory",
        transport: Transport | None = None,
        extractors: Extractors | None = None,
        moderator: Moderator | None = None,
        renderer: Renderer | bool | str | None = None,
        count_tokens: Callable[[str], int] | None = None,
        proxy: str | None = None,
        proxy_resolves: bool = False,
        ssl: SSLContext | None = None,
        user_agent: str = USER_AGENT,
        accept_language: str | None = None,
    ) -> None:
        self.policy = policy or Policy()
        self.limits = limits or Limits()
        self.count_tokens: Callable[[str], int] = count_tokens or estimate_tokens
        self._settings = Settings(
            policy=self.policy,
            limits=self.limits,
            cache=cache,
            transport=transport,
            extractors={media_type.lower(): use for media_type, use in (extractors or {}).items()},
            moderator=moderator,
            renderer=renderer,
            count_tokens=count_tokens,
            route=Route(proxy, proxy_resolves, ssl),
            headers={"user-agent": user_agent}
            | ({"accept-language": accept_language} if accept_language else {}),
        )
        self._memory = None if cache == "off" else MemoryStore(self.limits.memory_cache, Entry.weight)
        self._stats = Stats()
        self._runtime: Runtime | None = None
        self._closed = False

    @property
    def stats(self) -> Stats:
        """A snapshot of the engine's counters."""
        return copy.deepcopy(self._stats)

    async def read(self, url: str, **options: Unpack[ReadOptions]) -> Document:
        """Read one URL, or raise `ReadError`."""
        result = await self._running().reader.read(str(url), self._query(options))
        if isinstance(result, Failure):
            raise ReadError(result)
        return result

    async def read_many(self, urls: Iterable[str], **options: Unpack[ReadOptions]) -> list[Result]:
        """Read URLs concurrently: a `Document` or a `Failure` for each, in input order."""
        results = {position: result async for position, result in self._read_all(urls, options)}
        return [results[position] for position in range(len(results))]

    async def stream(
        self, urls: Iterable[str] | AsyncIterable[str], **options: Unpack[ReadOptions]
    ) -> AsyncGenerator[Result, None]:
        """Read any number of URLs in bounded memory, yielding each result as it is ready."""
        async with aclosing(self._read_all(urls, options)) as results:
            async for _, result in results:
                yield result

    async def context(
        self, prompt: str, *, max_tokens: int | None = None, **options: Unpack[ReadOptions]
    ) -> "Context":
        """Read the URLs in `prompt` and pack them into at most `max_tokens`, for any model."""
        urls = await asyncio.to_thread(self.urls_in, prompt)
        return await self.pack(prompt, await self.read_many(urls, **options), max_tokens)

    async def pack(
        self, question: str, results: Sequence[Result], max_tokens: int | None = None
    ) -> "Context":
        """Pack results that were already read, keeping what bears on `question`."""

        def build() -> "Context":
            from urlctx.context import build_context

            return build_context(question, results, max_tokens=max_tokens, count_tokens=self.count_tokens)

        return await asyncio.to_thread(build)

    def urls_in(self, text: str) -> list[str]:
        """The URLs in `text`, one spelling of each. Raises `TooManyUrls` past `limits.max_urls`."""
        urls = list(distinct_urls(find_urls(text)).values())
        if len(urls) > self.limits.max_urls:
            raise TooManyUrls(f"the prompt holds {len(urls)} distinct URLs, more than {self.limits.max_urls}")
        return urls

    async def aclose(self) -> None:
        """Cancel the reads in progress and stop every connection, worker and browser."""
        self._closed = True
        self._drop_foreign_runtime()
        runtime, self._runtime = self._runtime, None
        if runtime:
            await runtime.aclose()

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(load_libraries, self._settings.transport is None)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    def _read_all(
        self, urls: Iterable[str] | AsyncIterable[str], options: ReadOptions
    ) -> AsyncGenerator[tuple[int, Result], None]:
        if isinstance(urls, str):
            raise ConfigError("expected several URLs, not one string; put it in a list")
        query, gate = self._query(options), self._running().fetcher.gate
        return read_all(urls, lambda url: self._running().reader.read(url, query), gate, self.limits)

    def _query(self, options: ReadOptions) -> Query:
        robots = options.get("robots", False) if self.policy.robots is None else self.policy.robots
        within = options.get("within")
        options["robots"] = robots or bool(within and within.robots)
        return Query(**options)

    def _running(self) -> Runtime:
        if self._closed:
            raise ConfigError("this engine is closed")
        self._drop_foreign_runtime()
        if self._runtime is None:
            self._runtime = Runtime(self._settings, self._memory, self._stats)
        return self._runtime

    def _drop_foreign_runtime(self) -> None:
        """After a fork, or a second `asyncio.run`, the engine starts afresh but for its memory cache."""
        runtime = self._runtime
        if runtime is None:
            return
        if runtime.pid != os.getpid():
            _inherited.append(runtime)
        elif runtime.loop is asyncio.get_running_loop():
            return
        elif runtime.loop.is_closed():
            runtime.pool.close()
        else:
            raise ConfigError(
                "an Engine serves one event loop; to share one between threads, use urlctx.Client"
            )
        self._runtime = None
