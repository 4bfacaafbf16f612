"""`urlctx mcp`."""

import asyncio
from importlib.util import find_spec
from typing import Any

import click

from urlctx.cli.options import engine_options
from urlctx.errors import ConfigError


@click.command()
@engine_options(default_cache="memory")
def mcp(engine_settings: dict[str, Any]) -> None:
    """Offer the read_urls and fetch tools to an MCP client, over stdio."""
    if find_spec("mcp") is None:
        raise ConfigError("the MCP server needs an extra: pip install 'urlctx[mcp]'")
    # Imported here, so that listing the commands neither loads nor needs the SDK.
    from urlctx.mcp import serve_stdio

    asyncio.run(serve_stdio(**engine_settings))
