import pytest

from tests.browser.apps import rendering_client


@pytest.fixture(scope="module")
def client():
    """One browser for a module's tests."""
    with rendering_client() as shared:
        yield shared
