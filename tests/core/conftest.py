import shutil
import socket
import subprocess
from contextlib import AsyncExitStack

import pytest

from tests.support.helpers import free_port, wait_until
from tests.support.site import LOOPBACK
from urlctx import Engine


@pytest.fixture
async def make_engine():
    """Builds engines that may read 127.0.0.1, and closes them after the test."""
    async with AsyncExitStack() as stack:

        def make(**options):
            engine = Engine(**{"policy": LOOPBACK, **options})
            stack.push_async_callback(engine.aclose)
            return engine

        yield make


@pytest.fixture
def engine(make_engine):
    return make_engine()


class RedisServer:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._listening)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def redis_server():
    pytest.importorskip("redis")
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on PATH")
    server = RedisServer()
    server.start()
    yield server
    server.stop()
