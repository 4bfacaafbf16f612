import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from tests.context.samples import ROAST, document, filler, image, random_markdown, recipes
from urlctx.context import build_context
from urlctx.context.index import index_of
from urlctx.context.markup import GAP
from urlctx.document import Failure, Reason
from urlctx.errors import ConfigError
from urlctx.tokens import estimate_tokens

COUNTERS = {
    "estimate": estimate_tokens,
    "characters": len,
    "words": lambda text: len(text.split()),
    "superadditive": lambda text: int(len(text) ** 1.2 / 10),
    "erratic": lambda text: len(text) // 4 + len(text) * 7919 % 23,
}


def bodies(context):
    return re.findall(r"<web_source [^\n]*>\n(.*?)\n?</web_source>", context.text, re.DOTALL)


def buried(text, paragraphs=60, **options):
    return document(f"{filler(paragraphs, 1)}\n\n{text}\n\n{filler(paragraphs, 2)}", **options)


@pytest.mark.parametrize("counter", COUNTERS)
def test_any_budget_holds_and_all_that_is_kept_is_verbatim_and_in_order(counter):
    count, rng = COUNTERS[counter], random.Random(counter)
    for _ in range(120):
        documents = [
            document(
                random_markdown(rng),
                f"site{n}",
                media_type=rng.choice(["text/html", "application/pdf", "text/csv", "application/json"]),
                images=(image(100),) * rng.choice([0, 0, 2]),
            )
            for n in range(rng.randint(1, 4))
        ]
        failures = [Failure(url="https://gone.example/", reason=Reason.DNS, message="no")] * rng.randint(0, 1)
        budget = int(2 ** rng.uniform(0, 12)) - 1
        question = rng.choice(["", "first step 東京", "word", "who paid"])
        context = build_context(question, documents + failures, max_tokens=budget, count_tokens=count)

        spent = count(context.text) + sum(picture.tokens for picture in context.images)
        assert context.tokens == spent <= budget
        for source, body in zip(documents, bodies(context), strict=False):
            position = 0
            for piece in re.sub(r"^\[.*image.*\]$", "", body, flags=re.MULTILINE).split(GAP):
                position = source.text.index(piece.strip().replace("&lt;", "<"), position)
        given = context.text.replace("&lt;", "<")
        for source, passages in context.best_passages():
            assert all(passage in source.text and passage in given for passage in passages)
        answer = random_markdown(rng)
        for citation in context.cite(answer):
            assert 0 <= citation.start < citation.end <= len(answer)
            assert citation.quote in given


def test_what_fits_exactly_goes_in_whole_and_is_not_indexed():
    index_of.cache_clear()
    whole = build_context("q", recipes())
    assert ROAST in whole.text
    assert build_context("q", recipes(), max_tokens=whole.tokens).text == whole.text
    assert not index_of.cache
    assert GAP in build_context("q", recipes(), max_tokens=whole.tokens - 60).text


@pytest.mark.parametrize("stated", [0, 10**9])
def test_a_wrong_token_count_on_the_document_changes_nothing(stated):
    source = msgspec.structs.replace(document(ROAST), tokens=stated)
    assert ROAST in build_context("q", [source], max_tokens=1000).text


def test_the_budget_is_used_and_a_slow_counter_sees_little_text():
    seen = []
    source = document(filler(3000))
    context = build_context(
        "q", [source], max_tokens=2000, count_tokens=lambda t: seen.append(t) or len(t) // 2
    )
    assert context.tokens > 1850
    assert len(seen) < 10
    assert sum(map(len, seen)) < len(source.text) / 10


def test_a_passage_comes_under_its_headings_with_gaps_marked():
    text = f"# Manual\n\n{filler(30)}\n\n## Care\n\n{filler(30, 1)}\n\n### Oil\n\n{filler(9, 2)}\n\n"
    source = document(f"{text}The gearbox holds two litres.\n\n{filler(30, 3)}")
    (body,) = bodies(build_context("What does the gearbox hold?", [source], max_tokens=200))
    assert re.search(r"# Manual.*## Care.*### Oil.*\[…\].*The gearbox holds two litres\.", body, re.DOTALL)
    assert body.endswith(GAP)


def test_a_matching_heading_brings_its_list():
    source = buried(f"{ROAST}\n## Comments")
    context = build_context("What are the ingredients?", [source], max_tokens=200)
    assert ROAST[ROAST.index("## Ingredients") : ROAST.index("\n\n## Method")] in context.text


def test_a_table_row_keeps_its_header():
    rows = "\n".join(f"| part{n} | {n * 3} |" for n in range(900))
    context = build_context(
        "Price of part 617?", [buried(f"| Name | Price |\n|---|---|\n{rows}")], max_tokens=200
    )
    assert re.search(r"\| Name \| Price \|\n\|---\|---\|.*\| part617 \| 1851 \|", context.text, re.DOTALL)


@pytest.mark.parametrize("top", ["", "Stock report,,\n\n"])
def test_a_csv_row_keeps_its_header(top):
    rows = "\n".join(f"{n},{n % 900 + 100},{'walrus' if n == 4321 else 'seal'}" for n in range(9000))
    source = document(f"{top}id,weight,animal\n{rows}", media_type="text/csv")
    context = build_context("What is the weight of the walrus?", [source], max_tokens=200)
    assert "id,weight,animal\n" in context.text
    assert "\n4321,821,walrus\n" in context.text
    assert context.cite("The walrus has a weight of 821.")[0].quote == "4321,821,walrus"


def test_cut_code_keeps_its_fences_and_indentation():
    lines = [f"    step_{n}()" for n in range(900)]
    lines[500] = "    # not a heading\n    defrost(freezer)"
    source = document("```python\n" + "\n".join(lines) + "\n```\n\n" + filler(9))
    context = build_context("How do I defrost?", [source], max_tokens=150)
    assert re.search(r"```python\n.*\n    defrost\(freezer\)\n.*```\n", context.text, re.DOTALL)


def test_a_record_is_found_in_one_huge_line():
    records = [{"id": n, "name": "quokka" if n == 3000 else "item", "stock": n * 7} for n in range(6000)]
    source = document(json.dumps(records, separators=(",", ":")), media_type="application/json")
    context = build_context("How many quokkas are in stock?", [source], max_tokens=400)
    assert '{"id":3000,"name":"quokka","stock":21000}' in context.text


def test_a_cut_pdf_still_says_which_page():
    pages = [f"<!-- page {n} -->\n\n{filler(8, n)}" for n in range(1, 30)]
    pages[16] += "\n\nThe turbine was replaced in spring."
    source = document("\n\n".join(pages), media_type="application/pdf")
    context = build_context("When was the turbine replaced?", [source], max_tokens=200)
    assert re.findall(r"page (\d+)", context.text.partition("The turbine")[0])[-1] == "17"


def test_every_source_gets_a_share_and_a_small_one_is_whole():
    keen = document("\n\n".join(f"Otters hold hands, says report {n}." for n in range(500)), "keen")
    sources = [keen, document(filler(200), "other"), document("A short page. It has two sentences.", "small")]
    _, other, small = bodies(build_context("Do otters hold hands?", sources, max_tokens=1500))
    assert estimate_tokens(other) > 250
    assert small == sources[2].text


def test_twenty_sources_each_get_something_from_a_tight_budget():
    sources = [document(filler(40, n), f"site{n}") for n in range(20)]
    found = bodies(build_context("Compare these", sources, max_tokens=1000))
    assert [body[:12] for body in found] == [source.text[:12] for source in sources]


@pytest.mark.parametrize(
    "question", ["Summarise this article: https://page.example/", "この記事を要約して", ""]
)
def test_without_signal_the_outline_and_openings_are_kept(question):
    sections = [f"## Part {n}\n\nOpening {n} is here. {filler(15, n)}" for n in range(12)]
    sections[5] += "\n\nThis article is an example page. " * 50
    context = build_context(question, [document("\n\n".join(sections))], max_tokens=600)
    assert all(f"## Part {n}\n\nOpening {n} is here." in context.text for n in range(12))


@pytest.mark.parametrize(
    ("question", "fact", "letters"),
    [
        ("등대는 누가 세웠나요?", "그 섬의 등대를 어부들이 세웠다.", "가나다라마바사자는을이"),
        ("Кто построил маяки на островах?", "Маяк на острове построен рыбаками.", "бвгдклмнпрстаеиоу"),
        ("¿Quién construyó los faros?", "El faro fue construido por pescadores.", "bdglmnprstaeiou"),
        ("من بنى المنارة؟", "قام الصيادون بتشييد منارةٍ على الجزيرة.", "بتثجحخدذسشصعفقك"),
        ("मछुआरों ने क्या बनाया?", "एक मछुआरे ने मीनार बनाई।", "कखगचजटडतदपसह"),
        ("灯台を建てたのは誰?", "島の灯台は漁師が建てた。", "山川田中あいうえおの"),
        ("ใครสร้างประภาคาร", "ชาวประมงสร้างประภาคารบนเกาะ", "กขงจดตทนบมยลวาเ"),
        ("Wer baute den Leuchtturm?", "Fischer errichteten den Inselleuchtturm.", "bdgklmnprsaeiou"),
    ],
)
def test_inflected_and_unspaced_words_are_matched(question, fact, letters):
    source = document(f"{filler(80, 1, letters)}\n\n{fact}\n\n{filler(80, 2, letters)}")
    context = build_context(question, [source], max_tokens=300)
    assert fact in context.text
    assert [citation.quote for citation in context.cite(fact)] == [fact]


def test_images_take_turns_and_those_left_out_are_marked():
    scan = document("", "scan", images=tuple(image(page=n) for n in (1, 2, 3)))
    context = build_context("q", [scan, document("", "photo", images=(image(),))], max_tokens=1700)
    assert [picture.page for picture in context.images] == [1, 2, None]
    assert bodies(context) == [
        "[attached image 1 is page 1 of this source]\n[attached image 2 is page 2 of this source]\n"
        "[1 image left out for length]",
        "[attached image 3 is from this source]",
    ]


def test_a_budget_too_small_for_headers_leaves_all_out_and_says_so():
    context = build_context("q", recipes(), max_tokens=12)
    assert "left out" in context.text
    assert "left out because" in context.instruction
    assert context.cite("Roast for 90 minutes, basting twice.") == []
    assert build_context("q", recipes(), max_tokens=0).text == ""
    with pytest.raises(ConfigError, match="max_tokens"):
        build_context("q", recipes(), max_tokens=-1)


def test_equal_texts_share_one_index_across_threads():
    index_of.cache_clear()

    def ask(_):
        return build_context("gearbox", [buried("The gearbox is red.")], max_tokens=100).text

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ask, range(12)))) == 1
    assert len(index_of.cache) == 1
