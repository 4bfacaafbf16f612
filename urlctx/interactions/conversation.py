"""Every shape of `input`, as the messages of a conversation."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any, Literal

import msgspec

from urlctx.interactions.errors import InvalidRequest
from urlctx.interactions.request import convert
from urlctx.models import Attachment, FunctionCall, FunctionResult, Message

_BLOCKS = ("text", "image", "document", "audio", "video")
# Steps of a replayed history that hold nothing for the model: the pages are read again anyway.
_SKIPPED = ("thought", "url_context_call", "url_context_result", "google_search_call", "google_search_result")

_Content = str | dict[str, Any] | list[dict[str, Any] | str]


class _Text(msgspec.Struct):
    text: str


class _Image(msgspec.Struct):
    data: bytes
    mime_type: Annotated[str, msgspec.Meta(pattern=r"^image/[\w.+-]+\Z")]


class _Turn(msgspec.Struct):
    content: _Content = []
    role: Literal["user", "model", "assistant"] = "user"


class _Result(msgspec.Struct):
    call_id: str
    result: Any
    is_error: bool | None = None


def extend(history: Sequence[Message], given: _Content) -> tuple[Message, ...]:
    """`history` followed by `given`, checked to be something that a model can answer."""
    items = [*history, *_items(given, "input")]
    messages: list[Message] = []
    for role, run in groupby(items, key=lambda item: item.role):
        parts = list(run)
        messages.append(parts[0] if len(parts) == 1 else _merged(role, parts))
    if len(items) == len(history):
        raise InvalidRequest("input is empty")
    if messages[-1].role == "model" or not any(message.role == "user" for message in messages):
        raise InvalidRequest("input must hold a user's turn, and end with one or with a function_result")
    return tuple(_paired(before, after) for before, after in zip([None, *messages], messages, strict=False))


def _items(given: _Content, where: str) -> Iterator[Message]:
    """A message for each block and step, in order."""
    for index, item in enumerate(given if isinstance(given, list) else [given]):
        here = f"{where}[{index}]" if isinstance(given, list) else where
        fields = {"text": item} if isinstance(item, str) else item
        kind = fields.get("type") or ("user_input" if "role" in fields else "text")
        if kind == "text":
            if (text := convert(fields, _Text, here).text).strip():
                yield Message("user", text)
        elif kind in _BLOCKS:
            yield Message("user", images=(_image(kind, fields, here),))
        elif kind == "function_call":
            yield Message("model", calls=(convert(fields, FunctionCall, here),))
        elif kind == "function_result":
            yield Message("function", results=(_function_result(fields, here),))
        elif kind in ("user_input", "model_output") and where == "input":
            turn = convert(fields, _Turn, here)
            by_model = kind == "model_output" or turn.role != "user"
            for message in _items(turn.content, f"{here}.content"):
                yield msgspec.structs.replace(message, role="model") if by_model else message
        elif kind not in _SKIPPED:
            raise InvalidRequest(f"{here}: the type {kind!r} is not supported")


def _image(kind: str, fields: dict[str, Any], where: str) -> Attachment:
    if kind in ("audio", "video"):
        raise InvalidRequest(f"{where}: {kind} input is not supported")
    if kind == "document" or fields.get("uri"):
        what = "document input" if kind == "document" else "an image by uri"
        raise InvalidRequest(f"{where}: {what} is not supported; put its URL in the text, for url_context")
    if isinstance(data := fields.get("data"), str):
        # The SDKs differ in which base64 alphabet they use, and in padding.
        fields = {**fields, "data": data.replace("-", "+").replace("_", "/") + "=" * (-len(data) % 4)}
    image = convert(fields, _Image, where)
    return Attachment(image.data, image.mime_type)


def _function_result(fields: dict[str, Any], where: str) -> FunctionResult:
    step = convert(fields, _Result, where)
    value = step.result
    if (
        isinstance(value, list)
        and value
        and all(isinstance(x, dict) and x.get("type") in _BLOCKS for x in value)
    ):
        if any(block["type"] != "text" for block in value):
            raise InvalidRequest(f"{where}: media in a function_result is not supported")
        value = "\n".join(block.text for block in convert(value, list[_Text], f"{where}.result"))
    return FunctionResult(step.call_id, "", value, bool(step.is_error))


def _merged(role: Literal["user", "model", "function"], parts: list[Message]) -> Message:
    return Message(
        role,
        "\n".join(part.text for part in parts if part.text),
        tuple(image for part in parts for image in part.images),
        tuple(call for part in parts for call in part.calls),
        tuple(result for part in parts for result in part.results),
    )


def _paired(before: Message | None, message: Message) -> Message:
    """`message` with its results named, once they are seen to answer exactly the calls before it."""
    waiting = {call.id: call.name for call in before.calls} if before else {}
    results = []
    for result in message.results:
        if result.call_id not in waiting:
            raise InvalidRequest(f"function_result: no function_call {result.call_id!r} awaits a result")
        results.append(msgspec.structs.replace(result, name=waiting.pop(result.call_id)))
    for call_id, name in waiting.items():
        raise InvalidRequest(f"the function_call {call_id!r} ({name}) needs its function_result first")
    return msgspec.structs.replace(message, results=tuple(results))
