"""The default model, which quotes instead of writing."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from urlctx.errors import ConfigError
from urlctx.models.base import Chunk, Finish, ModelRequest

if TYPE_CHECKING:
    from urlctx.context import Context

NOTICE = "[extractive is not a language model: it quotes the passages that best match the question.]"
_NO_SOURCES = "There is nothing to quote. Put a URL in the input and add the url_context tool."


class Extractive:
    """Answers with the best passages of each source. It needs no key, download or network."""

    name = "extractive"

    def check(self, request: ModelRequest) -> None:
        """Refuse attached images, forced function calls and JSON output."""
        request.require_text_only(self.name)
        if request.json_schema is not None:
            raise ConfigError("a JSON response_format needs a language model; extractive can only quote")

    async def generate(self, request: ModelRequest) -> AsyncIterator[Chunk]:
        """Yield the notice, then each source's passages, then the URLs that were not read."""
        from urlctx.tokens import estimate_tokens

        context = request.context
        paragraphs = await asyncio.to_thread(list, _paragraphs(context)) if context else [_NO_SOURCES]
        room = request.settings.max_output_tokens or float("inf")
        for piece in [NOTICE, *(f"\n\n{paragraph}" for paragraph in paragraphs)]:
            room -= estimate_tokens(piece)
            if room < 0:
                yield Finish(truncated=True)
                return
            yield piece


def _paragraphs(context: "Context") -> Iterator[str]:
    for document, passages in context.best_passages():
        yield f"From {document.title or document.final_url}:"
        if document.images:
            yield "(It holds images, which only a vision model can read.)"
        for passage in passages:
            yield "\n".join(f"> {line}" for line in passage.splitlines())
    for failure in context.failures:
        yield f"Not retrieved ({failure.reason}): {failure.url}"
