"""What a read gives back: a `Document` or a `Failure`. All values are immutable."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

import msgspec

Mode = Literal["main", "full", "raw"]
Source = Literal["live", "cache", "revalidated", "stale"]


class Reason(StrEnum):
    """Why a URL was not read, in the order of the pipeline's stages."""

    INVALID_URL = "invalid_url"
    UNSUPPORTED_SCHEME = "unsupported_scheme"
    CREDENTIALS = "credentials"
    LOCAL_ADDRESS = "local_address"
    PRIVATE_ADDRESS = "private_address"
    TUNNEL = "tunnel"
    WORKSPACE = "workspace"
    YOUTUBE = "youtube"
    DOMAIN_DENIED = "domain_denied"
    ROBOTS = "robots"

    DNS = "dns"
    CONNECTION = "connection"
    TLS = "tls"
    TIMEOUT = "timeout"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    HTTP_STATUS = "http_status"
    TOO_LARGE = "too_large"

    UNSUPPORTED_TYPE = "unsupported_type"
    UNREADABLE = "unreadable"
    TOO_COMPLEX = "too_complex"
    EMPTY = "empty"
    BOT_CHALLENGE = "bot_challenge"
    NEEDS_JAVASCRIPT = "needs_javascript"
    LOGIN_REQUIRED = "login_required"
    PAYWALL = "paywall"

    UNSAFE = "unsafe"


class Metadata(msgspec.Struct, frozen=True, kw_only=True):
    """What a document says about itself; None where it is silent.

    `date` is ISO 8601 (YYYY-MM-DD), `language` a BCP 47 tag, `rating` the page's own audience label.
    """

    author: str | None = None
    date: str | None = None
    language: str | None = None
    description: str | None = None
    site_name: str | None = None
    page_count: int | None = None
    rating: str | None = None


class Image(msgspec.Struct, frozen=True, kw_only=True):
    """A picture ready for a vision model. `page` is set when it shows a scanned PDF page."""

    data: bytes
    media_type: str
    width: int
    height: int
    tokens: int
    page: int | None = None

    def __repr__(self) -> str:
        return f"<Image {self.media_type} {self.width}x{self.height}, {len(self.data)} bytes>"


class Timings(msgspec.Struct, frozen=True, kw_only=True):
    """Seconds that one read spent in each stage. `queue` is time behind the caller's other URLs."""

    queue: float = 0.0
    cache: float = 0.0
    fetch: float = 0.0
    extract: float = 0.0
    render: float = 0.0
    moderate: float = 0.0
    total: float = 0.0


class Document(msgspec.Struct, frozen=True, kw_only=True):
    """A page that was read. `text` is its body (Markdown for HTML and PDF); `tokens` includes images."""

    url: str
    final_url: str
    title: str = ""
    text: str
    media_type: str
    metadata: Metadata = Metadata()
    images: tuple[Image, ...] = ()
    tokens: int
    source: Source = "live"
    fetched_at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    timings: Timings = Timings()

    @property
    def status(self) -> Literal["success"]:
        """Gemini's retrieval status, so that documents and failures can be treated alike."""
        return "success"

    def to_dict(self) -> dict[str, Any]:
        """The document as JSON-ready values, with image data in base64."""
        return {"status": self.status, **msgspec.to_builtins(self)}


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """A URL that was not read. `retryable` says whether trying again later can help."""

    url: str
    reason: Reason
    message: str
    http_status: int | None = None
    retryable: bool = False
    timings: Timings = Timings()

    @property
    def status(self) -> Literal["error", "paywall", "unsafe"]:
        """Gemini's retrieval status."""
        if self.reason == Reason.PAYWALL:
            return "paywall"
        return "unsafe" if self.reason == Reason.UNSAFE else "error"

    def to_dict(self) -> dict[str, Any]:
        """The failure as JSON-ready values."""
        return {"status": self.status, **msgspec.to_builtins(self)}


Result = Document | Failure
