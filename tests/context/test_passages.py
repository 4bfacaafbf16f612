import pytest

from tests.context.samples import document, filler, recipes
from urlctx.context import build_context


def passages(question, sources, per_source=3):
    return [found for _, found in build_context(question, sources).best_passages(per_source)]


def test_each_part_of_a_comparison_is_answered_for_each_source():
    question = (
        "Compare the ingredients and cooking times of https://kitchen.example/ and https://grill.example/"
    )
    roast, grill = passages(question, recipes())
    assert roast[0].startswith("## Ingredients\n\n- 1 whole chicken")
    assert roast[0].endswith("- Salt")
    assert "90 minutes" in roast[1]
    assert "paprika" in grill[0]
    assert "45 minutes" in grill[1]


def test_every_line_of_a_quoted_passage_is_cited():
    context = build_context("ingredients, storage and notes", recipes())
    for source, found in context.best_passages():
        for line in filter(None, "\n".join(found).splitlines()):
            assert source.url in {citation.url for citation in context.cite(f"> {line}")}, line


def test_a_table_row_comes_with_its_header():
    rows = "\n".join(f"| {name} | {len(name)} |" for name in ("ash", "birch", "cedar", "larch"))
    (found,) = passages(
        "How tall is cedar?", [document(f"{filler(5)}\n\n| Tree | Height |\n|---|---|\n{rows}")]
    )
    assert found == ["| Tree | Height |\n|---|---|", "| cedar | 5 |"]


def test_a_heading_brings_its_whole_code_block():
    section = "## Install\n\nRun this:\n\n```sh\nmake\nmake check\n```"
    source = document(f"{filler(3)}\n\n{section}\n\n## Licence\n\nFree.")
    assert passages("How do I install it?", [source], 1) == [[section]]


def test_links_are_not_an_opening():
    links = (
        "[![Logo](https://a.example/logo.png)](https://a.example/)\n\n- [Sign in. Now](https://a.example/in)"
    )
    source = document(f"{links}\n\nBees keep their hive warm through the winter by shivering.")
    assert passages("Summarise", [source], 1) == [
        ["Bees keep their hive warm through the winter by shivering."]
    ]


def test_another_form_of_the_words_together_beats_one_word_exactly():
    text = "Fold the dough six times.\n\nI love cooking with friends.\n\nCook time: 35 mins"
    assert passages("Cooking times?", [document(f"{filler(9)}\n\n{text}")], 1) == [["Cook time: 35 mins"]]


def test_without_signal_the_opening_is_given():
    (found,) = passages("Summarise this", recipes()[:1], 2)
    assert len(found) == 2
    assert found[0].startswith("Every family has a way")


def test_an_empty_document_has_no_passages():
    assert passages("garlic", [document(""), recipes()[1]], 1) == [[], ["- 4 cloves of garlic"]]


def test_words_that_point_at_the_sources_are_not_searched_for():
    opening = "The harbour was dredged again last winter, so that the new ferry can berth at low tide."
    source = document(f"{opening}\n\n{filler(9)}\n\nFive papers hold the key.")
    (found,) = passages("Summarise the key points of these five papers", [source], 1)
    assert found == [opening]


@pytest.mark.parametrize("question", ["What are the prices of these products?", "가격은 얼마인가요?"])
def test_a_price_is_found_by_its_currency_sign(question):
    source = document(f"{filler(9)}\n\nProduct guide\n\n{filler(9, 1)}\n\n£335.00\n\n{filler(9, 2)}")
    assert passages(question, [source], 1) == [["£335.00"]]


def test_a_label_brings_its_text_but_no_pictures():
    source = document(f"{filler(9)}\n\nAbstract.\n\nWe dredged.\n\n![Mud](https://a.example/mud.png)")
    assert passages("Compare the findings", [source], 1) == [["Abstract.\n\nWe dredged."]]
