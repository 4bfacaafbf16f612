"""Markdown, as its site wrote it, with the title and metadata that it states."""

import html
import re

from urlctx.document import Metadata
from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.text.plain import declared_charset, decode_text

# How far into the text the front matter and the first heading are looked for.
_TITLE_REACH = 16_384

# Markdown stands in for the page, so it may hide no more text from a reader than the HTML could.
_INVISIBLE_TAGS = re.compile("[\U000e0000-\U000e007f]")
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(?=[\w#])(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
# A top-level YAML or TOML key, and its value with the indented lines that continue it.
_FIELD = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(?:[>|][+-]?$)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")

_FENCED_CODE = r"^[ \t]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?s:.*?)(?:^[ \t]*+(?P=fence)[`~]*+[ \t]*$|\Z)"
_HEADING = re.compile(
    rf"{_FENCED_CODE}|<!--(?s:.*?)(?:-->|\Z)"
    r"|^ {0,3}#{1,6}[ \t]+(?P<hashed>.{1,1000})"
    r"|^ {0,3}(?P<underlined>[^\s<>|*-].{0,1000})\n {0,3}(?:=+|-{2,})[ \t]*$"
    r"|<h1\b[^<>]*>(?P<tagged>(?s:.{1,1000}?))</h1>",
    re.MULTILINE,
)
_TARGET = r"\((?>[^()\n]|\([^()\n]*+\))*+\)"
_CODE_OR_LINK = re.compile(
    rf"(?P<code>{_FENCED_CODE}|``.{{1,500}}?``|`[^`\n]*+`|^(?: {{4}}|\t)[ \t]*+(?![*+-] |\d+\. ).*)"
    rf"|(?<![A-Za-z0-9_\]\\])!?\[(?P<label>(?>[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}",
    re.MULTILINE,
)
_TITLE_DECORATION = re.compile(
    rf"!\[[^\[\]]*+\](?:{_TARGET})?|</?(?:a|b|i|em|strong|br|img|span|code|sup|picture|source)\b[^<>]*>"
    r"|\*\*|`|\s#+\s*$|\{ ?#[\w-]+ ?\}"
)


def extract_markdown(payload: Payload) -> Extraction:
    """The Markdown itself. Its title is that of its front matter, or else its first heading."""
    text = decode_text(payload, declared_charset(payload))
    if payload.mode != "raw":
        text = _INVISIBLE_TAGS.sub("", text)
    head = text[:_TITLE_REACH].replace("\r\n", "\n")
    front_matter = _FRONT_MATTER.match(head)
    fields = _fields(front_matter[2]) if front_matter else {}
    title = fields.get("title") or _first_heading(
        head[front_matter.end() :] if fields and front_matter else head
    )
    if not payload.links and payload.mode != "raw":
        text = _without_link_targets(text)
    return Extraction(text=text, title=title, metadata=_metadata(fields))


def _fields(front_matter: str) -> dict[str, str]:
    """The values that are plain strings. Lists and tables are only left in the text."""
    fields: dict[str, str] = {}
    for key, written in _FIELD.findall(front_matter):
        value = " ".join(written.split())
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = value[1:-1].replace('\\"', '"') if value[0] == '"' else value[1:-1].replace("''", "'")
        elif value.startswith(("[", "{", "- ")) or re.match(r"\n\s+\w+:", written):
            continue
        if value:
            fields.setdefault(key.lower(), value)
    return fields


def _metadata(fields: dict[str, str]) -> Metadata:
    date = _DATE.match(fields.get("date", ""))
    language = _LANGUAGE.fullmatch(fields.get("lang") or fields.get("language", ""))
    return Metadata(
        author=fields.get("author"),
        description=fields.get("description"),
        date=date[0] if date else None,
        language=language[0] if language else None,
    )


def _first_heading(text: str) -> str:
    for found in _HEADING.finditer(text):
        heading = found["hashed"] or found["underlined"] or found["tagged"] or ""
        words = html.unescape(_without_link_targets(_TITLE_DECORATION.sub("", heading.strip()))).split()
        if words:
            return " ".join(words)
    return ""


def _without_link_targets(text: str) -> str:
    # A label may hold an image, as a badge's does; the pattern allows no deeper nesting.
    return _CODE_OR_LINK.sub(lambda found: found["code"] or _without_link_targets(found["label"]), text)
