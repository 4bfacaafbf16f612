"""`urlctx serve`."""

import asyncio
import signal
from contextlib import suppress
from functools import partial
from typing import Any

import click

from urlctx.cli.options import engine_options
from urlctx.interactions import DEFAULT_MAX_TOKENS

_option = partial(click.option, show_default=True)
_POSITIVE = click.IntRange(min=1)


@click.command()
@_option("--host", default="127.0.0.1", help="Address to listen on. Any but loopback needs an API key.")
@_option("--port", default=8080, type=click.IntRange(0, 65535), help="Port; 0 takes any free one.")
@_option("--model", default="extractive", help="The model that answers, whichever a request names.")
@_option("--search", metavar="URL", help="A SearXNG address, for the google_search tool.")
@_option(
    "--api-key",
    "api_keys",
    multiple=True,
    envvar="URLCTX_API_KEY",
    show_envvar=True,
    help="A key that clients must send. Repeat it, or put spaces between keys in the variable.",
)
@_option(
    "--max-tokens", default=DEFAULT_MAX_TOKENS, type=_POSITIVE, help="Fetched content in one model call."
)
@_option("--max-requests", default=128, type=_POSITIVE, help="Requests that may run at once.")
@engine_options(default_cache="memory")
def serve(engine_settings: dict[str, Any], max_tokens: int, max_requests: int, **settings: Any) -> None:
    """Serve Gemini's API with URL context, for Google's SDKs and any HTTP client."""
    # Imported here, so that listing the commands does not load an HTTP server.
    from urlctx.engine import Engine
    from urlctx.server import Server, ServerLimits

    async def run() -> None:
        stop = asyncio.Event()
        limits = ServerLimits(max_tokens=max_tokens, max_requests=max_requests)
        async with Engine(**engine_settings) as engine, Server(engine, limits=limits, **settings) as server:
            _on_first_signal(stop)
            click.echo(f"urlctx is serving {settings['model']} at {server.url}", err=True)
            await stop.wait()

    asyncio.run(run())


def _on_first_signal(stop: asyncio.Event) -> None:
    """One SIGINT or SIGTERM sets `stop`, which drains. A second has its usual effect."""
    loop, signals = asyncio.get_running_loop(), (signal.SIGINT, signal.SIGTERM)

    def handle() -> None:
        stop.set()
        for number in signals:
            loop.remove_signal_handler(number)

    with suppress(NotImplementedError):  # On Windows, Ctrl+C cancels the main task, which drains too.
        for number in signals:
            loop.add_signal_handler(number, handle)
