"""A cached document, and its form as a stored row.

A row is the format's tag, a CRC-32 of the key and the rest, then the entry in msgpack. Rows outlive
releases: a new field needs a default, and any other change needs a new tag and a reader for this one.
"""

import sys
import zlib

import msgspec

from urlctx.cache.freshness import Freshness
from urlctx.document import Document

# A URL that was requested, and the addresses that may have answered it.
Hop = tuple[str, tuple[str, ...]]

_TAG = b"urlctx1"
_HEADER = len(_TAG) + 4


class Entry(msgspec.Struct, frozen=True):
    """`hops` holds every request that went into the document."""

    document: Document
    freshness: Freshness
    hops: tuple[Hop, ...]
    obeyed_robots: bool

    def weight(self) -> int:
        """Roughly the bytes that it takes in memory."""
        document = self.document
        strings = [
            document.text,
            document.title,
            document.metadata.description,
            *self.freshness.headers.values(),
        ]
        images = sum(len(image.data) for image in document.images)
        return (
            1500 + sum(map(sys.getsizeof, strings)) + images + sum(200 + 3 * len(url) for url, _ in self.hops)
        )


_decode = msgspec.msgpack.Decoder(Entry).decode


def encode_row(key: str, entry: Entry) -> bytes:
    packed = msgspec.msgpack.encode(entry)
    return b"".join((_TAG, _checksum(key, packed), packed))


def decode_row(key: str, row: bytes) -> Entry:
    """Raise `ValueError` for a row that is damaged, or was not written under this key."""
    packed = memoryview(row)[_HEADER:]
    if row[:_HEADER] != _TAG + _checksum(key, packed):
        raise ValueError("a cache row is corrupt")
    return _decode(packed)


def _checksum(key: str, packed: bytes | memoryview) -> bytes:
    return zlib.crc32(packed, zlib.crc32(key.encode())).to_bytes(4)
