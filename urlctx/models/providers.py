"""Hosted and local language models, through pydantic-ai's direct API (the `models` extra)."""

import os
from collections.abc import AsyncIterator, Iterator
from typing import Self, cast

import msgspec
from pydantic_ai import direct, exceptions, messages, models
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from urlctx.errors import ConfigError, ModelError
from urlctx.models.base import Chunk, Finish, FunctionCall, Message, ModelRequest

_SETTING_NAMES = {"max_output_tokens": "max_tokens", "thinking_level": "thinking"}
# These end every stream with a reason. pydantic-ai takes one of theirs that merely stops for a whole answer.
_ALWAYS_SAY_WHY = ("openai", "ollama", "google", "anthropic")


class ProviderModel:
    """A pydantic-ai model as a `Model`."""

    def __init__(self, model: models.Model, name: str | None = None) -> None:
        self._model = model
        self.name = name or model.model_id

    @classmethod
    def named(cls, name: str) -> Self:
        """The model for `provider:model`, configured by the provider's own environment variables."""
        route = name
        # pydantic-ai sends `openai:` to the Responses API, which most compatible servers lack.
        if name.startswith("openai:") and os.getenv("OPENAI_BASE_URL"):
            route = name.replace("openai:", "openai-chat:", 1)
        try:
            return cls(models.infer_model(route), name)
        except (exceptions.UserError, ImportError, ValueError) as error:
            raise ConfigError(f"cannot use the model {name}: {error}") from error

    @property
    def base_url(self) -> str | None:
        """Where requests go."""
        return self._model.base_url

    async def open(self) -> None:
        """Take a hold on the provider's connections, which `aclose` releases."""
        await self._model.__aenter__()

    async def aclose(self) -> None:
        """Close the provider's connections."""
        await self._model.__aexit__(None, None, None)

    async def generate(self, request: ModelRequest) -> AsyncIterator[Chunk]:
        """Make one call to the provider."""
        history = [_message(message) for message in request.messages]
        settings, parameters = _settings(request, self._model.system), self._parameters(request)
        try:
            if request.stream:
                async with direct.model_request_stream(
                    self._model, history, model_settings=settings, model_request_parameters=parameters
                ) as stream:
                    async for event in stream:
                        yield _text_of(event)
                    response = stream.get()
            else:
                response = await direct.model_request(
                    self._model, history, model_settings=settings, model_request_parameters=parameters
                )
                yield "".join(part.content for part in response.parts if isinstance(part, messages.TextPart))
        except exceptions.UserError as error:
            raise ConfigError(f"cannot use the model {self.name}: {error}") from error
        except exceptions.AgentRunError as error:
            message = f"the model {self.name} failed: {error}"
            # Local servers word this in ways that pydantic-ai does not know.
            if isinstance(error, exceptions.ModelContextWindowExceededError) or "context size" in message:
                message += " (lower max_tokens or --max-tokens to send it less of each page)"
            raise ModelError(message, getattr(error, "status_code", None)) from error
        for chunk in self._ending(response, request.stream):
            yield chunk

    def _parameters(self, request: ModelRequest) -> models.ModelRequestParameters:
        parameters = models.ModelRequestParameters(
            function_tools=[
                ToolDefinition(
                    name=function.name,
                    description=function.description,
                    parameters_json_schema=function.parameters,
                )
                for function in request.functions
            ]
        )
        instructions = [request.system]
        if request.json_schema and self._model.profile.get("supports_json_schema_output"):
            parameters.output_mode = "native"
            parameters.output_object = OutputObjectDefinition(request.json_schema, name="answer")
        else:
            instructions.append(request.json_instruction)
        parameters.instruction_parts = [messages.InstructionPart(text) for text in instructions if text]
        return parameters

    def _ending(self, response: messages.ModelResponse, streamed: bool) -> Iterator[Chunk]:
        if response.finish_reason in ("content_filter", "error"):
            raise ModelError(f"the model {self.name} stopped early: {response.finish_reason}")
        said_why = "finish_reason" in (response.provider_details or {})
        broke_off = streamed and not said_why and response.provider_name in _ALWAYS_SAY_WHY
        truncated = response.finish_reason == "length" or broke_off
        # A call that was cut short must not be run.
        calls = [] if truncated else response.tool_calls
        for call in calls:
            yield FunctionCall(call.tool_name, call.args_as_dict(raise_if_invalid=True), call.tool_call_id)
        usage = response.usage
        yield Finish(
            input_tokens=usage.input_tokens or None,
            output_tokens=usage.output_tokens - usage.output_reasoning_tokens
            if usage.output_tokens
            else None,
            thought_tokens=usage.output_reasoning_tokens,
            cached_tokens=usage.cache_read_tokens,
            truncated=truncated,
            # Gemini and Claude want their signed thoughts back beside the function's result.
            state=messages.ModelMessagesTypeAdapter.dump_json([response]) if calls else None,
        )


def _settings(request: ModelRequest, provider: str) -> ModelSettings:
    given = msgspec.structs.asdict(request.settings)
    settings = {_SETTING_NAMES.get(name, name): value for name, value in given.items() if value is not None}
    if request.functions:
        settings["tool_choice"] = request.function_choice
    if provider == "anthropic" and settings.keys() & {"temperature", "top_p", "top_k"}:
        # The later version of the API, which its SDK asks for by default, has no sampling settings.
        settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
    return cast(ModelSettings, settings)


def _message(message: Message) -> messages.ModelMessage:
    if message.role == "user":
        images = [messages.BinaryContent(image.data, media_type=image.media_type) for image in message.images]
        content: list[messages.UserContent] = [*images, *filter(None, [message.text])]
        return messages.ModelRequest([messages.UserPromptPart(content if images else message.text)])
    if message.role == "function":
        return messages.ModelRequest(
            [
                messages.ToolReturnPart(
                    result.name,
                    result.value,
                    result.call_id,
                    outcome="failed" if result.is_error else "success",
                )
                for result in message.results
            ]
        )
    if message.state:
        return messages.ModelMessagesTypeAdapter.validate_json(message.state)[0]
    text = [messages.TextPart(message.text)] if message.text else []
    calls = [messages.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    return messages.ModelResponse([*text, *calls])


def _text_of(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""
