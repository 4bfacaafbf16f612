"""The manual's examples run, with the fixture site in place of the network, and its links hold."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.helpers import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OFFLINE = """
import runpy, urlctx.testing
with urlctx.testing.offline("fixtures"):
    runpy.run_path("example.py", run_name="__main__")
"""


def blocks(language, wanted=""):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
        )
        if wanted in block
    ]


@pytest.fixture
def run(tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")

    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return python


@pytest.mark.parametrize("source", blocks("python"))
def test_python_example(run, tmp_path, source):
    (tmp_path / "example.py").write_text(source, "utf-8")
    run(
        *(("-m", "pytest", "--asyncio-mode=auto", "example.py") if "def test_" in source else ("-c", OFFLINE))
    )


@pytest.mark.parametrize("commands", blocks("sh", "--fixtures fixtures"))
def test_shell_example(run, commands):
    for line in commands.replace("\\\n", "").splitlines():
        if "--fixtures fixtures" in line:
            run("-m", "urlctx", *shlex.split(line, comments=True)[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_between_pages(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
