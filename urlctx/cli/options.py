"""The options shared by the commands that fetch."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from urlctx.options import Limits, Policy

Command = Callable[..., None]

_OPTIONS = (
    click.option("--allow-network", multiple=True, metavar="CIDR", help="Allow a private address range."),
    click.option("--allow-domain", multiple=True, metavar="NAME", help="Read only these domains."),
    click.option("--deny-domain", multiple=True, metavar="NAME", help="Never read this domain."),
    click.option("--blocklist", multiple=True, metavar="FILE", help="Treat these hosts and URLs as unsafe."),
    click.option(
        "--robots/--no-robots", default=None, help="Obey robots.txt. [default: for batch and search]"
    ),
    click.option(
        "--timeout", type=float, default=Limits().timeout, show_default=True, help="Seconds per URL."
    ),
    click.option("--language", metavar="TAGS", help="Accept-Language to send, such as ko or 'de, en;q=0.5'."),
    click.option("--proxy", metavar="URL|env", help="Use this proxy, or those in HTTPS_PROXY and its kin."),
    click.option("--proxy-resolves", is_flag=True, help="Leave names to the proxy, and so unjudged."),
    click.option("--render", is_flag=True, help="Run pages that need scripts in Chromium."),
    click.option(
        "--fixtures",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        metavar="DIR",
        help="Replay recorded pages and use no network.",
    ),
)


_READ_OPTIONS = (
    click.option(
        "--mode",
        type=click.Choice(["main", "full", "raw"]),
        default="main",
        help="The main content (default), the whole page or the decoded source.",
    ),
    click.option("--links/--no-links", default=True, help="Keep link targets in the Markdown (default)."),
    click.option("--max-age", type=float, metavar="SECONDS", help="Reuse a copy this old; 0 asks the site."),
    click.option("--stale-if-error", type=float, metavar="SECONDS", help="Use an expired copy in an outage."),
)


class Text(click.types.StringParamType):
    """An argument whose undecodable bytes become "?", since they could not be sent or printed."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value).encode(errors="replace").decode()


def read_options(command: Command) -> Command:
    """Adds the keywords of `Engine.read`, under their own names."""
    return _with_options(command, _READ_OPTIONS)


def user_cache() -> str:
    from platformdirs import user_cache_path

    return f"sqlite:{user_cache_path('urlctx', appauthor=False) / 'cache.sqlite3'}"


def cache_option(default: str | None) -> Callable[[Command], Command]:
    """With no `default`, the cache is a SQLite file in the user's cache folder."""
    return click.option(
        "--cache",
        metavar="SPEC",
        default=default or user_cache,
        help=f"memory, off, sqlite:PATH or redis://HOST. [default: {default or 'your user cache'}]",
    )


def engine_options(default_cache: str | None = None) -> Callable[[Command], Command]:
    """Adds the options, and passes the command `engine_settings` for `Engine(**engine_settings)`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_settings(**given: Any) -> None:
            settings = _take_settings(given)
            command(engine_settings=settings, **given)

        return _with_options(with_settings, (cache_option(default_cache), *_OPTIONS))

    return decorate


def _with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def _take_settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = {
        "policy": Policy(
            allow_networks=given.pop("allow_network"),
            allow_domains=given.pop("allow_domain"),
            deny_domains=given.pop("deny_domain"),
            blocklists=given.pop("blocklist"),
            robots=given.pop("robots"),
        ),
        "limits": Limits(timeout=given.pop("timeout")),
        "cache": given.pop("cache"),
        "accept_language": given.pop("language"),
        "proxy": given.pop("proxy"),
        "proxy_resolves": given.pop("proxy_resolves"),
        "renderer": given.pop("render"),
    }
    if fixtures := given.pop("fixtures"):
        from urlctx.testing import FixtureTransport

        settings["transport"] = FixtureTransport(fixtures)
    return settings
