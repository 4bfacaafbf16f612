"""Measures of extraction quality. They compare what a reader sees, so Markdown syntax earns nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.corpora import Page


class Score(NamedTuple):
    """Precision, recall and their harmonic mean."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, precision: float, recall: float) -> "Score":
        """The score with its F1 worked out."""
        return cls(precision, recall, 2 * precision * recall / ((precision + recall) or 1))

    @classmethod
    def mean(cls, scores: Iterable["Score"]) -> "Score":
        """Each figure averaged on its own, so that every page weighs the same."""
        return cls(*(fmean(column) for column in zip(*scores, strict=True)))


_CODE_BLOCK = re.compile(r"^[ \t]*```[^`\n]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# An escaped character is text. It hides in a private-use plane while the syntax around it is removed.
_HIDE = {code: 0xF0000 + code for code in range(0x21, 0x7F)}
_REVEAL = {hidden: code for code, hidden in _HIDE.items()}
_LINK = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:[^()\n]|\([^()\n]*\))*\)"
_LINE_MARKERS = r"^[ \t]*(?:(?:>|#{1,6} |[*+-] |\d{1,3}[.)] )[ \t]*)+"


def visible_text(markdown: str) -> str:
    """The text of rendered Markdown: code as it is, prose without images, link targets or markers."""
    pieces = _CODE_BLOCK.split(markdown)
    return "\n".join(piece if index % 2 else _visible_prose(piece) for index, piece in enumerate(pieces))


def _visible_prose(text: str) -> str:
    text = _ESCAPE.sub(lambda escape: escape[1].translate(_HIDE), text)
    text = re.sub("!" + _LINK, "", text)
    text = re.sub(_LINK, r"\1", text)
    text = re.sub(r"<(https?://[^<>\s]+)>", r"\1", text)
    text = re.sub(r"<!--.*?-->|</?(?:del|ins|kbd|mark|sub|sup|u)>", "", text)
    text = re.sub(r"<br ?/?>", " ", text)
    text = re.sub(_LINE_MARKERS, "", text, flags=re.M)
    text = re.sub(r"^[-=:| \t]{3,}$", "", text, flags=re.M)
    text = "\n".join(line.replace("|", " ") if line.startswith("|") else line for line in text.split("\n"))
    text = re.sub(r"~~|`+|\*+|(?<!\w)_+|(?<!_)_++(?!\w)", "", text)
    return text.translate(_REVEAL)


def words(text: str) -> list[str]:
    """Runs of word characters, in lower case."""
    return re.findall(r"\w+", text.lower())


def overlap(got: Counter[Any], want: Counter[Any]) -> Score:
    """How well one bag matches another. Two empty bags match perfectly."""
    if not got and not want:
        return Score(1.0, 1.0, 1.0)
    shared = (got & want).total()
    return Score.of(shared / (got.total() or 1), shared / (want.total() or 1))


def word_score(text: str, truth: str) -> Score:
    """One page's bag of words against its reference text."""
    return overlap(Counter(words(text)), Counter(words(truth)))


def shingles(tokens: Sequence[str], size: int = 4) -> list[tuple[str, ...]]:
    """Every run of `size` tokens."""
    return list(zip(*(tokens[offset:] for offset in range(size)), strict=False))


def shingle_score(text: str, truth: str) -> Score:
    """One page's word 4-grams against its reference text: stricter than words about stray lines."""
    return overlap(Counter(shingles(words(text))), Counter(shingles(words(truth))))


def wcxb_score(pages: Sequence[Page], texts: Sequence[str]) -> Score:
    """WCXB's measure: the word score, averaged over pages."""
    return Score.mean(word_score(text, page.truth) for page, text in zip(pages, texts, strict=True))


def snippet_score(pages: Sequence[Page], texts: Sequence[str]) -> Score:
    """Trafilatura's measure: wanted snippets found and unwanted ones leaked, pooled over all pages."""
    present: Counter[str] = Counter()
    for page, text in zip(pages, texts, strict=True):
        flat = " ".join(text.split())
        for side in ("with", "without"):
            present[side] += sum(" ".join(snippet.split()) in flat for snippet in page.truth[side])
    wanted = sum(len(page.truth["with"]) for page in pages)
    return Score.of(present["with"] / (present.total() or 1), present["with"] / wanted)
