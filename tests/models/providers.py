"""Loopback servers that speak the providers' protocols, with 900 tokens in and 20 out."""

import json

from aiohttp import web

ARGUMENTS = {"city": "Oslo"}
SIGNATURE = "c2lnbmVkIHRob3VnaHQ="


class Provider:
    """Says `text`, or calls get_weather after a signed thought. Keeps each request's body in `bodies`."""

    def __init__(self, site):
        self.bodies = []
        self.text, self.calls, self.cut, self.status, self.breaks = "Hello there.", False, False, 200, False
        for path in self.paths:
            site.route(path, self._answer)

    @property
    def pieces(self):
        return [self.text[:5], self.text[5:]]

    async def _answer(self, request):
        self.bodies.append(body := json.loads(await request.read()))
        if self.status != 200:
            error = {"error": {"code": self.status, "type": "error", "message": "no such luck"}}
            return web.json_response(error, status=self.status, headers={"x-should-retry": "false"})
        if not (body.get("stream") or "stream" in request.path):
            return web.json_response(self.whole())
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in self.events():
            name = f"event: {event['type']}\n" if "type" in event else ""
            await response.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if self.breaks and self.pieces[0] in json.dumps(event):
                break
        return response


class OpenAI(Provider):
    model = "openai:kitchen-1"
    paths = ("/v1/chat/completions",)

    def _reply(self, kind, choice):
        return {
            "id": "1",
            "object": kind,
            "created": 1,
            "model": "kitchen-1",
            "choices": [{"index": 0, **choice}],
        }

    def _ending(self):
        return "length" if self.cut else "tool_calls" if self.calls else "stop"

    def _call(self):
        function = {"name": "get_weather", "arguments": json.dumps(ARGUMENTS)}
        return {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}

    def whole(self):
        message = {"role": "assistant", **(self._call() if self.calls else {"content": self.text})}
        reply = self._reply("chat.completion", {"message": message, "finish_reason": self._ending()})
        usage = {"prompt_tokens": 900, "completion_tokens": 20, "total_tokens": 920}
        return {**reply, "usage": {**usage, "completion_tokens_details": {"reasoning_tokens": 8}}}

    def events(self):
        for delta in [self._call()] if self.calls else [{"content": piece} for piece in self.pieces]:
            yield self._reply("chat.completion.chunk", {"delta": delta})
        last = self._reply("chat.completion.chunk", {"delta": {}, "finish_reason": self._ending()})
        yield {**last, "usage": self.whole()["usage"]}


class Ollama(OpenAI):
    model = "ollama:kitchen-1"


class Anthropic(Provider):
    model = "anthropic:kitchen-1"
    paths = ("/v1/messages",)

    def whole(self):
        thought = {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}
        call = {"type": "tool_use", "id": "call_1", "name": "get_weather", "input": ARGUMENTS}
        return {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": "kitchen-1",
            "content": [thought, call] if self.calls else [{"type": "text", "text": self.text}],
            "stop_reason": "max_tokens" if self.cut else "tool_use" if self.calls else "end_turn",
            "usage": {"input_tokens": 900, "output_tokens": 20},
        }

    def events(self):
        whole = self.whole()
        yield {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}}
        for index, block in enumerate(whole["content"]):
            empty, deltas = {
                "text": ({"text": ""}, [{"type": "text_delta", "text": piece} for piece in self.pieces]),
                "tool_use": (
                    {"input": {}},
                    [{"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}],
                ),
                "thinking": ({"signature": ""}, [{"type": "signature_delta", "signature": SIGNATURE}]),
            }[block["type"]]
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": whole["stop_reason"]},
            "usage": whole["usage"],
        }
        yield {"type": "message_stop"}


class Gemini(Provider):
    model = "gemini-3-flash-preview"
    paths = tuple(
        f"/v1beta/models/gemini-3-flash-preview:{action}"
        for action in ("generateContent", "streamGenerateContent")
    )

    def _reply(self, part, **ending):
        usage = {"promptTokenCount": 900, "candidatesTokenCount": 12, "thoughtsTokenCount": 8}
        candidate = {"content": {"role": "model", "parts": [part]}, **ending}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": self.model}

    def whole(self, text=None):
        call = {"functionCall": {"name": "get_weather", "args": ARGUMENTS}, "thoughtSignature": SIGNATURE}
        part = call if self.calls else {"text": text or self.text}
        return self._reply(part, finishReason="MAX_TOKENS" if self.cut else "STOP")

    def events(self):
        if not self.calls:
            yield self._reply({"text": self.pieces[0]})
        yield self.whole(self.pieces[1])


def environment(base_url):
    """The variables that point every provider's SDK at `base_url`."""
    base = base_url.rstrip("/")
    return {
        "OPENAI_BASE_URL": f"{base}/v1",
        "OLLAMA_BASE_URL": f"{base}/v1",
        "ANTHROPIC_BASE_URL": base,
        "GOOGLE_GEMINI_BASE_URL": base,
        **dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"], "test-key"),
    }
