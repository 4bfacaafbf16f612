import copy
import json
import random

import pytest

from tests.interactions.pages import ROAST, SEARCH, URL_CONTEXT, WEATHER, article, image_block
from urlctx import ModelError
from urlctx.server import ServerLimits
from urlctx.testing.model import ScriptedModel

HELLO = {"model": "gemini-3-flash-preview", "input": "Hello"}


async def events_of(response):
    assert response.content_type == "text/event-stream"
    return [json.loads(line.removeprefix("data: ")) for line in (await response.text()).splitlines() if line]


@pytest.mark.parametrize("version", ["v1", "v1beta"])
async def test_create_get_replay_and_delete(serve, http, pages, version):
    url = f"{(await serve()).url}/{version}/interactions"
    body = {"model": "openai:not-yours", "input": pages.roast, "tools": [URL_CONTEXT]}
    created = await (await http.post(url, json=body)).json()
    assert (created["object"], created["model"], created["status"]) == (
        "interaction",
        "extractive",
        "completed",
    )

    url += f"/{created['id']}"
    assert await (await http.get(f"{url}?stream=false")).json() == created
    assert await (await http.get(f"{url}?include_input=true")).json() == {**created, "input": pages.roast}
    events = await events_of(await http.get(f"{url}?stream=true"))
    assert [event["step"]["type"] for event in events if "step" in event] == [
        s["type"] for s in created["steps"]
    ]
    assert events[-1]["interaction"] == created

    deleted = await http.delete(url)
    assert (deleted.status, await deleted.json()) == (200, {})
    missing = await http.get(url)
    assert (missing.status, (await missing.json())["error"]["code"]) == (404, "not_found")


async def test_read_alone(serve, http, pages):
    url = f"{(await serve()).url}/v1/read"
    reply = await (await http.post(url, json={"urls": [pages.roast, pages.missing]})).json()
    page, failure = reply.pop("results")
    assert (page["status"], failure["status"], failure["reason"], reply) == (
        "success",
        "error",
        "http_status",
        {},
    )
    assert ROAST in page["text"]

    body = {"urls": [pages.roast], "question": "How long?", "max_tokens": 200}
    context = (await (await http.post(url, json=body)).json())["context"]
    assert context["tokens"] <= 200
    assert all(part in context["prompt"] for part in (ROAST, "How long?"))


async def test_a_request_can_narrow_the_policy_and_not_widen_it(serve, http, pages, forbidden):
    url, secret = f"{(await serve()).url}/v1/read", forbidden.add("/", article("Secret", ROAST))
    body = {"urls": [pages.roast, secret], "allowed_domains": ["127.0.0.2"]}
    results = (await (await http.post(url, json=body)).json())["results"]
    assert [result["reason"] for result in results] == ["domain_denied", "local_address"]
    assert (await http.post(url, json={"urls": [secret], "allow_networks": ["127.0.0.0/8"]})).status == 400
    assert forbidden.connections == 0


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/v1/interactions", {**HELLO, "tools": [{"type": "google_maps"}]}, 400, "google_maps"),
        ("/v1/interactions", {**HELLO, "background": True, "stream": True}, 400, "background"),
        ("/v1/interactions", {**HELLO, "tools": [SEARCH], "stream": True}, 400, "search backend"),
        ("/v1/interactions", {**HELLO, "tools": [{**URL_CONTEXT, "max_tokens": 1001}]}, 400, "at most 1000"),
        (
            "/v1/interactions",
            {**HELLO, "tools": [{**URL_CONTEXT, "blocked_domains": ["a/b"]}]},
            400,
            "domain",
        ),
        (
            "/v1/interactions",
            {**HELLO, "response_mime_type": "application/json", "stream": True},
            400,
            "JSON",
        ),
        ("/v1/interactions", {**HELLO, "previous_interaction_id": "gone"}, 404, "gone"),
        ("/v1/interactions/x/cancel", {}, 400, "cancel"),
        ("/v1/models/m:generateContent", {"contents": {"role": "tool", "parts": {"text": "x"}}}, 400, "tool"),
        ("/v1/models/m:countTokens", {}, 400, "countTokens"),
        ("/v1/models/m:streamGenerateContent", {}, 400, "alt=sse"),
        ("/v1/read", {"urls": [f"invalid{n}" for n in range(21)]}, 400, "at most 20"),
        ("/v1/read", {"urls": []}, 400, "urls"),
        ("/v1beta/files", {}, 404, "/v1beta/files"),
        ("/health", {}, 405, "POST"),
    ],
)
async def test_refusals_name_their_cause(serve, http, path, body, status, named):
    server = await serve(limits=ServerLimits(max_tokens=1000))
    response = await http.post(server.url + path, json=body)
    assert response.status == status
    assert named in (await response.json())["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b'{"input": "\xff"}', b'{"input": ' + b"[" * 100_000])
async def test_a_body_that_is_no_json_object_is_a_400(serve, http, body):
    response = await http.post(f"{(await serve()).url}/v1/interactions", data=body)
    assert (response.status, (await response.json())["error"]["code"]) == (400, "invalid_request")


@pytest.mark.parametrize(("theirs", "ours"), [(400, 400), (401, 502), (429, 429), (500, 502), (None, 502)])
async def test_a_providers_status_decides_whether_clients_retry(serve, http, theirs, ours):
    server = await serve(model=ScriptedModel(ModelError("about key sk-123", theirs)))
    response = await http.post(f"{server.url}/v1/interactions", json=HELLO)
    assert response.status == ours
    assert ("sk-123" in await response.text()) == (theirs == 400)


async def test_a_stream_that_fails_says_so_and_ends_as_failed(serve, http):
    server = await serve(model=ScriptedModel(["Half ", OSError("gone")]))
    response = await http.post(f"{server.url}/v1/interactions", json={**HELLO, "stream": True})
    created, *_, error, completed = await events_of(response)
    assert "the model failed" in error["error"]["message"]
    assert completed["interaction"] == {
        **created["interaction"],
        "status": "failed",
        "errors": [error["error"]],
    }


INTERACTION = {
    "input": [
        {"type": "user_input", "content": [{"type": "text", "text": "Hi"}, image_block()]},
        {"type": "function_call", "id": "1", "name": "get_weather", "arguments": {}},
        {"type": "function_result", "call_id": "1", "result": [{"type": "text", "text": "Snow"}]},
    ],
    "tools": [{**URL_CONTEXT, "allowed_domains": ["a.example"], "max_age": 1}, WEATHER],
    "generation_config": {
        "seed": 1,
        "tool_choice": {"allowed_tools": {"mode": "auto", "tools": ["get_weather"]}},
    },
    "response_format": {"type": "text", "schema": {"type": "object"}},
}
GENERATE = {
    "contents": [
        {
            "role": "user",
            "parts": [{"text": "Hi"}, {"inlineData": {"mimeType": "image/png", "data": "AAAA"}}],
        },
        {"role": "model", "parts": [{"functionCall": {"name": "f", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]},
    ],
    "systemInstruction": {"parts": [{"text": "Be brief."}]},
    "tools": [
        {"urlContext": {}},
        {"functionDeclarations": [{"name": "f", "parameters": {"type": "OBJECT"}}]},
    ],
    "toolConfig": {"functionCallingConfig": {"mode": "AUTO", "allowedFunctionNames": ["f"]}},
    "generationConfig": {
        "topK": 3,
        "responseSchema": {"type": "ARRAY", "items": {"anyOf": [{}]}, "minItems": "1"},
    },
}


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize(
    ("path", "valid"), [("interactions", INTERACTION), ("models/m:generateContent", GENERATE)]
)
async def test_no_damaged_request_is_a_server_error(serve, http, path, valid):
    url = f"{(await serve(model=ScriptedModel(*['{}'] * 1000))).url}/v1/{path}"
    assert (await http.post(url, json=valid)).status == 200
    rng = random.Random(7)
    for _ in range(600):
        body = copy.deepcopy(valid)
        holder, key = rng.choice(list(slots(body)))
        holder[key] = rng.choice(
            [None, True, -1, 1e308, 10**400, "", "x", [], [[]], [None], {}, {"type": []}]
        )
        response = await http.post(url, json=body)
        assert response.status in (200, 400), (body, await response.text())
