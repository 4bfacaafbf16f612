"""The memory tier."""

import time
from collections.abc import AsyncIterator, Callable
from typing import Generic, TypeVar

from cachetools import TLRUCache

V = TypeVar("V")


class MemoryStore(Generic[V]):
    """A store bounded in bytes. It can hold any kind of value, so a hit need not be decoded."""

    def __init__(self, max_bytes: int, size_of: Callable[[V], int]) -> None:
        self._size_of = size_of
        self._items: TLRUCache[str, tuple[V, float]] = TLRUCache(
            max_bytes, lambda _, item, now: now + item[1], time.time, lambda item: size_of(item[0])
        )

    async def get(self, key: str) -> V | None:
        try:
            return self._items[key][0]
        except KeyError:
            return None

    async def set(self, key: str, value: V, seconds: float) -> None:
        await self.delete(key)
        if self._size_of(value) <= self._items.maxsize:
            self._items[key] = value, seconds

    async def delete(self, key: str) -> None:
        self._items.pop(key, None)

    async def keys(self) -> AsyncIterator[str]:
        for key in list(self._items):
            yield key

    async def clear(self) -> None:
        self._items.clear()

    async def aclose(self) -> None:
        await self.clear()
