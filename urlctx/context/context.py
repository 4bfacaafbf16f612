"""The context that a model is given."""

import re
from collections.abc import Callable, Sequence

import msgspec

from urlctx.context import markup
from urlctx.document import Document, Failure, Image, Result
from urlctx.tokens import estimate_tokens

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)


class Citation(msgspec.Struct, frozen=True, kw_only=True):
    """Ties `answer[start:end]` to a `quote` from the document at `url`."""

    url: str
    title: str
    start: int
    end: int
    quote: str
    page: int | None = None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"https?://\S+", "", text.lower())))


class Context:
    """The sources for one question, ready for any model."""

    def __init__(
        self, question: str, results: Sequence[Result], text: str, images: list[Image], tokens: int, cut: int
    ) -> None:
        self.question, self.text, self.images, self.tokens = question, text, images, tokens
        self.documents = [result for result in results if isinstance(result, Document)]
        self.failures = [result for result in results if isinstance(result, Failure)]
        self.instruction = markup.INSTRUCTION if results else ""
        self.prompt = "\n\n".join(part for part in (self.instruction, text, question) if part)
        self._cut = cut

    def best_passages(self, per_source: int = 3) -> list[tuple[Document, list[str]]]:
        """For each document, the stretches of the given text that best answer the question."""
        asked = _words(self.question)
        found = []
        for document in self.documents:
            sentences = _SENTENCE.findall(document.text[: self._cut])
            best = sorted(sentences, key=lambda sentence: -len(asked & _words(sentence)))[:per_source]
            found.append((document, sorted(best, key=sentences.index)))
        return found

    def cite(self, answer: str) -> list[Citation]:
        """Tie each sentence of `answer` to the sources that it matches."""
        citations = []
        for claim in _SENTENCE.finditer(answer):
            words = _words(claim[0])
            for document in self.documents:
                sentences = _SENTENCE.findall(document.text[: self._cut])
                quote = max(sentences, key=lambda sentence: len(words & _words(sentence)), default="")
                if 2 * len(words & _words(quote)) > len(words):
                    start, end = claim.span()
                    citations.append(
                        Citation(url=document.url, title=document.title, start=start, end=end, quote=quote)
                    )
        return citations


def build_context(
    question: str,
    results: Sequence[Result],
    *,
    max_tokens: int | None = None,
    count_tokens: Callable[[str], int] = estimate_tokens,
) -> Context:
    """Pack `results` for `question` within `max_tokens`."""
    texts = [result.text if isinstance(result, Document) else "" for result in results]
    pictures = [result.images if isinstance(result, Document) else () for result in results]
    cut = max(map(len, texts), default=0)
    while True:
        images = [image for group in pictures for image in group]
        openings = markup.frames(results, [len(group) for group in pictures], brief=False)
        text = markup.enclose(openings, [t if len(t) <= cut else t[:cut] + markup.GAP for t in texts])
        tokens = count_tokens(text) + sum(image.tokens for image in images)
        if max_tokens is None or tokens <= max_tokens:
            return Context(question, results, text, images, tokens, cut)
        if images:
            pictures = [() for _ in results]
        elif cut:
            cut = cut * 3 // 4
        else:
            return Context(question, results, "", [], 0, 0)
