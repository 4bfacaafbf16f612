"""The blocking API: each call runs its async twin on one background loop."""

import weakref
from collections.abc import AsyncGenerator, Generator, Iterable
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from urlctx.bridge import Bridge
from urlctx.client import AsyncClient
from urlctx.document import Document, Result
from urlctx.engine import ReadOptions
from urlctx.options import Limits, Policy
from urlctx.stats import Stats

if TYPE_CHECKING:
    from urlctx.context import Context
    from urlctx.interactions import Event, Interaction

_MAX_SHARED_CLIENTS = 8
_shared: dict[frozenset[tuple[str, Any]], "Client"] = {}


class Client:
    """The blocking form of `AsyncClient`, with the same keywords. Threads can share one."""

    def __init__(self, **options: Any) -> None:
        self._async = AsyncClient(**options)
        self._bridge = Bridge()
        # Also runs at exit and on collection, for a client that is never closed.
        self._close = weakref.finalize(self, self._bridge.close, self._async.aclose)

    @property
    def interactions(self) -> "BlockingInteractions":
        """`create`, `get` and `delete`, as in Google's SDK."""
        return BlockingInteractions(self)

    @property
    def stats(self) -> Stats:
        """A snapshot of the engine's counters."""
        return self._async.stats

    def read(self, url: str, **options: Unpack[ReadOptions]) -> Document:
        """Read one URL, or raise `ReadError`."""
        return self._bridge.run(self._async.read(url, **options))

    def read_many(self, urls: Iterable[str], **options: Unpack[ReadOptions]) -> list[Result]:
        """Read URLs concurrently: a `Document` or a `Failure` for each, in input order."""
        # Drawn here, since a lazy iterable may block or belong to this thread.
        return self._bridge.run(
            self._async.read_many(urls if isinstance(urls, str) else list(urls), **options)
        )

    def context(
        self, prompt: str, *, max_tokens: int | None = None, **options: Unpack[ReadOptions]
    ) -> "Context":
        """Read the URLs in `prompt` and pack them into at most `max_tokens`, for any model."""
        return self._bridge.run(self._async.context(prompt, max_tokens=max_tokens, **options))

    def close(self) -> None:
        """Stop the background loop and every connection, worker and browser."""
        self._close()

    def __enter__(self) -> Self:
        self._bridge.run(self._async.__aenter__())
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class BlockingInteractions:
    """`Client.interactions`. The arguments are those of `urlctx.interactions.Interactions`."""

    def __init__(self, client: Client) -> None:
        # Holding the client keeps it open throughout `Client().interactions.create(...)`.
        self._client = client
        self._run = client._bridge.run
        self._async = client._async.interactions

    @overload
    def create(self, *, input: Any, stream: Literal[False] = False, **fields: Any) -> "Interaction": ...

    @overload
    def create(
        self, *, input: Any, stream: Literal[True], **fields: Any
    ) -> "Generator[Event, None, None]": ...

    def create(
        self, *, input: Any, stream: bool = False, **fields: Any
    ) -> "Interaction | Generator[Event, None, None]":
        """Read the input's URLs, ask the model and cite its answer. With `stream`, give events."""
        answer = self._run(self._async.create(input=input, stream=stream, **fields))
        return self._events(answer) if isinstance(answer, AsyncGenerator) else answer

    def get(self, id: str, *, include_input: bool = False) -> "Interaction":
        """A stored interaction."""
        return self._run(self._async.get(id, include_input=include_input))

    def delete(self, id: str) -> None:
        """Forget a stored interaction."""
        self._run(self._async.delete(id))

    def _events(self, events: "AsyncGenerator[Event, None]") -> "Generator[Event, None, None]":
        yield from self._client._bridge.iterate(events)


def read(url: str, **options: Any) -> Document:
    """Read one URL, or raise `ReadError`. Takes the keywords of `Engine` and of `Engine.read`.

    Calls with equal plain settings share a client, and so its connections, workers and memory cache.
    """
    for_read: Any = {name: options.pop(name) for name in ReadOptions.__annotations__ if name in options}
    if all(isinstance(value, Policy | Limits | str | bool | None) for value in options.values()):
        settings = frozenset(options.items())
        if settings in _shared or len(_shared) < _MAX_SHARED_CLIENTS:
            client = _shared.get(settings) or _shared.setdefault(settings, Client(**options))
            return client.read(url, **for_read)
    with Client(**options) as client:
        return client.read(url, **for_read)
