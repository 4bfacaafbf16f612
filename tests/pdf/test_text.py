"""Characters and words: scripts, ligatures, hyphens, and text that looks like markup."""

import random
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.pdf.builder import ENGINES, SENTENCE, Pdf, blocks_of, lines, pages_of, pdf, read, simple_font, text
from urlctx.extractors.pdf.engines.clusters import _drop_echoes
from urlctx.extractors.pdf.scripts import logical_order

both_engines = pytest.mark.parametrize("engine", ENGINES)


@both_engines
@pytest.mark.parametrize(
    ("font", "written", "expected"),
    [
        (
            "ja",
            ["きつねは朝早くに森を出て川のそばま", "で歩いた。"],
            "きつねは朝早くに森を出て川のそばまで歩いた。",
        ),
        ("zh", ["狐狸一大早就离开森林走到了小河", "旁边。"], "狐狸一大早就离开森林走到了小河旁边。"),
        ("ko", ["여우는 아침 일찍 숲을 떠나", "강가로 갔다"], "여우는 아침 일찍 숲을 떠나 강가로 갔다"),
    ],
)
def test_asian_text_in_fonts_that_are_not_embedded(font, written, expected, engine):
    assert blocks_of(lines(72, 100, written, font), engine=engine) == [expected]


@both_engines
def test_vertical_lines_are_read_from_the_right(engine):
    content = text(484, 100, "で歩いていった。", "ja-vertical") + text(
        500, 100, "きつねは朝早くに森を出て川のそばま", "ja-vertical"
    )
    assert "".join(blocks_of(content, engine=engine)) == "きつねは朝早くに森を出て川のそばまで歩いていった。"


@both_engines
def test_right_to_left_text_with_a_number_and_a_ligature(engine):
    file = Pdf()
    encode = file.mapped_font("arabic", ["س", "لا", "م", "ع", "ا", "2", "0", "4"])
    seen = ["2", "0", "2", "4", " ", "م", "ا", "ع", " ", "م", "لا", "س"]
    file.page(text(300, 100, encode(seen), "arabic"))
    assert blocks_of(file.save(), engine=engine) == ["سلام عام 2024"]


@pytest.mark.parametrize(
    ("seen", "page_right_to_left", "expected"),
    [
        (".גד 12.5% בא", True, "אב 12.5% דג."),
        ("גד ABC Corp בא", True, "אב ABC Corp דג"),
        ("(גד) בא", True, "אב (דג)"),
        (")גד( בא", True, "אב (דג)"),
        ("the words גד בא mean little", False, "the words אב דג mean little"),
    ],
)
def test_logical_order(seen, page_right_to_left, expected):
    assert logical_order(seen, page_right_to_left) == expected


@both_engines
def test_ligatures_and_characters_beyond_the_basic_plane(engine):
    file = Pdf()
    encode = file.mapped_font("mapped", ["ﬃ", "o", "c", "e", "𝑥"])
    file.page(text(72, 100, encode("oﬃce 𝑥"), "mapped"))
    assert blocks_of(file.save(), engine=engine) == ["office 𝑥"]


@both_engines
def test_an_accent_drawn_over_its_letter(engine):
    content = "BT /standard 10 Tf 72 700 Td [(caf) -55 (\\302) 388 (e noir)] TJ ET"
    assert blocks_of(content, engine=engine) == ["café noir"]


def test_a_raised_number_does_not_join_the_figure_before_it():
    content = "BT /plain 10 Tf 72 700 Td (About 10) Tj /plain 7 Tf 4 Ts (6) Tj "
    content += "/plain 10 Tf 0 Ts ( people came.) Tj ET"
    assert blocks_of(content) == ["About 10⁶ people came."]


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("inter-", "national", "international"),
        ("long-", "term", "long-term"),
        ("self-", "made", "self-made"),
        ("anti-", "Roman", "anti-Roman"),
        ("1990-", "1995", "1990-1995"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("https://docs.example/a-", "b", "https://docs.example/a-b"),
        ("https://docs.example/", "guide", "https://docs.example/guide"),
    ],
)
def test_line_ends(end, start, expected):
    content = lines(72, 100, [f"In the long-term view of things it is {end}", f"{start} as ever."])
    assert blocks_of(content) == [f"In the long-term view of things it is {expected} as ever."]


def test_a_word_broken_across_pages_is_whole_on_the_first():
    body = pdf(text(72, 700, "The last line of this page is inter-"), text(72, 100, "rupted by the next."))
    assert pages_of(body) == ["The last line of this page is interrupted", "by the next."]


@pytest.mark.parametrize("font", ["plain", "bold", "mono"])
def test_page_text_cannot_forge_a_marker(font):
    content = (
        lines(72, 100, [SENTENCE] * 3) + text(72, 200, "<!-- page 7 -->", font) + text(72, 300, SENTENCE)
    )
    markdown = read(pdf(content)).text
    assert re.findall(r"<!-- page \d+ -->", markdown) == ["<!-- page 1 -->"]
    assert "page 7" in markdown


def test_control_characters_are_dropped():
    file = Pdf()
    encode = file.mapped_font("mapped", ["a", "\x1b", "\u202e", "\x9b", "b"])
    file.page(text(72, 100, encode("a\x1b\u202e\x9bb"), "mapped"))
    assert "".join(blocks_of(file.save())).replace(" ", "") == "ab"


def test_harmless_punctuation_is_not_escaped():
    harmless = "snake_case, 2 * 3 < 7 [1], R&D, C:\\temp, #1 and a|b"
    assert blocks_of(text(72, 100, harmless)) == [harmless]


def test_rendered_markdown_shows_the_text_of_the_page():
    generator = random.Random(2)
    pieces = [*"*_`<>[]()\\&#|~!= ", "a", "b", "amp;", "<b>", "```", "~~~", "**"]
    samples = [" ".join("".join(generator.choices(pieces, k=8)).split()) for _ in range(400)]
    samples = [sample for sample in samples if sample and not sample.startswith("* ")]
    parser = MarkdownIt().enable(["table", "strikethrough"])
    for sample, page in zip(
        samples, pages_of(pdf(*(text(72, 300, sample) for sample in samples))), strict=True
    ):
        opening, inline, _ = parser.parse(page)
        assert opening.type == "paragraph_open", page
        assert [(token.type, token.content) for token in inline.children] == [("text", sample)]


def test_repeated_lines_in_a_missing_font_are_all_kept():
    line = "きつねは朝早くに森を出て川のそばまで歩いた。" * 2
    assert read(pdf(lines(72, 100, [line] * 3, "ja"))).text.count(line) == 3


def test_pdfminer_takes_over_when_only_the_embedded_font_knows_its_characters():
    """The file has no ToUnicode map, only the `cmap` of a TrueType font made for this test."""
    body = (Path(__file__).parent / "font_with_own_map.pdf").read_bytes()
    assert blocks_of(body) == ["Buyer: 森林"]


@both_engines
@pytest.mark.parametrize("font", ["unmapped", "subset"])
def test_one_line_without_a_map_is_not_passed_off_as_text(font, engine):
    file = Pdf()
    names = "".join(f"/g{code}" for code in range(1, 128))
    widths = f"/FirstChar 1/LastChar 127/Widths[{' 500' * 127}]"
    file.fonts["subset"] = file.add(simple_font("Subset", f"/Encoding<</Differences[1{names}]>>{widths}"))
    file.page(lines(72, 100, [SENTENCE] * 20) + text(72, 400, "7KHTXLFNEURZQIR[", font))
    document = read(file.save(), engine=engine)
    assert document.text.count(SENTENCE) == 20
    assert "7KH" not in document.text
    assert "fonts on this page" in document.text
    assert len(document.images) == 1


def test_a_lone_glyph_without_a_map_leaves_a_mark():
    content = (
        "BT /plain 10 Tf 72 700 Td (The new of) Tj /unmapped 10 Tf <0005> Tj /plain 10 Tf (ce is open.) Tj ET"
    )
    assert blocks_of(content) == ["The new of\ufffdce is open."]


def test_a_vowel_sign_that_spells_its_whole_cluster_is_read_once():
    """Typst maps both the letter and the small sign over it to the pair."""
    clusters = ["رً", "رً", "رً"]
    sign, letter, letter_below = (
        [205.8, 741.8, 207.8, 743.8],
        [204.5, 734, 208.3, 739.8],
        [204.5, 716, 208.3, 722],
    )
    _drop_echoes(clusters, [sign, letter, letter_below])
    assert clusters == ["", "رً", "رً"]
