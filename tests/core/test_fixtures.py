"""`urlctx.testing`, and the fixture site that it replays."""

import json

import pytest

import urlctx
from tests.support.helpers import FIXTURES, TEXT
from tests.support.site import LOOPBACK
from urlctx.testing import FixtureTransport, MissingFixture, offline

FACTS = {
    "https://kitchen.example/recipes/roast-chicken": "- 40 g soft butter",
    "https://grill.example/recipes/spatchcock-chicken": "grills for 45 minutes",
    "https://kitchen.example/ko/kimchi-jjigae": "25분 동안 끓입니다",
    "https://kitchen.example/ja/oyakodon": "中火で8分煮ます",
    "https://docs.example/guide": "| `lease` | 90 s |",
    "https://docs.example/report.pdf": "<!-- page 2 -->",
    "https://docs.example/chart.png": "240x160",
    "https://docs.example/prices.csv": "3.20",
    "https://docs.example/timetable.json": '"18:15"',
    "https://docs.example/notices.xml": "closed for painting",
    "https://docs.example/rules.txt": "Bicycles travel free",
    "https://docs.example/about.md": "crossed the harbour",
    "https://docs.example/theme.css": "padding: 0.5rem",
    "https://docs.example/fare.js": "export function fare",
    "https://docs.example/letter.rtf": "The café on board",
}


def test_every_page_of_the_fixture_site_is_read():
    with urlctx.Client(transport=FixtureTransport(FIXTURES)) as client:
        for document in client.read_many(FACTS):
            assert FACTS[document.url] in document.text
            assert "©" not in document.text


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("https://kitchen.example/ko/kimchi-jjigae의 조리 시간은?", "25분"),
        ("https://kitchen.example/ja/oyakodonの調理時間は？", "8分"),
        ("How many boats run on batteries? https://docs.example/report.pdf", "Two of the five"),
    ],
)
def test_from_a_prompt_to_a_cited_answer(url_fixtures, prompt, fact):
    with urlctx.Client() as client:
        answer = client.interactions.create(model="extractive", input=prompt, tools=[{"type": "url_context"}])
    assert [step.type for step in answer.steps] == ["url_context_call", "url_context_result", "model_output"]
    cited = [
        answer.output_text.encode()[each.start_index : each.end_index].decode() for each in answer.citations
    ]
    assert any(fact in text for text in cited)
    assert answer.usage.total_tool_use_tokens > 0


def test_replay_still_validates_and_a_missing_fixture_is_loud(url_fixtures):
    url_fixtures.add("https://a.example/", status=302, headers={"Location": "http://10.0.0.1/"})
    with urlctx.Client() as client:
        assert client.read_many(["https://a.example/"])[0].reason == "private_address"
        with pytest.raises(MissingFixture, match=r"urlctx record https://b\.example/ --into"):
            client.read_many(["https://b.example/"])


def test_offline_reaches_an_existing_client_and_leaves_no_trace(site, tmp_path):
    url = site.add("/", "live", TEXT)
    with urlctx.Client(policy=LOOPBACK, cache=f"sqlite:{tmp_path}/cache.db") as client:
        client.read(url)
        for text in ("first", "second"):
            with offline() as transport:
                transport.add(url, text, content_type="text/plain")
                assert client.read(url).text == text
        assert client.read(url).text == "live"
    assert site.hits("/") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"body": "../outside.txt"}, "not in the fixture folder"),
        ({"url": 5}, "url"),
    ],
)
def test_a_bad_fixture_names_its_file(tmp_path, change, message):
    (tmp_path / "outside.txt").write_text("private")
    (tmp_path / "site").mkdir()
    fixture = {"version": 1, "url": "https://a.example/", "status": 200} | change
    (tmp_path / "site/a.fixture.json").write_text(json.dumps(fixture))
    with pytest.raises(urlctx.ConfigError, match=rf"a\.fixture\.json.*{message}"):
        FixtureTransport(tmp_path / "site")
