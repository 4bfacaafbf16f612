"""The `urlctx` command."""

import io
import logging
import sys
from pkgutil import resolve_name
from typing import Any

import click

from urlctx.cli.terminal import one_line
from urlctx.errors import ConfigError, TooManyUrls, UrlctxError
from urlctx.version import __version__

_COMMANDS = ("read", "ask", "batch", "record", "cache", "serve", "mcp")


class _Commands(click.Group):
    """Imports only the command that is run, and ends every expected error with one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"urlctx.cli.{cmd_name}:{cmd_name}") if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UrlctxError, OSError) as error:
            click.echo(f"Error: {one_line(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, ConfigError | TooManyUrls) else 1)


class _OneLineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        cause = f": {record.exc_info[1]!r}" if record.exc_info else ""
        return one_line(f"{record.levelname.lower()}: {record.getMessage()}{cause}")


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="urlctx")
def main() -> None:
    """Read URLs for a language model, and answer questions about them with citations."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLineFormatter())
    logging.basicConfig(handlers=[handler])
