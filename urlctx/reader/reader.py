"""Answers one URL from the cache or from its site, and never with an exception of that URL's making."""

import asyncio
import logging
import time

from msgspec.structs import replace

from urlctx.cache.entry import Entry
from urlctx.cache.memory import MemoryStore
from urlctx.cache.persistent import PersistentCache
from urlctx.deadline import Deadline
from urlctx.document import Document, Failure, Reason, Result
from urlctx.errors import ConfigError, ReadError
from urlctx.fetch import stand_in
from urlctx.flights import Flights
from urlctx.reader.admission import Admission
from urlctx.reader.live import LiveReader
from urlctx.reader.settings import Query, Settings
from urlctx.reader.tracing import Stopwatch, report, span
from urlctx.stats import Stats
from urlctx.urls.parse import Url, parse_url, redact

log = logging.getLogger("urlctx")

# An expired entry is still good for revalidation, a generous `max_age` and `stale_if_error`.
_KEEP_EXPIRED_SECONDS = 7 * 24 * 3600
_UNREACHABLE = (Reason.DNS, Reason.CONNECTION, Reason.TIMEOUT)
_WALLS = (Reason.PAYWALL, Reason.LOGIN_REQUIRED, Reason.UNSAFE)


class Reader:
    def __init__(
        self,
        settings: Settings,
        admission: Admission,
        live: LiveReader,
        memory: MemoryStore[Entry] | None,
        persistent: PersistentCache | None,
        stats: Stats,
    ) -> None:
        self.flights: Flights[Result] = Flights()
        self._settings = settings
        self._admission = admission
        self._live = live
        self._memory = memory
        self._store = persistent
        self._stats = stats

    @property
    def _persistent(self) -> PersistentCache | None:
        return None if stand_in.active else self._store

    async def read(self, asked: str, query: Query) -> Result:
        started = time.perf_counter()
        with span("urlctx.read") as current:
            try:
                url = parse_url(asked)
            except ReadError as error:
                found: Result = error.failure
            else:
                form = query.mode if query.links else f"{query.mode}-nolinks"
                key = f"{stand_in.key_prefix()}{form} {url.href}{url.route}"
                found = await self._instant_hit(key, query) or await self.flights.join(
                    (key, query), lambda: self._resolve(url, key, query)
                )
            result = replace(
                found, url=asked, timings=replace(found.timings, total=time.perf_counter() - started)
            )
            report(result, current)
        self._stats.reads += 1
        if isinstance(result, Document):
            self._stats.documents[result.source] += 1
        else:
            self._stats.failures[result.reason.value] += 1
        return result

    async def _instant_hit(self, key: str, query: Query) -> Document | None:
        """What is in memory has passed this engine's policy, so only this call's own terms need a look."""
        if self._memory is None or self._settings.moderator or query.within:
            return None
        entry = await self._memory.get(key)
        if (
            entry
            and entry.freshness.is_fresh(time.time(), query.max_age)
            and entry.obeyed_robots >= query.robots
        ):
            return entry.document
        return None

    async def _resolve(self, url: Url, key: str, query: Query) -> Result:
        watch = Stopwatch(Deadline(self._settings.limits.timeout))
        try:
            await self._admission.ready()
            self._admission.check_rules(url, query.within)
            with watch.stage("cache"):
                cached = await self._look_up(key, query)
            result: Result = await self._cached_or_live(url, key, query, cached, watch)
        except ReadError as error:
            result = error.failure
        except ConfigError:
            raise
        except Exception as error:
            # A fault in a caller's transport, renderer or counter, or in urlctx, costs this URL only.
            log.exception("unexpected error while reading %s", redact(url.href))
            result = Failure(url="", reason=Reason.UNREADABLE, message=f"unexpected {type(error).__name__}")
        return replace(result, timings=watch.timings())

    async def _cached_or_live(
        self, url: Url, key: str, query: Query, cached: Entry | None, watch: Stopwatch
    ) -> Document:
        if cached and cached.freshness.is_fresh(time.time(), query.max_age):
            return await self._serve(cached, query, watch)
        try:
            async with watch.deadline.running():
                fetched = await self._live.read(url, query, cached, watch)
                document = await self._counted(fetched.document)
                with watch.stage("moderate"):
                    await self._admission.moderate_document(document)
        except ReadError as error:
            failure = error.failure
            if cached and _page_is_withdrawn(failure):
                await self._forget(key)
            elif (
                cached
                and _site_is_down(failure)
                and cached.freshness.may_serve_stale(time.time(), query.max_age, query.stale_if_error)
            ):
                return replace(await self._serve(cached, query, watch), source="stale")
            raise
        with watch.stage("cache"):
            if fetched.freshness:
                entry = Entry(
                    replace(document, source="cache"), fetched.freshness, fetched.hops, query.robots
                )
                await self._remember(key, entry)
            elif cached:
                await self._forget(key)
        return document

    async def _serve(self, cached: Entry, query: Query, watch: Stopwatch) -> Document:
        """The checks that cannot be made without waiting. A cached copy passes them as a live one does."""
        with watch.stage("moderate"):
            async with Deadline(watch.deadline.seconds).running():
                for href, _ in cached.hops:
                    await self._admission.moderate_url(href)
                    if query.robots and not cached.obeyed_robots:
                        await self._live.robots.check(parse_url(href), watch.deadline)
                await self._admission.moderate_document(cached.document)
        return cached.document

    async def _look_up(self, key: str, query: Query) -> Entry | None:
        """The newest entry that this reader's policy admits. Any other is a miss, and is judged live."""
        entry = await self._memory.get(key) if self._memory else None
        stored = None
        if self._persistent and not (entry and entry.freshness.is_fresh(time.time(), query.max_age)):
            stored = await self._persistent.get(key)
            if stored and not (entry and entry.freshness.fetched >= stored.freshness.fetched):
                entry = stored
        if entry is None:
            return None
        try:
            self._admission.check_history(entry, query.within)
        except ReadError:
            return None
        if entry is stored and self._memory:
            entry = replace(entry, document=await self._counted(entry.document))
            await self._memory.set(key, entry, _seconds_to_keep(entry))
        return entry

    async def _remember(self, key: str, entry: Entry) -> None:
        for tier in (self._memory, self._persistent):
            if tier:
                await tier.set(key, entry, _seconds_to_keep(entry))

    async def _forget(self, key: str) -> None:
        for tier in (self._memory, self._persistent):
            if tier:
                await tier.delete(key)

    async def _counted(self, document: Document) -> Document:
        count = self._settings.count_tokens
        if count is None:
            return document
        tokens = await asyncio.to_thread(count, document.text)
        return replace(document, tokens=tokens + sum(image.tokens for image in document.images))


def _page_is_withdrawn(failure: Failure) -> bool:
    return failure.http_status in (404, 410) or (failure.reason in _WALLS and not failure.retryable)


def _site_is_down(failure: Failure) -> bool:
    if failure.reason in (Reason.HTTP_STATUS, Reason.ROBOTS):
        return (failure.http_status or 0) >= 500
    return failure.reason in _UNREACHABLE


def _seconds_to_keep(entry: Entry) -> float:
    fresh_for = max(0.0, entry.freshness.expires - time.time())
    return fresh_for + max(_KEEP_EXPIRED_SECONDS, entry.freshness.stale_if_error)
