"""A generateContent request, as the interaction that means the same."""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from urlctx.interactions import InvalidRequest
from urlctx.interactions.request import convert

_Object = dict[str, Any]
_SAME_SETTINGS = (
    "max_output_tokens temperature top_p top_k seed stop_sequences presence_penalty frequency_penalty"
)
_PART_FIELDS = "text inline_data function_call function_response thought thought_signature"
_SCHEMA_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def translate(body: _Object) -> _Object:
    """The body of a create request. Values are passed on as they are, to be checked there."""
    fields = _fields(body, "contents tools tool_config system_instruction generation_config labels model", "")
    config = _fields(
        fields.get("generation_config", {}),
        f"{_SAME_SETTINGS} candidate_count thinking_config response_modalities "
        "response_mime_type response_schema response_json_schema",
        "generationConfig",
    )
    if config.get("candidate_count", 1) != 1:
        raise InvalidRequest("generationConfig: a candidateCount other than 1 is not supported")
    settings = {name: config[name] for name in _SAME_SETTINGS.split() if name in config}
    if "top_k" in settings:
        settings["top_k"] = int(convert(settings["top_k"], float, "topK"))  # Python's SDK sends 40.0.
    schema = config.get("response_json_schema") or _json_schema(config.get("response_schema"))
    return {
        "input": list(_steps(fields.get("contents"))),
        "tools": [tool for given in _each(fields.get("tools")) for tool in _tools(given)],
        "system_instruction": _system_instruction(fields.get("system_instruction")),
        "generation_config": {
            **settings,
            "thinking_level": _thinking_level(config.get("thinking_config", {})),
            "tool_choice": _tool_choice(fields.get("tool_config", {})),
        },
        "response_format": {"type": "text", "mime_type": config.get("response_mime_type"), "schema": schema},
        "response_modalities": config.get("response_modalities"),
        "labels": fields.get("labels"),
    }


def _fields(value: Any, known: str | None, where: str) -> _Object:
    """An object's fields in snake case, since either spelling may be sent. Unknown ones are refused."""
    fields = {}
    for name, item in convert(value, _Object, where).items():
        snake = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
        if item is None or item == []:
            continue
        if known is not None and snake not in known.split():
            raise InvalidRequest(f"{where}{': ' if where else ''}the field `{name}` is not supported")
        fields[snake] = item
    return fields


def _each(value: Any) -> list[Any]:
    """Google's JSON takes a lone value for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _system_instruction(content: Any) -> str:
    parts = _each(_fields(content or {}, "role parts", "systemInstruction").get("parts"))
    texts = [_fields(part, "text", "systemInstruction.parts").get("text", "") for part in parts]
    return "\n".join(convert(texts, list[str], "systemInstruction.parts"))


def _steps(contents: Any) -> Iterator[_Object]:
    calls = _OpenCalls()
    for turn, given in enumerate(_each(contents)):
        content = _fields(given, "role parts", f"contents[{turn}]")
        blocks: list[_Object] = []
        for index, item in enumerate(_each(content.get("parts"))):
            where = f"contents[{turn}].parts[{index}]"
            part = _fields(item, _PART_FIELDS, where)
            if "function_call" in part:
                yield calls.open(_fields(part["function_call"], "id name args", where))
            elif "function_response" in part:
                yield calls.close(_fields(part["function_response"], "id name response", where))
            elif "inline_data" in part:
                blocks.append(_media(_fields(part["inline_data"], "data mime_type display_name", where)))
            elif not part.get("thought"):
                blocks.append({"type": "text", "text": part.get("text", "")})
        if blocks:
            yield {"role": content.get("role") or "user", "content": blocks}


class _OpenCalls:
    """Pairs responses with calls. Ids are optional in this API, so there may be only a name to go by."""

    def __init__(self) -> None:
        self._ids = (f"call_{number}" for number in count())
        self._by_name: defaultdict[str, OrderedDict[str, str]] = defaultdict(OrderedDict)

    def open(self, call: _Object) -> _Object:
        name, ours = call.get("name"), next(self._ids)
        self._by_name[str(name)][str(call.get("id") or ours)] = ours
        return {"type": "function_call", "id": ours, "name": name, "arguments": call.get("args", {})}

    def close(self, response: _Object) -> _Object:
        waiting = self._by_name[name := str(response.get("name"))]
        if not waiting:
            raise InvalidRequest(f"functionResponse: no functionCall to {name!r} awaits one")
        ours = waiting.pop(str(response.get("id")), None) or waiting.popitem(last=False)[1]
        return {"type": "function_result", "call_id": ours, "result": response.get("response", {})}


def _media(inline: _Object) -> _Object:
    family = str(inline.get("mime_type", "image")).partition("/")[0]
    return {**inline, "type": family if family in ("image", "audio", "video") else "document"}


def _tools(given: Any) -> Iterator[_Object]:
    tool = _fields(given, "url_context google_search function_declarations", "tools")
    for kind in ("url_context", "google_search"):
        if kind in tool:
            yield {**_fields(tool[kind], None, kind), "type": kind}
    for item in _each(tool.get("function_declarations")):
        declared = _fields(
            item,
            "name description parameters parameters_json_schema response response_json_schema",
            "functionDeclarations",
        )
        yield {
            "type": "function",
            "name": declared.get("name"),
            "description": declared.get("description"),
            "parameters": declared.get("parameters_json_schema") or _json_schema(declared.get("parameters")),
        }


def _tool_choice(given: Any) -> _Object:
    # The second field only lets built-in tools and functions be mixed, which they always can be here.
    config = _fields(given, "function_calling_config include_server_side_tool_invocations", "toolConfig")
    calling = _fields(config.get("function_calling_config", {}), "mode allowed_function_names", "toolConfig")
    mode = str(calling.get("mode", "auto")).lower().replace("mode_unspecified", "auto")
    return {"allowed_tools": {"mode": mode, "tools": calling.get("allowed_function_names")}}


def _thinking_level(given: Any) -> str | None:
    level = _fields(given, "thinking_level include_thoughts", "thinkingConfig").get("thinking_level")
    return str(level).lower() if level else None


def _json_schema(schema: Any) -> Any:
    """Google's OpenAPI dialect, with its capitals and `nullable`, as JSON Schema."""
    if not isinstance(schema, dict):
        return schema
    plain = {
        re.sub("_([a-z])", lambda letter: letter[1].upper(), name): item for name, item in schema.items()
    }
    plain.pop("propertyOrdering", None)
    for name, item in plain.items():
        if name == "type" and isinstance(item, str):
            plain[name] = item.lower()
        elif name == "properties" and isinstance(item, dict):
            plain[name] = {key: _json_schema(inner) for key, inner in item.items()}
        elif name == "anyOf":
            plain[name] = [_json_schema(inner) for inner in _each(item)]
        elif name in ("items", "additionalProperties"):
            plain[name] = _json_schema(item)
        elif name in _SCHEMA_COUNTS and isinstance(item, str) and re.fullmatch("[0-9]{1,18}", item):
            plain[name] = int(item)
    return {"anyOf": [plain, {"type": "null"}]} if plain.pop("nullable", False) else plain
