import asyncio
import signal

import aiohttp
import pytest
from aiohttp import web

from tests.interactions.pages import ROAST, URL_CONTEXT, article
from tests.server.running import URLCTX, Gate, run, serve_command
from urlctx import ConfigError
from urlctx.server import Server, ServerLimits

HELLO = {"input": "Hello"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "server.example"])
def test_any_address_but_loopback_needs_a_key(engine, host):
    with pytest.raises(ConfigError, match="needs an API key"):
        Server(engine, host=host)
    with pytest.raises(ConfigError, match="empty"):
        Server(engine, host=host, api_keys=[""])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"x-goog-api-key": "anything"}, 200),
        ({"Host": "localhost:8080"}, 200),
        ({"Host": "[::1]:8080"}, 200),
        ({"Host": "localhost:8080", "Origin": "http://localhost:8080"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost:80@rebound.example"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
async def test_a_keyless_server_answers_only_this_machines_programs(serve, http, headers, status):
    server = await serve()
    assert (await http.post(f"{server.url}/v1/interactions", json=HELLO, headers=headers)).status == status
    assert (await http.get(f"{server.url}/health", headers=headers)).status == status


async def test_a_key_is_needed_for_all_but_the_health_check(serve, http):
    server = await serve(api_keys=["right"])
    url = f"{server.url}/v1/interactions"
    for how, status in [
        ({"headers": {"x-goog-api-key": "right", "Host": "api.example"}}, 200),
        ({"headers": {"Authorization": "Bearer right"}}, 200),
        ({"params": {"key": "right"}}, 200),
        ({"headers": {"x-goog-api-key": "wröng"}}, 401),
        ({}, 401),
    ]:
        assert (await http.post(url, json=HELLO, **how)).status == status
    assert (await http.post(f"{server.url}/v1/read", json={"urls": ["x"]})).status == 401
    assert (await (await http.get(f"{server.url}/health")).json())["status"] == "ok"


async def test_a_stored_interaction_is_visible_only_to_its_key(serve, http):
    url = f"{(await serve(api_keys=['mine', 'theirs'])).url}/v1/interactions"
    id = (await (await http.post(f"{url}?key=mine", json=HELLO)).json())["id"]
    for key, status in (("theirs", 404), ("mine", 200)):
        assert (await http.get(f"{url}/{id}?key={key}")).status == status
        assert (
            await http.post(f"{url}?key={key}", json={**HELLO, "previous_interaction_id": id})
        ).status == status
        assert (await http.delete(f"{url}/{id}?key={key}")).status == status


@pytest.mark.parametrize("chunked", [None, True])
async def test_request_size_is_capped(serve, http, chunked):
    server = await serve(limits=ServerLimits(max_body=1000))
    response = await http.post(f"{server.url}/v1/interactions", json={"input": "x" * 1000}, chunked=chunked)
    assert response.status == 413
    assert "1000 bytes" in (await response.json())["error"]["message"]


async def test_concurrency_is_capped(serve, http):
    gate = Gate()
    server = await serve(model=gate, limits=ServerLimits(max_requests=2))
    url = f"{server.url}/v1/interactions"
    running = [asyncio.ensure_future(http.post(url, json=HELLO)) for _ in range(2)]
    for _ in running:
        await gate.entered.acquire()
    refused = await http.post(url, json=HELLO)
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert (await http.get(f"{server.url}/health")).status == 200
    gate.open.set()
    assert [response.status for response in await asyncio.gather(*running)] == [200, 200]
    assert (await http.post(url, json=HELLO)).status == 200


@pytest.mark.parametrize("stream", [False, True])
async def test_a_dropped_client_cancels_its_work_and_frees_its_place(serve, http, stream, caplog):
    gate = Gate()
    url = f"{(await serve(model=gate, limits=ServerLimits(max_requests=1))).url}/v1/interactions"

    async def ask():
        async with http.post(url, json={**HELLO, "stream": stream}) as response:
            await response.read()
            return response.status

    asking = asyncio.create_task(ask())
    await gate.entered.acquire()
    asking.cancel()
    await gate.cancelled.wait()
    gate.open.set()
    assert await ask() == 200
    assert not caplog.records


async def test_a_request_has_a_deadline(serve, http):
    url = f"{(await serve(model=Gate(), limits=ServerLimits(timeout=0.2))).url}/v1/interactions"
    assert (await http.post(url, json=HELLO)).status == 504
    with pytest.raises(aiohttp.ClientPayloadError):
        await (await http.post(url, json={**HELLO, "stream": True})).read()


async def test_shutdown_cancels_what_outlasts_the_drain(engine, http):
    gate = Gate()
    async with Server(engine, port=0, model=gate, limits=ServerLimits(drain=0.05)) as server:
        asking = asyncio.ensure_future(http.post(f"{server.url}/v1/interactions", json=HELLO))
        await gate.entered.acquire()
    await gate.cancelled.wait()
    with pytest.raises(aiohttp.ClientError):
        await asking


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_the_command_drains_on_a_signal(site, http, number):
    loop, gate = asyncio.get_running_loop(), Gate()

    async def slow_page(request):
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(gate(""), loop))
        return web.Response(text=article("Slow", ROAST), content_type="text/html")

    body = {"input": site.route("/slow", slow_page), "tools": [URL_CONTEXT]}
    async with serve_command("--allow-network", "127.0.0.1/32", URLCTX_API_KEY="one two") as (process, url):
        asking = asyncio.ensure_future(http.post(f"{url}/v1/interactions?key=two", json=body))
        await gate.entered.acquire()
        process.send_signal(number)
        with pytest.raises(aiohttp.ClientError):  # noqa: PT012
            for _ in range(1000):
                await http.get(f"{url}/health", raise_for_status=True)
                await asyncio.sleep(0.01)
        gate.open.set()
        assert ROAST in await (await asking).text()
        assert (await process.wait(), await process.stderr.read()) == (0, b"")


async def test_the_command_explains_why_it_cannot_start(site):
    for arguments, cause in [
        (["--port", str(site.port)], "cannot listen"),
        (["--port", "0", "--model", "anthropic:kitchen-1"], "ANTHROPIC_API_KEY"),
    ]:
        status, _, err = await run(URLCTX, "serve", *arguments)
        assert status != 0
        assert cause in err
        assert "Traceback" not in err


async def test_a_server_will_not_be_its_own_provider(engine, monkeypatch, unused_tcp_port):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"http://localhost:{unused_tcp_port}")
    monkeypatch.setenv("GOOGLE_API_KEY", "any")
    with pytest.raises(ConfigError, match="this same server"):
        await Server(engine, port=unused_tcp_port, model="gemini-3-flash-preview").__aenter__()
