"""Running programs against a server."""

import asyncio
import os
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

HERE = Path(__file__).parent
URLCTX = shutil.which("urlctx", path=Path(sys.executable).parent) or "urlctx"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


NEEDS_NODE_SDK = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules/@google/genai").is_dir()),
    reason="needs Node, and `npm install` in tests/server",
)


def _environment(variables):
    return {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "XDG_CACHE_HOME")} | variables


async def run(*command, **variables):
    """The exit status, stdout and stderr of a program that sees no variables of ours but `variables`."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, stdout=pipe, stderr=pipe, env=_environment(variables)
    )
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


@asynccontextmanager
async def serve_command(*arguments, **variables):
    """Runs `urlctx serve`, and gives its process and address."""
    process = await asyncio.create_subprocess_exec(
        URLCTX,
        "serve",
        "--port",
        "0",
        *arguments,
        stderr=asyncio.subprocess.PIPE,
        env=_environment(variables),
    )
    try:
        banner = (await process.stderr.readline()).decode()
        assert "is serving" in banner
        yield process, banner.split()[-1]
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


class Gate:
    """A model that waits to be let through, and notes when it is cancelled instead."""

    def __init__(self):
        self.entered, self.open, self.cancelled = asyncio.Semaphore(0), asyncio.Event(), asyncio.Event()

    async def __call__(self, prompt):
        self.entered.release()
        try:
            await self.open.wait()
        except asyncio.CancelledError:
            self.cancelled.set()
            raise
        return "Through."
