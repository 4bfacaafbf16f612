"""Reading order, paragraphs, headings and running headers."""

import random
import re

import pytest
from pdfminer.fontmetrics import FONT_METRICS

from tests.pdf.builder import ENGINES, SENTENCE, Pdf, blocks_of, lines, pages_of, pdf, read, rule, text

HELVETICA = FONT_METRICS["Helvetica"][1]
LEFT = [f"left column goes on and on with its line {number}" for number in range(8)]
RIGHT = [f"right column goes on and on with its line {number}" for number in range(8)]


def drawn(order):
    left = [text(72, 130 + 12 * at, line) for at, line in enumerate(LEFT)]
    right = [text(320, 130 + 12 * at, line) for at, line in enumerate(RIGHT)]
    across = [line for pair in zip(left, right, strict=True) for line in pair]
    shuffled = random.Random(1).sample(across, len(across))
    return "".join(
        {"down": left + right, "right first": right + left, "across": across, "shuffled": shuffled}[order]
    )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("order", ["down", "right first", "across", "shuffled"])
def test_columns_are_read_one_after_the_other_however_they_are_drawn(order, engine):
    content = (
        text(72, 300, SENTENCE) + drawn(order) + text(150, 90, "A title across both columns", "bold", 20)
    )
    assert blocks_of(content, engine=engine) == [
        "# A title across both columns",
        " ".join(LEFT + RIGHT),
        SENTENCE,
    ]


def test_columns_between_two_rules_are_no_table():
    content = rule(72, 115, 540, 115) + drawn("down") + rule(72, 225, 540, 225)
    assert blocks_of(content) == [" ".join(LEFT + RIGHT)]


def test_a_footnote_and_a_figure_wait_until_the_sentence_ends():
    content = (
        lines(72, 130, LEFT)
        + text(72, 700, "* A note in small type.", size=8)
        + text(320, 130, "Figure 1: A fox.", size=8)
        + lines(320, 160, RIGHT)
    )
    assert blocks_of(content) == [" ".join(LEFT + RIGHT), "Figure 1: A fox.", "* A note in small type."]


@pytest.mark.parametrize("matrix", ["0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 700"])
def test_turned_pages(matrix):
    assert blocks_of(f"{matrix} cm " + drawn("down")) == [" ".join(LEFT + RIGHT)]


def test_a_watermark_stays_out_of_the_lines_it_crosses():
    watermark = "BT /bold 60 Tf .7 .7 -.7 .7 150 600 Tm (DRAFT) Tj ET\n"
    content = lines(72, 130, LEFT[:4]) + watermark + lines(72, 178, LEFT[4:])
    assert blocks_of(content) == [" ".join(LEFT), "DRAFT"]


def test_paragraphs_end_at_a_gap_an_indent_or_a_short_line():
    content = (
        lines(72, 100, [SENTENCE, "It ends short.", SENTENCE, SENTENCE])
        + text(90, 148, SENTENCE)
        + text(72, 160, SENTENCE)
        + text(72, 190, SENTENCE)
    )
    twice = f"{SENTENCE} {SENTENCE}"
    assert blocks_of(content) == [f"{SENTENCE} It ends short.", twice, twice, SENTENCE]


def test_widely_justified_lines_are_prose():
    rows = [
        ["Recognition", "of", "inherent", "dignity"],
        ["and", "inalienable", "equal", "rights"],
        ["of", "all", "human", "families"],
    ]
    content = ""
    for at, words in enumerate(rows):
        spacing = (190 - sum(HELVETICA[c] for c in " ".join(words)) / 100) / (len(words) - 1)
        content += f"{spacing} Tw " + text(72, 100 + 12 * at, " ".join(words))
    assert blocks_of(content) == [" ".join(word for words in rows for word in words)]


def test_nested_lists():
    content = (
        text(72, 100, "• First, which is long enough to fill its line and so")
        + text(80, 112, "runs on")
        + text(90, 124, "– Inner")
        + text(72, 136, "• Second")
    )
    assert blocks_of(content) == [
        "- First, which is long enough to fill its line and so runs on\n  - Inner\n- Second"
    ]


def test_code_keeps_its_shape_and_loses_its_line_numbers():
    listing = [(0, "def twice(x):"), (24, "return x * 2"), (0, ""), (0, "twice(4)")]
    content = text(72, 80, SENTENCE)
    for at, (indent, code) in enumerate(listing):
        content += text(72, 110 + 12 * at, str(at + 1), size=7) + text(
            90 + indent, 110 + 12 * at, code, "mono"
        )
    assert pages_of(pdf(content)) == [f"{SENTENCE}\n\n```\ndef twice(x):\n    return x * 2\n\ntwice(4)\n```"]


def test_a_typewritten_document_is_not_code():
    assert blocks_of(lines(72, 100, LEFT, "mono")) == [" ".join(LEFT)]


def test_headings_by_size_weight_and_numbering():
    styled = [
        ("Report", "bold", 22),
        ("1 Methods", "bold", 14),
        ("1.1 Samples", "bold", 14),
        ("Storage", "bold", 10),
    ]
    styled += [("A bold sentence is not one.", "bold", 10), ("Table 1: Nor a caption", "bold", 10)]
    content = "".join(
        text(72, 80 + 70 * at, *heading) + lines(72, 105 + 70 * at, [SENTENCE] * 2)
        for at, heading in enumerate(styled)
    )
    headings = [block for block in blocks_of(content) if block.startswith("#")]
    assert headings == ["# Report", "## 1 Methods", "### 1.1 Samples", "### Storage"]


def test_the_outline_names_headings_that_look_like_text_even_when_it_loops():
    file = Pdf()
    page = file.page(lines(72, 100, ["1 Foxes", SENTENCE]) + lines(72, 140, ["Habits", SENTENCE]))
    first = f"{len(file.objects) + 1} 0 R"
    file.add(f"<</Title(Foxes)/Dest[{page}/Fit]/Next {first}/First {len(file.objects) + 2} 0 R>>")
    file.add(f"<</Title(Habits)/Dest[{page}/Fit]>>")
    assert blocks_of(file.save(f"/Outlines<</First {first}>>")) == [
        "# 1 Foxes",
        SENTENCE,
        "## Habits",
        SENTENCE,
    ]


def with_furniture(number):
    return (
        text(72, 40, "Test Kitchen handbook")
        + text(72, 200, SENTENCE)
        + text(300, 760, f"Page {number} of 3")
    )


def test_running_headers_are_kept_once_in_main_mode_and_always_in_the_others():
    body = pdf(*map(with_furniture, (1, 2, 3)))
    assert pages_of(body) == [f"Test Kitchen handbook\n\n{SENTENCE}", SENTENCE, SENTENCE]
    assert pages_of(body, mode="full")[2] == f"Test Kitchen handbook\n\n{SENTENCE}\n\nPage 3 of 3"
    assert read(body, mode="raw").text == read(body, mode="full").text


def test_values_that_differ_from_page_to_page_are_not_headers():
    body = pdf(
        *(
            text(72, 40, f"Invoice {n}") + text(72, 200, SENTENCE) + text(72, 760, str(n * 7))
            for n in (1, 2, 3)
        )
    )
    assert pages_of(body) == [f"Invoice {n}\n\n{SENTENCE}\n\n{n * 7}" for n in (1, 2, 3)]


@pytest.mark.parametrize("seed", range(60))
def test_no_word_is_lost_wherever_it_stands(seed):
    generator = random.Random(seed)
    places = generator.sample(
        [(x, y) for x in range(40, 560, 65) for y in range(60, 740, 14)], generator.randint(1, 300)
    )
    if seed % 2:
        places.sort(key=lambda place: place[::-1])
    content = "".join(
        text(
            x,
            y + generator.choice([0, 0, 3]),
            f"w{at}x",
            generator.choice(["plain", "bold", "mono"]),
            generator.choice([8, 10, 14]),
        )
        for at, (x, y) in enumerate(places)
    )
    for _ in range(generator.randint(0, 25)):
        x, y = generator.randrange(35, 560, 65), generator.randrange(50, 740, 14)
        content += generator.choice(
            [rule(35, y, 555, y), rule(x, 50, x, 740), rule(x, y, x + 130, y), rule(x, y, x, y + 70)]
        )
    assert set(re.findall(r"w\d+x", read(pdf(content)).text)) == {f"w{at}x" for at in range(len(places))}


def test_a_repeated_label_stays_with_its_changing_value():
    names = ["North", "South", "East"]
    body = pdf(*(text(72, 40, "Region:") + text(200, 40, name) + text(72, 200, SENTENCE) for name in names))
    assert pages_of(body) == [f"Region: {name}\n\n{SENTENCE}" for name in names]
