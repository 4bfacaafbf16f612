"""Finds what stands round an article's body but is no part of it, by its wording rather than its markup."""

import re

import numpy as np

from urlctx.extractors.html.glossary import gloss
from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.metadata import BYLINE, parse_date
from urlctx.extractors.html.outline import Outline
from urlctx.extractors.html.words import Floats

# The second part allows a count, or the original words after their gloss.
_COMMENTS_TITLE = re.compile(
    r"(?:\d+ )?(?:comments?|responses?|replies|kommentare?|commentaires?|comentarios?)"
    r"(?:\W*\d*\W*| [^\0-\u03ff]+\W*\d*\W*)"
)
_OTHER_STORIES_TITLE = re.compile(
    r"(?:related|recommended|similar|popular|trending|latest|recent|more|other) "
    r"(?:articles?|stories|posts?|news|content|coverage|videos)\b.{0,30}|related\W*|more from .*"
    r"|recommended(?: for you)?\W*|(?:most (?:read|popular|viewed)|read (?:next|more|also)|up next)\W*"
    r"|you (?:may|might) (?:also )?(?:like|enjoy|be interested).*|(?:ähnliche|weitere) (?:artikel|beiträge).*"
    r"|mehr zum thema.*|.*auch interess.*|(?:à lire aussi|sur le même sujet|articles similaires)\W*"
    r"|(?:noticias|artículos) relacionad.*|(?:leia também|leggi anche)\W*"
)
_POINTER = re.compile(
    r"\W*(?:read(?: more| also| next)?|also read|related(?: \w+)?|more|recommended|don.t miss|watch"
    r"|lesen sie auch|auch interessant|mehr zum thema|(?:à )?lire aussi|lea también|\w+ puede interesar"
    r"|leia (?:também|mais)|leggi anche) ?[:|]",
    re.I,
)
_CREDIT = re.compile(r"©|\W*(?:\w+ )?(?:photos?|fotos?|images?|credits?|bild)(?: credits?)? ?:", re.I)
_LINES_UNDER_HEADLINE = 5
_LONGEST_CREDIT = 100
# A section that the model is this sure of is the article's own, as "Comments" is in a programming tutorial.
_SURE = 0.8
_UNLIKELY = 0.1
_DOUBTFUL = 0.3
_LONGEST_TITLE = 50
_PARAGRAPH = 100


def article_furniture(outline: Outline, layout: Layout, scores: Floats, headline: int) -> list[int]:
    """The headline, byline and date, which become metadata; pointers to other stories; credits; comments."""
    blocks, page = outline.blocks, layout.page
    furniture = [headline]
    for index in range(headline + 1, min(headline + 1 + _LINES_UNDER_HEADLINE, len(blocks))):
        text = blocks[index].text
        is_line = len(text) < _LONGEST_CREDIT and not page.traits["ends_sentence"][index]
        if is_line and scores[index] < _SURE and (BYLINE.match(text) or parse_date(text)):
            furniture.append(index)
    for index in (
        ((scores > _UNLIKELY) & (page.traits["colons"] > 0) & (page.linked > 0.4)).nonzero()[0].tolist()
    ):
        if _POINTER.match(blocks[index].text):
            furniture.append(index)
    for index in (
        ((scores > _UNLIKELY) & (scores < _SURE) & (page.size < _LONGEST_CREDIT)).nonzero()[0].tolist()
    ):
        if _CREDIT.match(blocks[index].text):
            furniture.append(index)
    box = layout.levels[0]
    opens_box = (page.start[box] == layout.index) & (layout.index > headline + 1) & (page.size < 40)
    for index in (opens_box & (layout.heading == layout.index)).nonzero()[0].tolist():
        if _COMMENTS_TITLE.fullmatch(gloss(blocks[index].text).lower()):
            furniture += [i for i in range(index, page.end[box[index]]) if scores[i] < _SURE]
    return furniture + _other_stories(outline, layout, scores, headline)


def _other_stories(outline: Outline, layout: Layout, scores: Floats, headline: int) -> list[int]:
    """A list of links under the last paragraph that is titled "Related articles" or the like."""
    page = layout.page
    is_link = page.linked > 0.5
    is_body = (scores >= _SURE) & ~is_link & (page.size > _PARAGRAPH)
    under_body = max([headline, *is_body.nonzero()[0][-1:].tolist()]) + 1
    is_title = (page.size < _LONGEST_TITLE) & ~is_link
    is_title[:-1] &= np.maximum(scores[:-1], scores[1:]) > _DOUBTFUL
    for index in (is_title[under_body:].nonzero()[0] + under_body).tolist():
        if _OTHER_STORIES_TITLE.fullmatch(gloss(outline.blocks[index].text).lower()):
            # The title may share a box of its own with a "See all" link.
            end = next((end for end in page.end[layout.levels[:, index]].tolist() if end > index + 2), index)
            # Such a list opens with a link; a sentence there is the article's own advice.
            if is_link[index:end].sum() > 1 and is_link[index + 1]:
                return list(range(index, end))
    return []
