"""Test code that uses urlctx, with no network and no language model."""

from urlctx.testing.model import ScriptedModel
from urlctx.testing.replay import FixtureTransport, MissingFixture, offline

__all__ = ["FixtureTransport", "MissingFixture", "ScriptedModel", "offline"]
