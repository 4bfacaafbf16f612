"""The documents of one context, searched as one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from urlctx.context.arrays import Floats, Hashes, Ints
from urlctx.context.index import index_of
from urlctx.context.layout import NO_UNIT, Format
from urlctx.document import Document


class Postings(NamedTuple):
    """Where some terms occur: parallel arrays, ordered by term and then by unit."""

    terms: Ints
    units: Ints


class Collection:
    """The units of one or more documents under one numbering. `bounds` are each document's first."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.indexes = [index_of(document.text, Format.of(document.media_type)) for document in documents]
        counts = [len(index.sizes) for index in self.indexes]
        self.count = sum(counts)
        self.bounds = np.cumsum([0, *counts])
        self.sources = np.repeat(np.arange(len(documents)), counts)
        self.starts = np.concatenate([index.layout.starts for index in self.indexes])
        self.ends = np.concatenate([index.layout.ends for index in self.indexes])
        self.kinds = np.concatenate([index.layout.kinds for index in self.indexes])
        self.sizes = np.concatenate([index.sizes for index in self.indexes])
        self.prose = np.concatenate([index.prose for index in self.indexes])
        self.prominence = np.concatenate([index.prominence for index in self.indexes])
        self.passages = np.cumsum(np.concatenate([index.opens_passage for index in self.indexes])) - 1

    @cached_property
    def parents(self) -> Ints:
        """The unit that frames each unit, or `NO_UNIT`."""
        return self._renumber([index.layout.parents for index in self.indexes])

    @cached_property
    def page_marks(self) -> Ints:
        """The unit that names each unit's page, or `NO_UNIT`."""
        return self._renumber([index.layout.page_marks for index in self.indexes])

    def units_of(self, source: int) -> slice:
        """The units of one document."""
        return slice(int(self.bounds[source]), int(self.bounds[source + 1]))

    def text_of(self, unit: int) -> str:
        """The text of one unit."""
        return self.documents[int(self.sources[unit])].text[self.starts[unit] : self.ends[unit]]

    def lookup(self, keys: Hashes) -> Postings:
        """Where the terms occur. They are numbered by their positions in `keys`."""
        found = [index.lookup(keys) for index in self.indexes]
        terms = np.concatenate([terms for terms, _ in found])
        units = np.concatenate([units + first for (_, units), first in zip(found, self.bounds, strict=False)])
        order = np.argsort(terms, kind="stable")
        return Postings(terms[order], units[order])

    def _renumber(self, links: Sequence[Ints]) -> Ints:
        local = np.concatenate(links)
        return np.where(local == NO_UNIT, NO_UNIT, local + self.bounds[self.sources])


def rarity(occurrences: Ints, among: int) -> Floats:
    """BM25's inverse document frequency."""
    return np.log1p((among - occurrences + 0.5) / (occurrences + 0.5))
