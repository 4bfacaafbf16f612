"""The cache as a reader meets it."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.helpers import TEXT, failure_of, resolve_names, run_script
from urlctx import Policy
from urlctx.cache import persistent
from urlctx.cache.entry import decode_row
from urlctx.testing import FixtureTransport

EXPIRED = {"Cache-Control": "max-age=0"}


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:{tmp_path}/cache.db"


def connect(spec):
    return closing(sqlite3.connect(spec.removeprefix("sqlite:"), isolation_level=None))


async def test_a_hit_costs_no_request_and_max_age_overrides_the_site(engine, site):
    lasting, brief = site.add("/lasting", "a", TEXT), site.add("/brief", "b", TEXT, headers=EXPIRED)
    reads = [
        (lasting, None),
        (lasting + "#part", None),
        (lasting, 0),
        (brief, None),
        (brief, None),
        (brief, 60),
    ]
    sources = [(await engine.read(url, max_age=max_age)).source for url, max_age in reads]
    assert sources == ["live", "cache", "live", "live", "live", "cache"]
    assert engine.stats.requests == len(site.requests) == 4
    assert engine.stats.documents == {"live": 4, "cache": 2}


@pytest.mark.parametrize("directive", ["no-store", "private"])
async def test_what_may_not_be_stored_also_evicts_the_old_copy(make_engine, site, sqlite, directive):
    engine = make_engine(cache=sqlite)
    url = site.add("/", "old", TEXT, headers=EXPIRED)
    await engine.read(url)
    site.add("/", "new", TEXT, headers={"Cache-Control": directive})
    await engine.read(url)
    assert (await engine.read(url, max_age=999)).source == "live"
    with connect(sqlite) as db:
        assert db.execute("SELECT count(*) FROM urlctx_v1").fetchone() == (0,)


async def test_failures_and_cache_off_store_nothing(make_engine, engine, site):
    await failure_of(engine, site.add("/", status=500))
    assert (await engine.read(site.add("/", "back", TEXT))).source == "live"
    uncached = make_engine(cache="off")
    assert [(await uncached.read(site.url())).source for _ in range(2)] == ["live", "live"]


@pytest.mark.parametrize(
    ("validator", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
async def test_an_expired_copy_is_revalidated_at_its_final_url(engine, site, validator, condition):
    async def page(request):
        if request.headers.get(condition) == "v1":
            return web.Response(status=304, headers={"Cache-Control": "max-age=60"})
        return web.Response(text="same", headers={validator: "v1", **EXPIRED})

    site.route("/page", page)
    url = site.redirect("/", "/page")
    documents = [await engine.read(url) for _ in range(3)]
    assert [(each.source, each.text) for each in documents] == [
        (s, "same") for s in ("live", "revalidated", "cache")
    ]
    assert documents[1].fetched_at > documents[0].fetched_at
    assert not any(condition in request.headers for request in site.requests if request.path == "/")


async def test_a_stale_copy_stands_in_only_when_allowed_and_the_site_is_down(engine, site):
    url = site.add("/", "old news", TEXT, headers=EXPIRED)
    await engine.read(url)
    site.add("/", status=502)
    assert (await failure_of(engine, url)).http_status == 502
    context = await engine.context(url, stale_if_error=60)
    assert [(each.source, each.text) for each in context.documents] == [("stale", "old news")]
    assert "ago" in context.text
    for status in (403, 404, 502):
        site.add("/", status=status)
        assert (await failure_of(engine, url, stale_if_error=60)).http_status == status


async def test_a_site_can_allow_its_stale_copy(engine, site):
    url = site.add("/", "old news", TEXT, headers={"Cache-Control": "max-age=0, stale-if-error=60"})
    await engine.read(url)
    site.add("/", status=500)
    assert (await engine.read(url)).source == "stale"


async def test_readers_share_one_fetch_that_outlives_a_cancelled_reader(engine, site):
    async def slow(request):
        await asyncio.sleep(0.3)
        return web.Response(text="shared")

    url = site.route("/", slow)
    first, *others = [asyncio.ensure_future(engine.read(url)) for _ in range(200)]
    await asyncio.sleep(0.1)
    first.cancel()
    assert {document.text for document in await asyncio.gather(*others)} == {"shared"}
    assert site.hits("/") == 1


async def test_the_last_reader_to_leave_ends_the_fetch(engine, site):
    events = asyncio.Queue()
    tell = asyncio.get_running_loop().call_soon_threadsafe

    async def hang(request):
        tell(events.put_nowait, "asked")
        try:
            await asyncio.sleep(60)
        finally:
            tell(events.put_nowait, "dropped")

    reader = asyncio.ensure_future(engine.read(site.route("/", hang)))
    await events.get()
    reader.cancel()
    assert await asyncio.wait_for(events.get(), 10) == "dropped"


async def test_engines_share_a_store_only_for_the_same_options(make_engine, site, sqlite):
    url = site.add("/", "<p>A page with <a href='/x'>a link</a> in it.</p>")
    first = await make_engine(cache=sqlite).read(url)
    again = await make_engine(cache=sqlite).read(url)
    assert (again.source, again.text, again.fetched_at) == ("cache", first.text, first.fetched_at)
    for settings, options in [
        ({}, {"mode": "full"}),
        ({}, {"links": False}),
        ({"accept_language": "ko"}, {}),
        ({"extractors": {"text/html": lambda payload: "one"}}, {}),
        ({"extractors": {"text/html": lambda payload: "two"}}, {}),
    ]:
        assert (await make_engine(cache=sqlite, **settings).read(url, **options)).source == "live"
    assert (await make_engine(cache=sqlite, count_tokens=len).read(url)).tokens == len(first.text)
    assert (await make_engine(cache=sqlite, count_tokens=lambda text: 5).read(url)).tokens == 5
    assert (await make_engine(cache=sqlite).read(url)).tokens == first.tokens


async def test_a_hit_passes_the_readers_own_policy(make_engine, site, sqlite, monkeypatch):
    resolve_names(monkeypatch, {"a.example": ["127.0.0.1"], "b.example": ["127.0.0.1"]})
    site.add("/end", "intranet secret", TEXT)
    site.add("/robots.txt", "User-agent: *\nDisallow: /end", TEXT)
    site.redirect("/", f"http://b.example:{site.port}/end")
    url = f"http://a.example:{site.port}/"
    await make_engine(cache=sqlite).read(url)
    for policy, reason in [
        (Policy(), "local_address"),
        (Policy(allow_networks=["127.0.0.1"], deny_domains=["b.example"]), "domain_denied"),
        (Policy(allow_networks=["127.0.0.1"], robots=True), "robots"),
    ]:
        assert (
            await failure_of(make_engine(cache=sqlite, policy=policy), url, stale_if_error=99)
        ).reason == reason


async def test_fixtures_never_touch_a_persistent_cache(make_engine, sqlite, tmp_path):
    transport = FixtureTransport()
    transport.add("https://a.example/", "<p>Only a fixture.</p>")
    await make_engine(cache=sqlite, transport=transport).read("https://a.example/")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", ["flipped", "swapped", "locked", "no database"])
async def test_a_broken_store_costs_a_live_fetch_and_one_log_line(make_engine, site, sqlite, caplog, damage):
    urls = [site.add(f"/{number}", f"page {number}", TEXT) for number in range(3)]
    async with make_engine(cache=sqlite) as filler:
        await filler.read_many(urls)
    with connect(sqlite) as db:
        if damage == "flipped":
            db.execute("UPDATE urlctx_v1 SET value = CAST(replace(value, 'page', 'gape') AS BLOB)")
        elif damage == "swapped":
            db.execute("UPDATE urlctx_v1 SET value = (SELECT min(value) FROM urlctx_v1)")
        elif damage == "locked":
            db.execute("BEGIN EXCLUSIVE")
        else:
            Path(sqlite.removeprefix("sqlite:")).write_bytes(b"junk" * 999)
        engine = make_engine(cache=sqlite)
        assert [(await engine.read(url, max_age=0)).text for url in urls] == ["page 0", "page 1", "page 2"]
    assert len(caplog.records) == 1
    assert engine.stats.cache_errors


def test_a_full_disk_costs_one_log_line(site, sqlite, tmp_path):
    program = """
        import logging, resource, sys, urlctx
        logging.basicConfig(stream=sys.stdout, format="%(name)s")
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        with urlctx.Client(cache=sys.argv[1], policy=urlctx.Policy(allow_networks=["127.0.0.1"])) as client:
            print({len(client.read(f"{sys.argv[2]}?{number}").text) for number in range(9)})
    """
    assert (
        run_script(tmp_path, program, sqlite, site.add("/", "x" * 50_000, TEXT)) == "urlctx.cache\n{50000}\n"
    )


async def test_redis_may_go_away_and_come_back(make_engine, site, redis_server, caplog, monkeypatch):
    monkeypatch.setattr(persistent, "_RETRY_SECONDS", 0.1)
    engine, url = make_engine(cache=redis_server.url), site.add("/", "hello", TEXT)
    await engine.read(url)
    assert (await make_engine(cache=redis_server.url).read(url)).source == "cache"
    redis_server.stop()
    assert {(await engine.read(f"{url}?{number}")).text for number in range(5)} == {"hello"}
    assert len(caplog.records) == 1
    redis_server.start()
    await asyncio.sleep(1)
    await engine.read(url + "?back")
    assert (await make_engine(cache=redis_server.url).read(url + "?back")).source == "cache"


def test_a_row_of_the_first_format_opens_whole():
    entry = decode_row("key", (Path(__file__).parent / "stored/row-v1.bin").read_bytes())
    document = entry.document
    assert (document.title, document.text, document.tokens) == ("Tides", "High water.", 3)
    assert (document.metadata.language, document.images[0].data, document.fetched_at.year) == (
        "en",
        b"png",
        2027,
    )
    assert entry.freshness.conditional_headers() == {"if-none-match": "v1"}
    assert entry.hops == (("https://a.example/", ("9.9.9.9",)),)
