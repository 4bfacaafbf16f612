import pytest

import urlctx


def read(source, **options):
    return urlctx.extract(source.encode(), content_type="text/markdown", **options)


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("# Roast chicken\n\nText", "Roast chicken"),
        ("Intro\n\n## Learn C# ##\n", "Learn C#"),
        ("Roast chicken\n=====\n", "Roast chicken"),
        ("```sh\n# a comment\n```\n<!--\n# hidden\n-->\n# Real", "Real"),
        ("# [**Salt**](/a) &amp; `pepper` [![ci](b.svg)](/ci) {#top}", "Salt & pepper"),
        ('<h1 align="center">\n<img src="a.png"> Grill</h1>\n\n## Install', "Grill"),
        ("---\ntitle: 'Cook''s notes: one'\n---\n# Other", "Cook's notes: one"),
        ("---\nTitle: >-\n  Two\n  lines\nlayout: post\n---\n", "Two lines"),
        ('+++\ntitle = "A \\"good\\" bird"\n+++\n', 'A "good" bird'),
        ("---\n# a comment\nlayout: post\n---\n# Heading", "Heading"),
        ("---\n\n# After a rule\n\n---\n", "After a rule"),
        ("#hashtag and no heading", ""),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_text_is_kept_and_the_title_found(source, title, line_end):
    document = read(source.replace("\n", line_end))
    assert (document.text, document.title) == (source, title)


def test_front_matter_gives_metadata():
    source = "---\nauthor: Test Kitchen\ndate: 2026-03-04T10:00Z\nlang: en-GB\ndescription: Roast\n---\n"
    assert read(source).metadata == urlctx.Metadata(
        author="Test Kitchen", date="2026-03-04", language="en-GB", description="Roast"
    )


def test_front_matter_of_another_shape_is_left_out_of_metadata():
    source = "---\nauthor:\n  name: Test Kitchen\ndate: today\nlanguage: Python\ndescription: [a]\n---\n"
    assert read(source).metadata == urlctx.Metadata()


def test_link_targets_can_be_left_out_but_code_is_untouched():
    code = "`[a](b)` and calls[0](x)\n\n```\n[a](b)\n```\n\n    [a](b)\n"
    source = f"See [the guide](/x_(y)) and [![badge](b.svg)](/ci).\n\n- a\n    - [b](/b)\n\n{code}"
    assert read(source, links=False).text == f"See the guide and badge.\n\n- a\n    - b\n\n{code}"
    assert read(source, links=False, mode="raw").text == source


def test_invisible_tag_characters_are_dropped():
    assert read("# Salt\U000e0068\U000e0069 it").text == "# Salt it"
