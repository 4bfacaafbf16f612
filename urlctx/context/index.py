"""A document's search index, built once and kept for later questions."""

import re
import sys
import threading
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from urlctx.context.arrays import Floats, Hashes, Ints, Mask, changes, latest, ranges
from urlctx.context.layout import NO_UNIT, PAGE_MARK, Format, Kind, Layout, lay_out
from urlctx.context.terms import find_terms

_CACHE_BYTES = 256 * 2**20
_BATCH_CHARACTERS = 2**16
_PASSAGE_CHARACTERS = 900
_LEAST_PROSE = 20
_LINK = re.compile(r"\[[^\[\]]*+\]\([^\s)]*+\)")
_OUTER_TARGET = re.compile(r"\)\]\([^\s)]*+\)")
# An entry is a term's hash with its low bits replaced by a unit's number, so one sort makes the index.
_UNIT_BITS = np.uint64(2**24 - 1)


@dataclass(frozen=True)
class Index:
    """The units of `text` and the terms in each.

    The arrays have a row for each unit: `sizes` counts its distinct terms, `opens_passage` says whether
    it starts a paragraph or a part of a long one, `prose` counts its characters outside links, and
    `prominence`, from 0 to 1, is its worth to a reader who has no question in particular.
    """

    text: str
    layout: Layout
    entries: Hashes
    sizes: Ints
    opens_passage: Mask
    prose: Ints
    prominence: Floats

    def lookup(self, keys: Hashes) -> tuple[Ints, Ints]:
        """Where the terms occur, as parallel arrays of positions in `keys` and of units."""
        firsts = self.entries.searchsorted(keys)
        counts = self.entries.searchsorted(keys | _UNIT_BITS) - firsts
        units = (self.entries[ranges(firsts, counts)] & _UNIT_BITS).view(np.int64)
        return np.repeat(np.arange(len(keys)), counts), units

    def page(self, unit: int) -> int | None:
        """The PDF page that `unit` is on."""
        mark = self.layout.page_marks[unit]
        found = None if mark == NO_UNIT else PAGE_MARK.match(self.text, self.layout.starts[mark])
        return int(found[1]) if found else None


def term_keys(hashes: Hashes) -> Hashes:
    """Term hashes in the form that `Index.lookup` takes."""
    return hashes & ~_UNIT_BITS


def _bytes_held(index: Index) -> int:
    return 2000 + sys.getsizeof(index.text) + index.entries.nbytes + 52 * len(index.sizes)


# Waiting on the condition, threads that want the same document at once build its index only once.
@cached(LRUCache(_CACHE_BYTES, getsizeof=_bytes_held), condition=threading.Condition())
def index_of(text: str, format: Format) -> Index:
    """The index of `text`, from the cache if an equal text was indexed lately."""
    layout = lay_out(text, format)
    entries, sizes = _entries(text, format, layout)
    opens_paragraph = _paragraph_openings(text, layout)
    into_paragraph = layout.starts - layout.starts[latest(opens_paragraph)]
    opens_passage = opens_paragraph | changes(into_paragraph // _PASSAGE_CHARACTERS)
    prose = _prose_lengths(text, layout)
    return Index(
        text, layout, entries, sizes, opens_passage, prose, _prominence(layout, prose, into_paragraph)
    )


def _entries(text: str, format: Format, layout: Layout) -> tuple[Hashes, Ints]:
    starts = layout.starts.tolist()
    ends = np.where(layout.kinds >= Kind.FENCE, layout.starts, layout.ends).tolist()
    firsts = np.flatnonzero(changes(layout.starts // _BATCH_CHARACTERS)).tolist()
    batches = [np.empty(0, np.uint64)]
    sizes = np.zeros(len(starts), np.int32)
    for first, last in zip(firsts, [*firsts[1:], len(starts)], strict=False):
        texts = [text[start:end] for start, end in zip(starts[first:last], ends[first:last], strict=True)]
        terms = find_terms(texts, commas_group_digits=format in (Format.MARKDOWN, Format.PAGED))
        batch = np.sort(term_keys(terms.hashes) | terms.owners.astype(np.uint64))
        batch = batch[changes(batch)]
        sizes[first:last] = np.bincount((batch & _UNIT_BITS).view(np.int64), minlength=last - first)
        batches.append(batch + np.uint64(first))
    entries = np.concatenate(batches)
    if len(firsts) > 1:
        entries.sort()
    return entries, sizes


def _paragraph_openings(text: str, layout: Layout) -> Mask:
    opens = changes(layout.parents) | changes(layout.kinds)
    spaced = np.flatnonzero(layout.starts[1:] - layout.ends[:-1] > 1)
    gaps = zip(layout.ends[spaced].tolist(), layout.starts[spaced + 1].tolist(), strict=True)
    opens[spaced + 1] |= np.array([text.count("\n", start, end) > 1 for start, end in gaps], np.bool_)
    return opens


def _prose_lengths(text: str, layout: Layout) -> Ints:
    prose = layout.ends - layout.starts
    # A linked image is one link inside another; the outer one's target is found by its own pattern.
    for pattern in (_LINK, _OUTER_TARGET):
        starts, ends = np.array([link.span() for link in pattern.finditer(text)], np.int32).reshape(-1, 2).T
        np.subtract.at(prose, layout.starts.searchsorted(starts, "right") - 1, ends - starts)
    return prose.clip(min=0)


def _prominence(layout: Layout, prose: Ints, into_paragraph: Ints) -> Floats:
    """The opening and the outline come first, then the openings of sections, pages and paragraphs."""
    is_heading = layout.kinds == Kind.HEADING
    is_frame = layout.kinds >= Kind.HEADING
    body_lengths = np.where(is_frame, 0, prose)
    into_body = np.cumsum(body_lengths) - body_lengths
    into_section = into_body - into_body[latest(is_heading)]
    into_page = into_body - into_body[latest(is_heading | (layout.kinds == Kind.PAGE_MARK))]
    depth = layout.levels[latest(is_heading)]
    obscurity = (
        0.15 * np.maximum(depth, 1)
        + np.where(is_heading, 0, 0.5)
        + 0.1 * np.log1p(into_section / 100)
        + 0.1 * np.log1p(into_page / 100)
        + 0.3 * np.log1p(into_paragraph / 100)
        + 0.01 * np.log1p(into_body / 100)
    )
    obscurity = np.minimum(obscurity, np.square(into_body / 400))
    obscurity += ~is_heading & (prose < _LEAST_PROSE) & (prose < layout.ends - layout.starts)  # a bare link
    prominence: Floats = np.where(layout.kinds > Kind.HEADING, 0, 1 / (1 + obscurity))
    return prominence
