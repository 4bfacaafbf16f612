"""Chooses the extractor for a body and finishes its result as a `Document`."""

from pkgutil import resolve_name
from typing import get_args

from urlctx.document import Document, Mode, Reason
from urlctx.errors import ConfigError, ReadError, refusal
from urlctx.extractors.base import Extraction, Extractor, Extractors, Payload
from urlctx.extractors.sniff import PLAIN_APPLICATION_TYPES, sniff_media_type
from urlctx.tokens import estimate_tokens

BUILT_IN: Extractors = {
    "text/html": "urlctx.extractors.html:extract_html",
    "application/xhtml+xml": "urlctx.extractors.html:extract_html",
    "application/pdf": "urlctx.extractors.pdf:extract_pdf",
    "image/png": "urlctx.extractors.image:extract_image",
    "image/jpeg": "urlctx.extractors.image:extract_image",
    "image/webp": "urlctx.extractors.image:extract_image",
    "image/bmp": "urlctx.extractors.image:extract_image",
    "image/gif": "urlctx.extractors.image:extract_image",
    "application/json": "urlctx.extractors.text.json:extract_json",
    "application/x-ndjson": "urlctx.extractors.text.json:extract_json",
    "*+json": "urlctx.extractors.text.json:extract_json",
    "application/xml": "urlctx.extractors.text.xml:extract_xml",
    "text/xml": "urlctx.extractors.text.xml:extract_xml",
    "*+xml": "urlctx.extractors.text.xml:extract_xml",
    "application/rtf": "urlctx.extractors.text.rtf:extract_rtf",
    "text/markdown": "urlctx.extractors.text.markdown:extract_markdown",
    **dict.fromkeys(
        ("text/*", "*+yaml", *PLAIN_APPLICATION_TYPES), "urlctx.extractors.text.plain:extract_plain"
    ),
}


def extract(
    body: bytes | str,
    url: str = "",
    content_type: str | None = None,
    mode: Mode = "main",
    *,
    links: bool = True,
    extractors: Extractors | None = None,
) -> Document:
    """Turn a response body into a `Document`, without I/O, or raise `ReadError`.

    `mode` is "main" for the main content, "full" for the whole page or "raw" for the decoded source.
    `links=False` leaves link targets out of the Markdown. Runs in the calling thread, with no deadline.
    """
    check_mode(mode)
    if isinstance(body, str):
        body = body.encode(errors="replace")
        content_type = f"{(content_type or '').partition(';')[0]}; charset=utf-8"
    media_type = sniff_media_type(body, content_type, url)
    payload = Payload(
        body=body, media_type=media_type, url=url, content_type=content_type, mode=mode, links=links
    )
    try:
        return run_extractor(find_extractor(media_type, extractors), payload)
    except ReadError as error:
        raise error.but(url=url) from error.__cause__


def check_mode(mode: str) -> None:
    if mode not in get_args(Mode):
        raise ConfigError(f"mode must be 'main', 'full' or 'raw', not {mode!r}")


def find_extractor(media_type: str, custom: Extractors | None = None) -> Extractor | str:
    """The most specific extractor for a media type, the caller's before the built-in ones."""
    family, _, subtype = media_type.partition("/")
    patterns = (media_type, f"*+{subtype.rpartition('+')[2]}", f"{family}/*")
    for table in (custom or {}, BUILT_IN):
        for pattern in patterns:
            if pattern in table:
                return table[pattern]
    raise refusal(Reason.UNSUPPORTED_TYPE, f"{media_type} is not a type that can be read")


def run_extractor(extractor: Extractor | str, payload: Payload) -> Document:
    """Whatever goes wrong inside the extractor comes out as a `ReadError`."""
    function: Extractor = resolve_name(extractor) if isinstance(extractor, str) else extractor
    try:
        found = function(payload)
    except ReadError:
        raise
    except (MemoryError, RecursionError) as error:
        raise refusal(Reason.TOO_COMPLEX, f"the {payload.media_type} body is too complex to read") from error
    except Exception as error:
        message = f"the {payload.media_type} extractor failed: {type(error).__name__}: {error}"
        raise refusal(Reason.UNREADABLE, message) from error
    if isinstance(found, str):
        found = Extraction(text=found)
    if not found.images and (not found.text or found.text.isspace()):
        raise refusal(Reason.EMPTY, "the body holds no text")
    return Document(
        url=payload.url,
        final_url=payload.url,
        title=found.title,
        text=found.text,
        media_type=payload.media_type,
        metadata=found.metadata,
        images=found.images,
        tokens=estimate_tokens(found.text) + sum(image.tokens for image in found.images),
    )
