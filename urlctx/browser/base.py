"""The seam for rendering."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Protocol, runtime_checkable

import msgspec

from urlctx.deadline import Deadline
from urlctx.document import Failure
from urlctx.fetch.transport import Request
from urlctx.fetch.visit import Download

# Makes one of the page's requests through the engine, or raises `ReadError`. Redirects and cookies are
# left to the browser.
Load = Callable[[Request], Awaitable[Download]]


class View(msgspec.Struct, frozen=True, kw_only=True):
    """What a page showed at one moment, and what is known of how complete that is."""

    # The address bar.
    url: str
    html: str
    # The answer to the last navigation by script. If it is an error or not HTML, `html` is empty.
    arrival: Download | None = None
    # The bodies that scripts asked for and got.
    data: tuple[bytes, ...] = ()
    # The requests for data or code that came to nothing.
    failures: tuple[Failure, ...] = ()
    # A recent request for data or code has no answer yet.
    pending: bool = False
    # A spinner is showing, or a request has been open for so long that it may be a long poll.
    loading: bool = False


@runtime_checkable
class Renderer(Protocol):
    """Runs the scripts of `page`, making every request through `load`.

    It yields a view whenever the page comes to rest, and ends when waiting cannot bring a better one. The
    engine closes it at the first view that holds the page, and cancels it at the deadline.
    `page.url.route` is the fragment that selects the view, if any.
    """

    def render(self, page: Download, load: Load, deadline: Deadline, /) -> AsyncGenerator[View, None]: ...
