import asyncio
import itertools
import logging
from contextlib import aclosing

import pytest
from aiohttp import web

from tests.support.helpers import TEXT, failure_of
from urlctx import ConfigError, Engine, TooManyUrls


async def test_read_many_keeps_the_order_and_the_spelling_of_its_input(engine, site):
    urls = [site.add("/a", "a", TEXT), "nonsense", site.url("/missing"), site.url("/a#again")]
    results = await engine.read_many(urls)
    assert [result.url for result in results] == urls
    assert [result.status for result in results] == ["success", "error", "error", "success"]
    assert engine.stats.failures == {"invalid_url": 1, "http_status": 1}
    assert await engine.read_many([]) == []


async def test_more_than_twenty_distinct_urls_are_refused_before_any_fetch(engine, site):
    urls = [site.add(f"/{number}", "page", TEXT) for number in range(21)]
    with pytest.raises(TooManyUrls):
        await engine.context(" ".join(urls))
    assert site.connections == 0
    context = await engine.context(
        " ".join([*urls[:20], urls[0] + "#again", urls[1].replace("http", "HTTP")])
    )
    assert len(context.documents) == 20


async def test_a_context_tells_of_failures_and_cites_only_pages(engine, site):
    page, missing = site.add("/", "The lighthouse keeper retired in 1987.", TEXT), site.url("/missing")
    context = await engine.context(f"When did the keeper retire? {page} {missing}", max_tokens=500)
    assert [failure.url for failure in context.failures] == [missing]
    assert missing in context.text
    assert [citation.url for citation in context.cite("The lighthouse keeper retired in 1987.")] == [page]


async def test_a_stream_draws_an_endless_source_only_as_it_is_consumed(engine, site):
    url, numbers = site.add("/", "page", TEXT), itertools.count()
    async with aclosing(engine.stream(f"{url}?{number}" for number in numbers)) as results:
        for _ in range(20):
            assert (await anext(results)).text == "page"
        await asyncio.sleep(0.5)
    assert next(numbers) < 1100
    assert len(site.requests) <= 20 + 2 * engine.limits.concurrency


async def test_a_stream_yields_while_its_source_waits_and_passes_on_its_error(engine, site):
    answered = asyncio.Event()

    async def source():
        yield site.add("/", "page", TEXT)
        await answered.wait()
        raise LookupError("the source broke")

    results = engine.stream(source())
    assert (await anext(results)).text == "page"
    answered.set()
    with pytest.raises(LookupError):
        await anext(results)


async def test_a_long_queue_of_small_pages_moves_to_workers(engine, site):
    url = site.add("/", "<p>A paragraph of an ordinary length, as pages have.</p>" * 300)
    assert {result.status async for result in engine.stream(f"{url}?{n}" for n in range(200))} == {"success"}
    assert engine.stats.workers_started


async def test_a_fault_in_a_callers_hook_costs_one_url(make_engine, site, caplog):
    engine = make_engine(count_tokens=lambda text: 12 // (len(text) - 1))
    results = await engine.read_many([site.add("/a", "a", TEXT), site.add("/abc", "abc", TEXT)])
    assert (results[0].reason, results[1].tokens) == ("unreadable", 6)
    assert "ZeroDivisionError" in caplog.text


async def test_closing_ends_the_reads_in_progress_with_a_clear_error(engine, site):
    async def hang(request):
        await asyncio.sleep(60)
        return web.Response()

    reading = asyncio.ensure_future(engine.read(site.route("/", hang)))
    await asyncio.sleep(0.2)
    await engine.aclose()
    for late in (reading, engine.read(site.url())):
        with pytest.raises(ConfigError, match="closed"):
            await late


async def test_logs_hold_no_query_or_password(engine, site, caplog):
    with caplog.at_level(logging.DEBUG, "urlctx"):
        await engine.read(site.add("/page", "hi", TEXT) + "?token=secret")
        await failure_of(engine, "https://me:se/cret@a.example/\x1b[2J")
        await failure_of(engine, "https://me:secret@a.example/")
    assert "/page?REDACTED" in caplog.text
    assert "cret" not in caplog.text
    assert "\x1b" not in caplog.text


@pytest.mark.parametrize(
    "options",
    [{"cache": "disk"}, {"proxy": "socks5://a.example"}, {"user_agent": "a\r\nX: y"}, {"policy": {"a": 1}}],
)
def test_bad_settings_are_refused_at_once(options):
    with pytest.raises(ConfigError):
        Engine(**options)


async def test_bad_read_options_are_refused(engine):
    for options in ({"mode": "short"}, {"max_age": -1}):
        with pytest.raises(ConfigError):
            await engine.read("https://a.example/", **options)
    with pytest.raises(ConfigError, match="list"):
        await engine.read_many("https://a.example/")
