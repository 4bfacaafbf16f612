"""Suite-wide fixtures. No test may dial or look up anything but loopback."""

import os
from pathlib import Path

import pytest

from tests.support import loopback_only
from tests.support.site import Site


def pytest_sessionfinish(session):
    """CI installs everything that a test can need, so there a skip means that something is broken."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.getenv("URLCTX_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nURLCTX_NO_SKIPS is set, and tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="session")
def _guard_child_processes():
    """Python child processes load the same guard, through `sitecustomize`."""
    hook = Path(loopback_only.__file__).parent / "child_hook"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(hook), os.getenv("PYTHONPATH")])))
        yield


@pytest.fixture(autouse=True)
def _isolate(monkeypatch, tmp_path):
    """Fail a test whose code tried to leave the machine, even if that code swallowed the error."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    yield
    attempts = loopback_only.attempts.copy()
    loopback_only.attempts.clear()
    assert not attempts, f"tried to reach beyond loopback: {attempts}"


@pytest.fixture
def site():
    """A real HTTP server on 127.0.0.1."""
    with Site() as server:
        yield server


@pytest.fixture
def forbidden():
    """A server on 127.0.0.2, which the tests' policy does not allow."""
    with Site("127.0.0.2") as server:
        yield server
