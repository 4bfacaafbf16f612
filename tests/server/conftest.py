from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.interactions.pages import engine, pages
from urlctx.server import Server

__all__ = ["engine", "pages"]


@pytest.fixture
async def serve(engine):
    """`await serve(**settings)` starts a server on a free port."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(Server(engine, port=0, **settings))


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session
