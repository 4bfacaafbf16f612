"""The connect-time guard, with 127.0.0.1 allowed and a server on 127.0.0.2 that must see nothing."""

import socket

import pytest
from aiohttp import web

from tests.support import loopback_only
from tests.support.helpers import TEXT, failure_of, free_port, raw_server, resolve_names
from urlctx import ConfigError, Engine, Policy


@pytest.fixture(autouse=True)
def _forbidden_sees_nothing(forbidden):
    yield
    assert forbidden.connections == 0


async def test_the_default_policy_reads_nothing_on_this_machine(site, monkeypatch):
    resolve_names(monkeypatch, {"public.example": ["127.0.0.1"]})
    async with Engine() as engine:
        results = await engine.read_many([site.url(), f"http://public.example:{site.port}/"])
    assert [result.reason for result in results] == ["local_address"] * 2
    assert site.connections == 0


async def test_every_way_to_the_forbidden_address_is_refused(engine, site, forbidden, monkeypatch):
    resolve_names(monkeypatch, {"inside.example": ["127.0.0.2"], "twice.example": ["127.0.0.2", "127.0.0.3"]})
    hosts = ["127.0.0.2", "0x7f000002", "[::ffff:127.0.0.2]", "inside.example", "twice.example"]
    urls = []
    for number, host in enumerate(hosts):
        target = f"http://{host}:{forbidden.port}/"
        refresh = f'<meta http-equiv="refresh" content="0;url={target}">'
        urls += [target, site.redirect(f"/r{number}", target), site.add(f"/m{number}", refresh)]
    for result in await engine.read_many(urls):
        assert result.reason == "local_address"
        assert "allow_networks" in result.message


async def test_a_name_with_mixed_addresses_is_dialled_at_the_allowed_one(
    engine, site, forbidden, monkeypatch
):
    resolve_names(monkeypatch, {"mixed.example": ["127.0.0.2", "127.0.0.1"], "wiki.corp": ["127.0.0.1"]})
    site.add("/", "hello", TEXT)
    assert (await engine.read(f"http://mixed.example:{site.port}/")).text == "hello"
    assert (await engine.read(f"http://wiki.corp:{site.port}/")).text == "hello"
    assert (await failure_of(engine, f"http://mixed.example:{forbidden.port}/")).reason == "connection"


async def test_robots_txt_cannot_lead_there(engine, site, forbidden):
    site.redirect("/robots.txt", forbidden.url("/robots.txt"))
    assert (await engine.read(site.add("/", "hello", TEXT), robots=True)).text == "hello"


@pytest.mark.parametrize(
    ("target", "reason"),
    [("file:///tmp/x", "unsupported_scheme"), ("http://me:secret@127.0.0.1/?key=secret", "credentials")],
)
async def test_redirect_targets_pass_the_validator(engine, site, target, reason):
    failure = await failure_of(engine, site.redirect("/", target))
    assert failure.reason == reason
    assert "secret" not in failure.message


async def test_within_narrows_every_hop_and_cannot_widen(engine, site, monkeypatch):
    resolve_names(monkeypatch, {"a.example": ["127.0.0.1"], "b.example": ["127.0.0.1"]})
    site.add("/end", "hello", TEXT)
    site.redirect("/", f"http://b.example:{site.port}/end")
    url = f"http://a.example:{site.port}/"
    await engine.read(url)
    assert (
        await failure_of(engine, url, within=Policy(deny_domains=["b.example"]))
    ).reason == "domain_denied"
    with pytest.raises(ConfigError, match="only narrow"):
        await engine.read(url, within=Policy(allow_networks=["127.0.0.2/32"]))


@pytest.fixture
def proxy(site):
    async def relay(request):
        return web.Response(text=f"via proxy to {request.headers['Host']}")

    site.route("/page", relay)
    return site


async def test_through_a_proxy_the_resolved_address_is_judged(make_engine, proxy, monkeypatch):
    names = {
        "ok.example": ["127.0.0.1"],
        "mixed.example": ["127.0.0.1", "127.0.0.2"],
        "db.corp": ["127.0.0.2"],
    }
    resolve_names(monkeypatch, names)
    engine = make_engine(proxy=proxy.url())
    assert (await failure_of(engine, "http://mixed.example/page")).reason == "local_address"
    assert "proxy_resolves" in (await failure_of(engine, "http://unknown.example/page")).message
    assert not proxy.requests
    assert (await engine.read("http://ok.example/page")).text == "via proxy to ok.example"

    trusting = make_engine(proxy=proxy.url(), proxy_resolves=True)
    assert (await trusting.read("http://unknown.example/page")).text == "via proxy to unknown.example"
    assert (await failure_of(trusting, "http://db.corp/page")).reason == "local_address"


async def test_proxy_variables_count_only_when_asked_for(make_engine, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url())
    url = f"http://127.0.0.1:{free_port()}/page"
    assert "HTTP_PROXY is set" in (await failure_of(make_engine(), url)).message
    assert not proxy.requests
    assert (await make_engine(proxy="env").read(url)).text.startswith("via proxy")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (await failure_of(make_engine(proxy="env"), url)).reason == "connection"


async def test_a_proxy_gets_its_password_and_no_message_does(make_engine):
    heads = []
    async with raw_server(lambda head: heads.append(head) or b"HTTP/1.1 407 No\r\n\r\n") as address:
        engine = make_engine(proxy=address.replace("//", "//me:secret@"))
        failure = await failure_of(engine, "https://127.0.0.1:1/")
    assert b"Basic bWU6c2VjcmV0" in heads[0]
    assert "407" in failure.message
    assert "secret" not in failure.message


def test_the_suite_itself_cannot_look_up_a_name():
    with pytest.raises(OSError, match="loopback only"):
        socket.getaddrinfo("a.example", 80)
    assert loopback_only.attempts.pop() == "a.example"
