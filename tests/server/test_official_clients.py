"""Programs written for Gemini, redirected by two environment variables and nothing else."""

import asyncio
import json
import sys

import pytest

from tests.interactions.pages import KIMCHI, ROAST, SEARCH, URL_CONTEXT, WEATHER
from tests.server.running import HERE, NEEDS_NODE_SDK, needs, run, serve_command
from urlctx.models import FunctionCall
from urlctx.testing.model import ScriptedModel

PYTHON = pytest.param(sys.executable, "py", id="python")
NODE = pytest.param("node", "js", id="node", marks=NEEDS_NODE_SDK)
CURL = pytest.param("sh", "sh", id="curl", marks=needs("curl"))
RECIPES = [
    "https://kitchen.example/recipes/roast-chicken",
    "https://grill.example/recipes/spatchcock-chicken",
]
KOREAN_ANSWER = f"좋은 질문이에요 🍲.\u2028\n{KIMCHI}"


async def client(interpreter, program, url, *arguments):
    status, out, err = await run(
        interpreter, HERE / "programs" / program, *arguments, GOOGLE_GEMINI_BASE_URL=url, GEMINI_API_KEY="any"
    )
    assert status == 0, err
    return out


@pytest.mark.parametrize(("interpreter", "suffix"), [PYTHON, NODE, CURL])
async def test_compare_two_recipes_and_print_the_sources(interpreter, suffix):
    async with serve_command("--fixtures", HERE.parents[1] / "fixtures") as (_, url):
        out = await client(interpreter, f"compare.{suffix}", url, *RECIPES)
    assert "not a language model" in out
    assert {line.split()[1] for line in out.splitlines() if line.startswith("Source:")} == set(RECIPES)


@pytest.mark.parametrize(("interpreter", "suffix"), [PYTHON, NODE])
async def test_streaming_search_a_function_call_and_korean_offsets(serve, pages, interpreter, suffix):
    call = FunctionCall("get_weather", {"city": "서울"})
    model = ScriptedModel(KOREAN_ANSWER, ROAST, call, "It snows.", KOREAN_ANSWER)
    server = await serve(model=model, search=lambda query: [pages.roast])
    assert json.loads(await client(interpreter, f"tour.{suffix}", server.url, pages.korean)) == {
        "statuses": ["success"],
        "cited": [KIMCHI],
        "fetched_tokens": True,
        "queries": ["roast chicken"],
        "found": [pages.roast],
        "function": ["requires_action", "get_weather", {"city": "서울"}, "It snows."],
        "stored": "It snows.",
        "deleted": 404,
        "older": [KIMCHI, "URL_RETRIEVAL_STATUS_SUCCESS", "scripted"],
    }
    assert model.requests[3].messages[-1].results[0].value == "snow"


@needs("curl")
async def test_the_same_with_curl(serve, pages):
    model = ScriptedModel(FunctionCall("get_weather"), KOREAN_ANSWER)
    server = await serve(model=model, search=lambda query: [pages.korean])

    async def post(**fields):
        body = json.dumps({"tools": [URL_CONTEXT, SEARCH, WEATHER], **fields})
        status, out, err = await run("curl", "-fsSN", f"{server.url}/v1/interactions", "-d", body)
        assert status == 0, err
        return out

    asking = json.loads(await post(input="김치찌개 끓이기 좋은 날씨야?"))
    result = {"type": "function_result", "call_id": asking["steps"][-1]["id"], "result": "snow"}
    stream = await post(input=[result], previous_interaction_id=asking["id"], stream=True)
    events = [json.loads(line.removeprefix("data: ")) for line in stream.splitlines() if line]
    deltas = [event["delta"] for event in events if "delta" in event]
    text = "".join(delta.get("text", "") for delta in deltas)
    (note,) = deltas[-1]["annotations"]
    assert (note["url"], text.encode()[note["start_index"] : note["end_index"]].decode()) == (
        pages.korean,
        KIMCHI,
    )


async def test_the_two_user_agents_that_older_python_sdks_send_are_accepted(serve):
    server = await serve()
    reader, writer = await asyncio.open_connection(*server.url.removeprefix("http://").split(":"))
    for headers, status in [
        (b"User-Agent: a\r\nAccept: */*\r\nuser-agent: b", b"200"),
        (b"Host: localhost", b"400"),
    ]:
        writer.write(b"GET /health HTTP/1.1\r\nHost: localhost\r\n" + headers + b"\r\n\r\n")
        assert (await reader.readuntil(b"\r\n\r\n")).split()[1] == status
        await (reader.readuntil(b"}") if status == b"200" else reader.read())
    writer.close()
