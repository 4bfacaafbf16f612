"""`urlctx read`."""

import atexit
import gc
import sys
from contextlib import aclosing
from typing import Any

import click

from urlctx.cli.options import Text, engine_options, read_options
from urlctx.cli.terminal import one_line, print_json, print_status, print_text
from urlctx.document import Document, Failure, Result
from urlctx.workers.process import spawn_spare

_HTML = ("text/html", "application/xhtml+xml")


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...", type=Text())
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each URL.")
@click.option(
    "--explain", is_flag=True, help="Show which blocks of an HTML page are kept, with their scores."
)
@read_options
@engine_options()
def read(
    urls: tuple[str, ...], as_json: bool, explain: bool, engine_settings: dict[str, Any], **options: Any
) -> None:
    """Print the content of URLs. Exits with 1 if any of them fails."""
    # A short run is mostly imports, which make no garbage: collecting, now or at exit, only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    spawn_spare(engine_settings["limits"].worker_memory, urls[0])
    import asyncio

    from urlctx.engine import Engine

    if explain:
        engine_settings |= {
            "cache": "off",
            "extractors": dict.fromkeys(_HTML, "urlctx.extractors.html:explain"),
        }

    async def read_all() -> list[Result]:
        # Entering the engine would load libraries that a cached read never needs.
        async with aclosing(Engine(**engine_settings)) as engine:
            return await engine.read_many(urls, **options)

    results = asyncio.run(read_all())
    for result in results:
        if as_json:
            print_json(result.to_dict())
        elif isinstance(result, Document):
            text = _with_title(result) if options["mode"] == "main" and not explain else result.text
            print_text(f"==> {one_line(result.url)} <==\n{text}\n\n" if len(urls) > 1 else text)
        print_status(result)
    sys.exit(int(any(isinstance(result, Failure) for result in results)))


def _with_title(document: Document) -> str:
    """The main content of a web page leaves its headline to `title`."""
    if document.media_type in _HTML and document.title and not document.text.startswith("# "):
        return f"# {one_line(document.title)}\n\n{document.text}"
    return document.text
