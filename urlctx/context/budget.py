"""Fits sources into a number of tokens, by a counter that may be slow and need not be additive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from urlctx.context import markup
from urlctx.context.collection import Collection
from urlctx.context.excerpts import Excerpter, Selection, write_out
from urlctx.context.relevance import Search
from urlctx.document import Document, Image, Result

Counter = Callable[[str], int]

_FULL_ENOUGH = 0.97
_MOST_TRIES = 6
# Text that a source's first image must leave room for, in tokens for each source.
_LEAST_TEXT = 60
_SAMPLE_CHARACTERS = 2000


@dataclass(frozen=True)
class Packed:
    """What the model is given. `selection` is None unless the documents were cut to excerpts."""

    text: str
    images: list[Image]
    tokens: int
    collection: Collection | None = None
    selection: Selection | None = None
    has_sources: bool = True


def pack(question: str, results: Sequence[Result], max_tokens: int | None, count: Counter) -> Packed:
    """As much of `results` as `max_tokens` allows. Every text that is returned has itself been counted."""
    documents = [result for result in results if isinstance(result, Document)]
    whole = [document.text for document in documents]
    sizes = [_text_tokens(document, count) for document in documents]
    all_images = [len(document.images) for document in documents]
    # Sizes are only hints, but they save counting megabytes that cannot fit.
    if max_tokens is None or sum(sizes) <= 1.5 * max_tokens:
        packed = _Frame(results, all_images, count, brief=False).around(whole)
        if max_tokens is None or packed.tokens <= max_tokens:
            return packed

    gaps = [markup.GAP if text else "" for text in whole]
    no_images = [0] * len(documents)
    frame = _Frame(results, no_images, count, brief=False)
    bare = frame.around(gaps)
    if max_tokens - bare.tokens < min(bare.tokens, sum(sizes)):
        frame = _Frame(results, no_images, count, brief=True)
        bare = frame.around(gaps)
    if bare.tokens > max_tokens:
        tokens = count(markup.NO_ROOM)
        text, tokens = (markup.NO_ROOM, tokens) if tokens <= max_tokens else ("", 0)
        return Packed(text, [], tokens, has_sources=False)

    image_counts = _admit_images(documents, sizes, max_tokens - bare.tokens)
    while any(image_counts):
        illustrated = _Frame(results, image_counts, count, brief=frame.brief)
        if (framed := illustrated.around(gaps)).tokens <= max_tokens:
            frame, bare = illustrated, framed
            break
        image_counts[image_counts.index(max(image_counts))] -= 1
    if not any(whole):
        return bare
    if sum(sizes) <= max_tokens - bare.tokens and (packed := frame.around(whole)).tokens <= max_tokens:
        return packed

    collection = Collection(documents)
    excerpter = Excerpter(collection, Search(collection, question).scores(), sizes, max_tokens - bare.tokens)
    return _fill(frame, collection, excerpter, bare, max_tokens)


class _Frame:
    """Everything but the documents' text: delimiters, notes and images."""

    def __init__(
        self, results: Sequence[Result], images: Sequence[int], count: Counter, *, brief: bool
    ) -> None:
        self.brief = brief
        self._count = count
        self._is_document = [isinstance(result, Document) for result in results]
        documents = [result for result in results if isinstance(result, Document)]
        self._images = [
            image
            for document, kept in zip(documents, images, strict=True)
            for image in document.images[:kept]
        ]
        counts = iter(images)
        spread = [next(counts) if is_document else 0 for is_document in self._is_document]
        self._openings = markup.frames(results, spread, brief=brief)

    def around(self, bodies: Sequence[str]) -> Packed:
        remaining = iter(bodies)
        spread = [next(remaining) if is_document else "" for is_document in self._is_document]
        text = markup.enclose(self._openings, spread)
        tokens = (self._count(text) if text else 0) + sum(image.tokens for image in self._images)
        return Packed(text, self._images, tokens)


def _fill(
    frame: _Frame, collection: Collection, excerpter: Excerpter, bare: Packed, max_tokens: int
) -> Packed:
    """Search for the largest allowance whose text fits, correcting the estimate by each real count."""
    room = max_tokens - bare.tokens
    best = replace(bare, collection=collection, selection=excerpter.select(0))
    fits, overflows = 0.0, float("inf")
    allowance = min(float(room), excerpter.total)
    tries = 0
    while allowance >= 1 and (tries < _MOST_TRIES or not fits):
        tries += 1
        selection = excerpter.select(allowance)
        packed = frame.around(write_out(collection, selection))
        used = packed.tokens - bare.tokens
        if used > room:
            overflows = allowance
        else:
            fits, best = allowance, replace(packed, collection=collection, selection=selection)
            if used >= _FULL_ENOUGH * room or allowance >= excerpter.total:
                break
        guess = allowance * min(8, (1 + _FULL_ENOUGH) / 2 * room / max(used, 1))
        usable = fits < guess < overflows and tries < _MOST_TRIES
        allowance = min(guess if usable else (fits + overflows) / 2, excerpter.total)
    return best


def _text_tokens(document: Document, count: Counter) -> float:
    """Roughly what the text costs. `Document.tokens` is used unless it is plainly not a count of it."""
    stated = document.tokens - sum(image.tokens for image in document.images)
    if stated * 20 >= len(document.text) >= stated / 4:
        return stated
    sample = document.text[:_SAMPLE_CHARACTERS]
    return max(1, count(sample)) * len(document.text) / len(sample) if sample else 0


def _admit_images(documents: Sequence[Document], sizes: Sequence[float], room: int) -> list[int]:
    """How many images each document keeps. Sources take turns; later turns leave the text half the room."""
    counts = [0] * len(documents)
    reserved = sum(min(size, _LEAST_TEXT) for size in sizes)
    half = min(sum(sizes), room / 2)
    for turn in range(max((len(document.images) for document in documents), default=0)):
        for source, document in enumerate(documents):
            if (
                counts[source] == turn < len(document.images)
                and document.images[turn].tokens <= room - reserved
            ):
                room -= document.images[turn].tokens
                counts[source] += 1
        reserved = max(reserved, half)
    return counts
