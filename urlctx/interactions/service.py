"""`client.interactions`: create, get and delete."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import msgspec

from urlctx.document import Result
from urlctx.errors import ConfigError
from urlctx.interactions.errors import InvalidRequest
from urlctx.interactions.events import Event, InteractionCompleted
from urlctx.interactions.request import Request
from urlctx.interactions.search import SearchSpec, resolve_search
from urlctx.interactions.steps import Interaction
from urlctx.interactions.store import InteractionStore
from urlctx.interactions.turn import Turn
from urlctx.models import ModelRegistry, ModelSpec

if TYPE_CHECKING:
    from urlctx.engine import Engine

DEFAULT_MAX_TOKENS = 30_000
"""Tokens of fetched content in one model call: with a question and an answer, it fits a 32K window."""

_Emit = Callable[[Event], object]


class Interactions:
    """Answers questions about URLs, with the calls and shapes of Google's `client.interactions`.

    `search` serves the `google_search` tool: a SearXNG address, a backend or a callable. `max_tokens` is the
    budget for fetched content when the `url_context` tool sets none. The engine stays the caller's to close.
    """

    def __init__(
        self,
        engine: "Engine",
        *,
        search: SearchSpec | None = None,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        store: InteractionStore | None = None,
    ) -> None:
        if not isinstance(max_tokens, int) or max_tokens <= 0:
            raise ConfigError(f"max_tokens must be a positive number, not {max_tokens!r}")
        self.models = ModelRegistry()
        self._engine = engine
        self._search = None if search is None else resolve_search(search)
        self._max_tokens = max_tokens
        self._store = store or InteractionStore()
        self._streams: set[asyncio.Future[Interaction]] = set()

    @overload
    async def create(self, *, input: Any, stream: Literal[False] = False, **fields: Any) -> Interaction: ...

    @overload
    async def create(
        self, *, input: Any, stream: Literal[True], **fields: Any
    ) -> AsyncGenerator[Event, None]: ...

    @overload
    async def create(
        self, *, input: Any, stream: bool, **fields: Any
    ) -> Interaction | AsyncGenerator[Event, None]: ...

    async def create(
        self,
        *,
        model: ModelSpec = "extractive",
        input: Any,
        tools: Sequence[Any] | None = None,
        stream: bool = False,
        on_result: Callable[[Result], object] | None = None,
        **fields: Any,
    ) -> Interaction | AsyncGenerator[Event, None]:
        """Read the input's URLs, ask `model`, and cite its answer. With `stream`, give the events instead.

        `fields` are Google's: `system_instruction`, `previous_interaction_id`, `generation_config`,
        `response_format`, `store` and `labels`. `on_result` sees each `Document` or `Failure` before the
        model is called. A fault in the request is raised here, before anything is fetched.
        """
        body = _as_json({"input": input, "tools": tools, "stream": stream, **fields})
        return await self.respond(body, model, on_result=on_result)

    async def respond(
        self,
        body: dict[str, Any],
        model: ModelSpec,
        *,
        owner: str = "",
        capped: bool = False,
        on_result: Callable[[Result], object] | None = None,
    ) -> Interaction | AsyncGenerator[Event, None]:
        """`create` for a service, from a client's decoded JSON without its `model`.

        Only `owner` can see the stored result. With `capped`, the client may lower the budget, not raise it.
        """
        request = Request.parse(body)
        earlier = request.previous_interaction_id
        previous = self._store.get(owner, earlier) if earlier else None
        turn = await asyncio.to_thread(Turn, self._engine, request, previous, self._search)
        budget = turn.sources.options.max_tokens or self._max_tokens
        if capped and budget > self._max_tokens:
            raise InvalidRequest(f"max_tokens can be at most {self._max_tokens} here")
        answerer = await self.models.resolve(model)
        if check := getattr(answerer, "check", None):
            check(turn.without_sources)

        async def run(emit: _Emit) -> Interaction:
            record = await turn.run(answerer, budget, emit, on_result)
            if request.store:
                self._store.put(owner, record)
            return msgspec.structs.replace(record.interaction, input=None)

        return self._stream(run) if request.stream else await run(lambda event: None)

    async def get(self, id: str, *, include_input: bool = False, owner: str = "") -> Interaction:
        """A stored interaction. Raises `InteractionNotFound`."""
        interaction = self._store.get(owner, id).interaction
        return interaction if include_input else msgspec.structs.replace(interaction, input=None)

    async def delete(self, id: str, *, owner: str = "") -> None:
        """Forget a stored interaction. Raises `InteractionNotFound`."""
        self._store.delete(owner, id)

    async def aclose(self) -> None:
        """Stop unfinished streams and close the models' connections."""
        for work in self._streams:
            work.cancel()
        await asyncio.gather(*self._streams, return_exceptions=True)
        await self.models.aclose()

    async def _stream(self, run: Callable[[_Emit], Awaitable[Interaction]]) -> AsyncGenerator[Event, None]:
        # The work has a task of its own: a provider's stream must end in the task that began it, and the
        # reader may ask for each event from a different one.
        queue: asyncio.Queue[Event | None] = asyncio.Queue()
        work = asyncio.ensure_future(run(queue.put_nowait))
        self._streams.add(work)
        work.add_done_callback(self._streams.discard)
        work.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while event := await queue.get():
                yield event
            if work.cancelled():
                raise ConfigError("the client was closed before this stream ended")
            yield InteractionCompleted(work.result())
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)


def _as_json(fields: dict[str, Any]) -> dict[str, Any]:
    """Python arguments as the JSON that an SDK would send, so that both are read by the same code."""

    def plain(value: Any) -> Any:
        if hasattr(value, "model_dump"):  # The types of Google's SDK.
            return value.model_dump(mode="json", by_alias=True, exclude_none=True)
        raise TypeError(f"it holds a {type(value).__name__}")

    try:
        return msgspec.json.decode(msgspec.json.encode(fields, enc_hook=plain), type=dict[str, Any])
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidRequest(f"the request cannot be written as JSON: {error}") from error
