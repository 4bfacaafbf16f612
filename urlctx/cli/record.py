"""`urlctx record`."""

import asyncio
import sys
from contextlib import aclosing
from pathlib import Path
from typing import Any

import click

from urlctx.cli.options import Text, engine_options
from urlctx.cli.terminal import print_status
from urlctx.document import Failure, Result


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...", type=Text())
@click.option(
    "--into",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The fixture folder; it is made if need be.",
)
@engine_options(default_cache="off")
def record(urls: tuple[str, ...], into: Path, engine_settings: dict[str, Any]) -> None:
    """Save URLs as fixtures for offline tests, with their redirects and without cookies."""
    from urlctx.engine import Engine
    from urlctx.fetch.live import LiveTransport
    from urlctx.fetch.route import Route
    from urlctx.testing.record import RecordingTransport

    async def record_all() -> list[Result]:
        route = Route(engine_settings["proxy"], engine_settings["proxy_resolves"])
        async with aclosing(LiveTransport(engine_settings["policy"], route, len(urls))) as live:
            recorder = RecordingTransport(engine_settings.pop("transport", live), into)
            async with Engine(transport=recorder, **engine_settings) as engine:
                return await engine.read_many(urls)

    results = asyncio.run(record_all())
    for result in results:
        print_status(result)
    sys.exit(int(any(isinstance(result, Failure) for result in results)))
