"""A store in Redis, for a fleet. Redis's own `maxmemory` bounds it."""

import math
from collections.abc import AsyncIterator

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from urlctx.errors import ConfigError

_PREFIX = "urlctx:"
_CONNECTIONS = 16


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            # One immediate retry replaces a pooled connection that died with a restarted server.
            pool = BlockingConnectionPool.from_url(
                url, max_connections=_CONNECTIONS, retry=Retry(NoBackoff(), 1)
            )
        except ValueError:
            raise ConfigError("the Redis URL is malformed") from None
        self._redis = Redis.from_pool(pool)

    async def get(self, key: str) -> bytes | None:
        value = await self._redis.get(_PREFIX + key)
        return value if isinstance(value, bytes) else None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        await self._redis.set(_PREFIX + key, value, px=math.ceil(seconds * 1000))

    async def delete(self, key: str) -> None:
        await self._redis.unlink(_PREFIX + key)

    async def keys(self) -> AsyncIterator[str]:
        async for key in self._redis.scan_iter(match=f"{_PREFIX}*", count=1000):
            yield key.decode().removeprefix(_PREFIX)

    async def clear(self) -> None:
        async for key in self.keys():
            await self.delete(key)

    async def aclose(self) -> None:
        await self._redis.aclose()
