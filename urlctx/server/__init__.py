"""An HTTP server that Google's Gemini SDKs accept."""

from urlctx.server.server import Server, ServerLimits

__all__ = ["Server", "ServerLimits"]
