"""Pages printed by Chromium. Each PDF in `printed/` stands beside its HTML and the Markdown it must give."""

from pathlib import Path

import pytest

from tests.pdf.builder import read

FOLDER = Path(__file__).parent / "printed"


@pytest.mark.parametrize("name", ["invoice", "report", "slides", "scripts"])
def test_printed_page(name):
    expected = (FOLDER / f"{name}.md").read_text("utf-8")
    assert read((FOLDER / f"{name}.pdf").read_bytes()).text == expected.rstrip("\n")
