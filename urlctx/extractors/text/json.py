"""JSON and JSON Lines, edited as text: numbers, key order and repeated keys stay as they were."""

import re
from contextlib import suppress

import msgspec

from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.text.plain import declared_charset, decode_text

# The comma between two records. A string may end in `},{`, but then one of `,:]}` follows its quote.
_BETWEEN_RECORDS = re.compile(r'\},\{"(?![,:\]}])')

# Controls, the quote, the backslash, line separators, direction overrides and surrogates stay escaped.
_VISIBLE = r"(?!00[0189]|007f|0022|005c|202[89a-e]|206[6-9]|d[89a-f])[0-9a-f]{4}"
# Pairs are decoded below the planes of invisible tags and private use.
_HIGH, _LOW = r"d[89a][0-9a-f]{2}", r"d[c-f][0-9a-f]{2}"
_BACKSLASH_TO_KEEP = re.compile(
    rf"\\(?!u(?ai:{_VISIBLE}|{_HIGH}(?-i:\\u){_LOW}|(?<=(?-i:\\u){_HIGH}\\u){_LOW}))"
)


def extract_json(payload: Payload) -> Extraction:
    """JSON without indentation or needless escapes, a record to a line."""
    charset = declared_charset(payload)
    # Servers stamp HTTP's old default, Latin-1, on JSON that is UTF-8 as its specification demands.
    text = decode_text(payload, None if charset == "cp1252" else charset)
    if payload.mode == "raw":
        return Extraction(text=text)
    # JSON Lines and whatever else is not one JSON value keep their layout.
    with suppress(msgspec.DecodeError, RecursionError):
        text = _BETWEEN_RECORDS.sub('},\n{"', msgspec.json.format(text, indent=-1))
    return Extraction(text=_unescape(text))


def _unescape(text: str) -> str:
    """Decodes escapes with one pass of a codec, since a call for each would take seconds on a large file."""
    if "\\" not in text or "\0" in text:
        return text
    # NUL, which JSON cannot hold, stands in for each backslash that the codec must not see.
    text = _BACKSLASH_TO_KEEP.sub("\0", text.replace("\\\\", "\0\0").replace("\\/", "/"))
    text = text.encode("raw_unicode_escape").decode("raw_unicode_escape")
    return text.encode("utf-16", "surrogatepass").decode("utf-16").replace("\0", "\\")
