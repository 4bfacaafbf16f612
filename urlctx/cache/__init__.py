"""Keeps extracted documents, in memory and optionally in SQLite or Redis."""

from urlctx.cache.store import Store

__all__ = ["Store"]
