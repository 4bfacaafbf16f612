"""The seam for cache storage, and the specs that name the built-in stores."""

from collections.abc import AsyncIterator
from importlib.util import find_spec
from typing import Protocol, runtime_checkable

from urlctx.errors import ConfigError


@runtime_checkable
class Store(Protocol):
    """Bytes with a lifetime. A store may forget early, and any error it raises only costs a live fetch."""

    async def get(self, key: str, /) -> bytes | None: ...

    async def set(self, key: str, value: bytes, seconds: float, /) -> None: ...

    async def delete(self, key: str, /) -> None: ...


class BuiltInStore(Store, Protocol):
    def keys(self) -> AsyncIterator[str]: ...

    async def clear(self) -> None: ...

    async def aclose(self) -> None: ...


def check_spec(spec: object) -> None:
    if spec in ("memory", "off") or isinstance(spec, Store):
        return
    if isinstance(spec, str) and spec.startswith(("redis://", "rediss://")):
        if find_spec("redis") is None:
            raise ConfigError("a Redis cache needs the `redis` extra of urlctx")
    elif not (isinstance(spec, str) and spec.startswith("sqlite:") and spec != "sqlite:"):
        raise ConfigError('cache takes "memory", "off", "sqlite:PATH", "redis://HOST" or a Store')


def open_store(spec: str, max_bytes: int) -> BuiltInStore | None:
    """The persistent store that a checked spec names, if any. Nothing is opened until it is used."""
    if spec.startswith("sqlite:"):
        from urlctx.cache.sqlite import SqliteStore

        return SqliteStore(spec.removeprefix("sqlite:"), max_bytes)
    if spec.startswith("redis"):
        from urlctx.cache.redis import RedisStore

        return RedisStore(spec)
    return None
