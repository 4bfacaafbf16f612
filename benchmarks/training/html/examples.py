"""Turns labelled pages into training examples: a target and a weight for each block."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trafilatura

from benchmarks.corpora import Page, trafilatura_pages, wcxb_pages
from benchmarks.metrics import shingles, words
from benchmarks.training.html.disguises import DISGUISES, disguised, frame_of, small_sample, subset
from urlctx.extractors.html.head import read_head
from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.metadata import find_headline
from urlctx.extractors.html.parsing import decode_and_parse
from urlctx.extractors.html.survey import survey_of
from urlctx.extractors.html.walk import outline_of

FOLDS = 5
_DISGUISE_WEIGHT = 0.5
_FRAME_WEIGHT = 1.0


@dataclass
class Example:
    """One page. `disguise` names the change made to it, if any; `kind` is empty when it is not known."""

    layout: Layout
    target: np.ndarray
    weight: np.ndarray
    host: str
    kind: str
    disguise: str = ""


def fold_of(host: str) -> int:
    """The cross-validation fold that all of a site's pages belong to."""
    return zlib.crc32(host.encode()) % FOLDS


def load_examples(corpus: Path) -> list[Example]:
    """Every labelled page, and a disguised copy of each."""
    pages = [*wcxb_pages(corpus), *trafilatura_pages(corpus)]
    return [example for number, page in enumerate(pages) for example in examples_of(page, number)]


def examples_of(page: Page, number: int) -> Iterator[Example]:
    """The page and its disguised copy; nothing if its reference does not fit its markup."""
    _, tree = decode_and_parse(page.body, None, page.url)
    head = read_head(tree, page.url)
    outline = outline_of(tree, skip_menus=True)
    texts = [block.text for block in outline.blocks]
    if not texts or not page.truth:
        return
    target, weight = _from_text(texts, page.truth) if page.kind else _from_snippets(texts, page)
    if weight is None:
        return
    headline = find_headline(head, outline)
    example = Example(Layout(survey_of(outline, head, headline)), target, weight, page.host, page.kind)
    yield example
    disguise = DISGUISES[number % len(DISGUISES)]
    if "small" in disguise:
        shown = small_sample(outline, target, headline, seed=number)
        outline, target, weight = subset(outline, shown), target[shown], weight[shown]
        weight = np.sqrt(weight) / (np.sqrt(weight).sum() or 1)
    elif disguise == "frame":
        shown = frame_of(target, headline)
        outline, target, headline = subset(outline, shown), np.zeros(shown.sum()), None
        weight = np.full(len(target), _FRAME_WEIGHT / max(len(target), 1))
    if not outline.blocks:
        return
    outline, head = disguised(outline, head, disguise)
    if headline is not None and "small" in disguise:
        headline = int(shown[:headline].sum())
    survey = survey_of(outline, head, headline)
    yield Example(Layout(survey), target, weight * _DISGUISE_WEIGHT, page.host, page.kind, disguise)


def _from_text(texts: list[str], truth: str) -> tuple[np.ndarray, np.ndarray | None]:
    """A block's target is the share of its words that the reference has in the same order."""
    blocks = [words(text) for text in texts]
    wanted = words(truth)
    grams = set(shingles(wanted))
    lines = {tuple(words(line)) for line in truth.splitlines()}
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream) + 1)
    for start, gram in enumerate(shingles(stream)):
        if gram in grams:
            covered[start : start + 4] = 1
    sizes = np.array([len(block) for block in blocks])
    running = np.concatenate([[0], covered.cumsum()])
    ends = sizes.cumsum()
    match = (running[ends] - running[ends - sizes]) / sizes.clip(1)
    nearby = running[(ends + 12).clip(max=len(stream))] - running[(ends - sizes - 12).clip(0)]
    is_line = np.array([tuple(block) in lines for block in blocks]) & (sizes > 0)
    match = np.where(is_line, 1, match)
    # The reference's words are handed out once, to the best-placed copy of a repeated block.
    unclaimed = Counter(wanted)
    target = np.zeros(len(blocks))
    for index in np.lexsort((-nearby, -match.round(1))):
        if match[index] > 0.3:
            claim = Counter(blocks[index]) & unclaimed
            target[index] = min(claim.total() / sizes[index], match[index] * 1.2)
            if target[index] > 0.5:
                unclaimed.subtract(claim)
    found = target @ sizes
    if found < 0.4 * len(wanted):  # the reference describes a page that scripts built
        return target, None
    # As in the score, each page counts the same, and a block by its share of the page's words.
    weight = (sizes + 2) / (found + 100)
    # A page's score cannot fall below zero, however much it holds beside a short reference.
    return target, weight * 1.2 / (1 + 0.4 * weight @ (1 - target))


def _from_snippets(texts: list[str], page: Page) -> tuple[np.ndarray, np.ndarray | None]:
    """Trafilatura's own extraction stands in for a reference, and the snippets correct it."""
    guess = trafilatura.extract(page.body, include_comments=False) or ""
    target, weight = _from_text(texts, guess) if guess else (np.zeros(len(texts)), None)
    sure = np.zeros(len(texts))
    mistakes = 0
    for side, value in (("without", 0), ("with", 1)):
        for snippet in page.truth[side]:
            holders = [index for index, text in enumerate(texts) if " ".join(snippet.split()) in text]
            if value and holders:
                holders = [max(holders, key=lambda index: (target[index], len(texts[index])))]
            mistakes += any(abs(target[index] - value) > 0.5 for index in holders)
            target[holders] = value
            sure[holders] = 1 / max(len(holders), 1)
    return target, (0 if weight is None else weight * 0.7 / (1 + mistakes) ** 2) + 0.08 * sure
