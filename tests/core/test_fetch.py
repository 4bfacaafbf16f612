import asyncio
import gzip
import random
import socket
import ssl
import struct
import zlib

import brotli
import pytest
import trustme
from aiohttp import web

from tests.support.helpers import TEXT, failure_of, free_port, raw_server, resolve_names
from tests.support.site import Site
from urlctx import ConfigError, Engine, Limits, Policy, ReadError
from urlctx.fetch.compression import decompressed, zstd
from urlctx.testing import FixtureTransport

BODY = "".join(f"line {number * 7919 % 10007}\n" for number in range(3000)).encode()
CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "Deflate": lambda data: zlib.compress(data, wbits=-15),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}
CHALLENGE = """<title>Just a moment...</title><h1>Checking your browser before accessing the site.</h1>
<noscript>Enable JavaScript and cookies to continue</noscript>
<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script>"""


async def test_a_document_says_where_it_came_from(engine, site):
    site.add("/end", "<title>Tides</title><p>High water is at noon.</p>")
    document = await engine.read(site.redirect("/start", "end") + "#top")
    assert (document.url, document.final_url) == (site.url("/start#top"), site.url("/end"))
    assert (document.title, document.text) == ("Tides", "High water is at noon.")
    assert (document.source, document.media_type) == ("live", "text/html")
    assert document.tokens > 0
    assert document.timings.total >= document.timings.fetch + document.timings.extract > 0
    assert site.requests[0].headers["User-Agent"].startswith("urlctx/")
    assert site.connections == 1


@pytest.mark.parametrize("coding", CODINGS)
async def test_compressed_bodies_are_read_whole_or_not_at_all(engine, site, coding):
    packed, headers = CODINGS[coding](BODY), {"Content-Encoding": coding}
    assert (
        await engine.read(site.add("/", packed, TEXT, headers=headers))
    ).text.strip() == BODY.decode().strip()
    for path, damaged in (("/cut", packed[: len(packed) // 2]), ("/corrupt", b"\x1f" + b"\xff" * 99)):
        assert (
            await failure_of(engine, site.add(path, damaged, TEXT, headers=headers))
        ).reason == "connection"


@pytest.mark.parametrize("coding", CODINGS)
async def test_decompression_does_not_depend_on_how_bytes_arrive(coding):
    rng = random.Random(4)
    for _ in range(15):
        parts = [rng.choice([BODY, b"\0" * 900_000, b"x"]) for _ in range(rng.randint(1, 3))]
        several = coding in ("gzip", "zstd")
        packed = b"".join(map(CODINGS[coding], parts)) if several else CODINGS[coding](b"".join(parts))

        async def arrive(rest=packed):
            while rest:
                size = rng.choice([1, 7, 500, 100_000])
                yield rest[:size]
                rest = rest[size:]

        assert b"".join([piece async for piece in decompressed(arrive(), coding)]) == b"".join(parts)


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 99\r\n\r\nshort",
        b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nshort\r\n",
        b"HTTP/1.1 206 Partial\r\nContent-Range: bytes 0-4/99\r\nContent-Length: 5\r\n\r\nshort",
        b"SSH-2.0-server\r\n\r\n",
        b"",
    ],
)
async def test_a_broken_answer_is_a_connection_failure(engine, answer):
    async with raw_server(answer) as url:
        failure = await failure_of(engine, url + "?key=secret")
    assert (failure.reason, failure.retryable) == ("connection", True)
    assert "secret" not in failure.message


@pytest.mark.parametrize(
    ("status", "body", "headers", "reason", "retryable"),
    [
        (
            404,
            "<h1>Lost?</h1><p>Try our popular pages, or search the whole site.</p>",
            {},
            "http_status",
            False,
        ),
        (500, "<h1>Sorry</h1>", {}, "http_status", True),
        (403, "<h1>403 Forbidden</h1>", {}, "http_status", False),
        (302, "", {}, "http_status", False),
        (304, "", {}, "http_status", False),
        (401, "", {}, "login_required", False),
        (402, "", {}, "paywall", False),
        (403, CHALLENGE, {}, "bot_challenge", False),
        (503, CHALLENGE, {}, "bot_challenge", False),
        (429, "", {"X-Vercel-Mitigated": "challenge"}, "bot_challenge", False),
        (202, "", {"X-Amzn-Waf-Action": "challenge"}, "bot_challenge", False),
        (429, "", {"Retry-After": "3600"}, "http_status", True),
    ],
)
async def test_an_error_page_is_not_the_page(engine, site, status, body, headers, reason, retryable):
    failure = await failure_of(engine, site.add("/", body, status=status, headers=headers))
    assert (failure.reason, failure.http_status, failure.retryable) == (reason, status, retryable)
    assert failure.status == ("paywall" if reason == "paywall" else "error")
    assert site.hits("/") == 1


async def test_walls_behind_a_200(engine, site):
    site.add(
        "/login", '<h1>Sign in</h1><form><input name="user"><input type="password"><button>Go</button></form>'
    )
    urls = [site.add("/check", CHALLENGE), site.redirect("/account", "/login"), site.add("/none", status=204)]
    assert [result.reason for result in await engine.read_many(urls)] == [
        "bot_challenge",
        "login_required",
        "empty",
    ]


@pytest.mark.parametrize(("status", "wait"), [(429, "0"), (503, "Mon, 01 Jan 2001 00:00:00 GMT")])
async def test_retries_are_made_when_asked_for_and_bounded(engine, site, status, wait):
    async def busy_once(request):
        busy = site.hits("/once") == 1
        return (
            web.Response(status=status, headers={"Retry-After": wait}) if busy else web.Response(text="now")
        )

    assert (await engine.read(site.route("/once", busy_once))).text == "now"
    failure = await failure_of(engine, site.add("/always", status=status, headers={"Retry-After": wait}))
    assert (failure.http_status, site.hits("/always")) == (status, 3)


async def test_a_reset_keep_alive_connection_is_retried(engine, site):
    async def reset_twice(request):
        if site.hits("/flaky") <= 2:
            request.transport.abort()
        return web.Response(text="at last")

    await engine.read(site.add("/first", "warm", TEXT))
    assert (await engine.read(site.route("/flaky", reset_twice))).text == "at last"


async def test_cookies_serve_one_read_and_netrc_none(engine, site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))

    async def gate(request):
        if request.headers.get("Cookie") == "pass=a/b=":
            return web.Response(text="inside")
        return web.Response(status=302, headers={"Location": "/", "Set-Cookie": "pass=a/b=; Path=/"})

    assert (await engine.read(site.route("/", gate))).text == "inside"
    await engine.read(site.add("/later", "hello", TEXT))
    assert not {"Cookie", "Authorization"} & set(site.requests[-1].headers)


@pytest.mark.parametrize(
    ("sent", "asked"), [("/東 京".encode(), b"/%E6%9D%B1%20%E4%BA%AC"), (b"/\xe9", b"/%E9")]
)
async def test_a_location_keeps_its_bytes(engine, sent, asked):
    def answer(head):
        if head.split()[1] == asked:
            return b'HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nETag: "\xff"\r\n\r\nfound'
        return b"HTTP/1.1 301 Moved\r\nConnection: close\r\nLocation: " + sent + b"\r\n\r\n"

    async with raw_server(answer) as url:
        assert (await engine.read(url)).text == "found"


async def test_redirects_and_refreshes_share_one_limit(make_engine, site):
    site.add("/0", "end", TEXT)
    site.add("/1", '<meta http-equiv="refresh" content="0; url=/0">')
    engine = make_engine(limits=Limits(max_redirects=2))
    assert (await engine.read(site.redirect("/2", "/1"))).text == "end"
    assert (await failure_of(engine, site.redirect("/3", "/2"))).reason == "too_many_redirects"


async def test_a_34_kb_header_is_read(engine, site):
    assert (await engine.read(site.add("/", "fine", TEXT, headers={"Link": "x" * 34_000}))).text == "fine"


async def test_a_sites_own_markdown_is_used_for_the_main_content(engine, site):
    async def negotiate(request):
        if request.headers["Accept"].startswith("text/markdown"):
            return web.Response(text="From *Markdown*.", content_type="text/markdown")
        return web.Response(text="<p>From HTML.</p>", content_type="text/html")

    assert (await engine.read(site.route("/", negotiate))).text == "From *Markdown*."
    assert (await engine.read(site.url(), mode="raw")).text == "<p>From HTML.</p>"


async def test_github_pages_are_read_from_their_raw_files():
    raw, transport = "https://raw.githubusercontent.com/org/tool", FixtureTransport()
    transport.add(f"{raw}/main/src/a.py", "print(1)", content_type="text/plain")
    transport.add(f"{raw}/HEAD/README.md", status=404)
    transport.add(f"{raw}/HEAD/README.rst", "The readme", content_type="text/plain")
    transport.add("https://github.com/org/tool", "<p>The page itself.</p>")
    async with Engine(transport=transport) as engine:
        assert (
            await engine.read("https://github.com/org/tool/blob/main/src/a.py?plain=1#L1")
        ).text == "print(1)"
        assert (await engine.read("https://github.com/org/tool/")).text == "The readme"
    async with Engine(transport=transport, policy=Policy(allow_domains=["github.com"])) as engine:
        assert (await engine.read("https://github.com/org/tool")).text == "The page itself."


async def test_unreachable_sites(engine, monkeypatch):
    resolve_names(monkeypatch, {})
    results = await engine.read_many(["https://nowhere.example/", f"http://127.0.0.1:{free_port()}/"])
    assert [(result.reason, result.retryable) for result in results] == [("dns", False), ("connection", True)]


async def test_tls_is_verified_against_the_given_authority(make_engine, monkeypatch):
    resolve_names(monkeypatch, {"other.example": ["127.0.0.1"]})
    authority = trustme.CA()
    serving, trusting = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.configure_trust(trusting)
    with Site(ssl=serving) as secure:
        url = secure.add("/", "secret page", TEXT)
        assert (await failure_of(make_engine(), url)).reason == "tls"
        engine = make_engine(ssl=trusting)
        assert (await engine.read(url)).text == "secret page"
        assert (await failure_of(engine, f"https://other.example:{secure.port}/")).reason == "tls"
        await engine.aclose()
    trusting.check_hostname = False
    with pytest.raises(ConfigError, match="verifies"):
        Engine(ssl=trusting)


async def test_the_deadline_spans_all_hops(make_engine, site):
    async def slow_hop(request):
        await asyncio.sleep(0.2)
        return web.Response(status=302, headers={"Location": "/"})

    with pytest.raises(ReadError, match="timeout"):
        await make_engine(limits=Limits(timeout=0.5)).read(site.route("/", slow_hop))
    assert site.hits("/") <= 3


async def test_the_size_limit_is_exact(make_engine, site):
    engine = make_engine(limits=Limits(max_bytes=1000))
    assert len((await engine.read(site.add("/fits", "x" * 1000, TEXT))).text) == 1000
    assert (await failure_of(engine, site.add("/over", "x" * 1001, TEXT))).reason == "too_large"


async def test_a_body_without_a_length_is_not_ended_by_a_reset(engine):
    async def reset_halfway(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nThe first half of")
        await asyncio.sleep(0.1)
        writer.get_extra_info("socket").setsockopt(
            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
        )
        writer.transport.abort()

    async with await asyncio.start_server(reset_halfway, "127.0.0.1", 0) as server:
        failure = await failure_of(engine, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
    assert failure.reason == "connection"


async def test_a_refresh_header_is_followed(engine, site):
    site.add("/end", "arrived", TEXT)
    assert (
        await engine.read(site.add("/", "Moving on", headers={"Refresh": "0; URL='/end'"}))
    ).text == "arrived"
