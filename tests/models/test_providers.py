import json
import subprocess
import sys

import pytest
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.interactions.pages import ROAST, URL_CONTEXT, WEATHER, image_block
from tests.models.providers import ARGUMENTS, SIGNATURE, Anthropic, Gemini, Ollama, OpenAI, environment
from urlctx import ConfigError, ModelError


@pytest.fixture(autouse=True)
def _loopback_providers(site, monkeypatch):
    for name, value in environment(site.url()).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=[OpenAI, Anthropic, Gemini, Ollama])
def provider(request, site):
    return request.param(site)


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def ask(request, interactions, provider):
    async def ask(**fields):
        outcome = await interactions.create(model=provider.model, stream=request.param, **fields)
        if not request.param:
            return outcome
        events = [event async for event in outcome]
        pieces = [e.delta.text for e in events if e.event_type == "step.delta" and e.delta.type == "text"]
        assert pieces == ([] if provider.calls else provider.pieces)
        return events[-1].interaction

    return ask


async def test_pages_images_instruction_and_settings_go_out_and_usage_comes_back(ask, provider, pages):
    provider.text = ROAST
    it = await ask(
        input=[f"How long? {pages.roast} {pages.chart}", image_block()],
        tools=[URL_CONTEXT],
        system_instruction="Answer like a chef.",
        generation_config={"temperature": 0.25, "max_output_tokens": 321, "stop_sequences": ["FINIS"]},
    )
    (sent,) = map(json.dumps, provider.bodies)
    assert all(part in sent for part in (ROAST, "Answer like a chef.", "0.25", "321", "FINIS"))
    assert sent.count("image/") == 2
    assert "tools" not in provider.bodies[0]
    assert (it.status, it.output_text, it.citations[0].url) == ("completed", ROAST, pages.roast)
    assert it.model.endswith(provider.model)
    assert it.usage.total_input_tokens + it.usage.total_tool_use_tokens == 900
    assert it.usage.total_thought_tokens == (0 if isinstance(provider, Anthropic) else 8)
    assert (it.usage.total_tokens, it.usage.estimated) == (920, False)


async def test_a_function_round_trip_returns_signed_thoughts(ask, provider):
    provider.calls = True
    first = await ask(input="Weather?", tools=[WEATHER], generation_config={"tool_choice": "any"})
    (call,) = first.steps
    assert (first.status, call.name, call.arguments) == ("requires_action", "get_weather", ARGUMENTS)
    assert "The weather in a city." in json.dumps(provider.bodies[0])

    provider.calls = False
    result = {"type": "function_result", "call_id": call.id, "result": {"sky": "overcast"}}
    second = await ask(input=[result], tools=[WEATHER], previous_interaction_id=first.id)
    assert second.output_text == provider.text
    assert "overcast" in json.dumps(provider.bodies[1])
    assert isinstance(provider, OpenAI) or SIGNATURE in json.dumps(provider.bodies[1])

    await ask(input=["Weather?", call, {**result, "is_error": True}], tools=[WEATHER])
    assert all(word in json.dumps(provider.bodies[2]) for word in ("Oslo", "overcast"))


async def test_a_json_schema_is_passed_on(ask, provider):
    provider.text = '{"minutes": 75}'
    schema = {"type": "object", "properties": {"minutes": {"type": "integer"}}, "required": ["minutes"]}
    it = await ask(input="How long?", response_format={"type": "text", "schema": schema})
    assert json.loads(it.output_text) == {"minutes": 75}
    assert '"minutes": {"type": "integer"}' in json.dumps(provider.bodies[0]).replace("\\", "")


async def test_the_token_limit_makes_an_answer_incomplete(ask, provider):
    provider.cut = True
    assert (await ask(input="Hello")).status == "incomplete"


@pytest.mark.parametrize("status", [400, 401, 429, 500])
async def test_a_providers_refusal_is_a_model_error(ask, provider, status):
    provider.status = status
    with pytest.raises(ModelError, match="no such luck") as caught:
        await ask(input="Hello")
    assert caught.value.http_status == status


async def test_a_stream_that_ends_early_is_not_passed_off_as_an_answer(interactions, provider):
    provider.breaks = True
    stream = await interactions.create(model=provider.model, input="Hello", stream=True)
    assert [event async for event in stream][-1].interaction.status == "incomplete"


@pytest.mark.parametrize("model", [OpenAI.model, Anthropic.model, Gemini.model, f"models/{Gemini.model}"])
async def test_a_missing_key_is_a_config_error(interactions, monkeypatch, model):
    for name in (
        "OPENAI_BASE_URL",
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "GOOGLE_API_KEY",
        "GEMINI_API_KEY",
    ):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ConfigError, match="_API_KEY"):
        await interactions.models.resolve(model)


async def test_a_named_model_keeps_its_connection(interactions, site):
    OpenAI(site)
    for _ in range(3):
        await interactions.create(model=OpenAI.model, input="Hello")
    assert site.connections == 1


def test_a_named_model_works_on_one_event_loop_after_another(site):
    OpenAI(site)
    script = f"""
import asyncio, urlctx.interactions
interactions = urlctx.interactions.Interactions(urlctx.Engine())
for _ in range(2):
    print(asyncio.run(interactions.create(model={OpenAI.model!r}, input="Hello")).output_text)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Hello there.\n" * 2


async def test_a_pydantic_ai_model_of_the_callers_own(interactions, site):
    OpenAI(site)
    async with OpenAIChatModel("kitchen-1", provider=OpenAIProvider(site.url("/v1"), "own-key")) as model:
        it = await interactions.create(model=model, input="Hello")
    assert (it.output_text, site.requests[0].headers["Authorization"]) == ("Hello there.", "Bearer own-key")
