import asyncio
import json
import random

import pytest

from tests.interactions.pages import (
    GRILL,
    KIMCHI,
    ROAST,
    URL_CONTEXT,
    article,
    image_block,
    statuses,
    step_types,
)
from urlctx import Citation, Document, Failure, ModelError, TooManyUrls
from urlctx.context.index import index_of
from urlctx.interactions import DEFAULT_MAX_TOKENS, InvalidRequest
from urlctx.interactions.annotations import annotate
from urlctx.interactions.usage import apportion
from urlctx.models import Finish
from urlctx.testing.model import ScriptedModel


async def test_a_question_costs_one_model_call_and_comes_back_cited(interactions, pages):
    model = ScriptedModel(f"{ROAST} {GRILL} Penguins dislike algebra.")
    it = await interactions.create(
        model=model, input=f"Compare {pages.roast} and {pages.grill}", tools=[URL_CONTEXT]
    )

    call, result, output = it.steps
    assert step_types(it) == ["url_context_call", "url_context_result", "model_output"]
    assert (it.status, it.model) == ("completed", "scripted")
    assert call.arguments.urls == [pages.roast, pages.grill]
    assert result.call_id == call.id
    assert output.content[0].annotations == it.citations
    assert [(c.url, c.cited_text) for c in it.citations] == [(pages.roast, ROAST), (pages.grill, GRILL)]
    (request,) = model.requests
    assert ROAST in request.prompt
    assert GRILL in request.prompt
    assert (
        json.loads(json.dumps(it.to_dict()))["steps"][2]["content"][0]["annotations"][0]["type"]
        == "url_citation"
    )


async def test_a_failed_url_is_reported_told_to_the_model_and_never_cited(
    interactions, pages, site, forbidden
):
    paid, private = site.add("/paid", "Subscribe", status=402), forbidden.add("/", article("Secret", ROAST))
    model, seen = ScriptedModel(ROAST), []
    urls = [pages.missing, paid, private, pages.roast]
    it = await interactions.create(
        model=model, input=" ".join(urls), tools=[URL_CONTEXT], on_result=seen.append
    )

    assert list(statuses(it).items()) == list(
        zip(urls, ["error", "paywall", "error", "success"], strict=True)
    )
    assert (it.steps[1].result[0].reason, it.steps[1].result[0].http_status) == ("http_status", 404)
    assert [type(result) for result in seen] == [Failure, Failure, Failure, Document]
    assert model.requests[0].prompt.count("[not retrieved") == 3
    assert {citation.url for citation in it.citations} == {pages.roast}
    assert forbidden.connections == 0


@pytest.mark.parametrize("tools", [None, []])
async def test_nothing_is_read_without_the_tool(interactions, pages, site, tools):
    model = ScriptedModel("Hello.")
    it = await interactions.create(model=model, input=f"Read {pages.roast}", tools=tools)
    assert step_types(it) == ["model_output"]
    assert model.requests[0].prompt == f"Read {pages.roast}"
    assert (site.requests, it.usage.total_tool_use_tokens) == ([], 0)


async def test_a_question_without_urls_has_no_tool_steps(interactions):
    it = await interactions.create(model=ScriptedModel("Four."), input="Two and two?", tools=[URL_CONTEXT])
    assert step_types(it) == ["model_output"]


@pytest.mark.parametrize("stream", [False, True])
async def test_too_many_urls_is_raised_by_create_before_any_fetch(interactions, site, stream):
    with pytest.raises(TooManyUrls):
        await interactions.create(
            input=" ".join(site.url(f"/{n}") for n in range(21)), tools=[URL_CONTEXT], stream=stream
        )
    assert site.connections == 0


async def test_an_unsafe_page_reaches_no_model(interactions, site):
    url = site.add("/adult", article("Late show", ROAST), headers={"Rating": "RTA-5042-1996-1400-1577-RTA"})
    model = ScriptedModel("I cannot say.")
    it = await interactions.create(model=model, input=url, tools=[URL_CONTEXT])
    assert statuses(it) == {url: "unsafe"}
    assert "oven" not in model.requests[0].prompt
    assert it.usage.total_tool_use_tokens == 0


async def test_offsets_are_utf8_bytes_with_characters_beside_them(interactions, pages):
    model = ScriptedModel(f"좋은 질문이에요 🍲. {KIMCHI}")
    it = await interactions.create(model=model, input=f"{pages.korean} 요약해 줘", tools=[URL_CONTEXT])
    (citation,) = it.citations
    assert it.output_text.encode()[citation.start_index : citation.end_index].decode() == KIMCHI
    assert it.output_text[citation.start_char : citation.end_char] == citation.cited_text == KIMCHI


def test_byte_offsets_select_the_same_text_for_any_spans():
    rng = random.Random(5)
    for _ in range(300):
        answer = "".join(rng.choices("a é한🍲\n", k=rng.randrange(40)))
        spans = [sorted(rng.choices(range(len(answer) + 1), k=2)) for _ in range(rng.randrange(5))]
        citations = [Citation(url="u", title="t", start=start, end=end, quote="q") for start, end in spans]
        for (start, end), note in zip(spans, annotate(answer, citations), strict=True):
            assert answer.encode()[note.start_index : note.end_index].decode() == answer[start:end]


async def test_twenty_large_pages_stay_within_the_default_budget(interactions, site):
    def report(number):
        return "\n\n".join(
            f"Depot {number} shipped {line} crates of pears in week {line}." for line in range(900)
        )

    urls = [site.add(f"/{number}.txt", report(number), "text/plain") for number in range(20)]
    model = ScriptedModel("Many.", "Fewer.")
    it = await interactions.create(model=model, input="Summarise " + " ".join(urls), tools=[URL_CONTEXT])
    assert sum(item.tokens for item in it.steps[1].result) > 5 * DEFAULT_MAX_TOKENS
    assert it.usage.total_tool_use_tokens <= DEFAULT_MAX_TOKENS
    assert all(f"Depot {number} " in model.requests[0].prompt for number in range(20))

    it = await interactions.create(model=model, input=urls[0], tools=[{**URL_CONTEXT, "max_tokens": 500}])
    assert 0 < it.usage.total_tool_use_tokens <= 500


async def test_usage_separates_prompt_from_fetched_content_by_modality(interactions, pages):
    model = ScriptedModel("A red chart.")
    question = [{"type": "text", "text": f"{pages.roast} {pages.chart}"}, image_block()]
    usage = (await interactions.create(model=model, input=question, tools=[URL_CONTEXT])).usage

    context = model.requests[0].context
    fetched = {item.modality: item.tokens for item in usage.tool_use_tokens_by_modality}
    assert fetched == {"image": context.images[0].tokens, "text": context.tokens - context.images[0].tokens}
    assert [item.modality for item in usage.input_tokens_details] == ["TEXT", "IMAGE"]
    assert usage.total_tokens == usage.input_tokens + usage.tool_use_input_tokens + usage.output_tokens
    assert usage.estimated
    assert len(model.requests[0].messages[0].images) == 2


async def test_a_providers_counts_are_kept_exactly(interactions, pages):
    model = ScriptedModel(["Done.", Finish(input_tokens=1001, output_tokens=7, thought_tokens=30)])
    usage = (await interactions.create(model=model, input=pages.roast, tools=[URL_CONTEXT])).usage
    assert usage.total_input_tokens + usage.total_tool_use_tokens == 1001
    assert min(usage.total_input_tokens, usage.total_tool_use_tokens) > 0
    assert (usage.thoughts_tokens, usage.total_tokens, usage.estimated) == (30, 1038, False)


def test_shares_add_up_and_nothing_is_given_to_what_was_absent():
    rng = random.Random(2)
    for _ in range(500):
        total, weights = rng.randrange(10**6), [1, *(rng.choice([0, rng.randrange(9999)]) for _ in range(3))]
        shares = apportion(total, weights)
        assert sum(shares) == total
        assert all(
            share >= 0 if weight else share == 0 for share, weight in zip(shares, weights, strict=True)
        )


async def test_domain_lists_narrow_every_hop(interactions, pages, site):
    hop = site.redirect("/hop", f"http://localhost:{site.port}/roast")
    for narrowing in ({"allowed_domains": ["127.0.0.1"]}, {"blocked_domains": ["localhost"]}):
        it = await interactions.create(input=f"{hop} {pages.grill}", tools=[URL_CONTEXT | narrowing])
        assert [item.reason for item in it.steps[1].result] == ["domain_denied", None]
    assert site.hits("/roast") == 0


async def test_max_age_zero_reads_afresh(interactions, pages, site):
    for tool in (URL_CONTEXT, URL_CONTEXT, {**URL_CONTEXT, "max_age": 0}):
        await interactions.create(input=pages.roast, tools=[tool])
    assert site.hits("/roast") == 2


async def test_an_answer_cut_by_the_token_limit_is_incomplete(interactions):
    it = await interactions.create(
        model=ScriptedModel(["Once upon", Finish(truncated=True)]), input="A story"
    )
    assert (it.status, it.output_text) == ("incomplete", "Once upon")


SCHEMA = {"type": "object", "properties": {"minutes": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("fields", "schema"),
    [
        ({"response_format": {"type": "text", "mime_type": "application/json", "schema": SCHEMA}}, SCHEMA),
        ({"response_format": [{"type": "text", "mimeType": "application/json", "schema": SCHEMA}]}, SCHEMA),
        ({"response_format": SCHEMA, "response_mime_type": "application/json"}, SCHEMA),
        ({"response_format": {"type": "text", "mime_type": "application/json"}}, {}),
        ({"response_mime_type": "application/json"}, {}),
        ({"response_format": {"type": "text", "mime_type": "text/plain"}}, None),
    ],
)
async def test_each_spelling_of_a_json_format(interactions, fields, schema):
    model = ScriptedModel('{"minutes": 75}')
    await interactions.create(model=model, input="How long?", **fields)
    assert model.requests[0].json_schema == schema


async def test_json_loses_its_fence_and_prose_in_its_place_is_an_error(interactions):
    model = ScriptedModel(["\n", "``", '`json\n{"minutes": 75}\n```\n'], "About an hour.")
    it = await interactions.create(model=model, input="How long?", response_format=SCHEMA)
    assert it.output_text == '{"minutes": 75}'
    with pytest.raises(ModelError, match="asked for JSON"):
        await interactions.create(model=model, input="How long?", response_format=SCHEMA)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"background": True}, "background"),
        ({"agent": "deep-research"}, "agent"),
        ({"safety_settings": [{}]}, "safety_settings"),
        ({"owner": "someone"}, "owner"),
        ({"tools": [{"type": "code_execution"}]}, "'code_execution' is not supported"),
        ({"tools": [{**URL_CONTEXT, "allow_networks": ["127.0.0.0/8"]}]}, "allow_networks"),
        ({"tools": [{**URL_CONTEXT, "allowed_domains": []}]}, "allowed_domains"),
        ({"tools": [{**URL_CONTEXT, "max_tokens": 0}]}, "max_tokens"),
        ({"tools": [URL_CONTEXT, URL_CONTEXT]}, "twice"),
        ({"generation_config": {"speech_config": {}}}, "speech_config"),
        ({"generation_config": {"temperature": "hot"}}, "generation_config.temperature"),
        ({"response_format": {"type": "image"}}, "response_format"),
        ({"response_modalities": ["audio"]}, "audio"),
        ({"input": [{"type": "video", "uri": "https://a.example/v"}]}, "video"),
        ({"input": [{"type": "image", "uri": "https://a.example/i"}]}, "uri"),
        ({"input": [{"type": "document", "data": "AAAA"}]}, "document"),
        ({"input": [{"type": "image", "mime_type": "image/png", "data": "?"}]}, "base64"),
        ({"input": [{"type": "model_output", "content": "Hi"}]}, "user"),
        ({"input": " "}, "empty"),
        ({"input": []}, "empty"),
        ({"input": None}, "input"),
        ({"input": object()}, "object"),
        ({"input": "\ud800"}, "surrogate"),
    ],
)
async def test_what_cannot_be_done_is_refused_by_name(interactions, fields, named):
    with pytest.raises(InvalidRequest, match=named):
        await interactions.create(**{"input": "Hello", **fields})


async def test_pages_are_indexed_while_the_model_writes(interactions, pages):
    async def wait_for_the_index(prompt):
        for _ in range(1000):
            if index_of.cache:
                return ROAST
            await asyncio.sleep(0.01)
        return "No index was built."

    index_of.cache_clear()
    it = await interactions.create(model=wait_for_the_index, input=pages.roast, tools=[URL_CONTEXT])
    assert [citation.cited_text for citation in it.citations] == [ROAST]
