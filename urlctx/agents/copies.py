"""Keeps the documents that a model is part of the way through, so that their pages come from one copy."""

import sys
from collections.abc import Hashable
from contextlib import suppress

from cachetools import TTLCache

from urlctx.document import Document

MAX_BYTES = 256 * 2**20
KEEP_SECONDS = 3600
_OVERHEAD_BYTES = 2000


class Copies:
    """In memory only. The copy used longest ago makes room, and one unused for an hour is dropped."""

    def __init__(self) -> None:
        self._documents: TTLCache[Hashable, Document] = TTLCache(MAX_BYTES, KEEP_SECONDS, getsizeof=_weight)

    def keep(self, key: Hashable, document: Document) -> None:
        """Replace the copy under `key`. One that is too large to keep is as one that has expired."""
        self._documents.pop(key, None)
        with suppress(ValueError):
            self._documents[key] = document

    def get(self, key: Hashable) -> Document | None:
        """The copy, which then has another hour."""
        if document := self._documents.get(key):
            self._documents[key] = document
        return document


def _weight(document: Document) -> int:
    texts = (document.text, document.url, document.final_url, document.title)
    return _OVERHEAD_BYTES + sum(map(sys.getsizeof, texts)) + sum(len(i.data) for i in document.images)
