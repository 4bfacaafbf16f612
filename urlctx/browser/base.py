"""The seam for rendering."""

from collections.abc import Awaitable, Callable
from typing import Protocol, runtime_checkable

from urlctx.deadline import Deadline
from urlctx.fetch.transport import Request
from urlctx.fetch.visit import Download

# Makes one of the page's requests through the engine, following redirects. Raises `ReadError`.
Load = Callable[[Request], Awaitable[Download]]


@runtime_checkable
class Renderer(Protocol):
    """Returns the HTML of `page` after its scripts have run, making every request through `load`.

    The call is cancelled at the deadline. `page.url.route` is the fragment that selects the view, if any.
    """

    async def render(self, page: Download, load: Load, deadline: Deadline, /) -> str: ...
