"""Reads a response body within the limits on size and memory."""

import asyncio
from contextlib import suppress

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.extractors.sniff import SNIFF_BYTES
from urlctx.fetch.transport import Response
from urlctx.fetch.visit import Visit

_LARGE_BODY = 2 * 2**20
_LARGE_BODIES_AT_ONCE = 8
_ERROR_PAGE_BYTES = 256 * 1024
_ERROR_PAGE_SECONDS = 1.0


class BodyReader:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._large = asyncio.Semaphore(_LARGE_BODIES_AT_ONCE)

    async def read(self, response: Response, url: str, visit: Visit) -> bytes:
        content_type = response.headers.get("content-type")
        if not visit.truncate_at:
            self._check_declared_length(response, content_type or "")
        chunks: list[bytes] = []
        size, screen = 0, visit.screen
        try:
            async for chunk in response.body:
                chunks.append(chunk)
                size += len(chunk)
                if screen and size >= SNIFF_BYTES:
                    screen(b"".join(chunks)[:SNIFF_BYTES], content_type, url)
                    screen = None
                if visit.truncate_at and size >= visit.truncate_at:
                    return b"".join(chunks)[: visit.truncate_at]
                if size > self._max_bytes:
                    raise self._too_large()
                if size - len(chunk) <= _LARGE_BODY < size:
                    await visit.deadline.acquire(self._large)
                    visit.held.append(self._large.release)
            # `join` lets go of the interpreter lock while it copies a large body.
            return await asyncio.to_thread(b"".join, chunks) if size > _LARGE_BODY else b"".join(chunks)
        finally:
            # An exception's traceback would keep them for as long as it lives.
            chunks.clear()

    def _check_declared_length(self, response: Response, content_type: str) -> None:
        length = response.headers.get("content-length", "")
        if length.isdecimal() and float(length) > self._max_bytes:
            if content_type.lower().startswith(("video/", "audio/")):
                raise refusal(Reason.UNSUPPORTED_TYPE, "video and audio are not read")
            raise self._too_large()

    def _too_large(self) -> ReadError:
        return refusal(Reason.TOO_LARGE, f"the body is larger than the limit of {self._max_bytes:,} bytes")


async def read_error_page(response: Response) -> bytes:
    """As much as comes promptly. The status is the verdict, and the page can only make it more exact."""
    page = bytearray()
    with suppress(ReadError, TimeoutError):
        async with asyncio.timeout(_ERROR_PAGE_SECONDS):
            async for chunk in response.body:
                page += chunk
                if len(page) >= _ERROR_PAGE_BYTES:
                    break
    return bytes(page[:_ERROR_PAGE_BYTES])
