"""A model made of any function from prompt text to answer text."""

import asyncio
import contextvars
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from urlctx.errors import ModelError
from urlctx.models.base import ModelRequest

_END = object()


class CallableModel:
    """Wraps `function(prompt) -> answer`, blocking or async. A generator of text pieces streams."""

    def __init__(self, function: Callable[[str], Any], name: str | None = None) -> None:
        self._function = function
        self.name: str = name or str(getattr(function, "__name__", type(function).__name__))

    def check(self, request: ModelRequest) -> None:
        """Refuse attached images and forced function calls."""
        request.require_text_only(self.name)

    async def generate(self, request: ModelRequest) -> AsyncIterator[str]:
        """Call the function once, with the whole request as text."""
        prompt = request.prompt
        if request.context and request.context.images:
            prompt += "\n\n(The sources' images could not be attached. Do not guess what they show.)"
        async for piece in outputs_of(self._function, prompt):
            if not isinstance(piece, str):
                raise ModelError(f"the model {self.name} must give text, not {type(piece).__name__}")
            yield piece


async def outputs_of(function: Callable[[str], Any], argument: str) -> AsyncIterator[Any]:
    """What a caller's function returns, or each thing that it yields, without blocking the event loop."""
    # A thread of its own: slow calls in the loop's small shared pool would hold up DNS look-ups.
    thread = ThreadPoolExecutor(1, thread_name_prefix="urlctx-callable")
    variables = contextvars.copy_context()

    def in_thread(*call: Any) -> Awaitable[Any]:
        return asyncio.wrap_future(thread.submit(variables.run, _call, *call))

    try:
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            output = function(argument)
        else:
            output = await in_thread(function, argument)
        if inspect.isawaitable(output):
            output = await output
        if isinstance(output, AsyncIterable):
            async for item in output:
                yield item
        elif isinstance(output, Iterator):
            while (item := await in_thread(next, output, _END)) is not _END:
                yield item
        else:
            yield output
    finally:
        thread.shutdown(wait=False)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:
        # An asyncio future cannot carry this one, and whoever awaits it would wait for ever.
        raise RuntimeError("the function raised StopIteration") from error
