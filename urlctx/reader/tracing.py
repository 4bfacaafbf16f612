"""What a read tells its host: stage timings, log lines and OpenTelemetry spans."""

import logging
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

from urlctx.deadline import Deadline
from urlctx.document import Document, Result, Timings
from urlctx.urls.parse import redact
from urlctx.version import __version__

log = logging.getLogger("urlctx")


def span(name: str) -> AbstractContextManager[Any]:
    """A current span, or None. A host that traces has imported the API, so it is never imported here."""
    get_tracer = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer", None)
    if get_tracer is None:
        return nullcontext()
    # Exception texts are left out, since they can hold a URL's query.
    started: AbstractContextManager[Any] = _tracer(get_tracer).start_as_current_span(
        name, record_exception=False, set_status_on_exception=False
    )
    return started


@cache
def _tracer(get_tracer: Callable[[str, str], Any]) -> Any:
    return get_tracer("urlctx", __version__)


def report(result: Result, current: Any) -> None:
    succeeded = isinstance(result, Document)
    outcome = result.source if isinstance(result, Document) else result.reason.value
    level = logging.DEBUG if succeeded else logging.INFO
    if log.isEnabledFor(level):
        log.log(level, "%s %s in %.0f ms", outcome, redact(result.url), result.timings.total * 1000)
    if current is not None and current.is_recording():
        current.set_attributes({"url.full": redact(result.url), "urlctx.outcome": outcome})
        if not succeeded:
            current.set_attribute("error.type", outcome)
            current.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


class Stopwatch:
    """Times the stages of one read, each without the time that it spent queued."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter() - self.deadline.queued
        try:
            with span(f"urlctx.{name}"):
                yield
        finally:
            self._seconds[name] += max(0.0, time.perf_counter() - self.deadline.queued - started)

    def timings(self) -> Timings:
        return Timings(queue=self.deadline.queued, **self._seconds)
