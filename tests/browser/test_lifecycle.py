"""When the browser starts and stops, and what one bad page can cost."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp import web

import urlctx
from tests.browser.apps import (
    STORY,
    add_app,
    failure_of,
    needs_chromium,
    read_all,
    reasons,
    rendering_client,
)
from tests.support.site import LOOPBACK
from urlctx.browser import View, chromium

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="lists processes through /proc")


def _command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes().decode()
    except OSError:
        return ""


def _descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _descendants(child)


def _browser_processes(pid=None):
    commands = {child: _command_of(child) for child in _descendants(pid or os.getpid())}
    return {child: command for child, command in commands.items() if re.search("chrom|playwright", command)}


def _main_process(processes):
    return next(p for p, line in processes.items() if "debugging-pipe" in line and "--type=" not in line)


def _wait_until_gone(processes):
    for _ in range(400):
        if not any(map(_command_of, processes)):
            return True
        time.sleep(0.05)
    return False


def test_a_missing_browser_is_named():
    pytest.importorskip("playwright")
    with pytest.raises(urlctx.ConfigError, match="apt install chromium"):
        urlctx.Engine(renderer="/no/such/browser")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(urlctx.ConfigError, match=r"urlctx\[browser\]"):
        urlctx.Engine(renderer=True)


def test_a_renderer_of_your_own(site):
    class Prerendered:
        async def render(self, page, load, deadline):
            yield View(url=page.url.href, html="<p>Loading…</p><script></script>")
            yield View(url=page.url.href, html=f"<p>{STORY}</p>")

    assert urlctx.read(add_app(site, ""), policy=LOOPBACK, renderer=Prerendered()).text == STORY


@needs_chromium
def test_a_browser_that_does_not_start(site):
    with rendering_client(renderer="false") as client, pytest.raises(urlctx.ConfigError, match="not start"):
        client.read(add_app(site, ""))


@needs_chromium
@needs_proc
def test_the_browser_runs_from_first_need_until_close(site, monkeypatch):
    monkeypatch.setenv("PROVIDER_KEY", "a-test-value")
    with rendering_client() as client:
        client.read(site.add("/plain", f"<p>{STORY}</p><script>fetch('/story')</script>"))
        assert not _browser_processes()

        url = add_app(site, "show(await story())")
        client.read(url)
        first = _main_process(_browser_processes())
        assert ("--no-sandbox" in _command_of(first)) == (os.geteuid() == 0)
        assert b"a-test-value" not in Path(f"/proc/{first}/environ").read_bytes()

        os.kill(first, signal.SIGKILL)
        assert _wait_until_gone([first])
        assert client.read(url, max_age=0).text == STORY
        running = _browser_processes()
    assert _wait_until_gone(running)


@needs_chromium
@needs_proc
def test_the_browser_dies_with_its_host(site):
    program = (
        "import sys, urlctx;"
        "urlctx.read(sys.argv[1], renderer=True, policy=urlctx.Policy(allow_networks='127.0.0.1/32'));"
        "print(flush=True); input()"
    )
    command = [sys.executable, "-c", program, add_app(site, "show(await story())")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        running = _browser_processes(host.pid)
        host.kill()
    assert running
    assert _wait_until_gone(running)


@needs_chromium
def test_a_bad_page_costs_only_itself(site):
    site.add("/bulk", b"x" * 400_000, "text/plain")
    scripts = {
        "endless": "for (;;) {}",
        "alerts": "for (let n = 0; n < 3; n++) alert('Hello'); show(await story())",
        "greedy": "await Promise.all(Array.from({length: 200}, (_, n) => fetch('/bulk?' + n)))",
        "huge": "show('word '.repeat(300_000))",
        "next": "show(await story())",
    }
    with rendering_client(limits=urlctx.Limits(timeout=8, max_bytes=10**6)) as client:
        assert reasons(read_all(client, site, scripts)) == {
            "endless": "timeout",
            "alerts": "read",
            "greedy": "too_large",
            "huge": "too_large",
            "next": "read",
        }
        assert client.read(add_app(site, "show(await story())")).text == STORY


@needs_chromium
def test_a_crash_costs_only_that_page(site):
    with rendering_client() as client:
        hoarder = add_app(site, "for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5))")
        assert failure_of(client, hoarder).reason == "too_complex"
        assert client.read(add_app(site, "show(await story())", "/next")).text == STORY


@needs_chromium
async def test_pages_wait_their_turn_off_the_clock(site, monkeypatch):
    monkeypatch.setattr(chromium, "MAX_PAGES", 1)
    open_now, most = 0, 0

    async def counted(request):
        nonlocal open_now, most
        open_now += 1
        most = max(most, open_now)
        await asyncio.sleep(1)
        open_now -= 1
        return web.json_response({"text": STORY})

    site.route("/counted", counted)
    urls = [add_app(site, "show(await story('/counted'))", f"/app-{n}") for n in range(4)]
    async with urlctx.Engine(policy=LOOPBACK, renderer=True, limits=urlctx.Limits(timeout=5)) as engine:
        documents = await engine.read_many(urls)
    assert [document.text for document in documents] == [STORY] * 4
    assert most == 1


@needs_chromium
@needs_proc
@pytest.mark.parametrize("moment", ["launch", "page"])
async def test_closing_in_the_middle_leaves_nothing_running(site, moment):
    url = add_app(site, "await story(); for (;;) {}")
    async with urlctx.Engine(policy=LOOPBACK, renderer=True) as engine:
        reading = asyncio.create_task(engine.read(url))
        while not (_browser_processes() if moment == "launch" else site.hits("/story")):
            assert not reading.done()
            await asyncio.sleep(0.01)
    await asyncio.gather(reading, return_exceptions=True)
    assert not _browser_processes()
    assert asyncio.all_tasks() == {asyncio.current_task()}
