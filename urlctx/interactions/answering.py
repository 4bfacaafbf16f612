"""One model call: its pieces passed on as they come, and its reply checked."""

import re
from collections.abc import AsyncGenerator, Callable

import msgspec

from urlctx.errors import ModelError, UrlctxError
from urlctx.interactions.transcript import new_id
from urlctx.models import Finish, FunctionCall, Message, Model, ModelRequest


class _Answer:
    """Collects the text. JSON that arrives in a Markdown fence is held back, to be sent without it."""

    def __init__(self, write: Callable[[str], None], wants_json: bool) -> None:
        self._write = write
        self._pieces: list[str] = []
        self._undecided = wants_json
        self._fenced = False

    def add(self, piece: str) -> None:
        if self._undecided:
            piece = piece.lstrip()
            self._undecided, self._fenced = not piece, piece.startswith("`")
        if piece:
            # Half of a surrogate pair has no UTF-8 form, so it could be neither sent nor counted.
            self._pieces.append(piece.encode(errors="replace").decode())
            if not self._fenced:
                self._write(self._pieces[-1])

    def end(self) -> str:
        text = "".join(self._pieces)
        if self._fenced and (text := re.sub(r"\A```\w*", "", text).rstrip().removesuffix("```").strip()):
            self._write(text)
        return text


async def call_model(
    model: Model, request: ModelRequest, write: Callable[[str], None]
) -> tuple[Message, Finish]:
    """The model's reply and how it ended. Whatever goes wrong inside a model becomes a `ModelError`."""
    answer = _Answer(write, wants_json=request.json_schema is not None)
    calls: list[FunctionCall] = []
    finish = Finish()
    chunks = None
    try:
        async for chunk in (chunks := model.generate(request)):
            if isinstance(chunk, FunctionCall):
                calls.append(msgspec.structs.replace(chunk, id=chunk.id or new_id("call")))
            elif isinstance(chunk, Finish):
                finish = chunk
            else:
                answer.add(chunk)
    except UrlctxError:
        raise
    except Exception as error:
        raise ModelError(f"the model {model.name} failed: {error!r}") from error
    finally:
        if isinstance(chunks, AsyncGenerator):
            await chunks.aclose()

    reply = Message("model", answer.end(), calls=tuple(calls), state=finish.state)
    _check(model, request, reply, finish)
    return reply, finish


def _check(model: Model, request: ModelRequest, reply: Message, finish: Finish) -> None:
    offered = {function.name for function in request.functions if request.function_choice != "none"}
    for call in reply.calls:
        # A page can talk a model into anything; the caller is only ever asked for what it offered.
        if call.name not in offered:
            raise ModelError(f"the model {model.name} called {call.name!r}, a function that was not offered")
    if request.json_schema is not None and not (reply.calls or finish.truncated):
        try:
            msgspec.json.decode(reply.text, type=msgspec.Raw)
        except msgspec.DecodeError as error:
            raise ModelError(
                f"the model {model.name} was asked for JSON and gave: {reply.text[:200]!r}"
            ) from error
