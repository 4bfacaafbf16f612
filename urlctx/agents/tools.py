"""The tools themselves: async over an `Engine`, and blocking over a `Client`."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache
from msgspec.structs import replace

from urlctx.agents import stretches
from urlctx.agents.arguments import DEFAULT_MAX_LENGTH, DEFAULT_MAX_TOKENS, Fetch, ReadUrls, parse_call
from urlctx.agents.copies import Copies
from urlctx.agents.reply import Reply
from urlctx.blocking import Client
from urlctx.document import Document, Failure, Mode, Reason, Result
from urlctx.engine import Engine
from urlctx.errors import ConfigError, TooManyUrls, UrlctxError

if TYPE_CHECKING:
    from urlctx.agents.pages import Page, Place

_MAX_CURSORS = 4096
# The key of a kept copy, and how many of its characters and images have been given.
_Bookmark = tuple[tuple[str, object], int, int]


class Tools:
    """`read_urls` and `fetch` over `engine`. A fault that the model can act on is a reply, not an exception.

    Set `images` if you pass `Reply.images` on to the model. Otherwise it is told that it cannot see them.
    """

    def __init__(self, engine: Engine, *, images: bool = False) -> None:
        self._engine = engine
        self._images = images
        self._copies = Copies()
        self._cursors: LRUCache[str, list[_Bookmark]] = LRUCache(_MAX_CURSORS)

    async def read_urls(
        self,
        urls: list[str],
        query: str | None = None,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        cursor: str | None = None,
    ) -> Reply:
        """Read web pages, PDFs, images and text files, and get their main content as Markdown.

        Args:
            urls: The http or https URLs to read.
            query: What to look for in long sources. Without it, they are given from the start.
            max_tokens: The most tokens that the reply may take.
            cursor: From an earlier reply, to read on in those of its sources that urls names.
        """
        arguments = {"urls": urls, "query": query, "max_tokens": max_tokens, "cursor": cursor}
        return await self.call("read_urls", arguments)

    async def fetch(
        self, url: str, max_length: int = DEFAULT_MAX_LENGTH, start_index: int = 0, raw: bool = False
    ) -> Reply:
        """Fetch one URL and get its main content as Markdown, a stretch of characters at a time.

        Args:
            url: The http or https URL to fetch.
            max_length: The most characters to return.
            start_index: The character to start at, to go on after a truncated reply.
            raw: Give the page's source instead of Markdown.
        """
        arguments = {"url": url, "max_length": max_length, "start_index": start_index, "raw": raw}
        return await self.call("fetch", arguments)

    async def call(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        """Answer a model's call of one of `TOOLS`."""
        try:
            call = parse_call(name, arguments)
            return await (self._fetch(call) if isinstance(call, Fetch) else self._read_urls(call))
        except UrlctxError as error:
            return Reply(f"The call failed: {error}", is_error=True)

    async def _fetch(self, call: Fetch) -> Reply:
        mode: Mode = "raw" if call.raw else "main"
        if call.start_index and (kept := self._copies.get((call.url, mode))):
            return stretches.stretch_of(kept, call, is_new_copy=False)
        (result,) = await self._read([call.url], mode)
        if isinstance(result, Failure):
            return stretches.failure_of(result)
        self._copies.keep((call.url, mode), result)
        return stretches.stretch_of(result, call, is_new_copy=True)

    async def _read_urls(self, call: ReadUrls) -> Reply:
        urls = list(dict.fromkeys(call.urls))
        if len(urls) > self._engine.limits.max_urls:
            raise TooManyUrls(f"one call reads at most {self._engine.limits.max_urls} URLs")
        # Packing brings in numpy, which loads while the first URLs are read.
        results, _ = await asyncio.gather(
            self._read([] if call.cursor else urls, "main"),
            asyncio.to_thread(import_module, "urlctx.agents.pages"),
        )
        from urlctx.agents import pages

        budget = (call.max_tokens, self._engine.count_tokens)
        if call.query.strip() and not call.cursor:
            page = await asyncio.to_thread(pages.passages, call.query, results, *budget)
        else:
            starts = self._resume(call.cursor, urls) if call.cursor else list(map(pages.Place, results))
            page = await asyncio.to_thread(pages.next_page, starts, *budget)
        self._bookmark(page)
        return page.reply

    async def _read(self, urls: list[str], mode: Mode) -> list[Result]:
        results = await self._engine.read_many(urls, mode=mode)
        return results if self._images else [_without_images(result) for result in results]

    def _bookmark(self, page: "Page") -> None:
        if page.reply.cursor:
            bookmarks = self._cursors[page.reply.cursor] = []
            for document, characters, images in page.rest:
                assert isinstance(document, Document)
                key = (document.url, document.fetched_at)
                self._copies.keep(key, document)
                bookmarks.append((key, characters, images))

    def _resume(self, cursor: str, urls: list[str]) -> "list[Place]":
        from urlctx.agents.pages import Place

        expired = ConfigError("this cursor is unknown or has expired; call again without it")
        if cursor not in self._cursors:
            raise expired
        places = []
        for key, characters, images in self._cursors[cursor]:
            if key[0] in urls:
                if (document := self._copies.get(key)) is None:
                    raise expired
                places.append(Place(document, characters, images))
        if not places:
            raise ConfigError("this cursor has nothing more for these URLs; give those that it came with")
        return places


class BlockingTools:
    """The blocking form of `Tools`, over `client` or one with the default settings. Threads can share it."""

    def __init__(self, client: Client | None = None, *, images: bool = False) -> None:
        self._client = client or Client()
        self._tools = Tools(self._client._async, images=images)

    def read_urls(
        self,
        urls: list[str],
        query: str | None = None,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        cursor: str | None = None,
    ) -> Reply:
        return self._client._bridge.run(self._tools.read_urls(urls, query, max_tokens, cursor))

    def fetch(
        self, url: str, max_length: int = DEFAULT_MAX_LENGTH, start_index: int = 0, raw: bool = False
    ) -> Reply:
        return self._client._bridge.run(self._tools.fetch(url, max_length, start_index, raw))

    def call(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        """Answer a model's call of one of `TOOLS`."""
        return self._client._bridge.run(self._tools.call(name, arguments))

    # Frameworks give these to the model as the tools' descriptions.
    read_urls.__doc__ = Tools.read_urls.__doc__
    fetch.__doc__ = Tools.fetch.__doc__


def _without_images(result: Result) -> Result:
    if isinstance(result, Failure) or not result.images:
        return result
    if result.media_type.startswith("image/"):
        message = "this is an image, and this tool gives text only"
        return Failure(url=result.url, reason=Reason.UNSUPPORTED_TYPE, message=message)
    note = f"[images in this source, not shown because this tool gives text only: {len(result.images)}]"
    tokens = result.tokens - sum(image.tokens for image in result.images)
    return replace(result, text=f"{note}\n\n{result.text}", images=(), tokens=tokens)
