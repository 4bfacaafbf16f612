"""Small things that many tests need."""

import asyncio
import os
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import asynccontextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
TEXT = "text/plain; charset=utf-8"


async def failure_of(engine, url, **options):
    (result,) = await engine.read_many([url], **options)
    assert result.status != "success", result
    return result


@asynccontextmanager
async def raw_server(answer):
    """A server for what no HTTP library would send. `answer` is bytes, or takes the request's head."""

    async def serve(reader, writer):
        try:
            head = await reader.readuntil(b"\r\n\r\n")
            writer.write(answer(head) if callable(answer) else answer)
            await writer.drain()
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"


def resolve_names(monkeypatch, names):
    """Answer look-ups from a table, so that none leaves the machine."""
    real = socket.getaddrinfo

    def look_up(host, *arguments, **keywords):
        if host.replace(".", "").isdigit():
            return real(host, *arguments, **keywords)
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [found for address in names[host] for found in real(address, *arguments, **keywords)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run_script(folder, source, *arguments):
    """Run a program with no `__main__` guard, and return what it prints. It must end quietly."""
    script = folder / "program.py"
    script.write_text(textwrap.dedent(source), "utf-8")
    done = subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def wait_until(condition, seconds=20):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)


def is_running(pid):
    """An orphan that has ended may linger as a zombie where nothing reaps it, as in a container."""
    try:
        os.kill(int(pid), 0)
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False
