"""Turns the model's scores into a choice of blocks, keeping whole the things that belong together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.features import Features, features_of
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.model import Model
from urlctx.extractors.html.outline import Outline
from urlctx.extractors.html.survey import survey_of
from urlctx.extractors.html.tables import Table
from urlctx.extractors.html.words import Floats

Mask = NDArray[np.bool_]

# Outside articles a doubtful block is more often a fact (a price, a card, a reply), so the bar is lower.
_BAR = 0.9
_ARTICLE_BAR = 1.05
# On a page smaller than this a stray line costs little, and the bar falls with the size.
_SMALL_PAGE = 2_000
_DOUBT = 0.2
_MOST = 0.7
_TABLE_BAR = 0.8
_PLAIN_PAGE = 600


@dataclass
class Selection:
    """Each block's score, the score that it had to reach, and the blocks kept in the end."""

    scores: Floats
    threshold: float
    kept: list[int]
    # The bytes of text that the model takes for content.
    expected_size: float = 0


def select(
    outline: Outline, head: Head, headline: int | None, tables: list[Table], model: Model
) -> Selection:
    """Choose the main content."""
    if not outline.blocks:
        return Selection(np.zeros(0), 0, [])
    layout = Layout(survey_of(outline, head, headline))
    features = features_of(layout, model.lexicon)
    scores = model.network.probabilities(features, layout.count)
    size = layout.page.size
    is_article = float(features["page_is_article"]) > 0.5
    threshold = _break_even(scores, size) * (_ARTICLE_BAR if is_article else _BAR)
    threshold = min(threshold * min(layout.total / _SMALL_PAGE, 1), scores.max())
    keep = scores >= threshold
    if layout.total < _PLAIN_PAGE:
        keep |= ~_is_furniture(layout, features)
    keep |= _holes(layout, features, scores, keep)
    for table in tables:
        cells = slice(table.box.start, table.box.end)
        keep[cells] = scores[cells] @ size[cells] >= _TABLE_BAR * threshold * size[cells].sum()
    if headline is not None:
        # An article's headline is the document's title; elsewhere it names the product or the subject.
        has_body = keep @ size > size[headline] + _PLAIN_PAGE / 2
        keep[headline] = not (
            is_article and has_body and (head.declares_article or keep @ size > _SMALL_PAGE)
        )
    return Selection(scores, threshold, keep.nonzero()[0].tolist(), scores @ size)


def _break_even(scores: Floats, size: Floats) -> float:
    """The score above which keeping a block raises the page's expected F1: half of the best such F1."""
    order = scores.argsort()[::-1]
    found = (scores * size)[order].cumsum()
    return float((found / (size[order].cumsum() + found[-1])).max())


def _is_furniture(layout: Layout, features: Features) -> Mask:
    return features["in_aside"] | features["in_footer"] | (features["in_header"] & (layout.page.linked > 0.5))


def _holes(layout: Layout, features: Features, scores: Floats, keep: Mask) -> Mask:
    """Doubtful blocks whose loss would leave a gap in what is kept: an item, a listing, a heading, a card."""
    page = layout.page
    in_kept_box = (layout.in_boxes(keep * page.size) / layout.size_in)[layout.levels[0]] > _MOST
    follows_kept, precedes_kept = np.append(False, keep[:-1]), np.append(keep[1:], False)
    belongs = (in_kept_box & features["in_li"]) | (precedes_kept & (layout.heading == layout.index))
    if features["page_is_article"] <= 0.5:
        belongs |= layout.over_series(keep * page.size) > _MOST * layout.series_size
    holes: Mask = (belongs & (scores > _DOUBT)) | ((follows_kept | precedes_kept) & features["in_pre"])
    return holes
