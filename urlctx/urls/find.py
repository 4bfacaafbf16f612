"""Finds the URLs in free text."""

import re

# Schemes that name a document are found although they cannot be read, so that the caller and the model
# learn that the document was not retrieved.
_SCHEME = r"(?:https?|s?ftps?|file|gs|s3)://"
_NEVER_IN_URL = (
    r"\s\x00-\x1f\x7f-\x9f<>\"`«»"
    r"\u200b\u200e\u200f\u2014\u2018\u201c-\u201e\u2026\u202a-\u202e\u2060-\u2069\ufeff"
    r"\u060c\u061b\u061f\u0964"  # Arabic and Devanagari punctuation
    r"\u2190-\u21ff\u2600-\u27bf\U0001f000-\U0001faff"  # arrows and emoji
    r"\u3001-\u3003\u3008-\u3011\u3014-\u301b\uff01\uff08\uff09\uff0c\uff0e\uff1a-\uff1f\uff3b\uff3d\uff61-\uff64"
)
# A second scheme starts a new URL, unless it is a path segment or query value (archives, redirectors).
_CANDIDATE = re.compile(
    rf"(?<![a-z0-9+])({_SCHEME})((?>(?:(?<=[/=?])|(?!https?://))[^{_NEVER_IN_URL}])++)", re.IGNORECASE
)
_BRACKET = re.compile(r"[()\[\]{}]")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]$")


def find_urls(text: str) -> list[str]:
    """The distinct URLs in `text`, in order and as written, without trailing punctuation or particles."""
    found: dict[str, None] = {}
    for match in _CANDIDATE.finditer(text):
        start, end = match.span()
        if rest := _without_surroundings(match[2], text[max(0, start - 2) : start], text[end : end + 10]):
            found[match[1] + rest] = None
    return list(found)


def _without_surroundings(rest: str, before: str, after: str) -> str:
    """`rest` is all that could belong to a URL after its scheme, between the texts `before` and `after`."""
    opener = before[-1:]
    if opener + after[:1] in ("<>", "``"):
        return rest
    if before == "](" and rest.startswith(")", len(target := _balanced(rest))):
        return target
    if opener in ("'", "|"):
        rest = rest.partition(opener)[0]
    if not rest.isascii():
        from urlctx.urls.unspaced import cut_at_prose  # its patterns are slow to compile

        rest = cut_at_prose(rest, after)
    punctuation = ".,;:!?'’*|\\" + (opener if opener in ("_", "~") else "")
    rest = _balanced(rest).rstrip(punctuation)
    return rest if "?" in rest else _FOOTNOTE.sub("", rest).rstrip(punctuation)


def _balanced(candidate: str) -> str:
    """Up to the first bracket that closes something outside the URL, or that is never closed."""
    opened: list[re.Match[str]] = []
    end = len(candidate)
    for bracket in _BRACKET.finditer(candidate):
        if bracket[0] not in _OPENER_OF:
            opened.append(bracket)
        elif opened and opened[-1][0] == _OPENER_OF[bracket[0]]:
            opened.pop()
        else:
            end = bracket.start()
            break
    return candidate[: opened[0].start() if opened else end]
