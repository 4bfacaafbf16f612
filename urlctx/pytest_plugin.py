"""The `url_fixtures` fixture. pytest loads this module in every run, so it imports nothing heavy."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from urlctx.testing import FixtureTransport


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "urlctx_fixtures", "folder of recorded pages for the url_fixtures fixture (default: fixtures)"
    )


@pytest.fixture
def url_fixtures(pytestconfig: pytest.Config) -> "Iterator[FixtureTransport]":
    """Takes urlctx offline for one test. Pages come from the fixture folder, and from `url_fixtures.add`."""
    from urlctx.testing import offline

    named = pytestconfig.getini("urlctx_fixtures")
    folder = pytestconfig.rootpath / (named or "fixtures")
    with offline(folder if named or folder.is_dir() else None) as transport:
        yield transport
