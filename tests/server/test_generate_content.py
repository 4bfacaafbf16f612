import pytest
from google import genai
from google.genai import errors, types
from pydantic import BaseModel

from tests.interactions.pages import GRILL, ROAST, URL_CONTEXT, WEATHER, png
from urlctx.interactions import Interactions
from urlctx.models import Attachment, Finish, FunctionCall
from urlctx.testing.model import ScriptedModel

# The SDK's async client subclasses aiohttp's session.
pytestmark = pytest.mark.filterwarnings("ignore:Inheritance class AiohttpClientSession")

NAME = "gemini-3-flash-preview"


@pytest.fixture
async def connect(serve):
    clients = []

    async def connect(model, **settings):
        server = await serve(model=model, **settings)
        clients.append(genai.Client(api_key="any", http_options={"base_url": server.url}))
        return clients[-1].aio

    yield connect
    for client in clients:
        await client.aio.aclose()
        client.close()


async def test_metadata_grounding_and_usage(connect, pages):
    client = await connect(ScriptedModel(f"{ROAST} {GRILL}"), search=lambda query: [pages.grill])
    reply = await client.models.generate_content(
        model=NAME,
        contents=f"Compare {pages.roast} {pages.missing}",
        config={"tools": [{"url_context": {}}, {"google_search": {}}]},
    )
    candidate, usage = reply.candidates[0], reply.usage_metadata
    grounding = candidate.grounding_metadata
    assert (reply.text, candidate.finish_reason) == (f"{ROAST} {GRILL}", "STOP")
    assert [
        (item.retrieved_url, item.url_retrieval_status.removeprefix("URL_RETRIEVAL_STATUS_"))
        for item in candidate.url_context_metadata.url_metadata
    ] == [(pages.roast, "SUCCESS"), (pages.missing, "ERROR"), (pages.grill, "SUCCESS")]
    assert [
        (support.segment.text, grounding.grounding_chunks[index].web.uri)
        for support in grounding.grounding_supports
        for index in support.grounding_chunk_indices
    ] == [(ROAST, pages.roast), (GRILL, pages.grill)]
    assert grounding.web_search_queries == ["Compare"]
    assert usage.total_token_count == sum(
        [usage.prompt_token_count, usage.tool_use_prompt_token_count, usage.candidates_token_count]
    )


async def test_settings_images_and_a_schema_reach_the_model(connect):
    class Recipe(BaseModel):
        cook_minutes: int
        notes: list[str] | None

    model = ScriptedModel('{"cook_minutes": 75, "notes": null}')
    reply = await (await connect(model)).models.generate_content(
        model=NAME,
        contents=["What is this?", types.Part.from_bytes(data=png(), mime_type="image/png")],
        config=types.GenerateContentConfig(
            system_instruction="Be brief.",
            temperature=0,
            top_k=40,
            thinking_config=types.ThinkingConfig(thinking_level="low"),
            response_mime_type="application/json",
            response_schema=Recipe,
        ),
    )
    (request,) = model.requests
    settings, fields = request.settings, request.json_schema["properties"]
    assert reply.parsed == Recipe(cook_minutes=75, notes=None)
    assert (request.system, request.messages[0].images) == ("Be brief.", (Attachment(png(), "image/png"),))
    assert (settings.temperature, settings.top_k, settings.thinking_level) == (0, 40, "low")
    assert (fields["cook_minutes"]["type"], fields["notes"]["anyOf"][1]) == ("integer", {"type": "null"})


async def test_a_chat_with_automatic_function_calls(connect, pages):
    def get_weather(city: str) -> str:
        """The weather in a city."""
        return f"Snow in {city}"

    calls = [FunctionCall("get_weather", {"city": city}) for city in ("Oslo", "Seoul")]
    model = ScriptedModel(calls, "Snow in both.", [ROAST, Finish(truncated=True)])
    chat = (await connect(model)).chats.create(
        model=NAME, config={"tools": [get_weather, {"url_context": {}}]}
    )
    assert (await chat.send_message(f"Weather for {pages.roast} ?")).text == "Snow in both."
    assert model.requests[0].functions[0].parameters["properties"]["city"]["type"] == "string"
    _, asked, answered = model.requests[1].messages
    assert [(result.call_id, result.value["result"]) for result in answered.results] == [
        (call.id, f"Snow in {call.arguments['city']}") for call in asked.calls
    ]
    candidate = (await chat.send_message("How long?")).candidates[0]
    assert candidate.grounding_metadata.grounding_chunks[0].web.uri == pages.roast
    assert candidate.finish_reason == "MAX_TOKENS"


@pytest.mark.parametrize("reply", [OSError("gone"), ["Half ", OSError("gone")]], ids=["at once", "midway"])
async def test_a_failing_stream_raises_in_the_sdk(connect, reply):
    client = await connect(ScriptedModel(reply))
    with pytest.raises(errors.ServerError, match="the model failed"):
        [chunk async for chunk in await client.models.generate_content_stream(model=NAME, contents="Hi")]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"config": {"tools": [{"code_execution": {}}]}}, "codeExecution"),
        ({"config": {"candidate_count": 2}}, "candidateCount"),
        ({"config": {"cached_content": "cachedContents/1"}}, "cachedContent"),
        ({"contents": types.Part.from_uri(file_uri="https://a.example/", mime_type="text/html")}, "fileData"),
        ({"contents": types.Part.from_bytes(data=b"RIFF", mime_type="audio/wav")}, "audio"),
    ],
)
async def test_an_unsupported_feature_is_a_400_that_names_it(connect, fields, named):
    client = await connect("extractive")
    with pytest.raises(errors.ClientError, match=named) as caught:
        await client.models.generate_content(**{"model": NAME, "contents": "Hi", **fields})
    assert (caught.value.code, caught.value.status) == (400, "INVALID_ARGUMENT")


async def test_the_gemini_adapter_can_use_this_server(serve, engine, pages, monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", (await serve(model=ScriptedModel(ROAST))).url)
    monkeypatch.setenv("GOOGLE_API_KEY", "any")
    interactions = Interactions(engine)
    it = await interactions.create(model=NAME, input=pages.roast, tools=[URL_CONTEXT, WEATHER])
    await interactions.aclose()
    assert it.citations[0].cited_text == ROAST
