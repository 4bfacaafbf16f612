"""Joins the lines of a paragraph, mending the words that were broken at their ends."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

from urlctx.extractors.pdf.scripts import UNSPACED

_HYPHENS = "-\u2010\u00ad"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_BROKEN_WORD = re.compile(r"-\n\w+")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/_=&?-]$|https?:$")
_PUNCTUATION = str.maketrans(dict.fromkeys('.,;:!?()[]"“”‘’/', " "))
# After these, a hyphen stands for a word left out, as in "pre- and post-war".
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og"}
_KEPT_PREFIXES = {"self", "non", "well", "cross", "half", "quasi"}


class Joiner:
    """Knows a document's words, which tell a hyphen that belongs to a word from one that broke it."""

    def __init__(self, texts: Callable[[], Iterable[str]]) -> None:
        self._texts = texts

    @cached_property
    def _words(self) -> set[str]:
        text = _BROKEN_WORD.sub("\u00ad", "\n".join(self._texts()))
        words = {
            word for token in set(text.lower().split()) for word in token.translate(_PUNCTUATION).split()
        }
        for compound in [word.split("-") for word in words if word.count("-") > 1]:
            words.update(map("-".join, pairwise(compound)))
        return words

    def join(self, text: str) -> str:
        """The text on one line."""
        first, *rest = text.split("\n")
        parts = [first]
        for line in rest:
            before = parts[-1]
            if before[-1:] in _HYPHENS and before[-2:-1].strip():
                parts[-1] = before[:-1] + self._hyphen(before, line)
            elif not _is_seamless(before, line):
                parts.append(" ")
            parts.append(line)
        # A soft hyphen that was drawn within a line is a font's name for the ordinary one.
        return "".join(parts).replace("\u00ad", "-")

    def _hyphen(self, before: str, after: str) -> str:
        """What becomes of the hyphen at the end of `before`."""
        if before[-1] == "\u00ad":
            return ""
        token = before[-60:].rpartition(" ")[2][:-1]
        head, tail = _LAST_WORD.search(token), _FIRST_WORD.match(after)
        if not head or not tail or "/" in token or "\u0590" <= after[0] <= "\u05ff":
            return "-"
        start, end = head[0].lower(), tail[0].lower()
        if start + end in self._words:
            return ""
        if end in _CONJUNCTIONS:
            return "- "
        if (
            f"{start}-{end}" in self._words
            or len(start) == 1
            or tail[0][0].isupper() != head[0][-1].isupper()
        ):
            return "-"
        whole_words = len(start) > 2 and len(end) > 3 and start in self._words and end in self._words
        return "-" if whole_words or start in _KEPT_PREFIXES or "-" in token else ""


def _is_seamless(before: str, after: str) -> bool:
    """Whether a line break here stands for no space."""
    last = before[-1:]
    if last.isascii():
        return last in "/_=&?:" and bool(_OPEN_ADDRESS.search(before[-200:]))
    return bool(_UNSPACED.match(last) and (_UNSPACED.match(after) or last >= "\u2e80")) or (
        last in "–—" and before[-2:-1] != " "
    )
