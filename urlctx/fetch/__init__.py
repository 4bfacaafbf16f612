"""Getting a URL's bytes: one guarded hop at a time, politely and within limits."""

from urlctx.fetch.transport import Request, Response, Transport

__all__ = ["Request", "Response", "Transport"]
