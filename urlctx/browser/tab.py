"""Runs one page, and decides when it has come to rest."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing, suppress
from time import monotonic
from typing import Any

from playwright.async_api import BrowserContext, Page, Request

from urlctx.browser.base import Load, View
from urlctx.browser.probe import PREPARE, Glance, Moved, Probe
from urlctx.browser.traffic import Traffic
from urlctx.deadline import Deadline
from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.fetch.visit import Download

# All in seconds.
_BETWEEN_GLANCES = 0.05
# How long the text must stand still when nothing is outstanding, and when a timer or a poll is.
_QUIET = 0.25
_QUIET_WITH_TIMERS = 3.0
# How long to wait for one request, for text that keeps changing, or for timers to bring a better view.
_PATIENCE = 10.0
# The last view is taken this long before the deadline, which leaves time to extract it.
_LAST_CALL = 1.0
# Quiet is also counted in glances, which a busy machine slows as much as it slows the page.
_QUIET_GLANCES = 5


async def views_of(
    context: BrowserContext, page: Download, load: Load, deadline: Deadline, max_bytes: int
) -> AsyncGenerator[View, None]:
    """Open `page` in `context`, and yield what it shows each time it comes to rest."""
    await context.add_init_script(PREPARE)
    tab = await context.new_page()
    session = await context.new_cdp_session(tab)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    async with aclosing(Traffic(session, frame, page, load)) as traffic:
        _report_mishaps(tab, traffic)
        await traffic.start()
        await session.send("Page.navigate", {"url": page.url.href + page.url.route})
        watcher = _Watcher(Probe(session, frame), traffic, deadline, max_bytes)
        while view := await _unless_ended(watcher.next_view(), traffic):
            yield view
        if traffic.ended.done() and traffic.arrival:
            yield View(url=traffic.arrival.url.href, html="", arrival=traffic.arrival)


def _report_mishaps(tab: Page, traffic: Traffic) -> None:
    def on_failed(request: Request) -> None:
        if request.resource_type in ("fetch", "xhr", "script") and request.failure != "net::ERR_ABORTED":
            traffic.note_failure(request.url, "the browser did not allow it")

    crashed = refusal(Reason.TOO_COMPLEX, "the page crashed its tab in the browser")
    stopped = refusal(Reason.UNREADABLE, "the browser stopped on this page", retryable=True)
    tab.on("crash", lambda _: traffic.end(crashed))
    tab.on("close", lambda _: traffic.end(stopped))
    tab.on("websocket", lambda socket: traffic.note_failure(socket.url, "WebSockets are not opened"))
    tab.on("requestfailed", on_failed)


async def _unless_ended(work: Coroutine[Any, Any, View | None], traffic: Traffic) -> View | None:
    """A call into a crashed tab never returns, so each is raced against the page's end."""
    task = asyncio.create_task(work)
    either: list[asyncio.Future[Any]] = [task, traffic.ended]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
    if not traffic.ended.done():
        return task.result()
    if error := traffic.ended.result():
        raise error
    return None


class _Watcher:
    def __init__(self, probe: Probe, traffic: Traffic, deadline: Deadline, max_bytes: int) -> None:
        self._probe, self._traffic, self._deadline, self._max_bytes = probe, traffic, deadline, max_bytes
        self._last_call = min(_LAST_CALL, deadline.remaining / 4)
        self._looked = self._changed = monotonic()
        self._digest = 0
        self._glances: deque[float] = deque([0.0] * _QUIET_GLANCES, _QUIET_GLANCES)
        self._last_shown: object = None

    async def next_view(self) -> View | None:
        """Wait until the page rests in a state not yet shown. None if it is not going to."""
        while True:
            await asyncio.sleep(_BETWEEN_GLANCES)
            with suppress(Moved):
                glance = await self._glance()
                waits = self._traffic.waits()
                pending = not glance.parsed or any(wait < _PATIENCE for wait in waits)
                loading = glance.spinner or bool(waits)
                is_last_call = self._deadline.remaining < self._last_call
                if not (is_last_call or (not pending and self._is_at_rest(glance))):
                    continue
                state = (glance.digest, pending, loading, len(self._traffic.data), *self._traffic.failures)
                if state != self._last_shown:
                    view = await self._view(pending, loading)
                    self._last_shown, self._looked = state, monotonic()
                    return view
                # With a request open, the page has until the deadline.
                if not waits and (is_last_call or self._is_spent(glance)):
                    return None

    async def _glance(self) -> Glance:
        self._glances.append(monotonic())
        glance = await self._probe.glance()
        if glance.digest != self._digest:
            self._digest, self._changed = glance.digest, monotonic()
            self._traffic.text_changed()
        return glance

    def _is_at_rest(self, glance: Glance) -> bool:
        now = monotonic()
        still = now - self._changed
        if max(self._changed, self._traffic.last_news) > min(now - _QUIET, self._glances[0]):
            return now - self._looked > _PATIENCE
        is_expecting = not self._traffic.is_idle or still + glance.next_timer < _QUIET_WITH_TIMERS + _QUIET
        return still > _QUIET_WITH_TIMERS + _QUIET or not is_expecting

    def _is_spent(self, glance: Glance) -> bool:
        is_expecting = not self._traffic.is_idle or glance.next_timer < _PATIENCE
        return monotonic() - self._changed > (_PATIENCE if is_expecting else _QUIET_WITH_TIMERS)

    async def _view(self, pending: bool, loading: bool) -> View:
        url, html = await self._probe.read(self._max_bytes)
        return View(
            url=url,
            html=html,
            arrival=self._traffic.arrival,
            data=tuple(self._traffic.data),
            failures=tuple(self._traffic.failures.values()),
            pending=pending,
            loading=loading,
        )
