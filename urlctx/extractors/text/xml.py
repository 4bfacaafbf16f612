"""XML and feeds, edited as text. No parser sees them, so no DTD is read and none is too broken to return."""

import html
import re
import sys
from functools import lru_cache

from w3lib.encoding import html_body_declared_encoding

from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.text.plain import declared_charset, decode_text

# How far into the text a title is looked for.
_TITLE_REACH = 16_384

_DECLARATION = re.compile(rb"\s*(<\?xml[^>]{0,200}>)")
_VERBATIM = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))", re.DOTALL)
_CHARACTER_REFERENCE = re.compile(r"&#(x[0-9a-fA-F]{1,6}|[0-9]{1,7});")
_FEED = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_ESCAPED_HTML = re.compile(
    r"(<(?:description|summary|content|content:encoded)(?:\s[^<>]*+)?>)([^<\0]++)(?=</)"
)
_TITLE = re.compile(r"<(?:\w+:)?title(?:\s[^<>]*)?>\s*+(?:<!\[CDATA\[(.{0,500}?)\]\]>|([^<]*+))", re.DOTALL)
_FIRST_ENTRY = re.compile(r"<(?:item|entry)[\s>]")
_MARKUP_REFERENCES = {
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&#34;": '"',
    "&apos;": "'",
    "&#39;": "'",
    "&#039;": "'",
    "&#xA;": "\n",
}


def extract_xml(payload: Payload) -> Extraction:
    """The same XML, spelled for reading: characters for references, and a feed's HTML unescaped."""
    declaration = _DECLARATION.match(payload.body)
    own_charset = html_body_declared_encoding(declaration[1]) if declaration else None
    text = decode_text(payload, declared_charset(payload) or own_charset)
    head = text[:_TITLE_REACH]
    is_feed = _FEED.search(head) is not None
    if payload.mode != "raw":
        text = _respell(text, is_feed=is_feed)
    # In other vocabularies the first title may be that of one record among many.
    has_title = is_feed or payload.media_type == "image/svg+xml"
    return Extraction(text=text, title=_title(head) if has_title else "")


def _respell(text: str, *, is_feed: bool) -> str:
    has_html = is_feed and "&lt;" in text
    if "\0" in text or not (has_html or "&#" in text):
        return text
    pieces = _VERBATIM.split(text)
    # NUL, which XML cannot hold, marks where each CDATA section or comment goes back in.
    markup = _decode_references("\0".join(pieces[::2]))
    if has_html:
        markup = _ESCAPED_HTML.sub(_as_cdata, markup)
    pieces[::2] = markup.split("\0")
    return "".join(pieces)


def _decode_references(text: str) -> str:
    pieces = _CHARACTER_REFERENCE.split(text)
    pieces[1::2] = map(_character, pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=2**14)
def _character(number: str) -> str:
    """The character, unless it is invisible or could be taken for markup."""
    code = int(number[1:], 16) if number.startswith("x") else int(number)
    if 0x7F < code <= sys.maxunicode and chr(code).isprintable():
        return chr(code)
    return f"&#{number};"


def _as_cdata(match: re.Match[str]) -> str:
    """The element's escaped HTML as a CDATA section, where that says exactly the same."""
    start_tag, content = match.groups()
    if "&lt;" not in content:
        return match[0]
    for reference, character in _MARKUP_REFERENCES.items():
        content = content.replace(reference, character)
    if "]]>" in content or content.count("&") != content.count("&amp;"):
        return match[0]
    return f"{start_tag}<![CDATA[{content.replace('&amp;', '&')}]]>"


def _title(head: str) -> str:
    found = _TITLE.search(_FIRST_ENTRY.split(head, maxsplit=1)[0])
    if not found:
        return ""
    return " ".join((found[1] or html.unescape(found[2] or "")).split())
