"""Undoes a Content-Encoding in bounded steps.

aiohttp can do this, but it takes a gzip, brotli or zstd stream that stops halfway for a whole body.
"""

import asyncio
import sys
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from typing import Protocol

import brotli

from urlctx.document import Reason
from urlctx.errors import refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_STEP = 256 * 1024
_MAX_STREAMS = 1024


class _Stream(Protocol):
    """One compressed stream. gzip and zstd bodies may hold several in a row."""

    def feed(self, data: bytes) -> Iterator[bytes]: ...

    def after_end(self) -> bytes | None:
        """The input that followed the stream, or None while it is unfinished."""


class _Zlib:
    def __init__(self, head: bytes) -> None:
        # Some servers send "deflate" without the zlib wrapper that RFC 9110 asks for.
        wrapped = head[0] == 0x1F or head[0] & 0x0F == zlib.DEFLATED
        self._codec = zlib.decompressobj(32 + zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._codec.eof and (piece := self._codec.decompress(data, _STEP)):
            data = self._codec.unconsumed_tail
            yield piece

    def after_end(self) -> bytes | None:
        return self._codec.unused_data if self._codec.eof else None


class _Brotli:
    def __init__(self, head: bytes) -> None:
        self._codec = brotli.Decompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._codec.is_finished():
            piece, data = self._codec.process(data, output_buffer_limit=_STEP), b""
            if not piece and self._codec.can_accept_more_data():
                return
            yield piece

    def after_end(self) -> bytes | None:
        return b"" if self._codec.is_finished() else None


class _Zstd:
    def __init__(self, head: bytes) -> None:
        self._codec = zstd.ZstdDecompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        yield self._codec.decompress(data, _STEP)
        while not self._codec.eof and not self._codec.needs_input:
            yield self._codec.decompress(b"", _STEP)

    def after_end(self) -> bytes | None:
        return self._codec.unused_data if self._codec.eof else None


# Each coding's stream, and the first byte by which a further stream is told from trailing padding.
_CODINGS: dict[str, tuple[Callable[[bytes], _Stream], int | None]] = {
    "gzip": (_Zlib, 0x1F),
    "x-gzip": (_Zlib, 0x1F),
    "deflate": (_Zlib, None),
    "br": (_Brotli, None),
    "zstd": (_Zstd, 0x28),
}


def decompressed(chunks: AsyncIterable[bytes], content_encoding: str) -> AsyncIterable[bytes]:
    """Names that are no coding, such as "identity" or a stray "utf-8", are passed over as browsers do."""
    codings = [name for name in map(str.strip, content_encoding.lower().split(",")) if name in _CODINGS]
    if len(codings) > 2:
        raise refusal(Reason.UNREADABLE, "the body is compressed more than twice over")
    for coding in reversed(codings):
        chunks = _decompress(chunks, coding)
    return chunks


async def _decompress(chunks: AsyncIterable[bytes], coding: str) -> AsyncIterator[bytes]:
    new_stream, next_stream_marker = _CODINGS[coding]
    stream, streams = None, 0
    async for data in chunks:
        while data:
            if stream is None:
                if streams and data[0] != next_stream_marker:
                    return
                if (streams := streams + 1) > _MAX_STREAMS:
                    raise refusal(Reason.TOO_COMPLEX, f"the body holds over {_MAX_STREAMS} {coding} streams")
                stream = new_stream(data)
            try:
                for piece in stream.feed(data):
                    yield piece
                    if len(piece) >= _STEP:
                        # One small chunk can inflate for a long time; let other tasks run meanwhile.
                        await asyncio.sleep(0)
            except (zlib.error, brotli.error, zstd.ZstdError) as error:
                raise refusal(Reason.CONNECTION, f"the {coding} body is corrupt", retryable=True) from error
            rest = stream.after_end()
            stream, data = (stream, b"") if rest is None else (None, rest)
    if stream is not None:
        raise refusal(Reason.CONNECTION, f"the {coding} body was cut off", retryable=True)
