"""The default model, which quotes instead of writing."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

import msgspec

from urlctx.document import Document
from urlctx.errors import ConfigError
from urlctx.models.base import Chunk, Finish, ModelRequest

if TYPE_CHECKING:
    from urlctx.context import Citation, Context

_NOTICE = "[extractive is not a language model: it quotes what best matches the question, else the opening.]"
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
        for chunk in await asyncio.to_thread(list, _answer(request)):
            yield chunk


def _answer(request: ModelRequest) -> Iterator[Chunk]:
    from urlctx.tokens import estimate_tokens

    room = request.settings.max_output_tokens or float("inf")
    written = 0
    citations = []
    for text, citation in _paragraphs(request.context):
        piece = f"\n\n{text}" if written else text
        room -= estimate_tokens(piece)
        if room < 0:
            break
        yield piece
        written += len(piece)
        if citation:
            start = written - len(text) + len("> ")
            citations.append(msgspec.structs.replace(citation, start=start, end=written))
    yield Finish(citations=citations, truncated=room < 0)


def _paragraphs(context: "Context | None") -> Iterator[tuple[str, "Citation | None"]]:
    yield _NOTICE, None
    if context is None:
        yield _NO_SOURCES, None
        return
    for document, passages in context.best_passages():
        yield f"From {document.title or document.url}:", None
        if document.images:
            yield "(It holds images, which only a vision model can read.)", None
        elif not passages:
            yield "(Nothing could be quoted from it within the token budget.)", None
        for passage in passages:
            yield "> " + passage.replace("\n", "\n> "), _citation(document, passage)
    for failure in context.failures:
        yield f"Not retrieved ({failure.reason}): {failure.url}", None


def _citation(document: Document, passage: str) -> "Citation":
    """The passage's source, not yet placed in the answer."""
    from urlctx.context import Citation
    from urlctx.context.layout import PAGE_MARK

    is_pdf = document.media_type == "application/pdf"
    pages = PAGE_MARK.findall(document.text, 0, document.text.index(passage)) if is_pdf else []
    page = int(pages[-1]) if pages else None
    return Citation(url=document.url, title=document.title, start=0, end=0, quote=passage, page=page)
