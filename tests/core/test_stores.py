"""One contract for the three stores, and what is particular to SQLite."""

import asyncio
import random
from contextlib import aclosing

import pytest

from urlctx.cache.memory import MemoryStore
from urlctx.cache.store import open_store

LIMIT = 2**20


@pytest.fixture(params=["memory", "sqlite", "redis"])
def kind(request):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else request.param


@pytest.fixture
async def store(kind, tmp_path):
    spec = f"sqlite:{tmp_path}/new/cache.db" if kind == "sqlite" else kind
    async with aclosing(open_store(spec, LIMIT) or MemoryStore(LIMIT, len)) as opened:
        yield opened


async def keys_of(store):
    return {key async for key in store.keys()}  # noqa: SIM118


async def test_values_are_kept_replaced_and_deleted(store):
    key = "main https://a.example/東京?q=*'\""
    assert await store.get(key) is None
    await store.set(key, b"\0first", 60)
    await store.set(key, b"\xffsecond", 60)
    assert await store.get(key) == b"\xffsecond"
    assert await keys_of(store) == {key}
    await store.delete(key)
    await store.delete(key)
    assert await store.get(key) is None


async def test_values_expire(store):
    await store.set("brief", b"1", 0.05)
    await store.set("lasting", b"2", 60)
    await asyncio.sleep(0.1)
    assert await store.get("brief") is None
    assert await keys_of(store) == {"lasting"}


async def test_concurrent_use_and_clearing(store):
    await asyncio.gather(*(store.set(str(number), bytes([number]), 60) for number in range(100)))
    assert await asyncio.gather(*map(store.get, map(str, range(100)))) == [bytes([n]) for n in range(100)]
    await store.clear()
    assert not await keys_of(store)


@pytest.mark.parametrize("kind", ["memory", "sqlite"])
async def test_the_oldest_go_when_the_bound_is_reached(store, tmp_path):
    for number in range(100):
        await store.set(str(number), random.Random(number).randbytes(50_000), 60)
    kept = await keys_of(store)
    assert 10 < len(kept) <= LIMIT // 50_000
    assert {"98", "99"} <= kept
    await store.set("99", bytes(2 * LIMIT), 60)
    assert await keys_of(store) == kept - {"99"}
    await store.aclose()
    assert sum(file.stat().st_size for file in tmp_path.glob("new/*")) < 1.1 * LIMIT


@pytest.mark.parametrize("kind", ["sqlite"])
async def test_sqlite_files_are_private(store, tmp_path):
    await store.set("key", b"value", 60)
    made = [tmp_path / "new", *tmp_path.glob("new/*")]
    assert tmp_path / "new/cache.db-wal" in made
    assert not any(path.stat().st_mode & 0o077 for path in made)
