"""Modes, encodings, metadata, limits and the explanation."""

import html
import json

import pytest

from urlctx.document import Metadata
from urlctx.errors import ReadError
from urlctx.extractors.base import Payload
from urlctx.extractors.dispatch import extract
from urlctx.extractors.html import explain, extract_html
from urlctx.extractors.html.features import features_of
from urlctx.extractors.html.layout import Layout
from urlctx.extractors.html.limits import MAX_ATTRIBUTES, MAX_DEPTH
from urlctx.extractors.html.metadata import parse_date
from urlctx.extractors.html.model import load_model
from urlctx.extractors.html.reading import read_page
from urlctx.extractors.html.survey import survey_of

URL = "https://harbour.example/page"
PAGE = """<title>Tides</title><meta name="rating" content="adult">
<meta http-equiv="Rating" content="RTA-5042">
<nav><a href="/">Home</a></nav><main><h1>Tides</h1><p>High water is at <a href="/noon">noon</a>.</p></main>
<aside class="sidebar"><a href="/ad">Buy a boat</a></aside><footer>All rights reserved.</footer>"""
PARAGRAPHS = "".join(
    f"<p>On day {n} the divers went down again and marked the wreckage.</p>" for n in range(40)
)


def read(markup, **options):
    return extract(markup, URL, "text/html", **options)


def test_modes():
    assert read(PAGE).text == "# Tides\n\nHigh water is at [noon](https://harbour.example/noon)."
    assert read(PAGE, mode="raw").text == PAGE
    whole = "Home\n\n# Tides\n\nHigh water is at noon.\n\nBuy a boat\n\nAll rights reserved."
    assert read(PAGE, mode="full", links=False).text == whole


@pytest.mark.parametrize("mode", ["main", "full", "raw"])
def test_ratings_are_reported_in_every_mode(mode):
    assert read(PAGE, mode=mode).metadata.rating == "adult, RTA-5042"


@pytest.mark.parametrize("declared", ["header", "meta", "nowhere"])
@pytest.mark.parametrize(
    ("codec", "label", "text"),
    [
        ("cp932", "Shift_JIS", "①髙橋さんは、きょうも港で船の出入りを見守っています。"),
        ("cp949", "EUC-KR", "똠방각하는 오늘도 항구에서 배가 드나드는 것을 지켜보고 있습니다."),
        ("gbk", "GBK", "港口今天恢复通航，所有的船只都可以正常进出了。"),
        ("cp1252", "iso-8859-1", "Le café coûte 3 € – c’est très cher pour un déjeuner."),
        ("utf-16", "utf-16", "Größe und 港"),
        ("utf-8-sig", "utf-8", "Größe und 港"),
    ],
)
def test_text_is_what_a_browser_shows(codec, label, text, declared):
    meta = f'<meta charset="{label}">' if declared == "meta" else ""
    content_type = f"text/html; charset={label}" if declared == "header" else "text/html"
    assert extract(f"<html>{meta}<p>{text}</p>".encode(codec), URL, content_type).text == text


def test_declared_metadata():
    graph = [
        {
            "@type": "NewsArticle",
            "headline": "Port reopens",
            "author": {"@id": "#desk"},
            "datePublished": "2025-03-04T08:00Z",
        },
        {"@type": "Organization", "@id": "#desk", "name": "News Desk"},
    ]
    document = read(
        '<html lang="en_GB"><title>Port reopens | Courier</title>'
        '<meta property="og:site_name" content="Courier">'
        f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
        f"<h1>Port reopens</h1>{PARAGRAPHS}"
    )
    assert document.title == "Port reopens"
    assert document.metadata == Metadata(
        author="News Desk", date="2025-03-04", language="en-GB", site_name="Courier"
    )
    assert document.text.startswith("On day 0")


def test_a_byline_gives_author_and_date():
    metadata = read(f"<h1>Port reopens</h1><p>By Test Kitchen | 4 March 2025</p>{PARAGRAPHS}").metadata
    assert (metadata.author, metadata.date) == ("Test Kitchen", "2025-03-04")


@pytest.mark.parametrize(
    "text", ["2025/3/4", "March 4th, 2025", "4. März 2025", "04.03.2025", "2025年3月4日"]
)
def test_dates(text):
    assert parse_date(text) == "2025-03-04"


@pytest.mark.parametrize("text", ["03/04/2025", "2025-13-40", "0001-01-01", "Route 66, 2025"])
def test_doubtful_dates_are_left_out(text):
    assert parse_date(text) is None


def test_a_price_on_the_page_is_not_repeated_from_json_ld():
    product = {"@type": "Product", "name": "Winch", "offers": {"price": 1299.5, "priceCurrency": "USD"}}
    script = f'<script type="application/ld+json">{json.dumps(product)}</script>'
    assert read(f"{script}<h1>Winch</h1><p>$1,299.50</p>").text == "# Winch\n\n$1,299.50"


def test_preloaded_forum_posts_are_read():
    posts = [{"username": "dockhand", "cooked": "<p>Clean the idle jet.</p>"}]
    data = json.dumps({"topic_7": json.dumps({"title": "Outboard stalls", "post_stream": {"posts": posts}})})
    shell = '<meta name="generator" content="Discourse">'
    shell += f'<div id="data-preloaded" data-preloaded="{html.escape(data)}">'
    assert read(shell).text == "# Outboard stalls\n\ndockhand\n\nClean the idle jet."


@pytest.mark.parametrize("heading", ["<h1>Log</h1>", ""])
def test_a_page_hidden_until_its_scripts_run_is_read(heading):
    assert (
        "day 39" in read(f'<div style="display:none">{heading}{PARAGRAPHS}</div><script>show()</script>').text
    )


@pytest.mark.parametrize("tag", ["<div>", "<span>", "<blockquote>", "<ul><li>", "<b>", "<table><tr><td>"])
def test_deep_nesting_loses_no_text(tag):
    text = read("<p>Before.</p>" + tag * (5_000 // tag.count("<")) + "Within.<p>After.</p>").text
    assert all(word in text for word in ("Before.", "Within.", "After."))
    assert len(text) < 300


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * (MAX_DEPTH + 100),
        "<div>" * 200_000 + "</div>" * 200_000,
        "<div></x>" * 200_000,
        "<p " + " ".join(f"a{n}=1" for n in range(MAX_ATTRIBUTES + 1)) + ">",
        "<p>" + "".join(f"<b id={n}>" for n in range(4_000)) + "</p>" + "<p>x" * 4_000,
    ],
    ids=["deep", "deep and closed", "stray end tags", "attributes", "reopened formatting"],
)
def test_markup_past_a_limit_is_refused(markup):
    with pytest.raises(ReadError, match="too_complex"):
        read(markup + "text")


def test_end_tags_that_may_be_left_out_are_not_depth():
    rows = "".join(f"<tr><td>{n}<td><p>even" for n in range(16_000))
    assert read(f"<table>{rows}</table>").text.endswith("| 15999 | even |")


@pytest.mark.parametrize("count", [30, 1_000, 3_000])
def test_a_text_that_repeats_itself_is_kept_whole(count):
    assert read("<h1>Log</h1>" + "<p>Nothing to report today.</p>" * count).text.count("Nothing") == count


def test_huge_spans_do_not_multiply_the_text():
    cells = '<tr><th>a<th>b<tr><td colspan="99999999" rowspan="0">wide<td>x' + "<tr><td>1<td>2" * 500
    assert len(read(f"<table>{cells}</table>").text) < 50_000


def test_explain_lists_blocks_with_their_fate():
    lines = explain(Payload(body=PAGE.encode(), media_type="text/html", url=URL)).text.splitlines()
    assert lines[0].startswith("Kept 2 of 3 blocks")
    assert [(line[:4], line.split()[-1]) for line in lines[-3:]] == [
        ("keep", "Tides"),
        ("keep", "noon."),
        ("drop", "boat"),
    ]


def test_explain_names_a_refusal():
    assert "refused as empty" in explain(Payload(body=b"<p></p>", media_type="text/html")).text


def test_the_model_was_trained_on_the_features_that_are_computed():
    model = load_model()
    page = read_page(Payload(body=PAGE.encode(), media_type="text/html"), model)
    layout = Layout(survey_of(page.outline, page.head, page.headline))
    assert list(features_of(layout, model.lexicon)) == model.network.names.tolist()


@pytest.mark.parametrize(
    ("head", "buy_box", "price"),
    [
        ("", '<div class="sidebar"><div>$24.50</div><div>$3.00 delivery</div></div>', "$24.50"),
        ("", '<div class="sidebar"><div>24,500원</div></div>', "24,500원"),
        (
            '<meta itemprop="price" content="24.50"><meta itemprop="priceCurrency" content="EUR">',
            "",
            "24.50 EUR",
        ),
    ],
)
def test_a_product_keeps_its_price(head, buy_box, price):
    features = "".join(f"<li>Strand {n} is laid by machine and sealed at both ends.</li>" for n in range(12))
    page = f"""{head}<meta property="og:type" content="product"><title>Mooring rope</title>
    <nav><a href="/">Home</a></nav><h1>Mooring rope</h1>{buy_box}<main><ul>{features}</ul></main>"""
    assert extract(page, URL, "text/html").text.count(price) == 1


@pytest.mark.parametrize(
    ("title", "is_kept"), [("Related articles", False), ("関連記事", False), ("Tide tables", True)]
)
def test_a_list_of_links_under_an_article_is_judged_by_its_title(title, is_kept):
    body = "".join(
        f"<p>On day {day} the divers went down again, marked the wreckage that the storm had left"
        " on the bed of the channel, and reported to the harbour master.</p>"
        for day in range(20)
    )
    links = "".join(f"<p><a href='/{n}'>High and low water at quay {n} in spring</a></p>" for n in range(3))
    page = f"""<meta property="og:type" content="article"><title>Port reopens</title>
    <nav><a href="/">Home</a></nav><article><h1>Port reopens</h1>{body}<h2>{title}</h2>{links}</article>"""
    model = load_model()
    keeps_all = model._replace(network=model.network._replace(output_bias=model.network.output_bias + 30))
    text = extract_html(Payload(body=page.encode(), media_type="text/html", url=URL), keeps_all).text
    assert "day 19" in text
    assert ("quay 2" in text) == is_kept


@pytest.mark.parametrize("frame", ['<iframe src="/tags"/>', '<iframe src="/tags">\n'])
def test_a_frame_left_open_in_noscript_does_not_swallow_the_page(frame):
    page = f"<body><p>Port news</p><noscript>{frame}</noscript><p>High water is at noon.</p>"
    assert extract(page, URL, "text/html").text == "Port news\n\nHigh water is at noon."
