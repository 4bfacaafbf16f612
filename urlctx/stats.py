"""Counters for an engine's dashboard."""

from collections import Counter

import msgspec


class Stats(msgspec.Struct):
    """Totals since the engine was made.

    `documents` counts by `Document.source` and `failures` by reason. `requests` counts HTTP hops, with
    retries and side requests, and `bytes_fetched` their decoded bodies.
    """

    reads: int = 0
    documents: Counter[str] = msgspec.field(default_factory=Counter)
    failures: Counter[str] = msgspec.field(default_factory=Counter)
    requests: int = 0
    bytes_fetched: int = 0
    cache_errors: int = 0
    workers_started: int = 0
