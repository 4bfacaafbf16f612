"""Hostile answers, read by a process whose address space is capped at 1 GB."""

import asyncio
import gzip
import json
import sys

import brotli
import pytest
from aiohttp import web

from tests.support.helpers import FIXTURES, TEXT, run_script
from urlctx.fetch.compression import zstd

MEGABYTE = b"0123456789 abcd\n" * 65536
READ_UNDER_CAP = """
    import json, resource, sys
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    import urlctx
    policy = urlctx.Policy(allow_networks=["127.0.0.1/32"])
    with urlctx.Client(policy=policy, limits=urlctx.Limits(timeout=6)) as client:
        print(json.dumps([getattr(result, "reason", None) for result in client.read_many(sys.argv[1:])]))
"""


def streaming(chunk, count, pause=0, **headers):
    async def respond(request):
        response = web.StreamResponse(headers={"Content-Type": TEXT} | headers)
        await response.prepare(request)
        for _ in range(count):
            await response.write(chunk)
            respond.sent += 1
            await asyncio.sleep(pause)
        return response

    respond.sent = 0
    return respond


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_each_fault_gives_its_reason_and_leaves_the_other_urls_intact(site, tmp_path):
    video = streaming(b"\0\0\0\x18ftypmp42" + bytes(8000), 200, 0.02, **{"Content-Type": "video/mp4"})
    bombs = {"gzip": gzip.compress(MEGABYTE * 200, 1), "zstd": zstd.compress(MEGABYTE * 200)}
    bombs["br"] = brotli.compress(MEGABYTE * 200, quality=1)
    expected = {
        site.route("/drip", streaming(b"x", 60, 1)): "timeout",
        site.route("/declared", streaming(MEGABYTE, 40, **{"Content-Length": str(40 * 2**20)})): "too_large",
        site.route("/undeclared", streaming(MEGABYTE, 40)): "too_large",
        site.route("/video", video): "unsupported_type",
        site.add("/zip", b"PK\3\4" + bytes(9000), "application/octet-stream"): "unsupported_type",
        site.redirect("/loop", "/loop"): "too_many_redirects",
        site.add("/broken.pdf", b"%PDF-1.7\nnothing more", "application/pdf"): "unreadable",
        site.add("/report", (FIXTURES / "docs.example/report.pdf").read_bytes(), "text/html"): None,
        site.add("/chart", (FIXTURES / "docs.example/chart.png").read_bytes(), ""): None,
        site.route("/large", streaming(MEGABYTE, 30)): None,
    }
    for coding, bomb in bombs.items():
        expected[site.add(f"/{coding}", bomb, TEXT, headers={"Content-Encoding": coding})] = "too_large"
    while len(expected) < 20:
        expected[site.add(f"/{len(expected)}", "<p>An ordinary page of one sentence.</p>")] = None

    reasons = json.loads(run_script(tmp_path, READ_UNDER_CAP, *expected))

    assert dict(zip(expected, reasons, strict=True)) == expected
    assert video.sent < 200


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_twenty_names_resolve_under_the_cap(site, tmp_path):
    slow_look_ups = """
    import socket, time
    real = socket.getaddrinfo
    socket.getaddrinfo = lambda host, *rest: time.sleep(0.05) or real("127.0.0.1", *rest)"""
    site.add("/", "<p>An ordinary page of one sentence.</p>")
    urls = [f"http://site{number}.example:{site.port}/" for number in range(20)]
    assert json.loads(run_script(tmp_path, slow_look_ups + READ_UNDER_CAP, *urls)) == [None] * 20
