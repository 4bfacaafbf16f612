"""`urlctx cache`."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import aclosing

import click

from urlctx.cache.entry import Entry, decode_row
from urlctx.cache.store import BuiltInStore, check_spec, open_store
from urlctx.cli.options import Text, cache_option
from urlctx.cli.terminal import one_line, print_text
from urlctx.errors import ConfigError, UrlctxError
from urlctx.options import Limits
from urlctx.urls.parse import parse_url


@click.command()
@click.argument("action", type=click.Choice(["show", "list", "clear"]), default="show")
@click.argument("urls", nargs=-1, metavar="[URL...]", type=Text())
@cache_option(None)
def cache(action: str, urls: tuple[str, ...], cache: str) -> None:
    """Show the cache's size, list its documents, or clear it. With URLs, only theirs."""
    check_spec(cache)
    name = re.sub(r"//.*@|\?.*", lambda secret: "//" if secret[0][0] == "/" else "", cache)
    wanted = {url.href + url.route for url in map(parse_url, urls)}

    async def run() -> None:
        store = open_store(cache, Limits().disk_cache)
        if store is None:
            raise ConfigError("only a sqlite: or redis:// cache outlasts a command")
        async with aclosing(store):
            try:
                await {"show": _show, "list": _list, "clear": _clear}[action](store, wanted, name)
            except BrokenPipeError:
                raise
            except Exception as error:
                advice = "; if the file is damaged, delete it" if cache.startswith("sqlite:") else ""
                raise UrlctxError(f"the cache {name} cannot be used: {error}{advice}") from error

    asyncio.run(run())


async def _show(store: BuiltInStore, wanted: set[str], name: str) -> None:
    count = fresh = size = 0
    async for entry, row_size in _entries(store, wanted):
        count += 1
        fresh += entry.freshness.is_fresh(time.time(), None)
        size += row_size
    print_text(f"{name}\n{count:,} documents, {fresh:,} fresh, {size / 1e6:,.1f} MB")


async def _list(store: BuiltInStore, wanted: set[str], name: str) -> None:
    async for entry, _ in _entries(store, wanted):
        document = entry.document
        state = "fresh" if entry.freshness.is_fresh(time.time(), None) else "expired"
        fetched = f"{document.fetched_at:%Y-%m-%dT%H:%M:%SZ}"
        print_text(
            f"{fetched}\t{state}\t{document.tokens} tokens\t{entry.hops[0][0]}\t{one_line(document.title)}"
        )


async def _clear(store: BuiltInStore, wanted: set[str], name: str) -> None:
    if wanted:
        async for key in _keys(store, wanted):
            await store.delete(key)
    else:
        await store.clear()
    print_text(f"cleared {'those URLs from ' if wanted else ''}{name}")


async def _keys(store: BuiltInStore, wanted: set[str]) -> AsyncIterator[str]:
    async for key in store.keys():
        if not wanted or key.rpartition(" ")[2] in wanted:
            yield key


async def _entries(store: BuiltInStore, wanted: set[str]) -> AsyncIterator[tuple[Entry, int]]:
    async for key in _keys(store, wanted):
        row = await store.get(key) or b""
        try:
            yield decode_row(key, row), len(row)
        except ValueError:
            continue
