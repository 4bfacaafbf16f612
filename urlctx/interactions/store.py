"""Finished interactions, kept in memory for `get` and for follow-ups."""

import time
from collections.abc import Callable

import msgspec
from cachetools import TTLCache

from urlctx.interactions.errors import InteractionNotFound, InvalidRequest
from urlctx.interactions.steps import Interaction
from urlctx.models import Message


class Record(msgspec.Struct, frozen=True):
    """An interaction with the conversation up to its end, and the URLs that searches found (newest first).

    It holds no page text, and leans on no other record: deleting one turn leaves the later ones usable.
    """

    interaction: Interaction
    messages: tuple[Message, ...]
    found_urls: tuple[str, ...]


class InteractionStore:
    """Holds `max_bytes` of records for `lifetime` seconds each. The least recently used go first."""

    def __init__(
        self,
        *,
        max_bytes: int = 128 * 2**20,
        lifetime: float = 24 * 3600,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # Encoded, a record has an exact size and is safe from a caller who changes what it was given.
        self._records: TTLCache[tuple[str, str], bytes] = TTLCache(max_bytes, lifetime, clock, getsizeof=len)

    def put(self, owner: str, record: Record) -> None:
        """Keep `record` where only `owner` finds it."""
        encoded = msgspec.json.encode(record)
        if len(encoded) > self._records.maxsize:
            raise InvalidRequest(
                "the conversation is too large to store; start a new one, or set store to false"
            )
        self._records[owner, record.interaction.id] = encoded

    def get(self, owner: str, id: str) -> Record:
        """The record, or `InteractionNotFound`."""
        return msgspec.json.decode(self._found(self._records.get((owner, id)), id), type=Record)

    def delete(self, owner: str, id: str) -> None:
        """Forget the record, or raise `InteractionNotFound`."""
        self._found(self._records.pop((owner, id), None), id)

    @staticmethod
    def _found(encoded: bytes | None, id: str) -> bytes:
        if encoded is None:
            raise InteractionNotFound(f"no interaction {id!r} is stored; it may have expired")
        return encoded
