import json

import pytest

from tests.context.samples import document, filler, recipes
from urlctx.context import build_context
from urlctx.document import Failure, Reason


def cited(answer, sources=None):
    """The sites cited for each stretch of the answer."""
    found = {}
    for citation in build_context("q", sources or recipes()).cite(answer):
        site = citation.url.removeprefix("https://").partition(".")[0]
        found.setdefault(answer[citation.start : citation.end], set()).add(site)
    return found


@pytest.mark.parametrize(
    ("sentence", "sites"),
    [
        ("The chicken is roasted for 90 minutes.", "kitchen"),
        ("The cooking time is 45 minutes on the grill.", "grill"),
        ("You need lemons, thyme, garlic, butter and salt.", "kitchen"),
        ("The classic roast takes 90 minutes, while the spatchcock takes only 45 minutes.", "kitchen grill"),
        ("The first is roasted for 90 minutes and the second is grilled for 45.", "kitchen grill"),
        ("One uses lemons and thyme, whereas the other uses smoked paprika.", "kitchen grill"),
        ("The first recipe uses thyme, but the second uses paprika.", "kitchen grill"),
        ("Both recipes call for 4 cloves of garlic.", "kitchen grill"),
        ("Dry skin browns quickly and a gas burner works too.", "kitchen grill"),
        ("| Flavour | Thyme | Paprika |", "kitchen grill"),
        ("첫 번째는 90분 동안 굽고 두 번째는 45분 동안 굽습니다.", "kitchen grill"),
        ("1つ目は90分、2つ目は45分かかります。", "kitchen grill"),
        ("1つ目は70分、2つ目は45分かかります。", ""),
        ("The first has 90 reviews — the second, 45.", ""),
        ("| Thyme sprigs | 45 |", ""),
        ("Both recipes use garlic.", "kitchen grill"),
        ("It takes 4 cloves of garlic [2].", "grill"),
        ("Source 2 says to light the charcoal and bank it.", "grill"),
        ("Heat the oven to 220°C [1][37] (https://kitchen.example/55).", "kitchen"),
        ("The whole chicken weighs about 1800 g.", "kitchen"),
        ("Roast for ９０ minutes.", "kitchen"),
        ("Leftovers keep for 3 days.", "kitchen"),
        ("The carcass makes 1.5 litres of stock.", "kitchen"),
        ("Hickory chips cost $7.5 a bag.", "grill"),
        ("Hickory chips cost $750 a bag.", ""),
        ("Hickory chips cost $50 a bag.", ""),
        ("Roast for 75 minutes, basting twice.", ""),
        ("Heat the oven to 45°C.", ""),
        ("Roast for 45 minutes, basting twice.", ""),
        ("The classic roast takes 90 minutes and the spatchcock 45.", "kitchen grill"),
        ("Serve the chicken with mango salsa and coconut rice.", ""),
        ("The Eiffel Tower is in Paris.", ""),
        ("Here is a comparison of the two recipes:", ""),
        ("From Classic roast chicken:", ""),
        ("Article 25 says to light the charcoal and bank it.", ""),
        ("Step 7: light the charcoal and bank it.", "grill"),
        ("I hope that this helps!", ""),
    ],
)
def test_a_sentence_cites_the_sources_it_draws_on(sentence, sites):
    assert cited(sentence) == ({sentence: set(sites.split())} if sites else {})


@pytest.mark.parametrize(
    ("one", "other", "sentence"),
    [
        ("Add 6 eggs. It serves four.", "Add 4 limes. It serves six.", "| Servings | 4 | 6 |"),
        ("It serves four.", "It serves six.", "One serves four and the other serves six."),
        ("分量は二人分です。", "分量は四人分です。", "前者は2人分で、後者は4人分です。"),
        (
            "중불에서 25분 끓입니다.",
            "약불에서 15분 끓입니다.",
            "첫 번째는 25분 끓이고 두 번째는 15분 끓입니다.",
        ),
    ],
)
def test_a_short_comparison_quotes_each_side(one, other, sentence):
    sources = [document(one, "one"), document(other, "other")]
    citations = build_context("q", sources).cite(sentence)
    for source in sources:
        quotes = [citation.quote for citation in citations if citation.url == source.url]
        assert quotes
        assert source.text.endswith(quotes[0])


def test_a_runaway_answer_is_cited_up_to_a_limit():
    line = "Dry skin browns quickly.\n"
    citations = build_context("q", recipes()).cite(line * 50_000)
    assert [citation.start for citation in citations] == list(range(0, 5000 * len(line), len(line)))


def test_markdown_lists_and_tables():
    answer = (
        "## Chicken\n\n17. **Roast** for 90 minutes. Dry skin browns quickly.\n- Salt\n- Saffron\n\n"
        "| | Roast | Spatchcock |\n|---|---|---|\n| Cooking time | 90 minutes | 45 minutes |\n"
    )
    assert cited(answer) == {
        "**Roast** for 90 minutes.": {"kitchen"},
        "Dry skin browns quickly.": {"kitchen"},
        "Salt": {"kitchen"},
        "| Cooking time | 90 minutes | 45 minutes |": {"kitchen", "grill"},
    }


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```"])
def test_json_values_are_cited(wrapping):
    value = {
        "grillMinutes": 45,
        "oven": "Heat the oven to 220°C",
        "spices": ["smoked paprika", "ground cumin"],
    }
    assert cited(wrapping.replace("{}", json.dumps(value))) == {
        "45": {"grill"},
        r"Heat the oven to 220\u00b0C": {"kitchen"},
        "smoked paprika": {"grill"},
    }


def test_markers_count_failures_as_the_prompt_does():
    failure = Failure(url="https://gone.example/", reason=Reason.DNS, message="")
    assert list(cited("It takes 4 cloves of garlic [2].", [failure, *recipes()]).values()) == [{"kitchen"}]


def test_offsets_are_code_points_in_cjk():
    sources = [
        document("東京タワーは1958年に完成した。高さは333メートルである。来場者は年に200万人。", "tokyo"),
        document("남산서울타워는 1975년에 완공되었다. 높이는 236미터이다.", "seoul"),
    ]
    answer = (
        "😀です。東京タワーの高さは３３３メートルです。来場者は年に2,000,000人です。"
        "남산서울타워가 완공된 해는 1975년입니다."
    )
    assert cited(answer, sources) == {
        "東京タワーの高さは３３３メートルです。": {"tokyo"},
        "来場者は年に2,000,000人です。": {"tokyo"},
        "남산서울타워가 완공된 해는 1975년입니다.": {"seoul"},
    }


def test_a_number_may_be_elsewhere_in_the_source_but_not_in_a_link():
    source = document(
        f"Report of 2019.\n\n{filler(20)}\n\nThe [harbour](https://a.example/1987) was dredged again."
    )
    assert cited("The harbour was dredged in 2019.", [source])
    assert not cited("The harbour was dredged in 1987.", [source])


def test_only_given_text_is_quoted():
    hidden = "The lighthouse keeper owned a parrot."
    source = document(f"The gearbox is red.\n\n{filler(90)}\n\n{filler(1, 5)} {hidden}")
    assert build_context("gearbox", [source]).cite(hidden)
    assert build_context("gearbox", [source], max_tokens=100).cite(hidden) == []


def test_the_cut_end_of_a_sentence_is_not_cited():
    source = document(f"The gearbox is {'very ' * 110}red and the lighthouse keeper owned a parrot.")
    context = build_context("gearbox", [source], max_tokens=70)
    assert "The gearbox is very" in context.text
    assert context.cite("The lighthouse keeper owned a parrot.") == []


@pytest.mark.parametrize(("media_type", "page"), [("application/pdf", 12), ("text/html", None)])
def test_pages_are_trusted_only_in_a_pdf(media_type, page):
    text = "<!-- page 11 -->\n\nPreface.\n\n<!-- page 12 -->\n\nRevenue rose by 14% last winter."
    context = build_context("q", [document(text, title="Report", media_type=media_type)])
    (citation,) = context.cite("Revenue rose 14% (page 12).")
    assert (citation.title, citation.quote, citation.page) == (
        "Report",
        "Revenue rose by 14% last winter.",
        page,
    )
