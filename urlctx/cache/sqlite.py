"""A store in one SQLite file, bounded on disk and shared between processes."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")

_BUSY_SECONDS = 1.0
_WAL_BYTES = 8 * 2**20
# The table's name carries the version of its layout.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS urlctx_v1 (key TEXT PRIMARY KEY, expires REAL NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS urlctx_v1_expires ON urlctx_v1 (expires);
"""
_BYTES_IN_USE = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()
"""
_EVICT_ONE = "DELETE FROM urlctx_v1 WHERE rowid = (SELECT rowid FROM urlctx_v1 ORDER BY expires LIMIT 1)"


class SqliteStore:
    """Past `max_bytes`, the rows nearest their end go first."""

    def __init__(self, path: str | os.PathLike[str], max_bytes: int) -> None:
        self._path = Path(os.path.expanduser(path)).absolute()
        self._max_bytes = max_bytes
        self._thread = ThreadPoolExecutor(1, "urlctx-sqlite")
        self._in_use = threading.Lock()
        self._db: sqlite3.Connection | None = None
        _open_stores().add(self)

    async def get(self, key: str) -> bytes | None:
        rows = await self._query(
            "SELECT value FROM urlctx_v1 WHERE key = ? AND expires > ?", key, time.time()
        )
        return rows[0][0] if rows else None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        def write(db: sqlite3.Connection) -> None:
            with db:
                db.execute("BEGIN IMMEDIATE")
                db.execute("DELETE FROM urlctx_v1 WHERE key = ? OR expires <= ?", (key, time.time()))
                room = self._max_bytes - len(value)
                if room >= 0:
                    while db.execute(_BYTES_IN_USE).fetchone()[0] > room and db.execute(_EVICT_ONE).rowcount:
                        pass
                    db.execute("INSERT INTO urlctx_v1 VALUES (?, ?, ?)", (key, time.time() + seconds, value))

        await self._run(write)

    async def delete(self, key: str) -> None:
        await self._query("DELETE FROM urlctx_v1 WHERE key = ?", key)

    async def keys(self) -> AsyncIterator[str]:
        for (key,) in await self._query("SELECT key FROM urlctx_v1 WHERE expires > ?", time.time()):
            yield key

    async def clear(self) -> None:
        await self._run(
            lambda db: db.executescript("DELETE FROM urlctx_v1; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        )

    async def aclose(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        with self._in_use:
            self._disconnect()

    async def _query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return await self._run(lambda db: db.execute(sql, values).fetchall())

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def connected() -> T:
            with self._in_use:
                try:
                    return work(self._db or self._connect())
                except sqlite3.Error:
                    # The file may be mended or replaced before the next try.
                    self._disconnect()
                    raise

        return await asyncio.get_running_loop().run_in_executor(self._thread, connected)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its side files the same mode. Exclusive, since closing a descriptor of an existing
        # database would drop this process's locks on it.
        with suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        self._db = db = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        _switch_to_wal(db)
        db.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = {_WAL_BYTES}; {_SCHEMA}")
        return db

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None


def _switch_to_wal(db: sqlite3.Connection) -> None:
    """When two processes make a new file at once, SQLite fails one of them without its usual wait."""
    give_up = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.005)


@cache
def _open_stores() -> WeakSet[SqliteStore]:
    """A connection carried across a fork can corrupt the file, so all are closed for the moment of one."""
    stores: WeakSet[SqliteStore] = WeakSet()
    paused: list[SqliteStore] = []
    forking = threading.Lock()

    def pause() -> None:
        forking.acquire()
        paused.extend(stores)
        for store in paused:
            store._in_use.acquire()
            store._disconnect()

    def resume() -> None:
        while paused:
            paused.pop()._in_use.release()
        forking.release()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=pause, after_in_parent=resume, after_in_child=resume)
    return stores
