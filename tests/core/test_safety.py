import pytest

from tests.support.helpers import TEXT, failure_of
from urlctx import AsyncClient, ConfigError, Engine, Policy
from urlctx.testing import FixtureTransport, ScriptedModel

RTA = "RTA-5042-1996-1400-1577-RTA"
BLOCKLIST = """# A comment
127.0.0.1 localhost
0.0.0.0 hosts.example also.example # two on a line
Domains.Example.

||filter.example^$third-party
@@||nothosts.example^
7,"quoted.example",malware
https://pages.example/#/spam
bücher.example
https://www.pages.example/bad/
pages.example/view?id=7
"""


@pytest.mark.parametrize("mode", ["main", "full", "raw"])
async def test_pages_that_label_themselves_adult_are_unsafe(engine, site, mode):
    urls = [
        site.add("/rta", f'<meta name="RATING" content="{RTA}"><p>Some text.</p>'),
        site.add("/meta", '<meta name="rating" content="Adult"><p>Some text.</p>'),
        site.add("/header", "Some text.", TEXT, headers={"Rating": RTA}),
        site.add("/about", f'<meta name="rating" content="general"><p>Adult sites use the label {RTA}.</p>'),
    ]
    statuses = [result.status for result in await engine.read_many(urls, mode=mode)]
    assert statuses == ["unsafe", "unsafe", "unsafe", "success"]


async def test_the_label_counts_whatever_extracts_the_page(make_engine, site):
    engine = make_engine(extractors={"text/html": lambda payload: "anything"})
    assert (
        await failure_of(engine, site.add("/", f'<meta name="rating" content="{RTA}">'))
    ).status == "unsafe"


async def test_unsafe_content_reaches_no_model():
    transport, model = FixtureTransport(), ScriptedModel("Nothing to say.")
    transport.add("https://a.example/", '<meta name="rating" content="adult"><p>Hidden words.</p>')
    async with AsyncClient(transport=transport) as client:
        answer = await client.interactions.create(
            model=model, input="https://a.example/", tools=[{"type": "url_context"}]
        )
    assert answer.steps[1].result[0].status == "unsafe"
    assert "Hidden words" not in model.requests[0].context.prompt


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
async def test_blocklists_in_each_form(tmp_path, encoding, newline):
    (tmp_path / "list").write_text(BLOCKLIST, encoding, newline=newline)
    blocked = [
        "hosts.example",
        "also.example",
        "a.b.domains.example.",
        "filter.example",
        "xn--bcher-kva.example",
    ]
    blocked += [
        "pages.example/bad",
        "pages.example:81//%42ad/page?x",
        "pages.example/view?id=7&x",
        "hop.example",
    ]
    blocked += ["quoted.example", "pages.example/#/spam"]
    passing = ["nothosts.example", "pages.example", "pages.example/badge", "pages.example/view?id=70"]
    transport = FixtureTransport()
    transport.add("http://hop.example", status=302, headers={"Location": "http://hosts.example/"})
    for url in passing:
        transport.add(f"http://{url}", "<p>A harmless page.</p>")
    async with Engine(policy=Policy(blocklists=[tmp_path / "list"]), transport=transport) as engine:
        results = await engine.read_many(f"http://{url}" for url in blocked + passing)
    assert [result.status for result in results] == ["unsafe"] * len(blocked) + ["success"] * len(passing)
    assert len(transport.requests) == len(passing) + 1


def test_a_missing_blocklist_is_an_error_at_once():
    with pytest.raises(ConfigError, match="blocklist"):
        Engine(policy=Policy(blocklists=["no-such-file"]))


async def test_the_moderator_sees_each_url_then_the_document_and_cached_ones_again(make_engine, site):
    seen, banned = [], set()

    async def moderator(url, document):
        seen.append((url, document and document.text, len(site.requests)))
        return "banned word" if document and document.text in banned else True

    engine, end = make_engine(moderator=moderator), site.add("/end", "hello", TEXT)
    url = site.redirect("/", end)
    await engine.read(url)
    assert seen == [(url, None, 0), (end, None, 1), (end, "hello", 2)]
    banned.add("hello")
    failure = await failure_of(engine, url)
    assert (failure.status, len(site.requests)) == ("unsafe", 2)
    assert "banned word" in failure.message


@pytest.mark.parametrize("verdict", [lambda: False, lambda: None, lambda: 1 / 0])
async def test_a_moderator_fails_closed(make_engine, site, verdict):
    async def moderator(url, document):
        return verdict()

    assert (await failure_of(make_engine(moderator=moderator), site.add("/", "hi", TEXT))).reason == "unsafe"
    assert not site.requests
