import asyncio
import os
import signal
import subprocess
import sys

import pytest

from tests.support.helpers import ROOT, TEXT, failure_of, is_running, wait_until
from urlctx import ConfigError, Engine, Extraction, Limits

OBEY = {"text/plain": "tests.support.extractors:obey"}


async def test_a_worker_starts_on_demand_is_reused_and_ends_with_the_engine(make_engine, site):
    engine = make_engine(extractors=OBEY)
    await engine.read(site.add("/small", "<p>A small page needs no worker.</p>"))
    assert engine.stats.workers_started == 0
    pids = {
        int((await engine.read(site.add(f"/{word}", word, TEXT))).text) for word in ("pid", "print", "again")
    }
    assert len(pids) == 1
    assert os.getpid() not in pids
    await engine.aclose()
    assert not is_running(pids.pop())


@pytest.mark.parametrize(("command", "reason"), [("crash", "unreadable"), ("hoard", "too_complex")])
async def test_a_dying_extractor_costs_one_url(make_engine, site, command, reason):
    if command == "hoard" and sys.platform != "linux":
        pytest.skip("only Linux enforces the cap")
    urls = [site.add(f"/{number}", command if number == 3 else "pid", TEXT) for number in range(20)]
    results = await make_engine(extractors=OBEY).read_many(urls)
    assert results.pop(3).reason == reason
    assert {result.status for result in results} == {"success"}


async def test_a_stuck_worker_is_killed_and_the_queue_behind_it_is_off_the_clock(make_engine, site, tmp_path):
    engine = make_engine(extractors=OBEY, limits=Limits(timeout=1.5, workers=1))
    stuck = [site.add(f"/stuck{number}", f"spin {tmp_path}/{number}", TEXT) for number in range(2)]
    reading = asyncio.ensure_future(engine.read_many(stuck))
    await asyncio.to_thread(wait_until, lambda: any(tmp_path.glob("[01]")))
    assert (await engine.read(site.add("/fine", "pid", TEXT))).timings.queue > 0
    assert [failure.reason for failure in await reading] == ["timeout"] * 2
    assert not any(is_running(file.read_text()) for file in tmp_path.glob("[01]"))


async def test_a_worker_that_died_while_idle_costs_nothing(make_engine, site):
    engine = make_engine(extractors=OBEY)
    pid = int((await engine.read(site.add("/a", "pid", TEXT))).text)
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_running(pid))
    assert int((await engine.read(site.add("/b", "pid", TEXT))).text) != pid


async def test_a_worker_that_cannot_start_is_a_clear_error(make_engine, site, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    with pytest.raises(ConfigError, match="no extraction worker"):
        await make_engine(extractors=OBEY).read(site.add("/", "pid", TEXT))


def test_a_busy_worker_dies_with_a_killed_parent(site, tmp_path):
    note = tmp_path / "pid"
    policy = "urlctx.Policy(allow_networks=['127.0.0.1'])"
    url = site.add("/", f"spin {note}", TEXT)
    program = f"import urlctx; urlctx.read({url!r}, policy={policy}, extractors={OBEY})"
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT) as parent:
        try:
            wait_until(lambda: note.exists() and note.read_text())
        finally:
            parent.kill()
    wait_until(lambda: not is_running(note.read_text()))


async def test_functions_can_replace_or_add_extractors(make_engine, site):
    extractors = {"Application/X-Chess": lambda payload: Extraction(title="Game", text=payload.body.hex())}
    engine = make_engine(extractors=extractors | {"text/*": lambda payload: 1 / 0})
    document = await engine.read(site.add("/game", b"\0\1\2", "application/x-chess"))
    assert (document.title, document.text) == ("Game", "000102")
    assert "ZeroDivisionError" in (await failure_of(engine, site.add("/text", "hi", TEXT))).message
    with pytest.raises(ConfigError, match="text/csv"):
        Engine(extractors={"text/csv": "no.such.module:read"})
