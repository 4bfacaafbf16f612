import asyncio
import random
import time
from collections import Counter
from itertools import pairwise

import pytest
from aiohttp import web

from tests.support.helpers import TEXT, failure_of, resolve_names
from tests.support.site import Site
from urlctx import Limits, Policy
from urlctx.fetch.slots import FairSlots
from urlctx.urls.parse import parse_url
from urlctx.urls.sites import site_of


class Crowd:
    """A handler that notes how many requests it holds at once, and when each came."""

    def __init__(self, seconds):
        self.seconds, self.now, self.most, self.arrivals = seconds, 0, 0, []

    async def __call__(self, request):
        self.arrivals.append(time.monotonic())
        self.now += 1
        self.most = max(self.most, self.now)
        await asyncio.sleep(self.seconds)
        self.now -= 1
        return web.Response(text="done")


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("www.example.com", "example.com"),
        ("a.b.example.co.uk", "example.co.uk"),
        ("me.github.io", "me.github.io"),
        ("a.b.example", "b.example"),
        ("9.9.9.9:81", "9.9.9.9:81"),
    ],
)
def test_sites_are_registrable_domains(host, site):
    assert site_of(parse_url(f"https://{host}/")) == site


async def test_subdomains_share_a_limit_and_queueing_is_off_the_clock(make_engine, site, monkeypatch):
    hosts = [f"host{number}.example.com" for number in range(16)]
    resolve_names(monkeypatch, dict.fromkeys(hosts, ("127.0.0.1",)))
    site.route("/", crowd := Crowd(0.3))
    engine = make_engine(limits=Limits(per_domain=2, timeout=2))
    results = await asyncio.gather(*(engine.read(f"http://{host}:{site.port}/") for host in hosts))
    assert crowd.most == 2
    assert max(result.timings.queue for result in results) > 2


async def test_the_overall_limit_holds_across_sites(make_engine, site, monkeypatch):
    hosts = [f"site{number}.example" for number in range(12)]
    resolve_names(monkeypatch, dict.fromkeys(hosts, ("127.0.0.1",)))
    site.route("/", crowd := Crowd(0.1))
    await make_engine(limits=Limits(concurrency=3)).read_many(f"http://{host}:{site.port}/" for host in hosts)
    assert crowd.most == 3


async def test_a_slow_site_does_not_starve_another(make_engine, site):
    with Site() as slow:
        urls = [f"{slow.route('/', Crowd(30))}?{number}" for number in range(300)] + [
            site.add("/", "quick", TEXT)
        ]
        results = make_engine(limits=Limits(concurrency=4, per_domain=2)).stream(urls)
        assert (await anext(results)).text == "quick"
        await results.aclose()


async def test_a_429_holds_back_the_sites_other_urls(make_engine, site):
    refusals = []

    async def busy_once(request):
        refusals.append(time.monotonic())
        return (
            web.Response(status=429, headers={"Retry-After": "1"})
            if len(refusals) == 1
            else web.Response(text="ok")
        )

    crowd = Crowd(0)
    urls = [site.route("/busy", busy_once), site.route("/other", crowd)]
    results = await make_engine(limits=Limits(per_domain=1)).read_many(urls)
    assert {result.status for result in results} == {"success"}
    assert crowd.arrivals[0] - refusals[0] >= 0.99


async def test_robots_txt_is_fetched_once_and_obeyed_on_every_hop(make_engine, site):
    site.add(
        "/robots.txt", "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: URLCTX\nDisallow: /*.csv$\n", TEXT
    )
    urls = [
        site.add("/open", "fine", TEXT),
        site.add("/a.csv", "a,b", "text/csv"),
        site.redirect("/r", "/a.csv"),
    ]
    results = await make_engine(policy=Policy(allow_networks=["127.0.0.1"], robots=True)).read_many(urls)
    assert [getattr(result, "reason", None) for result in results] == [None, "robots", "robots"]
    assert (site.hits("/robots.txt"), site.hits("/a.csv")) == (1, 0)


async def test_robots_txt_is_not_asked_for_by_default_or_when_turned_off(make_engine, site):
    url = site.add("/", "fine", TEXT)
    await make_engine().read(url)
    await make_engine(policy=Policy(allow_networks=["127.0.0.1"], robots=False)).read(url, robots=True)
    assert site.hits("/robots.txt") == 0


async def test_a_missing_robots_txt_allows_and_a_failing_one_forbids(make_engine, site):
    url = site.add("/", "fine", TEXT)
    assert (await make_engine().read(url, robots=True)).text == "fine"
    site.add("/robots.txt", status=500)
    failure = await failure_of(make_engine(), url, robots=True)
    assert (failure.reason, failure.retryable) == ("robots", True)


async def test_a_crawl_delay_spaces_requests_off_the_clock(make_engine, site):
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 0.5", TEXT)
    url = site.route("/", crowd := Crowd(0))
    engine = make_engine(limits=Limits(timeout=1.5))
    results = await engine.read_many([f"{url}?{number}" for number in range(5)], robots=True)
    assert {result.status for result in results} == {"success"}
    assert min(later - earlier for earlier, later in pairwise(crowd.arrivals)) > 0.25


async def test_a_redirect_gives_up_its_slot_to_the_next_sites_robots_txt(make_engine, site):
    with Site() as other:
        url = site.redirect("/", other.add("/", "arrived", TEXT))
        engine = make_engine(limits=Limits(concurrency=1))
        assert (await asyncio.wait_for(engine.read(url, robots=True), 20)).text == "arrived"


async def test_many_slow_sites_leave_room_for_another(make_engine, site, monkeypatch):
    hosts = [f"site{number}.example" for number in range(15)]
    resolve_names(monkeypatch, dict.fromkeys(hosts, ("127.0.0.1",)))
    site.route("/slow", Crowd(60))
    urls = [f"http://{host}:{site.port}/slow?{number}" for host in hosts for number in range(12)]
    results = make_engine().stream([*urls, site.add("/", "quick", TEXT)])
    assert (await anext(results)).text == "quick"
    await results.aclose()


async def test_slots_hold_their_bounds_and_survive_cancellation():
    rng, slots, held = random.Random(5), FairSlots(8, 3), Counter()

    async def use(site):
        await slots.acquire(site)
        held[site] += 1
        try:
            assert held[site] <= 3
            assert held.total() <= 8
            for _ in range(rng.randrange(4)):
                await asyncio.sleep(0)
        finally:
            held[site] -= 1
            slots.release(site)

    tasks = [asyncio.ensure_future(use(rng.choice("abcdef"))) for _ in range(600)]
    for task in rng.sample(tasks, 200):
        await asyncio.sleep(0)
        task.cancel()
    outcomes = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 20)
    assert all(outcome is None or isinstance(outcome, asyncio.CancelledError) for outcome in outcomes)
    await asyncio.wait_for(asyncio.gather(*map(slots.acquire, "stuvwxyz")), 20)
