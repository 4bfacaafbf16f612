"""JSON in; JSON or server-sent events out."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from typing import Any

import msgspec
from aiohttp import web

from urlctx.server.problems import Problem

BEGUN_REPLY = web.RequestKey("begun_reply", web.StreamResponse)
_UPLOAD_SECONDS = 60


async def read_json(request: web.Request) -> dict[str, Any]:
    """The body's object, whatever the Content-Type: curl's default one is not JSON's."""
    too_large = Problem(413, f"the request is larger than {request.client_max_size} bytes")
    if (request.content_length or 0) > request.client_max_size:
        raise too_large
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            body = await request.read()
        return msgspec.json.decode(body.decode("utf-8-sig"), type=dict[str, Any])
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except TimeoutError:
        raise Problem(408, f"the request's body did not arrive within {_UPLOAD_SECONDS} seconds") from None
    except (ValueError, msgspec.DecodeError, RecursionError, web.RequestPayloadError) as error:
        raise Problem(400, f"the body is not a JSON object in UTF-8: {error}") from None


def json_reply(value: Any) -> web.Response:
    """A 200, the only success that every SDK accepts."""
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


async def stream_reply(
    request: web.Request, payloads: AsyncGenerator[Any, None], on_failure: Callable[[Problem], Iterable[Any]]
) -> web.StreamResponse:
    """Send each payload as an event. A failure before the first is raised, to become an HTTP error."""
    response = web.StreamResponse(
        # The last header stops nginx from holding events back.
        headers={"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    )

    async def send(payload: Any) -> None:
        if BEGUN_REPLY not in request:
            request[BEGUN_REPLY] = response
            await response.prepare(request)
        # JSON may hold these three bare, and some SDKs take them for the end of a line.
        data = msgspec.json.encode(payload)
        for character in "\x85\u2028\u2029":
            data = data.replace(character.encode(), b"\\u%04x" % ord(character))
        await response.write(b"data: " + data + b"\n\n")

    try:
        async with aclosing(payloads):
            async for payload in payloads:
                await send(payload)
    except Exception as error:
        if BEGUN_REPLY not in request or isinstance(error, ConnectionError):
            raise
        for payload in on_failure(Problem.of(error)):
            await send(payload)
    await response.write_eof()
    return response
