"""Each page in `pages/` stands beside the Markdown that it must give."""

from pathlib import Path

import pytest

from urlctx.extractors.dispatch import extract

PAGES = Path(__file__).with_name("pages")


@pytest.mark.parametrize("name", sorted({path.stem for path in PAGES.iterdir()}))
def test_page_gives_its_markdown(name):
    document = extract((PAGES / f"{name}.html").read_bytes(), "https://harbour.example/page", "text/html")
    assert document.text + "\n" == (PAGES / f"{name}.md").read_text(encoding="utf-8")
