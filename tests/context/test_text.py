import random
from decimal import Decimal

import pytest

from tests.context.samples import random_markdown
from urlctx.context.layout import Format, lay_out
from urlctx.context.numerals import numerals, values
from urlctx.context.sentences import sentences
from urlctx.context.terms import find_terms


@pytest.mark.parametrize("format", Format)
def test_units_are_in_order_and_hold_everything_but_white_space(format):
    rng = random.Random(format.name)
    for _ in range(300):
        text = random_markdown(rng)
        layout = lay_out(text, format)
        units = [text[start:end] for start, end in zip(layout.starts, layout.ends, strict=True)]
        assert "".join("".join(units).split()) == "".join(text.split())
        assert all(unit.strip() for unit in units)


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Watt met J. R. Smith in the U.S. capital. |It cost $3.50, e.g. a coffee.",
        'She said "Stop." |He did.[1] |Then **it ended.** [2] |Fine!',
        "1. Heat the oven.\n|2. Wait",
        "It opened in 1999. |Am 3. Oktober war es so weit.",
        "This line of plain text was wrapped by its editor at a fixed\nwidth. |Short\n|lines",
        "「行こう。」と言った。|本当？|はい。",
        "यह पहला है। |यह दूसरा है।",
        "هل هذا صحيح؟ |نعم.",
    ],
)
def test_sentences(marked):
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in sentences(text, 0, len(text))]
    assert found == [sentence.strip() for sentence in marked.split("|")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CAFÉ", "cafe\u0301"),
        ("ｶﾀｶﾅ", "カタカナ"),
        ("1,000", "１０００"),
        ("Straße", "strasse"),
        ("ёлка", "Елка"),
    ],
)
def test_spellings_give_the_same_terms(one, other):
    assert (
        find_terms([one]).hashes.tolist() == find_terms([f"[{other}](https://a.example/b)"]).hashes.tolist()
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,234.5", "1.234,50"),
        ("1\u202f000 000", "1 million"),
        ("1,50,000", "150000"),
        ("2,5 млн", "2500000"),
        ("1万5000", "15,000"),
        ("٢٠٢٠", "२०२०"),
        ("6½", "6.5"),
        ("1 1/2", "1½"),
        ("2016–17", "2016 to 2017"),
        ("22.08.2017", "2017-08-22"),
    ],
)
def test_one_number_written_two_ways(one, other):
    for stated, source in ((one, other), (other, one)):
        assert numerals(stated)
        assert all(readings & values(source) for readings in numerals(stated))


@pytest.mark.parametrize(("source", "value"), [("3.5", 35), ("3.5", 5), ("10⁶", 106), ("1990", 199)])
def test_a_part_of_a_number_is_not_that_number(source, value):
    assert Decimal(value) not in values(source)
