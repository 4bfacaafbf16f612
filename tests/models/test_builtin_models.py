import asyncio
import functools
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.interactions.pages import GRILL, KIMCHI, ROAST, URL_CONTEXT, WEATHER, image_block
from urlctx import ConfigError, ModelError
from urlctx.models import Extractive
from urlctx.testing.model import ScriptedModel


async def test_extractive_quotes_and_cites_every_source_and_says_what_it_is(interactions, pages):
    urls = [pages.roast, pages.grill, pages.korean]
    it = await interactions.create(
        input=f"How many minutes? {' '.join(urls)} {pages.missing} {pages.chart}", tools=[URL_CONTEXT]
    )
    assert it.model == "extractive"
    assert "not a language model" in it.output_text.splitlines()[0]
    assert all(fact in it.output_text for fact in (ROAST, GRILL, KIMCHI))
    assert f"Not retrieved (http_status): {pages.missing}" in it.output_text
    assert "vision model" in it.output_text
    assert {citation.url for citation in it.citations} == {*urls, pages.chart}
    assert all(c.cited_text.replace("\n> ", "\n") == c.quote for c in it.citations)


async def test_extractive_cites_each_quote_to_the_source_and_page_it_came_from(interactions, site):
    pdf = next((Path(__file__).parents[2] / "fixtures").rglob("report*.pdf"))
    urls = [site.add("/report", pdf.read_bytes(), "application/pdf")]
    urls += [site.add(f"/{name}.txt", "OK", "text/plain") for name in ("original", "mirror")]
    seen = []
    it = await interactions.create(input=" ".join(urls), tools=[URL_CONTEXT], on_result=seen.append)
    *from_pdf, original, mirror = it.citations
    assert [(c.url, c.cited_text, c.page) for c in (original, mirror)] == [
        (url, "OK", None) for url in urls[1:]
    ]
    assert from_pdf
    for citation in from_pdf:
        page = seen[0].text.split(f"<!-- page {citation.page} -->")[1].split("<!-- page")[0]
        assert citation.quote in page


async def test_extractive_says_when_it_has_no_source(interactions):
    assert "nothing to quote" in (await interactions.create(input="Hello", tools=[WEATHER])).output_text


async def test_extractive_keeps_to_max_output_tokens(interactions, pages):
    it = await interactions.create(
        input=f"{pages.roast} {pages.grill}", tools=[URL_CONTEXT], generation_config={"max_output_tokens": 40}
    )
    assert it.status == "incomplete"
    assert 0 < it.usage.total_output_tokens <= 40


@pytest.mark.parametrize(
    ("model", "fields", "named"),
    [
        ("extractive", {"response_mime_type": "application/json"}, "JSON"),
        ("extractive", {"input": ["What is this?", image_block()]}, "image"),
        (str.upper, {"input": ["What is this?", image_block()]}, "image"),
        (str.upper, {"tools": [WEATHER], "generation_config": {"tool_choice": "any"}}, "function call"),
    ],
)
async def test_a_text_model_refuses_what_it_could_only_ignore(interactions, model, fields, named):
    with pytest.raises(ConfigError, match=named):
        await interactions.create(model=model, **{"input": "Hello", **fields})


def blocking(prompt):
    return prompt.upper()


async def awaited(prompt):
    return prompt.upper()


def blocking_pieces(prompt):
    yield from prompt.upper()


async def awaited_pieces(prompt):
    for letter in prompt.upper():
        yield letter


@pytest.mark.parametrize(
    "function",
    [
        blocking,
        awaited,
        blocking_pieces,
        awaited_pieces,
        functools.partial(awaited),
        lambda text: awaited(text),
    ],
)
async def test_any_callable_is_a_model(interactions, function):
    it = await interactions.create(model=function, input="hello")
    assert (it.output_text, it.model) == ("HELLO", getattr(function, "__name__", "partial"))


async def test_a_callable_gets_the_whole_request_as_text(interactions, pages):
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return "[75]"

    first = await interactions.create(model=model, input=f"{pages.roast} {pages.chart}", tools=[URL_CONTEXT])
    await interactions.create(
        model=model,
        input="And in hours?",
        tools=[URL_CONTEXT],
        previous_interaction_id=first.id,
        system_instruction="Be brief.",
        response_format={"type": "array"},
    )
    order = ["Be brief.", "Model: [75]", ROAST, "And in hours?", '{"type": "array"}', "could not be attached"]
    assert sorted(order, key=prompts[1].index) == order


async def test_blocking_callables_run_side_by_side_off_the_loop(interactions):
    everyone = threading.Barrier(40, timeout=30)
    answers = await asyncio.gather(
        *(interactions.create(model=lambda prompt: str(everyone.wait()), input="Hi") for _ in range(40))
    )
    assert len({it.output_text for it in answers}) == 40


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda prompt: 1 / 0, "ZeroDivisionError"),
        (lambda prompt: None, "must give text"),
        (lambda prompt: next(iter([])), "StopIteration"),
        (ScriptedModel(), "no reply for call 1"),
    ],
)
async def test_a_failing_model_is_a_model_error(interactions, function, message):
    with pytest.raises(ModelError, match=message):
        await interactions.create(model=function, input="Hello")


async def test_half_a_surrogate_pair_cannot_break_the_reply(interactions):
    assert (await interactions.create(model=lambda prompt: "a\ud83c", input="Hello")).output_text == "a?"


@pytest.mark.parametrize("model", ["gpt-5", "test", "", "openai:", "nobody:model", Extractive, 5, None])
async def test_an_unknown_model_is_refused_before_any_fetch(interactions, pages, site, model):
    with pytest.raises(ConfigError, match="model"):
        await interactions.create(model=model, input=pages.roast, tools=[URL_CONTEXT])
    assert site.requests == []


async def test_a_missing_extra_is_named(interactions, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    monkeypatch.delitem(sys.modules, "urlctx.models.providers", raising=False)
    with pytest.raises(ConfigError, match=r"urlctx\[models\]"):
        await interactions.create(model="openai:gpt-5", input="Hello")


def test_importing_interactions_loads_nothing_heavy():
    script = "import sys, urlctx.interactions; print({'aiohttp', 'numpy', 'pydantic_ai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
