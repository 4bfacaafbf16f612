"""Reads a Ray dataset of URLs across a cluster. Needs the `ray` extra."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Any
from zlib import crc32

import msgspec

from urlctx.bridge import Bridge
from urlctx.document import Document, Metadata, Result
from urlctx.engine import Engine, ReadOptions
from urlctx.errors import ConfigError, ReadError
from urlctx.options import Limits
from urlctx.urls.parse import parse_url
from urlctx.urls.sites import site_of

try:
    import pyarrow as pa  # type: ignore[import-untyped]
    from ray.data import Dataset
except ImportError as error:
    raise ConfigError("reading a Ray dataset needs an extra: pip install 'urlctx[ray]'") from error

_BLOCK_BYTES = 16 * 2**20
_ROW_BYTES = 1000

_METADATA = [
    (name, pa.int64() if name == "page_count" else pa.string()) for name in Metadata.__struct_fields__
]
_IMAGE = [("data", pa.binary()), ("media_type", pa.string())]
_IMAGE += [(name, pa.int64()) for name in ("width", "height", "tokens", "page")]
# The fields of `Document` and of `Failure`; those of the other are null. Stated, so that all blocks agree.
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("url", "status", "final_url", "title", "text", "media_type")),
        ("metadata", pa.struct(_METADATA)),
        ("images", pa.list_(pa.struct(_IMAGE))),
        ("tokens", pa.int64()),
        ("source", pa.string()),
        ("fetched_at", pa.timestamp("us", "UTC")),
        ("reason", pa.string()),
        ("message", pa.string()),
        ("http_status", pa.int64()),
        ("retryable", pa.bool_()),
    ]
)


def read_urls(dataset: Dataset, column: str = "url", *, partitions: int = 64, **options: Any) -> Dataset:
    """A dataset with one row of `SCHEMA` for each URL in `column`, in no fixed order.

    All the URLs of a site go to one of `partitions` tasks, so the limits for a site hold across the
    cluster. `options` are the keywords of `Engine` and of `Engine.read`; `robots` defaults to True.
    """
    if partitions < 1:
        raise ConfigError(f"partitions must be at least 1, not {partitions}")
    for_read: Any = {name: options.pop(name) for name in ReadOptions.__annotations__ if name in options}
    for_read.setdefault("robots", True)
    limits = options.pop("limits", None) or Limits()
    # Ray gives a task one core, and runs as many tasks as a node has cores.
    limits = msgspec.structs.replace(limits, workers=limits.workers or 1)

    def assign(batch: pa.Table) -> pa.Table:
        urls = [url or "" for url in batch[column].to_pylist()]
        numbers = [crc32(_site(url).encode()) % partitions for url in urls]
        return pa.table({"url": pa.array(urls, pa.string()), "partition": pa.array(numbers, pa.int64())})

    def read(partition: pa.Table) -> Iterator[pa.Table]:
        urls = (url.as_py() for url in partition["url"])
        engine, bridge = Engine(limits=limits, **options), Bridge()
        try:
            with closing(bridge.iterate(engine.stream(urls, **for_read))) as results:
                yield from _blocks(results)
        finally:
            bridge.close(engine.aclose)

    return (
        dataset.select_columns([column])
        .map_batches(assign, batch_format="pyarrow", batch_size=None)
        .groupby("partition", num_partitions=partitions)
        .map_groups(read, batch_format="pyarrow")
    )


def _site(url: str) -> str:
    try:
        return site_of(parse_url(url))
    except ReadError:
        return url


def _blocks(results: Iterator[Result]) -> Iterator[pa.Table]:
    """Tables of a bounded size, so that a partition's documents are never all in memory."""
    rows, size = [], 0
    for result in results:
        rows.append({"status": result.status, **msgspec.to_builtins(result, builtin_types=(bytes, datetime))})
        size += _ROW_BYTES
        if isinstance(result, Document):
            size += len(result.text) + sum(len(image.data) for image in result.images)
        if size >= _BLOCK_BYTES:
            yield pa.Table.from_pylist(rows, SCHEMA)
            rows, size = [], 0
    if rows:
        yield pa.Table.from_pylist(rows, SCHEMA)
