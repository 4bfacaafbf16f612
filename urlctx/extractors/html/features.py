"""The named features that the network decides on. Training and extraction both compute them here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.lexicon import PAGE_KINDS, Lexicon
from urlctx.extractors.html.survey import TAG_CODES
from urlctx.extractors.html.words import Floats

# A value for each block, or one for the whole page.
Features = dict[str, NDArray[Any] | float]

_LANDMARKS = (
    *("p", "pre", "blockquote", "td", "li", "h1", "h2", "h3", "h4", "figure"),
    *("article", "main", "aside", "header", "footer", "form"),
)
_LANDMARK_OF = np.full(max(TAG_CODES.values()) + 1, len(_LANDMARKS))
_LANDMARK_OF[[TAG_CODES[tag] for tag in _LANDMARKS]] = range(len(_LANDMARKS))
_PROSE_SIZE = 80
_TOPIC_SLOTS = 4_096


def features_of(layout: Layout, lexicon: Lexicon) -> Features:
    """Each block's text, words and place, and its surroundings as the lexicon sees them."""
    page = layout.page
    kinds = lexicon.page_kinds(page)
    scores = lexicon.block_scores(layout, kinds)
    log_odds = np.add.reduce(list(scores.values()))
    belief = logistic(log_odds)
    features: Features = {
        **{f"page_is_{kind}": value for kind, value in zip(PAGE_KINDS, kinds.tolist(), strict=True)},
        **page.declared,
        **page.traits,
        **scores,
        **_landmarks(layout),
        **_shape(layout),
        **_topic(layout),
        **_surroundings(layout, belief),
        **_backbone(layout, belief),
        **_nearby_words(layout, scores["text_words"]),
    }
    before, after = np.maximum(layout.index - 1, 0), np.minimum(layout.index + 1, layout.count - 1)
    for name in ("belief", "size", "linked", "text_words"):
        values = np.asarray(features[name])
        features[f"previous_{name}"], features[f"next_{name}"] = values[before], values[after]
    return features


def logistic(log_odds: Floats) -> Floats:
    """Probabilities, by a formula that cannot overflow and never quite gives zero."""
    odds_against: Floats = np.exp(-log_odds.clip(-30, 30))
    return 1 / (1 + odds_against)


def _by_level(layout: Layout, name: str, values: NDArray[Any]) -> Features:
    return {f"box{level}_{name}": row for level, row in enumerate(values[layout.levels])}


def _landmarks(layout: Layout) -> Features:
    """Which kinds of element a block lies in."""
    page, edges = layout.page, layout.count + 1
    row, cells = _LANDMARK_OF[page.tag] * edges, (len(_LANDMARKS) + 1) * edges
    steps = np.bincount(row + page.start, None, cells) - np.bincount(row + page.end, None, cells)
    inside = steps.cumsum().reshape(-1, edges)[:-1, :-1] > 0
    tags = np.bincount(page.tag, minlength=len(_LANDMARK_OF))
    return {
        **{f"in_{name}": values for name, values in zip(_LANDMARKS, inside, strict=True)},
        "page_has_main": tags[TAG_CODES["main"]] > 0,
        "page_articles": tags[TAG_CODES["article"]],
    }


def _shape(layout: Layout) -> Features:
    """Sizes, links, repetition and place: what holds in any language and under any class names."""
    page, levels, total = layout.page, layout.levels, layout.total
    linked = page.size * page.linked
    linked_in = layout.in_boxes(linked) / layout.size_in
    prose = (page.size - linked) * (page.size > _PROSE_SIZE)
    own_prose = np.bincount(levels[0], prose, len(page.start))
    most_prose = own_prose.max() + 1
    series_prose, series_blocks = layout.over_series(prose), layout.over_series(None)
    headline = page.headline or 0
    return {
        "size": page.size,
        "size_share": page.size / total,
        "linked": page.linked,
        "position": layout.size_before[:-1] / total,
        "blocks_to_end": layout.count - layout.index,
        "since_heading": layout.index - layout.heading,
        "heading_linked": page.linked[layout.heading],
        "page_size": total,
        "page_blocks": layout.count,
        "page_linked": linked_in[0],
        "page_prose": prose.sum() / total,
        "page_prose_in_one_box": most_prose / total,
        "page_prices": np.count_nonzero(page.traits["currency"]) / layout.count,
        "after_headline": layout.index - headline,
        "size_after_headline": layout.size_before[:-1] - layout.size_before[headline],
        "apart_from_headline": layout.steps_apart(headline, headline + 1),
        "sibling_prose": own_prose[levels[0]] / most_prose,
        "uncle_prose": own_prose[levels[1]] / most_prose,
        "series_prose": series_prose / (series_prose.max() + 1),
        "series_share": layout.series_size / total,
        "series_blocks": series_blocks,
        "series_mean_size": layout.series_size / series_blocks,
        "series_linked": layout.over_series(linked) / layout.series_size,
        "before_in_box": layout.index - page.start[levels[0]],
        "after_in_box": page.end[levels[0]] - layout.index,
        **_by_level(layout, "share", layout.size_in / total),
        **_by_level(layout, "blocks", layout.blocks_in),
        **_by_level(layout, "linked", linked_in),
        **_by_level(layout, "prices", layout.in_boxes(page.traits["currency"])),
        **_by_level(layout, "twins", np.bincount(page.label)[page.label]),
        **_by_level(layout, "twins_share", np.bincount(page.label, layout.size_in)[page.label] / total),
    }


def _topic(layout: Layout) -> Features:
    """Whether a block uses the words of the page's title and description."""
    words, head = layout.page.text_words, layout.page.head_words
    said = np.zeros((len(head.counts), _TOPIC_SLOTS), bool)
    said[head.owners, head.slots & _TOPIC_SLOTS - 1] = True
    slots = words.slots & _TOPIC_SLOTS - 1
    title, description = (words.total(row.take(slots)) / (words.counts + 2) for row in said[:2])
    described = int(description.argmax())
    return {
        "title_overlap": title,
        "description_overlap": description,
        "after_described": layout.index - described,
        "apart_from_described": layout.steps_apart(described, described + 1),
        "words": words.counts,
    }


def _surroundings(layout: Layout, belief: Floats) -> Features:
    """How the lexicon's `belief` is spread over a block's boxes, neighbours and series."""
    page, index = layout.page, layout.index
    mass = page.size * belief
    mass_before = layout.running(mass)
    mass_in = layout.between(mass_before)
    total = mass_before[-1] + 1e-9
    # The box that would score best if it were taken whole.
    fit = mass_in / (layout.size_in + total)
    best = fit.argmax()
    start, end = page.start[best], page.end[best]
    section_size = np.bincount(layout.heading, page.size)[layout.heading]
    features: Features = {
        "belief": belief,
        "belief_before": mass_before[:-1] / total,
        "page_mass": total,
        "page_belief": total / layout.total,
        "series_belief": layout.over_series(mass) / layout.series_size,
        "best_fit": fit[best],
        "after_best_start": index - start + 0.5,
        "before_best_end": end - index - 0.5,
        "apart_from_best": layout.steps_apart(start, end),
        "depth_from_content": layout.depth - (layout.depth * mass).sum() / total,
        "section_size": section_size,
        "section_belief": np.bincount(layout.heading, mass)[layout.heading] / section_size,
        **_by_level(layout, "belief", mass_in / layout.size_in),
        **_by_level(layout, "mass", mass_in / total),
    }
    reaches = (-10, -3, 3, 10)
    far = index + np.array([[reach + (reach > 0)] for reach in reaches])
    near = index + np.array([[reach > 0] for reach in reaches])
    mass_near = abs(mass_before.take(far, mode="clip") - mass_before[near])
    size_near = abs(layout.size_before.take(far, mode="clip") - layout.size_before[near])
    for reach, values in zip(reaches, mass_near / (size_near + 1), strict=True):
        features[f"belief_within_{reach:+}"] = values
    return features


def _backbone(layout: Layout, belief: Floats) -> Features:
    """Where a block stands to the most believed series, which is usually the body's paragraphs."""
    index = layout.index
    inside = layout.series == np.bincount(layout.series, layout.page.size * belief).argmax()
    members = inside.nonzero()[0]
    following = members.searchsorted(index)
    return {
        "in_backbone": inside,
        "after_backbone_start": index - members[0],
        "after_backbone_end": index - members[-1],
        "since_backbone": index - members.take(following - 1, mode="clip"),
        "until_backbone": members.take(following, mode="clip") - index,
    }


def _nearby_words(layout: Layout, text_words: Floats) -> Features:
    """What the words of a block's neighbours say: one "Related posts" tells against its whole box."""
    return {
        "series_words": layout.over_series(text_words) / layout.over_series(None),
        **_by_level(layout, "words", layout.in_boxes(text_words) / np.maximum(layout.blocks_in, 1)),
        **_by_level(layout, "opening_words", text_words.take(layout.page.start, mode="clip")),
    }
