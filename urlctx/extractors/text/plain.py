"""Plain text, source code, CSV and TSV: all read as written."""

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode, http_content_type_encoding

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.sniff import is_binary


def extract_plain(payload: Payload) -> Extraction:
    """The text itself. Tables are not parsed, so no separator, title row or ragged row can be misread."""
    return Extraction(text=decode_text(payload, declared_charset(payload)))


def declared_charset(payload: Payload) -> str | None:
    """The encoding that the Content-Type header names, if browsers know it."""
    return http_content_type_encoding(payload.content_type)


def decode_text(payload: Payload, charset: str | None) -> str:
    """The body as text, with "\\n" for every line end unless the mode is raw."""
    # Always giving a label keeps w3lib from obeying a <meta charset> that is only data here.
    label = charset or autodetect_encoding(payload.body, url=payload.url or None)
    _, text = html_to_unicode(f"charset={label}", payload.body)
    # The type was judged on the head alone, and an installer script has its archive further on.
    if "\0" in text and is_binary(text.encode()):
        raise refusal(Reason.UNSUPPORTED_TYPE, "the body starts as text but holds binary data")
    if payload.mode == "raw" or "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")
