"""The server's life: listening, admitting requests, and draining."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Self

import msgspec
import yarl
from aiohttp import web
from aiohttp.typedefs import Handler

from urlctx.errors import ConfigError
from urlctx.interactions import DEFAULT_MAX_TOKENS, Interactions, InteractionStore, SearchSpec
from urlctx.models import Model, ModelSpec
from urlctx.server.access import OWNER, Access, is_loopback
from urlctx.server.bodies import BEGUN_REPLY
from urlctx.server.connection import Connection
from urlctx.server.problems import Problem
from urlctx.server.routes import Routes

if TYPE_CHECKING:
    from urlctx.engine import Engine


class ServerLimits(msgspec.Struct, frozen=True, kw_only=True):
    """How much a server takes on.

    `max_requests` run at once, each of at most `max_body` bytes, `timeout` seconds and `max_tokens` of
    fetched content. At shutdown they get `drain` seconds to finish.
    """

    max_requests: int = 128
    max_body: int = 20 * 2**20
    timeout: float = 600.0
    max_tokens: int = DEFAULT_MAX_TOKENS
    drain: float = 25.0

    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            if not isinstance(value, int | float) or not value > 0:
                raise ConfigError(f"ServerLimits.{name} must be a positive number, not {value!r}")


class Server:
    """Serves `engine` and `model` at `url` for the length of an `async with` block.

    Port 0 takes any free port. Any `host` but loopback needs `api_keys`. The caller closes the engine.
    """

    url: str

    def __init__(
        self,
        engine: "Engine",
        *,
        model: ModelSpec = "extractive",
        search: SearchSpec | None = None,
        host: str = "127.0.0.1",
        port: int = 8080,
        api_keys: Sequence[str] = (),
        limits: ServerLimits | None = None,
        store: InteractionStore | None = None,
    ) -> None:
        self._engine, self._model, self._host, self._port = engine, model, host, port
        self._limits = limits or ServerLimits()
        self._access = Access(host, api_keys)
        self._interactions = Interactions(
            engine, search=search, max_tokens=self._limits.max_tokens, store=store
        )
        self._running = 0
        self._idle = asyncio.Event()
        self._draining = False

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._interactions.aclose)
            model = await self._interactions.models.resolve(self._model)
            app = web.Application(middlewares=[self._serve], client_max_size=self._limits.max_body)
            app.add_routes(Routes(self._engine, self._interactions, model).table())
            # By the time the runner shuts down, requests have had their time to drain.
            runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            listener = await self._listen(runner)
            stack.push_async_callback(self._drain, listener)
            host, port = listener.sockets[0].getsockname()[:2]
            _refuse_to_call_itself(model, port)
            self.url = str(yarl.URL.build(scheme="http", host=host, port=port))
            self._closing = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._closing.aclose()

    async def _listen(self, runner: web.AppRunner) -> asyncio.Server:
        assert runner.server is not None
        connect = partial(Connection, runner.server)
        try:
            return await asyncio.get_running_loop().create_server(
                connect, self._host, self._port, backlog=512
            )
        except (OSError, OverflowError) as error:
            raise ConfigError(f"cannot listen on {self._host} port {self._port}: {error}") from error

    async def _drain(self, listener: asyncio.Server) -> None:
        self._draining = True
        listener.close()
        if self._running:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), self._limits.drain)

    @web.middleware
    async def _serve(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if self._draining:
                raise Problem(503, "the server is shutting down")
            is_probe = request.match_info.route.name == "health"
            if not (is_probe and self._access.has_keys):
                request[OWNER] = self._access.owner(request)
            if refusal := request.match_info.http_exception:
                raise Problem(refusal.status, f"{request.method} {request.path} is not supported")
            return await (handler(request) if is_probe else self._admit(request, handler))
        except Exception as error:
            if BEGUN_REPLY not in request:
                return Problem.of(error).response(request)
            # The status has been sent. Only a broken connection still tells the client that this is not all.
            if request.transport:
                request.transport.abort()
            return request[BEGUN_REPLY]

    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._running >= self._limits.max_requests:
            raise Problem(429, f"the server is busy with {self._limits.max_requests} requests")
        self._running += 1
        self._idle.clear()
        try:
            async with asyncio.timeout(self._limits.timeout):
                response = await handler(request)
                if not response.prepared:
                    # Sent here, so that a large reply counts as running until it has left.
                    request[BEGUN_REPLY] = response
                    await response.prepare(request)
                    await response.write_eof()
                return response
        except TimeoutError:
            raise Problem(504, f"the request took more than {self._limits.timeout:g} seconds") from None
        except RecursionError:
            raise Problem(400, "the request is nested too deeply") from None
        finally:
            self._running -= 1
            if not self._running:
                self._idle.set()


def _refuse_to_call_itself(model: Model, port: int) -> None:
    """The variable that sends clients here would send this server's own Gemini calls here as well."""
    upstream = yarl.URL(getattr(model, "base_url", None) or "")
    if upstream.port == port and is_loopback(upstream.host or ""):
        raise ConfigError(
            f"the model {model.name} would call this same server; unset GOOGLE_GEMINI_BASE_URL where it runs"
        )
