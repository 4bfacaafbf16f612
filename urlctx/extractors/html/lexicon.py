"""The linear part of the model: what the words of class names, links and text say about a block."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.survey import Survey
from urlctx.extractors.html.words import Floats, Ints, Words

Weights = NDArray[np.float32]

PAGE_KINDS = ("article", "forum", "product", "collection", "listing", "service", "documentation")


class Lexicon(NamedTuple):
    """Tables with a row for each known word; `rows` maps a word's slot to its row, or to 0 if unknown.

    `ancestor` to `heading` weigh a word by where it stands, with a column for each term of `blend_of`:
    "comment" in a class name counts against a block under an article, but not in a forum.
    `head_kinds` and `markup_kinds` have a column for each of `PAGE_KINDS`.
    """

    rows: NDArray[np.uint16]
    ancestor: Weights
    own: Weights
    hint: Weights
    text: Weights
    heading: Weights
    signs: Weights
    head_kinds: Weights
    markup_kinds: Weights

    def page_kinds(self, page: Survey) -> Floats:
        """How much the page resembles each of `PAGE_KINDS`, from about 0 to 1."""
        head, markup = (
            distinct_rows(self.rows, words, len(self.text)) for words in (page.head_words, page.label_words)
        )
        return _scaled_sum(self.head_kinds, head) + _scaled_sum(self.markup_kinds, markup)

    def block_scores(self, layout: Layout, kinds: Floats) -> dict[str, Floats]:
        """The terms whose sum is the log-odds that a block is content."""
        page, blend = layout.page, blend_of(kinds)

        def score(words: Words, *tables: Weights) -> list[Floats]:
            rows, scale = self.rows.take(words.slots).astype(np.intp), words.scale()
            return [words.total(table.take(rows, 0) @ blend) * scale for table in tables]

        ancestor, own = score(page.label_words, self.ancestor, self.own)
        text, heading = score(page.text_words, self.text, self.heading)
        ancestor[0] = 0  # the body's classes describe the whole page
        return {
            "ancestor_words": layout.over_ancestors(ancestor[page.label]),
            "own_words": own[page.label[page.box]],
            "hint_words": score(page.hint_words, self.hint)[0],
            "text_words": text,
            "heading_words": heading[layout.heading],
            "plain_signs": (self.signs @ blend) @ plain_signs(page),
        }


def _scaled_sum(table: Weights, rows: Ints) -> Floats:
    return (np.full(len(rows), len(rows) ** -0.5, np.float32) @ table.take(rows, 0)).astype(float)


def distinct_rows(rows: NDArray[np.uint16], words: Words, size: int) -> Ints:
    """The rows of the words, each once, and row 0 as the intercept."""
    present = np.zeros(size, bool)
    present[0] = present[rows.take(words.slots)] = True
    return present.nonzero()[0]


def blend_of(kinds: Floats) -> Weights:
    """How much each column of word weights counts: one for all pages, then one for each family of kinds."""
    article, forum, product, collection, listing, _, _ = kinds.tolist()
    return np.array(
        [min(max(x, 0), 1) for x in (1, article, forum, product, collection + listing)], np.float32
    )


def plain_signs(page: Survey) -> Floats:
    """The few measures that are weighed beside words, one row each."""
    size = np.log(page.size) - 3.5
    traits = page.traits["ends_sentence"], page.traits["is_repeat"]
    return np.array([np.ones(len(size)), size, page.linked, size * page.linked, *traits])
