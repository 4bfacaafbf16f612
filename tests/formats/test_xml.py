import random
from xml.etree.ElementTree import canonicalize

import pytest

import urlctx


def read(source, content_type="application/xml"):
    return urlctx.extract(source.encode(), content_type=content_type)


@pytest.mark.parametrize(
    "source",
    [
        '<shop>\n  <item code="007" price="1.10">a  &lt; b</item>\n  <!-- &#233; -->\n</shop>',
        '<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;&x;">]><a>&y;</a>',
        '<!DOCTYPE a [<!ENTITY x SYSTEM "other.txt">]><a>&x;</a>',
        "<a><b>cut & unclosed <![CDATA[ &#233;",
        "<a>&#60; &#x26; &#27; &#xD800; &#x110000; &#xE0041; <![CDATA[&#233;]]></a>",
        "<a>" * 50_000,
    ],
    ids=range(6),
)
def test_xml_is_returned_as_written(source):
    assert read(source).text == source


def test_character_references_become_characters():
    assert read('<a b="caf&#233;">&#x6771;&#x1F600;</a>').text == '<a b="café">東😀</a>'


def test_the_declared_encoding_is_obeyed_unless_the_header_names_one():
    source = '<?xml version="1.0" encoding="ISO-8859-7"?><a>α</a>'
    assert urlctx.extract(source.encode("iso8859-7")).text == source
    assert read(source, "text/xml; charset=utf-8").text == source


def test_a_feed_has_its_title_and_readable_html():
    document = read(
        "<rss><channel><title>Fish &amp; chips</title><item><title>Cod</title>"
        "<description>&lt;p class=&quot;a&quot;&gt;Salt &amp;amp; vinegar&lt;/p&gt;</description>"
        '<enclosure length="0012"/></item></channel></rss>',
        "application/rss+xml",
    )
    assert document.title == "Fish & chips"
    assert '<description><![CDATA[<p class="a">Salt &amp; vinegar</p>]]></description>' in document.text
    assert '<enclosure length="0012"/>' in document.text


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ('<feed xmlns="urn:a"><title type="text">\n<![CDATA[Q & A]]></title></feed>', "Q & A"),
        ("<feed><entry><title>One entry</title></entry></feed>", ""),
        ("<books><book><title>One record</title></book></books>", ""),
    ],
)
def test_the_title_is_the_whole_documents(source, title):
    assert read(source).title == title


def test_a_parser_always_sees_the_same_document():
    rng = random.Random(0)
    scraps = [
        "&lt;",
        "&gt;",
        "&amp;",
        "&quot;",
        "lt;",
        "#233;",
        "&#233;",
        "&#38;",
        "&#xA;",
        "&#13;",
        "]]",
        "] ",
        "a",
    ]
    scraps += ["<![CDATA[<summary>&lt;&#233;</summary>]]>", "<!-- &#233; -->", "<b/>", "<summary/>"]
    for _ in range(2000):
        source = f"<feed><summary>{''.join(rng.choices(scraps, k=5))}</summary></feed>"
        assert canonicalize(read(source).text, with_comments=True) == canonicalize(source, with_comments=True)
