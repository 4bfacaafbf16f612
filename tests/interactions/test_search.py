import asyncio
import json
from types import SimpleNamespace

import pytest

from tests.interactions.pages import ROAST, SEARCH, URL_CONTEXT, WEATHER, article, statuses, step_types
from urlctx import ConfigError
from urlctx.interactions import Interactions, SearchError, SearXNG
from urlctx.models import FunctionCall
from urlctx.testing.model import ScriptedModel


def searxng(site, *urls):
    site.add("/searx/search", json.dumps({"results": [{"url": url} for url in urls]}), "application/json")
    return site.url("/searx/")


async def test_searxngs_pages_are_read_and_cited(engine, site, pages):
    interactions = Interactions(engine, search=searxng(site, pages.roast))
    it = await interactions.create(
        model=ScriptedModel(ROAST),
        input=f"!!g :fr How long & how hot, unlike {pages.grill}?token=secret",
        tools=[SEARCH, URL_CONTEXT],
    )
    assert step_types(it)[:4] == [
        "google_search_call",
        "google_search_result",
        "url_context_call",
        "url_context_result",
    ]
    assert it.steps[1].result[0].urls == [pages.roast]
    assert list(statuses(it).values()) == ["success", "success"]
    assert [citation.url for citation in it.citations] == [pages.roast]
    assert dict(site.requests[0].query) == {"q": "g fr How long & how hot, unlike", "format": "json"}


async def test_each_kind_of_backend(engine, pages):
    async def later(query):
        return [SimpleNamespace(url=pages.roast)]

    def one_by_one(query):
        yield pages.roast

    for search in (
        lambda query: [pages.roast],
        lambda query: ({"url": pages.roast, "title": "Roast"},),
        later,
        one_by_one,
        SimpleNamespace(search=later),
    ):
        it = await Interactions(engine, search=search).create(input="chicken", tools=[SEARCH])
        assert statuses(it) == {pages.roast: "success"}


async def test_search_without_a_backend_is_a_clear_error(interactions):
    with pytest.raises(ConfigError, match="needs a search backend"):
        await interactions.create(input="chicken", tools=[SEARCH], stream=True)


async def test_search_alone_does_not_read_the_inputs_urls(engine, pages, site):
    it = await Interactions(engine, search=lambda query: []).create(
        input=f"See {pages.roast}", tools=[SEARCH]
    )
    assert step_types(it) == ["google_search_call", "google_search_result", "model_output"]
    assert site.requests == []


async def test_hits_fill_only_the_room_that_the_users_urls_leave(engine, site):
    hits, own = (
        [site.url(f"/{kind}{n}") for n in range(count)] for kind, count in (("hit", 30), ("own", 18))
    )
    interactions = Interactions(engine, search=lambda query: [own[0], *hits])
    it = await interactions.create(input="Compare " + " ".join(own), tools=[URL_CONTEXT, SEARCH])
    assert list(statuses(it)) == own + hits[:2]
    it = await interactions.create(input="Compare", tools=[SEARCH])
    assert list(statuses(it)) == [own[0], *hits[:4]]


async def test_hits_meet_the_policy_and_robots_txt(engine, site, pages, forbidden):
    site.add("/robots.txt", "User-agent: *\nDisallow: /grill\nDisallow: /kimchi", "text/plain")
    refused = [forbidden.add("/", article("Secret", ROAST)), 'javascript:alert("<b>")']
    more = [site.add(f"/{n}", article("More", ROAST)) for n in range(5)]
    interactions = Interactions(engine, search=lambda query: [*refused, pages.grill, *more])
    it = await interactions.create(input=f"Compare {pages.korean}", tools=[URL_CONTEXT, SEARCH])
    reasons = [item.reason for item in it.steps[3].result]
    assert reasons == [None, "local_address", "unsupported_scheme", "robots", None, None, None, None]
    assert "javascript" not in it.steps[1].result[0].search_suggestions
    assert (forbidden.connections, site.hits("/grill")) == (0, 0)


async def test_found_pages_stay_for_later_turns_and_a_function_result_searches_nothing(engine, pages):
    answers = {"roast": [pages.roast], "grill": [pages.grill]}
    interactions = Interactions(engine, search=answers.pop)
    common = {"model": ScriptedModel(FunctionCall("get_weather"), "A.", "B."), "tools": [SEARCH, WEATHER]}
    first = await interactions.create(input="roast", **common)
    result = {"type": "function_result", "call_id": first.steps[-1].id, "result": "grill"}
    second = await interactions.create(input=[result], previous_interaction_id=first.id, **common)
    third = await interactions.create(input="grill", previous_interaction_id=second.id, **common)
    assert (list(statuses(second)), list(statuses(third))) == ([pages.roast], [pages.grill, pages.roast])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 403}, "search.formats"),
        ({"status": 302, "headers": {"Location": "/elsewhere"}}, "HTTP 302"),
        ({"body": "<html>"}, "JSON"),
        ({"body": '{"results": [], "unresponsive_engines": [["brave", "timeout"]]}'}, "brave"),
        ({"body": " " * 5 * 2**20}, "larger"),
    ],
)
async def test_a_failing_searxng_fails_the_interaction(engine, site, reply, message):
    site.add("/search", **reply)
    with pytest.raises(SearchError, match=message):
        await Interactions(engine, search=site.url()).create(input="chicken", tools=[SEARCH])


async def test_a_silent_searxng_times_out(site):
    site.route("/search", lambda request: asyncio.Event().wait())
    with pytest.raises(SearchError, match="did not answer"):
        await SearXNG(site.url("/search"), timeout=0.05).search("chicken")


@pytest.mark.parametrize("search", [lambda query: 1 / 0, lambda query: [3], lambda query: None])
async def test_a_failing_callable_fails_the_interaction(engine, search):
    with pytest.raises(SearchError):
        await Interactions(engine, search=search).create(input="chicken", tools=[SEARCH])


@pytest.mark.parametrize("search", ["searx.example", "", 7])
def test_a_bad_backend_is_refused_at_once(engine, search):
    with pytest.raises(ConfigError, match="SearXNG address"):
        Interactions(engine, search=search)
