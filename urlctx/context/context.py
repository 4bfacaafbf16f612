"""The context that a model is given, and what can be asked of it afterwards."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from urlctx.context import citations, markup
from urlctx.context.budget import Packed, pack
from urlctx.context.citations import Citation
from urlctx.context.collection import Collection
from urlctx.context.evidence import Evidence
from urlctx.context.excerpts import Selection
from urlctx.context.highlights import highlights
from urlctx.document import Document, Failure, Image, Result
from urlctx.errors import ConfigError
from urlctx.tokens import estimate_tokens


class Context:
    """The sources for one question, ready for any model.

    `text` is the sources alone, `instruction` tells the model how to treat them, and `images` are those
    that `text` says are attached, in order. `tokens` counts `text` and `images`.
    """

    def __init__(self, question: str, results: Sequence[Result], packed: Packed) -> None:
        self.question = question
        self.documents = [result for result in results if isinstance(result, Document)]
        self.failures = [result for result in results if isinstance(result, Failure)]
        self.text = packed.text
        self.images: list[Image] = packed.images
        self.tokens = packed.tokens
        instruction = markup.INSTRUCTION if packed.has_sources else markup.NO_ROOM_INSTRUCTION
        self.instruction = instruction if results else ""
        self._results = tuple(results)
        self._packed = packed

    def __repr__(self) -> str:
        return f"<Context: {len(self.documents)} read, {len(self.failures)} failed, {self.tokens} tokens>"

    @property
    def prompt(self) -> str:
        """The instruction, the sources and the question; just the question when there are no sources."""
        return "\n\n".join(part for part in (self.instruction, self.text, self.question) if part)

    def cite(self, answer: str) -> list[Citation]:
        """Tie each sentence of any model's `answer` to the sources that it draws on, with quotes.

        This locates a source and does not prove a claim. Only text that the model was given is quoted.
        """
        return citations.cite(answer, self._results, self._evidence) if self._evidence else []

    def best_passages(self, per_source: int = 3) -> list[tuple[Document, list[str]]]:
        """For each document, the verbatim stretches of the given text that best answer the question.

        They are in document order. When the question gives no signal, they are the document's openings.
        """
        if not self._evidence:
            return [(document, []) for document in self.documents]
        found = highlights(self._evidence.collection, self._evidence.selection, self.question, per_source)
        return list(zip(self.documents, found, strict=True))

    @cached_property
    def _evidence(self) -> Evidence | None:
        if not self._packed.has_sources or not any(document.text.strip() for document in self.documents):
            return None
        collection = self._packed.collection or Collection(self.documents)
        everything = Selection(np.ones(collection.count, np.bool_), collection.ends)
        return Evidence(collection, self._packed.selection or everything)


def build_context(
    question: str,
    results: Sequence[Result],
    *,
    max_tokens: int | None = None,
    count_tokens: Callable[[str], int] = estimate_tokens,
) -> Context:
    """Pack `results` for `question`, within `max_tokens` as `count_tokens` counts them. It is thread-safe.

    What fits goes in whole. Otherwise each source keeps the passages that bear most on the question.
    If the budget cannot even name the sources, all are left out and the instruction says so.
    """
    if max_tokens is not None and max_tokens < 0:
        raise ConfigError(f"max_tokens must not be negative, but it is {max_tokens}")
    return Context(question, results, pack(question, results, max_tokens, count_tokens))
