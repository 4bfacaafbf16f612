"""What passes through a worker's pipes: length-prefixed frames of msgpack or raw bytes."""

from typing import IO

import msgspec

from urlctx.document import Document, Failure
from urlctx.errors import ReadError
from urlctx.extractors.base import Extractor, Payload, Refresh
from urlctx.extractors.dispatch import run_extractor


class Job(msgspec.Struct):
    """`payload` travels without its body, which follows as a frame of its own to save a copy."""

    extractor: str
    payload: Payload


class Outcome(msgspec.Struct):
    document: Document | None = None
    failure: Failure | None = None
    refresh: str | None = None

    def unwrap(self) -> Document:
        if self.refresh is not None:
            raise Refresh(self.refresh)
        if self.failure is not None:
            raise ReadError(self.failure)
        assert self.document is not None
        return self.document


def perform(extractor: Extractor | str, payload: Payload) -> Outcome:
    try:
        return Outcome(document=run_extractor(extractor, payload))
    except Refresh as refresh:
        return Outcome(refresh=refresh.target)
    except ReadError as error:
        return Outcome(failure=error.failure)


def write_frames(pipe: IO[bytes], *frames: bytes) -> None:
    for frame in frames:
        pipe.write(len(frame).to_bytes(8))
        pipe.write(frame)
    pipe.flush()


def read_frame(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    frame = pipe.read(int.from_bytes(header))
    if len(header) < 8 or len(frame) < int.from_bytes(header):
        raise EOFError
    return frame
