"""From documents to a prompt within a token budget, and from an answer back to its sources."""

from urlctx.context.citations import Citation
from urlctx.context.context import Context, build_context

__all__ = ["Citation", "Context", "build_context"]
