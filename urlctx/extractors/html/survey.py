"""Measures an outline once, as arrays: its shape, its text and its words. Nothing here is learned."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.glossary import gloss
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.outline import Box, Outline
from urlctx.extractors.html.words import Floats, Ints, Words, split_words

# Tags by what they say about their text. A tag's code is its group's position here, or 0.
TAG_GROUPS = (
    *(
        "div",
        "p",
        "pre",
        "blockquote",
        "td th",
        "dd dt",
        "li",
        "h1",
        "h2",
        "h3",
        "h4 h5 h6",
        "summary button",
    ),
    *("figure figcaption", "article", "main", "section", "aside", "header", "footer", "form", "noscript"),
)
TAG_CODES = {tag: code for code, group in enumerate(TAG_GROUPS) for tag in group.split()}

CHARACTER_KINDS = {
    "stops": (".!?", "。！？।؟"),
    "commas": (",;", "、，；،"),
    "colons": (":", "："),
    "digits": ("0123456789", ""),
    "currency": ("$", "€£¥₩₹円元원"),
    "separators": ("|/>", "·•»›→｜"),
    "ellipses": ("", "…"),
}
# The kind of each code point in the Basic Multilingual Plane, counted from 1.
_KIND_OF = np.zeros(0x10000, np.uint8)
for _kind, _characters in enumerate(CHARACTER_KINDS.values(), 1):
    _KIND_OF[[ord(c) for c in "".join(_characters)]] = _kind

# A block's opening says enough about its words and punctuation.
_SAMPLE = 120
_LONGEST_LABEL = 120


@dataclass
class Survey:
    """Arrays over a page's boxes (`start` to `label`) and over its blocks (`box` to `traits`).

    A box's `label` numbers its tag, classes and id among the page's distinct ones, in `label_words`.
    `head_words` are those of the title, the description, and the URL with the declared types.
    """

    start: Ints
    end: Ints
    parent: Ints
    tag: Ints
    label: Ints
    box: Ints
    size: Floats
    linked: Floats
    traits: dict[str, NDArray[Any]]
    label_words: Words
    text_words: Words
    hint_words: Words
    head_words: Words
    headline: int | None
    declared: dict[str, float]


def survey_of(outline: Outline, head: Head, headline: int | None) -> Survey:
    """Measure an outline that has at least one block."""
    blocks, boxes = outline.blocks, outline.boxes
    labels: dict[str, int] = {}
    label = [labels.setdefault(_label(box) if box.attributes else box.tag, len(labels)) for box in boxes]
    texts = [block.text for block in blocks]
    samples = [text[:_SAMPLE] for text in texts]
    path = head.base_url.partition("://")[2].partition("/")[2].partition("?")[0][:200]
    groups = (
        list(labels),
        [text if text.isascii() else gloss(text) for text in samples],
        [block.hints for block in blocks],
        _head_strings(head, path),
    )
    words = split_words(list(chain(*groups)))
    bounds = pairwise(accumulate(map(len, groups), initial=0))
    label_words, text_words, hint_words, head_words = (words.part(*pair) for pair in bounds)
    return Survey(
        start=_ints([box.start for box in boxes]),
        end=_ints([box.end for box in boxes]),
        parent=_ints([box.parent for box in boxes]),
        tag=_ints([TAG_CODES.get(box.tag, 0) for box in boxes]),
        label=_ints(label),
        box=_ints([block.box for block in blocks]),
        size=_ints(map(len, map(str.encode, texts))).astype(float),
        linked=np.minimum(_ints([block.linked for block in blocks]) / _ints(map(len, texts)), 1),
        traits=_traits(outline, texts, samples),
        label_words=label_words,
        text_words=text_words,
        hint_words=hint_words,
        head_words=head_words,
        headline=headline,
        declared={
            "declares_article": head.declares_article,
            "declares_news": any(kind.endswith("NewsArticle") for kind in head.types),
            "declares_date": "article:published_time" in head.meta,
            "declares_product": "Product" in head.types or "product" in head.meta.get("og:type", ""),
            "declares_thread": not head.types.isdisjoint(("DiscussionForumPosting", "QAPage")),
            "url_length": len(path),
            "has_headline": headline is not None,
        },
    )


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.intp)


def _label(box: Box) -> str:
    attributes = box.attributes
    label = f"{box.tag} {attributes.get('class', '')}"[:_LONGEST_LABEL]
    if len(attributes) > ("class" in attributes):
        for name in ("id", "role", "itemprop", "data-testid"):
            if name in attributes:
                label += f" {attributes[name]}"[:_LONGEST_LABEL]
        if "aria-hidden" in attributes:
            label += " ariahide"
    return label


def _head_strings(head: Head, path: str) -> list[str]:
    offered = next((entity.get("description") for entity in head.entities if "offers" in entity), "")
    description = head.meta.get("description") or head.meta.get("og:description", "")
    subdomain = head.base_url.partition("://")[2].partition(".")[0][:40]
    # "forum" or "product" says more in a URL than in a title, so a prefix makes it a word of its own.
    marked = re.sub(r"[a-z]{2,}", r"u\g<0>", f"{subdomain} {path[:40]}".lower())
    kinds = f"{marked} og{head.meta.get('og:type', '')} {' '.join(sorted(head.types)).lower()}"
    strings = [head.title[:300], f"{description[:400]} {offered}"[:900], kinds[:600]]
    return [text.replace("\0", "").encode(errors="replace").decode() for text in strings]


def _traits(outline: Outline, texts: list[str], samples: list[str]) -> dict[str, NDArray[Any]]:
    """What each block is like, whatever its language."""
    count = len(texts)
    kinds = _kinds("".join(samples))
    marked = (kinds != 0).nonzero()[0]
    owners = _ints(map(len, samples)).cumsum().searchsorted(marked, "right")
    cells = (kinds[marked] - 1).astype(np.intp) * count + owners
    tallies = np.bincount(cells, minlength=len(CHARACTER_KINDS) * count).reshape(-1, count)
    first_seen: dict[str, int] = {}
    first = _ints(map(first_seen.setdefault, texts, range(count)))
    last = _kinds("".join([text[-1] for text in texts]))
    openings = [block.runs[0][1] for block in outline.blocks]
    return {
        **dict(zip(CHARACTER_KINDS, tallies, strict=True)),
        "ends_sentence": last == _KIND_OF[ord(".")],
        "ends_with_colon": last == _KIND_OF[ord(":")],
        "is_repeat": first != np.arange(count),
        "copies": np.bincount(first)[first],
        "runs": _ints([len(block.runs) for block in outline.blocks]),
        "opens_in_italics": _ints([("em", "") in style for style in openings]),
    }


def _kinds(text: str) -> NDArray[np.uint8]:
    return _KIND_OF.take(np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip")
