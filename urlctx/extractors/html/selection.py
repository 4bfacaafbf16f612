"""Turns the model's scores into a choice of blocks, keeping whole the things that belong together."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.articles import article_furniture
from urlctx.extractors.html.features import Features, features_of
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.model import Model
from urlctx.extractors.html.outline import Box, Outline
from urlctx.extractors.html.phrases import is_paywall_notice
from urlctx.extractors.html.survey import survey_of
from urlctx.extractors.html.tables import Table
from urlctx.extractors.html.words import Floats

Mask = NDArray[np.bool_]

# A longer page is a book or a data dump. It is kept whole, as its features would take a kilobyte a block.
MAX_SCORED_BLOCKS = 30_000

# The model has seen few pages longer than this, so only their links and named furniture are left to it.
_MANY_BLOCKS = 2_500
# Multiples of the threshold: the scores run a little high, and a table is all facts.
_BAR = 1.07
_TABLE_BAR = 0.8
# Scores.
_DOUBTFUL = 0.3
_POSSIBLE = 0.15
# Bytes of text. On a small page a stray line costs little, so the bar falls, to nothing on a plain one.
_SMALL_PAGE = 2_500
_PLAIN_PAGE = 600
_ARTICLE_BODY = 300
_MOST = 0.7
# Further from the headline, a price is as likely an accessory's.
_BUY_BOX_BLOCKS = 7
_AMOUNT = re.compile(r"[A-Z]{0,3}[$€£¥₩₹] ?\d|\d[\d.,\s]{0,15}[€円元원]")
# A short line that starts with an amount, after at most one word such as "From".
_PRICE_LINE = re.compile(rf"(?=.{{2,50}}$)(?:[^\W\d]+:? )?(?:{_AMOUNT.pattern})")
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:ads?|nav|menu)(?![a-z])|advert|aside|banner|breadcrumb|byline|comment|consent|cookie"
    r"|footer|navbar|navigation|newsletter|promo|related|share|sidebar|social|sponsor"
)


@dataclass
class Selection:
    """Each block's score, the score that it had to reach, and the blocks kept in the end.

    Sizes are bytes of text: those kept, those kept outside links, and those that the model takes for content.
    """

    scores: Floats
    threshold: float
    kept: list[int]
    kept_size: int
    unlinked_size: int
    expected_size: int


def select(
    outline: Outline, head: Head, headline: int | None, tables: list[Table], model: Model
) -> Selection:
    """Choose the main content."""
    count = len(outline.blocks)
    if not 0 < count <= MAX_SCORED_BLOCKS:
        total = sum(len(block.text) for block in outline.blocks)
        return Selection(np.ones(count), 0, list(range(count)), total, total, total)
    layout = Layout(survey_of(outline, head, headline))
    features = features_of(layout, model.lexicon)
    scores = model.network.probabilities(features, count)
    size = layout.page.size
    is_article = float(features["page_is_article"]) > 0.5 or bool(features["declares_news"])
    threshold = _break_even(scores, size) * _BAR
    keep = scores >= min(threshold, scores.max())
    is_link = layout.page.linked > _MOST
    if layout.total < _SMALL_PAGE:
        leniency = max(layout.total - _PLAIN_PAGE, 0) / (_SMALL_PAGE - _PLAIN_PAGE)
        furniture = _named_as_furniture(outline, layout) | (is_link & head.declares_article)
        keep |= (scores >= threshold * leniency) & ~furniture
    elif count > _MANY_BLOCKS or not (outline.skipped_menus or is_link.any()):
        # Either a very long page, or a plain document with no site round it.
        keep |= ~(_named_as_furniture(outline, layout) | is_link)
    keep |= _holes(layout, features, scores, keep, is_article)
    for table in tables:
        cells = slice(table.box.start, table.box.end)
        is_believed = scores[cells] @ size[cells] >= _TABLE_BAR * threshold * size[cells].sum()
        keep[cells] = is_believed or keep[cells] @ size[cells] > size[cells].sum() / 2
    if headline is not None:
        keep[:headline] &= ~np.logical_and(is_link, features["in_header"])[:headline]  # the site's logo
        body = keep @ size - size[headline]
        if is_article and body > (_ARTICLE_BODY if head.declares_article else _SMALL_PAGE):
            keep[article_furniture(outline, layout, scores, headline)] = False
            last = keep.nonzero()[0][-1:]
            keep[last] = layout.heading[last] != last  # a heading over nothing, such as "Related"
        else:
            keep[headline] |= scores[headline] > _POSSIBLE  # it names the product or the subject
            keep[_price_after(headline, outline, layout, keep)] = True
    kept = keep.nonzero()[0].tolist()
    # Where a long preview ends at a wall, the wall's own words tell the reader that the rest is missing.
    if kept and (following := kept[-1] + 1) < count and is_paywall_notice(outline.blocks[following].text):
        kept.append(following)
    unlinked = size * (1 - layout.page.linked)
    return Selection(scores, threshold, kept, int(keep @ size), int(keep @ unlinked), int(scores @ size))


def _price_after(headline: int, outline: Outline, layout: Layout, keep: Mask) -> list[int]:
    """The first line under the headline that is just a price, if no price is kept.

    The model learnt from references that mostly leave a product's price out, and readers ask for it first.
    """
    priced = np.flatnonzero(layout.page.traits["currency"])
    if any(_AMOUNT.search(outline.blocks[i].text) for i in priced[keep[priced]].tolist()):
        return []
    for index in priced[(priced > headline) & (priced <= headline + _BUY_BOX_BLOCKS)].tolist():
        if _PRICE_LINE.match(outline.blocks[index].text):
            # A price in or under a link belongs to the product that is linked to.
            return (
                []
                if (layout.page.linked[max(index - 1, headline + 1) : index + 1] > _MOST).any()
                else [index]
            )
    return []


def _break_even(scores: Floats, size: Floats) -> float:
    """The score above which keeping a block raises the page's expected F1: half of the best such F1."""
    order = scores.argsort()[::-1]
    found = (scores * size)[order].cumsum()
    return float((found / (size[order].cumsum() + found[-1])).max())


def _named_as_furniture(outline: Outline, layout: Layout) -> Mask:
    """The blocks that the page's own markup calls a sidebar, a banner or the like."""

    def is_named(box: Box) -> bool:
        name = f"{box.tag} {box.attributes.get('class')} {box.attributes.get('id')}"
        return box.end - box.start < layout.count and _FURNITURE_NAME.search(name.lower()) is not None

    return layout.over_ancestors(np.array([is_named(box) for box in outline.boxes])) > 0


def _holes(layout: Layout, features: Features, scores: Floats, keep: Mask, is_article: bool) -> Mask:
    """Doubtful blocks whose loss would leave a gap in what is kept: an item, a listing, a heading, a card."""
    kept_size = keep * layout.page.size
    in_kept_box = (layout.in_boxes(kept_size) / layout.size_in)[layout.levels[0]] > _MOST
    padded = np.zeros(layout.count + 2, bool)
    padded[1:-1] = keep
    follows_kept, precedes_kept = padded[:-2], padded[2:]
    belongs = np.logical_and(in_kept_box, features["in_li"])
    belongs |= precedes_kept & (layout.heading == layout.index)
    if is_article:
        belongs &= layout.page.linked < _MOST
    else:
        belongs |= layout.over_series(kept_size) > _MOST * layout.series_size
    # A run of like paragraphs that is most of the page is its text, however it repeats itself.
    is_bulk = (layout.series_size > _MOST * layout.total) & (layout.page.linked < _MOST)
    is_bulk &= layout.blocks_in[layout.levels[0]] > layout.count / 2
    holes: Mask = (belongs & (scores > _DOUBTFUL)) | is_bulk
    return holes | np.logical_and(follows_kept | precedes_kept, features["in_pre"])
