"""Decides what a body really is, from its first bytes, its declared type and its URL."""

import re

from w3lib.encoding import http_content_type_encoding, read_bom, to_unicode

# How much of a body the verdict rests on, so that a download can be refused after this many bytes.
SNIFF_BYTES = 4096

HTML = "text/html"
JSON = "application/json"
PDF = "application/pdf"
PLAIN = "text/plain"
UNKNOWN = "application/octet-stream"
XML = "application/xml"

# Text in all but name.
PLAIN_APPLICATION_TYPES = tuple(
    f"application/{subtype}"
    for subtype in (
        *("javascript", "ecmascript", "typescript", "x-javascript", "x-typescript", "json5", "graphql"),
        *("yaml", "x-yaml", "toml", "sql", "x-sql", "x-sh", "x-shellscript", "x-python", "x-ruby", "x-perl"),
        *("x-tex", "x-latex", "x-bibtex", "x-subrip", "xml-dtd", "n-triples", "x-httpd-php"),
    )
)

# Each signature takes in a byte that prose does not hold, so a text that starts with "BM" or "ID3" is text.
_READABLE_SIGNATURES = {
    PDF: rb"(?:\xef\xbb\xbf)?\s*%PDF-\d\.\d[ \t]*[\r\n%]",
    "application/rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf\d?[\\{\s]",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBPVP8",
    "image/bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "image/gif": rb"GIF8[79]a.{0,6}[\0-\x08]",
}
_OTHER_SIGNATURES = {
    "application/zip": rb"PK\x03\x04",
    "application/gzip": rb"\x1f\x8b\x08",
    "application/x-tar": rb".{257}ustar(?:\0|  \0)",
    "application/x-ole-storage": rb"\xd0\xcf\x11\xe0",
    "application/x-executable": rb"\x7fELF|MZ.{0,8}\0",
    "application/ogg": rb"OggS\0",
    "audio/mpeg": rb"ID3[\x02-\x04]\0",
    "audio/flac": rb"fLaC[\0\x80]",
    "audio/wav": rb"RIFF....WAVE",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/avif": rb"\0\0..ftypavi[fs]",
    "image/heic": rb"\0\0..ftyp(?:hei[cx]|mif1)",
    "video/mp4": rb"\0\0..ftyp",
    "video/webm": rb"\x1a\x45\xdf\xa3",
}
_SIGNATURES = {
    media_type: re.compile(pattern, re.DOTALL)
    for media_type, pattern in (_READABLE_SIGNATURES | _OTHER_SIGNATURES).items()
}

_SPELLINGS = {
    UNKNOWN: "binary/octet-stream application/octetstream application/x-octet-stream application/binary "
    "application/download application/x-download application/force-download application/unknown "
    "unknown/unknown */*",
    PLAIN: "application/text application/txt",
    PDF: "application/x-pdf text/pdf",
    JSON: "text/json text/x-json application/x-json",
    "application/x-ndjson": "application/ndjson application/jsonl application/jsonlines "
    "application/x-jsonlines",
    "application/rtf": "text/rtf application/x-rtf",
    "image/jpeg": "image/jpg image/pjpeg",
    "image/png": "image/x-png image/apng",
    "image/bmp": "image/x-bmp image/x-ms-bmp",
    "text/csv": "application/csv application/x-csv text/x-csv text/comma-separated-values",
    "text/markdown": "text/x-markdown",
}
_USUAL_NAME = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_MEDIA_TYPE = re.compile(r"\s*([\w.+*-]{1,127}/[\w.+*-]{1,127})", re.ASCII)

# Servers give these to CSV files and to TypeScript source, going by the file name alone.
_OFTEN_TEXT = ("application/vnd.ms-excel", "video/mp2t")
_DATA_EXTENSIONS = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "json": JSON,
    "jsonl": "application/x-ndjson",
    "ndjson": "application/x-ndjson",
    "md": "text/markdown",
    "markdown": "text/markdown",
}
_TEXT_EXTENSIONS = _DATA_EXTENSIONS | {
    "css": "text/css",
    "js": "text/javascript",
    "txt": PLAIN,
    "xml": XML,
}
_ZIP_EXTENSIONS = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "epub": "application/epub+zip",
}

# Bell, backspace, escape, end-of-file and the separators are left out: logs and exports hold them.
_CONTROL_BYTES = bytes([*range(0x07), *range(0x0E, 0x1A)])
_LATE_PDF = re.compile(rb"%PDF-\d\.\d(?P<comments>(?:\s*+%[^\r\n]*+){0,8})\s+\d+ \d+ obj")
_HTML_TAGS = (
    rb"(?:html|head|body|title|meta|link|base|script|noscript|style|iframe|frameset|div|span|p|a|b|i|em|"
    rb"strong|font|center|br|hr|h[1-6]|img|table|tr|td|ul|ol|li|dl|pre|code|blockquote|form|input|select|"
    rb"main|article|section|header|footer|nav|figure|details|aside|template|button|label|textarea|"
    rb"video|audio|picture|ruby|sup|sub|small|del|ins|u|s)[\s/>]"
)
_PROLOG = rb"(?>\s++|<!--.*?-->|<\?xml[^>]*+>)*+"
_HTML_DOCUMENT = re.compile(_PROLOG + rb"<(?:!doctype\s+html|html|head|body)[\s>]", re.DOTALL | re.IGNORECASE)
_HTML_FRAGMENT = re.compile(_PROLOG + b"<" + _HTML_TAGS, re.DOTALL | re.IGNORECASE)
_ANY_HTML = re.compile(
    rb"\A\s*(?:<[a-z!?]|\Z)|</[a-z][\w:-]*\s*>|<[a-z][\w:-]*\s+[\w:-]+=|<!--|&#?\w+;|<" + _HTML_TAGS,
    re.IGNORECASE,
)
_XML_ROOT = re.compile(_PROLOG + rb"<(?:!DOCTYPE\s+)?([A-Za-z_\x80-\xff][\w:.\x80-\xff-]*)[\s/>]", re.DOTALL)
_FEED_ROOTS = (b"rss", b"feed", b"rdf:RDF", b"urlset", b"sitemapindex")
# JSON's tokens and nothing else, though the head may end in the middle of one.
_JSON_TOKENS = re.compile(
    rb'\s*[\[{](?>[\s\[\]{},:\d.eE+-]++|"(?>[^"\\]++|\\.?)*+"?|true|false|null|NaN|Infinity)*+[a-zNI]{0,7}'
)


def sniff_media_type(body: bytes, content_type: str | None, url: str = "") -> str:
    """The lower-case media type, without parameters. Looks at no more than `SNIFF_BYTES`."""
    head = bytes(body[:SNIFF_BYTES])
    declared = _declared_type(content_type)
    extension = url.partition("#")[0].partition("?")[0].rpartition(".")[2].lower()
    signed = next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)
    if signed in _READABLE_SIGNATURES:
        return signed
    if signed:
        return _binary_type(signed, declared, extension)
    text = _ascii_compatible(head, content_type)
    binary = is_binary(text)
    if pdf := _LATE_PDF.search(head):
        # Either a PDF after stray output, or a text that quotes one. Real ones have a line of high bytes.
        expected = declared == PDF or (declared == UNKNOWN and extension not in _TEXT_EXTENSIONS)
        if binary or expected or not _is_utf8(pdf["comments"]):
            return PDF
    if binary and not _HTML_FRAGMENT.match(text) and not _HTML_DOCUMENT.match(text):
        return _binary_type(UNKNOWN, declared, extension)
    return _text_type(text, declared, extension)


def _declared_type(content_type: str | None) -> str:
    found = _MEDIA_TYPE.match(content_type or "")
    name = found[1].lower() if found else UNKNOWN
    return _USUAL_NAME.get(name, name)


def _ascii_compatible(head: bytes, content_type: str | None) -> bytes:
    """The head without its byte order mark, and with ASCII as single bytes if it is UTF-16."""
    marked, mark = read_bom(head)
    head = head.removeprefix(mark or b"")
    encoding = marked or http_content_type_encoding(content_type) or ""
    if not encoding.startswith("utf-16"):
        return head
    text = to_unicode(head, encoding)
    # Binary data that happens to start like a mark is full of unpaired surrogates.
    return text.encode() if text.count("\ufffd") <= 2 + len(text) / 100 else head


def is_binary(data: bytes) -> bool:
    """Whether there are too many control bytes for text. Compressed data has 7%, text a stray one."""
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    return controls > len(data) / 50 and (controls > 1 or not _is_utf8(data))


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.decode(errors="replace")


def _binary_type(signed: str, declared: str, extension: str) -> str:
    """The declared type, which is the more exact (a docx is a zip), unless the bytes rule it out."""
    if declared in _READABLE_SIGNATURES and declared != "application/rtf" and signed == UNKNOWN:
        return declared  # A damaged file, and its extractor will say so.
    if declared == UNKNOWN or declared in _READABLE_SIGNATURES or _is_text_type(declared):
        return _ZIP_EXTENSIONS.get(extension, signed) if signed == "application/zip" else signed
    return declared


def _is_text_type(media_type: str) -> bool:
    return (
        media_type.startswith("text/")
        or media_type.endswith(("+json", "+xml", "+yaml"))
        or media_type in (JSON, XML, "application/x-ndjson", *PLAIN_APPLICATION_TYPES)
    )


def _text_type(head: bytes, declared: str, extension: str) -> str:
    if declared == PLAIN:
        # Markup served as plain text is source code on show, so it is never taken for a page.
        return _DATA_EXTENSIONS.get(extension) or (JSON if _JSON_TOKENS.fullmatch(head) else PLAIN)
    if declared == HTML:
        return _type_served_as_html(head, extension)
    if declared == "application/xhtml+xml" or declared.startswith("text/x-"):
        return declared
    if _HTML_DOCUMENT.match(head):
        return HTML  # An error or sign-in page, sent under the type of what was asked for.
    if declared == UNKNOWN or declared in _OFTEN_TEXT:
        return _TEXT_EXTENSIONS.get(extension) or _undeclared_type(head, extension)
    if _HTML_FRAGMENT.match(head) and (declared == JSON or not _is_text_type(declared)):
        return HTML
    return declared


def _type_served_as_html(head: bytes, extension: str) -> str:
    """HTML is the default type of many servers, so it stands only if the body has some markup."""
    if _JSON_TOKENS.fullmatch(head):
        return JSON
    root = _XML_ROOT.match(head)
    if root and not _HTML_DOCUMENT.match(head) and not _HTML_FRAGMENT.match(head):
        return XML if root[1] in _FEED_ROOTS or head.lstrip().startswith(b"<?xml") else HTML
    return HTML if _ANY_HTML.search(head) else _TEXT_EXTENSIONS.get(extension, PLAIN)


def _undeclared_type(head: bytes, extension: str) -> str:
    if _JSON_TOKENS.fullmatch(head):
        return JSON
    if head.lstrip().startswith(b"<?xml"):
        return XML
    if _HTML_FRAGMENT.match(head) or extension in ("html", "htm"):
        return HTML
    if _XML_ROOT.match(head):
        return XML
    return HTML if head.lstrip().startswith(b"<!--") else PLAIN
