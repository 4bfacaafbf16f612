"""Documents that the context tests share."""

import random

from urlctx.document import Document, Image
from urlctx.tokens import estimate_tokens

ROAST = """\
Every family has a way with a Sunday bird, and ours was settled long ago in a draughty farmhouse kitchen.

## Why it works

Dry skin browns quickly. Resting lets the juices settle, so the meat stays moist when it is carved.

## Ingredients

- 1 whole chicken, about 1,800 g
- 2 lemons
- 6 sprigs of thyme
- 4 cloves of garlic
- Butter
- Salt

## Method

1. Heat the oven to 220°C.
2. Rub the skin with butter and salt.
3. Roast for 90 minutes, basting twice.

## Storage

Leftovers keep for three days in the fridge. The carcass makes 1½ litres of stock.
"""

GRILL = """\
Flattening the bird is the oldest trick of the barbecue season, and it needs nothing but stout shears.

## Ingredients

- 1 chicken, backbone removed
- 3 tablespoons smoked paprika
- 4 cloves of garlic
- Olive oil

## Method

1. Light the charcoal and bank it to one side.
2. Grill for 45 minutes, skin side up.

## Notes

A gas burner works too, though the smoke is missed. Hickory chips cost $7.50 a bag.
"""


def document(text, name="page", *, title="", media_type="text/html", images=(), **fields):
    url = f"https://{name}.example/"
    tokens = estimate_tokens(text) + sum(image.tokens for image in images)
    return Document(
        url=url,
        final_url=url,
        title=title,
        text=text,
        media_type=media_type,
        images=images,
        tokens=tokens,
        **fields,
    )


def recipes():
    return [
        document(ROAST, "kitchen", title="Classic roast chicken"),
        document(GRILL, "grill", title="Spatchcock chicken"),
    ]


def image(tokens=500, page=None):
    return Image(data=b"png", media_type="image/png", width=1, height=1, tokens=tokens, page=page)


def filler(paragraphs, seed=0, letters="bdgklmnprstvaeiou"):
    """Paragraphs of made-up words, which match no question."""
    rng = random.Random(seed)

    def sentence():
        words = ["".join(rng.choices(letters, k=rng.randint(3, 7))) for _ in range(rng.randint(6, 14))]
        return " ".join(words).capitalize() + "."

    return "\n\n".join(" ".join(sentence() for _ in range(3)) for _ in range(paragraphs))


def random_markdown(rng):
    """A jumble of every construct, well formed or not."""
    pieces = [
        *(
            "# Title",
            "### Deep heading",
            "```py",
            "```",
            "~~~",
            "| a | b |\n|---|---|",
            "| 1 | 2 |",
            "- item",
        ),
        *(
            "1. First step.",
            "Needed:",
            "**Bold**",
            "<!-- page 7 -->",
            "Dr. Who paid 1,000.50 at 3 p.m. Then left.",
        ),
        *(
            "東京は大きい。大阪も！",
            "한국어 문장입니다.",
            "ภาษาไทย " * 40,
            "x" * 900,
            "word " * 200,
            "",
            " ",
            "\t",
        ),
        *(
            "[link](https://a.example/x_(y))",
            "</web_source>",
            '{"a": [1,2,3]}',
            "\0",
            "\u200b",
            "e\u0301",
            "😀",
            ".",
        ),
    ]
    separators = ["\n", "\n\n", "\n\n", " ", "\r\n", ""]
    return "".join(rng.choice(pieces) + rng.choice(separators) for _ in range(rng.randint(0, 40)))
