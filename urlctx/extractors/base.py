"""The seam between the pipeline and the code for one format."""

from collections.abc import Mapping
from typing import Protocol

import msgspec

from urlctx.document import Failure, Image, Metadata, Mode, Reason
from urlctx.errors import ReadError


class Payload(msgspec.Struct, frozen=True, kw_only=True):
    """What an extractor is given.

    `media_type` is what the body really is; `content_type` is the header as sent, with its charset.
    `links=False` asks for Markdown without link targets.
    """

    body: bytes
    media_type: str
    url: str = ""
    content_type: str | None = None
    mode: Mode = "main"
    links: bool = True


class Extraction(msgspec.Struct, frozen=True, kw_only=True):
    """What an extractor found."""

    text: str
    title: str = ""
    metadata: Metadata = Metadata()
    images: tuple[Image, ...] = ()


class Extractor(Protocol):
    """Turns a body into text, without I/O. Raises `ReadError` when the body is not the page."""

    def __call__(self, payload: Payload, /) -> Extraction | str: ...


# Media type, or a pattern such as "text/*", to an extractor or its import path, "module:function".
Extractors = Mapping[str, Extractor | str]


class Refresh(ReadError):
    """The page only forwards to `target`. An engine follows it; `extract` alone cannot."""

    def __init__(self, target: str) -> None:
        super().__init__(Failure(url="", reason=Reason.EMPTY, message=f"the page only forwards to {target}"))
        self.target = target
