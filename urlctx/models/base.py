"""The `Model` protocol and the values that cross it."""

import json
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

import msgspec

from urlctx.errors import ConfigError

if TYPE_CHECKING:
    from urlctx.context import Citation, Context

ThinkingLevel = Literal["minimal", "low", "medium", "high", "xhigh"]


class Attachment(msgspec.Struct, frozen=True):
    """An image for the model to look at."""

    data: bytes
    media_type: str


class Function(msgspec.Struct, frozen=True):
    """A function that the model may call. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


class FunctionCall(msgspec.Struct, frozen=True):
    """The model's request to run a function. An empty `id` is filled in for it."""

    name: str
    arguments: dict[str, Any] = {}
    id: str = ""


class FunctionResult(msgspec.Struct, frozen=True):
    """What the caller's function gave for `call_id`: text or JSON values."""

    call_id: str
    name: str
    value: Any
    is_error: bool = False


class Message(msgspec.Struct, frozen=True):
    """One turn of a conversation. A `function` message holds `results`; a `model` one may hold `calls`."""

    role: Literal["user", "model", "function"]
    text: str = ""
    images: tuple[Attachment, ...] = ()
    calls: tuple[FunctionCall, ...] = ()
    results: tuple[FunctionResult, ...] = ()
    state: bytes | None = None

    def as_text(self) -> str:
        """The message with its calls and results written out, for a model that takes only text."""
        calls = [f"Called {call.name} with {_json(call.arguments)}" for call in self.calls]
        results = [
            f"{result.name} {'failed with' if result.is_error else 'returned'} {_json(result.value)}"
            for result in self.results
        ]
        return "\n".join(filter(None, [self.text, *calls, *results]))


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """How to generate; None leaves the provider's default."""

    max_output_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    seed: int | None = None
    stop_sequences: list[str] | None = None
    thinking_level: ThinkingLevel | None = None


class ModelRequest(msgspec.Struct, frozen=True, kw_only=True):
    """Everything for one model call.

    The last user message already holds the sources and their images; `context` is the same material before
    it became a prompt, or None when no URL was read. `json_schema` asks for JSON (`{}` for any JSON).
    `stream` says whether someone is waiting for each piece.
    """

    messages: tuple[Message, ...]
    system: str = ""
    functions: tuple[Function, ...] = ()
    function_choice: Literal["auto", "required", "none"] = "auto"
    json_schema: dict[str, Any] | None = None
    settings: Settings = Settings()
    stream: bool = False
    context: "Context | None" = None

    @property
    def prompt(self) -> str:
        """The whole request as one text."""
        if len(self.messages) == 1:
            turns = [self.messages[0].text]
        else:
            turns = [f"{message.role.title()}: {message.as_text()}" for message in self.messages]
        return "\n\n".join(filter(None, [self.system, *turns, self.json_instruction]))

    @property
    def json_instruction(self) -> str:
        """The wish for JSON in words, for a model that cannot be held to a schema."""
        if self.json_schema is None:
            return ""
        shape = f" It must match this JSON Schema: {_json(self.json_schema)}" if self.json_schema else ""
        return f"Reply with JSON and nothing else.{shape}"

    def require_text_only(self, model: str) -> None:
        """Refuse what a text-in, text-out model could only ignore."""
        if self.function_choice == "required":
            raise ConfigError(f"tool_choice demands a function call, and the model {model} cannot make one")
        if any(message.images for message in self.messages):
            raise ConfigError(f"the input holds an image, and the model {model} takes only text")


class Finish(msgspec.Struct, frozen=True, kw_only=True):
    """How a reply ended. Token counts left at None are estimated; `output_tokens` excludes thoughts.

    `state` comes back on this reply's `Message` in a follow-up: the place for a provider's signed thoughts.
    A model that knows its sources gives `citations`; otherwise they are found by matching its words.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    thought_tokens: int = 0
    cached_tokens: int = 0
    truncated: bool = False
    state: bytes | None = None
    citations: "list[Citation] | None" = None


Chunk = str | FunctionCall | Finish


@runtime_checkable
class Model(Protocol):
    """Anything that can answer. `name` is reported as the interaction's `model`.

    A model may also have `check(request)`, which sees the request before anything is fetched and raises
    `ConfigError` for what the model cannot do.
    """

    name: str

    def generate(self, request: ModelRequest) -> AsyncIterator[Chunk]:
        """Yield the answer's text in pieces, any function calls, and optionally a `Finish`."""


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
