"""`urlctx batch`."""

import asyncio
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, aclosing
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO

import click

from urlctx.cli.journal import finished_rows, open_journal
from urlctx.cli.options import engine_options, read_options
from urlctx.cli.terminal import json_line
from urlctx.cli.url_list import urls_in_list
from urlctx.document import Result
from urlctx.text_files import lines_of


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write here, not to stdout. Run the same command again to resume.",
)
@read_options
@engine_options()
def batch(file: BinaryIO, output: Path | None, engine_settings: dict[str, Any], **options: Any) -> None:
    """Read every URL in FILE ("-" for stdin) and write one line of JSON for each distinct one.

    Exits with 1 if any of them fails.
    """
    with ExitStack() as stack:
        # The list is read twice, to count it first, which a pipe would not allow.
        listing = Path(stack.enter_context(tempfile.TemporaryDirectory()), "urls")
        with listing.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        pending = set(map(_digest, urls_in_list(lines_of(listing))))
        total, outcomes = len(pending), Counter[str]()
        sink = stack.enter_context(open_journal(output)) if output else sys.stdout.buffer
        for row in finished_rows(sink) if output else ():
            if _take(pending, row.url):
                outcomes[row.reason or row.status] += 1
        if resumed := outcomes.total():
            click.echo(f"resuming after {resumed:,} of {total:,} URLs", err=True)
        hidden = not sys.stderr.isatty() or (not output and sys.stdout.isatty())
        bar = click.progressbar(length=len(pending), show_pos=True, file=sys.stderr, hidden=hidden)

        def write(result: Result) -> None:
            row = result.to_dict()
            sink.write(json_line(row))
            sink.flush()
            outcomes[row.get("reason") or row["status"]] += 1
            bar.update(1)

        urls = (url for url in urls_in_list(lines_of(listing)) if _take(pending, url))
        try:
            with bar:
                asyncio.run(_read_all(urls, write, engine_settings, options))
        finally:
            counts = "".join(f"\n{count:>9,}  {outcome}" for outcome, count in outcomes.most_common())
            click.echo(f"{outcomes.total():,} of {total:,} URLs{counts}", err=True)
    sys.exit(int(outcomes["success"] < total))


async def _read_all(
    urls: Iterator[str],
    write: Callable[[Result], None],
    engine_settings: dict[str, Any],
    options: dict[str, Any],
) -> None:
    from urlctx.engine import Engine

    async with (
        Engine(**engine_settings) as engine,
        aclosing(engine.stream(urls, robots=True, **options)) as results,
    ):
        async for result in results:
            # A reader that is slow to take the output must not run down the other URLs' deadlines.
            await asyncio.to_thread(write, result)


def _digest(url: str) -> bytes:
    return blake2b(url.encode(), digest_size=16).digest()


def _take(pending: set[bytes], url: str) -> bool:
    found = (digest := _digest(url)) in pending
    pending.discard(digest)
    return found
