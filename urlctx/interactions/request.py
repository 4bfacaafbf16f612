"""A create request, checked. A field that urlctx would have to ignore is refused by name."""

import re
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from urlctx.document import Mode
from urlctx.interactions.errors import InvalidRequest
from urlctx.models import Function, Settings
from urlctx.options import Policy

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
_Domains = Annotated[list[str], msgspec.Meta(max_length=1000)]
_Choice = Literal["auto", "any", "none", "validated"]
_JSON = "application/json"


def convert(value: Any, shape: type[T], where: str = "") -> T:
    """`value` as `shape`, or an `InvalidRequest` that names the field at fault, starting from `where`."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        problem = re.sub(r"^Object contains unknown field (.*)", r"the field \1 is not supported", problem)
        problem = re.sub(r"^Invalid (?:enum )?value (.*)", r"\1 is not supported", problem)
        field = (where + path.removesuffix("`")).lstrip(".")
        raise InvalidRequest(f"{field}: {problem}" if field else problem) from None


class Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An object that takes no fields but its own."""


class ReadOptions(Strict, frozen=True):
    """How one request reads. Its domain lists narrow the engine's policy."""

    allowed_domains: Annotated[_Domains, msgspec.Meta(min_length=1)] | None = None
    blocked_domains: _Domains | None = None
    max_tokens: Count | None = None
    max_age: Annotated[float, msgspec.Meta(ge=0)] | None = None
    mode: Mode = "main"

    def policy(self) -> Policy | None:
        """The domain lists as a policy for `within=`."""
        if not (self.allowed_domains or self.blocked_domains):
            return None
        return Policy(allow_domains=self.allowed_domains or (), deny_domains=self.blocked_domains or ())


class UrlContextTool(ReadOptions, frozen=True, tag="url_context"):
    """Read the URLs in the input."""


class SearchTool(Strict, frozen=True, tag="google_search"):
    """Search for the question, and read what is found."""

    search_types: list[Literal["web_search"]] | None = None


class _FunctionTool(Strict, frozen=True, tag="function"):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    description: str | None = None
    parameters: dict[str, Any] | None = None


class _AllowedTools(Strict, frozen=True):
    mode: _Choice = "auto"
    tools: list[str] | None = None


class _ToolChoice(Strict, frozen=True):
    allowed_tools: _AllowedTools


class _GenerationConfig(Settings, frozen=True, kw_only=True, forbid_unknown_fields=True):
    max_output_tokens: Count | None = None
    thinking_summaries: Literal["auto", "none"] | None = None
    tool_choice: _Choice | _ToolChoice | None = None


class _TextFormat(Strict, frozen=True):
    type: Literal["text"]
    mime_type: Literal["application/json", "text/plain"] | None = None
    schema: dict[str, Any] | None = None


class Request(Strict, frozen=True):
    """The fields of `interactions.create`, but for the model."""

    input: str | dict[str, Any] | list[dict[str, Any] | str]
    tools: list[UrlContextTool | SearchTool | _FunctionTool] = []
    system_instruction: str = ""
    stream: bool = False
    store: bool = True
    background: bool = False
    previous_interaction_id: str | None = None
    generation_config: _GenerationConfig = _GenerationConfig()
    response_format: dict[str, Any] | Annotated[list[dict[str, Any]], msgspec.Meta(max_length=1)] | None = (
        None
    )
    response_mime_type: Literal["application/json", "text/plain"] | None = None
    response_modalities: list[Literal["text", "TEXT"]] | None = None
    labels: dict[str, str] | None = None

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Request":
        """Check JSON values. A null counts as a field left out."""
        request = convert({name: value for name, value in fields.items() if value is not None}, cls)
        if request.background:
            raise InvalidRequest("background is not supported: an interaction runs while its caller waits")
        names = [tool.name if isinstance(tool, _FunctionTool) else type(tool) for tool in request.tools]
        if len(set(names)) < len(names):
            raise InvalidRequest("tools: a tool is given twice")
        return request

    def tool(self, kind: type[T]) -> T | None:
        """The request's tool of this kind."""
        return next((tool for tool in self.tools if isinstance(tool, kind)), None)

    def functions(self) -> tuple[tuple[Function, ...], Literal["auto", "required", "none"]]:
        """The functions on offer, and whether the model may, must or must not call one."""
        choice = self.generation_config.tool_choice or "auto"
        allowed = choice.allowed_tools if isinstance(choice, _ToolChoice) else _AllowedTools(choice)
        declared = [tool for tool in self.tools if isinstance(tool, _FunctionTool)]
        names = set(allowed.tools or (tool.name for tool in declared))
        if unknown := names - {tool.name for tool in declared} - {"url_context", "google_search"}:
            raise InvalidRequest(f"tool_choice names {min(unknown)!r}, which is not among the tools")
        functions = tuple(
            Function(
                tool.name, tool.description or "", tool.parameters or {"type": "object", "properties": {}}
            )
            for tool in declared
            if tool.name in names
        )
        if allowed.mode == "any" and functions:
            return functions, "required"
        return functions, "none" if allowed.mode == "none" else "auto"

    def json_schema(self) -> dict[str, Any] | None:
        """The schema that the answer must follow: `{}` for any JSON, None for prose."""
        given = self.response_format
        if not given:
            return {} if self.response_mime_type == _JSON else None
        fields = given[0] if isinstance(given, list) else given
        if fields.get("type") not in ("text", "image", "audio", "video"):
            return fields  # The older form: the schema itself.
        # google-genai 2.0 spells this one key in camel case.
        fields = {"mime_type" if name == "mimeType" else name: value for name, value in fields.items()}
        text = convert(fields, _TextFormat, "response_format")
        return text.schema or ({} if text.mime_type == _JSON else None)
