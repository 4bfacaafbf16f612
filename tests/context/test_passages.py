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


def test_without_signal_the_opening_is_given():
    (found,) = passages("Summarise this", recipes()[:1], 2)
    assert len(found) == 2
    assert found[0].startswith("Every family has a way")


def test_an_empty_document_has_no_passages():
    assert passages("garlic", [document(""), recipes()[1]], 1) == [[], ["- 4 cloves of garlic"]]
