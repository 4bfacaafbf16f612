"""Ray Data, on a local instance that stays on loopback."""

import asyncio
import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from aiohttp import web

from tests.support.site import Site

pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="needs the ray extra")

_OFFLINE = {
    # Ray then takes the loopback address, instead of finding its own by a socket to a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ADDRESS": "local",
}
_PROGRAM = """
import json, sys, tempfile
import ray, ray._private.node
import urlctx
from urlctx.ray import read_urls

# Even with the dashboard and usage reports off, this process asks the cloud's metadata service where it is.
assert ray._private.node.Node.start_api_server
ray._private.node.Node.start_api_server = lambda *_, **__: None
assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER

with tempfile.TemporaryDirectory() as scratch:
    with ray.init(num_cpus=2, include_dashboard=False, object_store_memory=200 * 2**20, _temp_dir=scratch):
        assert ray.util.get_node_ip_address() == "127.0.0.1"
        links = ray.data.from_items([{"link": url} for url in json.load(sys.stdin)], override_num_blocks=6)
        policy, limits = urlctx.Policy(allow_networks="127.0.0.1/32"), urlctx.Limits(per_domain=1)
        rows = read_urls(links, "link", partitions=4, policy=policy, limits=limits, links=False).take_all()
with open(sys.argv[1], "w") as file:
    json.dump(rows, file, default=str)
"""


class Counter:
    """A handler that notes the most requests that it had at once."""

    def __init__(self):
        self.now = self.most = 0

    async def __call__(self, request):
        self.now += 1
        self.most = max(self.most, self.now)
        await asyncio.sleep(0.05)
        self.now -= 1
        page = f"<title>Notice</title><p>This is <a href='/'>notice</a> number {request.query['n']}.</p>"
        return web.Response(text=page, content_type="text/html")


def test_a_dataset_of_urls_becomes_documents_politely(site, forbidden, tmp_path):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private", "text/plain")
    failing = {
        site.url("/missing"): "http_status",
        site.url("/private"): "robots",
        forbidden.url(): "local_address",
        "": "invalid_url",
    }
    with Site() as other:
        counters = {site: Counter(), other: Counter()}
        bases = [server.route("/notice", counter) for server, counter in counters.items()]
        good = {f"{base}?n={n}": f"This is notice number {n}." for n in range(12) for base in bases}
        urls = [*good, *failing, next(iter(good))]
        run = subprocess.run(
            [sys.executable, "-c", _PROGRAM, tmp_path / "rows.json"],
            input=json.dumps([url or None for url in urls]),
            env=os.environ | _OFFLINE,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stderr

    rows = json.loads((tmp_path / "rows.json").read_text())
    assert sorted(row["url"] for row in rows) == sorted(urls)
    assert {row["url"]: row["text"] for row in rows if row["status"] == "success"} == good
    assert {row["url"]: row["reason"] for row in rows if row["status"] == "error"} == failing
    assert [counter.most for counter in counters.values()] == [1, 1]
    assert [server.hits("/robots.txt") for server in counters] == [1, 1]
    assert forbidden.connections == 0
