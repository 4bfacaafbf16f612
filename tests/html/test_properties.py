"""Seeded random pages, checked against a real Markdown parser."""

import html
import json
import random
import re

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from urlctx.errors import ReadError
from urlctx.extractors.base import Payload
from urlctx.extractors.html import extract_html
from urlctx.extractors.html.words import split_words

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"*_`~[]()<>#&!|+-=:\\",
    " ",
    " ",
    " ",
    "tide",
    "a",
    "港",
    "1.",
    "&amp;",
    "<b>",
    "**",
    "~~",
    "](",
    "---",
]
TAGS = "div p ul ol li table tr td th pre code b a h1 h2 blockquote sup math nav footer button x-y br img"
ATTRIBUTES = [
    "",
    "",
    "hidden",
    "class",
    "id=n",
    "href=#n",
    "href",
    "alt=x",
    "colspan=3",
    "rowspan=0",
    "class=katex",
]


def read(markup, mode="full"):
    payload = Payload(body=markup.encode(), media_type="text/html", url="https://a.example/", mode=mode)
    return extract_html(payload).text


def shown(markup):
    return "".join(LexborHTMLParser(markup).body.text().split())


@pytest.mark.parametrize(
    "frame",
    [
        "<p>x{}</p><p>{}</p>",
        "<h2>x{}</h2><li>{}</li>",
        "<p>x{}<br>{}</p>",
        "<p>x {} <b>bold</b> <a href=/l>{}</a></p>",
        "<table><tr><th>x<th>y<tr><td>{}<td>{}</table>",
    ],
)
def test_page_text_never_turns_into_markup(frame):
    rng = random.Random(frame)
    for _ in range(150):
        markup = frame.format(*(html.escape("".join(rng.choices(PIECES, k=rng.randint(1, 7)))) for _ in "ab"))
        assert shown(MARKDOWN.render(read(markup))) == shown(markup), markup


def test_tag_soup_is_read_or_refused_and_invents_no_words():
    rng = random.Random(1)
    for _ in range(400):
        tags = rng.choices(TAGS.split(), k=rng.randint(1, 40))
        markup = "".join(
            f"<{rng.choice(['', '', '/'])}{tag} {rng.choice(ATTRIBUTES)}>{rng.choice(['', f' w{n} ', '1'])}"
            for n, tag in enumerate(tags)
        )
        try:
            main, full = read(markup, "main"), read(markup)
        except ReadError:
            continue
        assert set(re.findall(r"w\d+\b", main)) <= set(re.findall(r"w\d+", full + markup)), markup
        assert "\0" not in main + full


def test_json_ld_of_any_shape_leaves_the_page_readable():
    rng = random.Random(2)
    keys = (
        "@graph @id name offers price author headline mainEntity acceptedAnswer location recipeInstructions "
    )
    keys += "description hasPart cssSelector aggregateRating ratingValue datePublished recipeIngredient"

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([None, True, 3, 1.5, "", "text", "\ud800\0", "PT5M", "nan"])
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(rng.randint(0, 2))]
        kind = rng.choice(["Recipe", "Product", "Event", "FAQPage", "Article", ["Product", 1], None])
        return {"@type": kind} | {key: value(depth - 1) for key in rng.sample(keys.split(), 5)}

    for _ in range(300):
        text = read(
            f'<script type="application/ld+json">{json.dumps(value(3))}</script><p>Open daily.</p>', "main"
        )
        assert text.encode().startswith(b"Open daily.")


def test_words_are_split_as_a_regular_expression_would():
    rng = random.Random(3)
    strings = ["".join(rng.choices("abAB1 -é港", k=rng.randint(0, 20))) for _ in range(300)]
    expected = [re.findall(r"[a-zA-Z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)) for text in strings]
    words = split_words(strings)
    assert words.counts.tolist() == [len(found) for found in expected]
    assert (
        words.slots.tolist()
        == split_words([word.lower() for found in expected for word in found]).slots.tolist()
    )
