"""What each route does."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from aiohttp import web

from urlctx.errors import TooManyUrls
from urlctx.interactions import Event, Interaction, Interactions, InvalidRequest, events
from urlctx.interactions.request import ReadOptions, convert
from urlctx.models import Model
from urlctx.server import generate_reply, generate_request
from urlctx.server.access import OWNER
from urlctx.server.bodies import json_reply, read_json, stream_reply
from urlctx.server.problems import Problem
from urlctx.version import __version__

if TYPE_CHECKING:
    from urlctx.engine import Engine

_VERSION = "/{version:v1|v1beta}"


class _ReadRequest(ReadOptions, frozen=True, kw_only=True):
    urls: Annotated[list[str], msgspec.Meta(min_length=1)]
    question: str | None = None
    links: bool = True


class Routes:
    """The handlers. One model answers, whichever a request names."""

    def __init__(self, engine: "Engine", interactions: Interactions, model: Model) -> None:
        self._engine = engine
        self._interactions = interactions
        self._model = model

    def table(self) -> list[web.RouteDef]:
        """The routes, for `add_routes`."""
        return [
            web.get("/health", self._health, name="health"),
            web.post(_VERSION + "/read", self._read),
            web.post(_VERSION + "/interactions", self._create),
            web.get(_VERSION + "/interactions/{id}", self._get),
            web.delete(_VERSION + "/interactions/{id}", self._delete),
            web.post(_VERSION + "/interactions/{id}/cancel", self._cancel),
            web.post(_VERSION + "/models/{model:.+}:{action}", self._generate),
        ]

    async def _health(self, request: web.Request) -> web.Response:
        return json_reply({"status": "ok", "version": __version__})

    async def _read(self, request: web.Request) -> web.Response:
        asked = convert(await read_json(request), _ReadRequest)
        if len(asked.urls) > (limit := self._engine.limits.max_urls):
            raise TooManyUrls(f"a request takes at most {limit} URLs, and this one has {len(asked.urls)}")
        results = await self._engine.read_many(
            asked.urls, max_age=asked.max_age, mode=asked.mode, links=asked.links, within=asked.policy()
        )
        reply: dict[str, Any] = {"results": [result.to_dict() for result in results]}
        if asked.question is not None or asked.max_tokens:
            context = await self._engine.pack(asked.question or "", results, max_tokens=asked.max_tokens)
            reply["context"] = {"text": context.text, "prompt": context.prompt, "tokens": context.tokens}
        return json_reply(reply)

    async def _create(self, request: web.Request) -> web.StreamResponse:
        body = await read_json(request)
        body.pop("model", None)
        outcome = await self._interactions.respond(body, self._model, owner=request[OWNER], capped=True)
        return (
            json_reply(outcome) if isinstance(outcome, Interaction) else await _send_events(request, outcome)
        )

    async def _get(self, request: web.Request) -> web.StreamResponse:
        if request.query.get("last_event_id"):
            raise InvalidRequest("last_event_id is not supported: a dropped stream cancels its interaction")
        interaction = await self._interactions.get(
            request.match_info["id"], include_input=_flag(request, "include_input"), owner=request[OWNER]
        )

        async def replay() -> AsyncGenerator[Event, None]:
            for event in events.replay(interaction):
                yield event

        return await _send_events(request, replay()) if _flag(request, "stream") else json_reply(interaction)

    async def _delete(self, request: web.Request) -> web.Response:
        await self._interactions.delete(request.match_info["id"], owner=request[OWNER])
        return json_reply({})

    async def _cancel(self, request: web.Request) -> web.Response:
        raise InvalidRequest("cancel is not supported: close the connection to stop an interaction")

    async def _generate(self, request: web.Request) -> web.StreamResponse:
        action = request.match_info["action"]
        if action not in ("generateContent", "streamGenerateContent"):
            raise InvalidRequest(f"{action} is not supported")
        stream = action == "streamGenerateContent"
        if stream and request.query.get("alt") != "sse":
            raise InvalidRequest("streamGenerateContent is not supported without ?alt=sse")
        body = await asyncio.to_thread(generate_request.translate, await read_json(request))
        body |= {"stream": stream, "store": False}
        outcome = await self._interactions.respond(body, self._model, capped=True)
        if isinstance(outcome, Interaction):
            return json_reply(generate_reply.whole(outcome))
        return await stream_reply(
            request,
            generate_reply.chunks(outcome),
            lambda problem: [{"error": problem.for_generate_content()}],
        )


def _flag(request: web.Request, name: str) -> bool:
    return request.query.get(name, "").lower() == "true"


async def _send_events(request: web.Request, stream: AsyncGenerator[Event, None]) -> web.StreamResponse:
    begun: dict[str, Any] = {}

    async def payloads() -> AsyncGenerator[Event, None]:
        async with aclosing(stream):
            async for event in stream:
                if isinstance(event, events.InteractionCreated):
                    begun.update(event.interaction.to_dict())
                yield event

    def failure(problem: Problem) -> Iterator[dict[str, Any]]:
        # The SDKs raise for neither event, so it is said in both places where a program might look.
        error = problem.for_interactions()
        yield {"event_type": "error", "error": error}
        yield {
            "event_type": "interaction.completed",
            "interaction": {**begun, "status": "failed", "errors": [error]},
        }

    return await stream_reply(request, payloads(), failure)
