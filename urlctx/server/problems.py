"""Errors as Gemini's two APIs report them."""

import logging
from typing import Any

from aiohttp import web

from urlctx.errors import ConfigError, ModelError, TooManyUrls
from urlctx.interactions import InteractionNotFound, SearchError

logger = logging.getLogger("urlctx.server")

# For each HTTP status: its code in the Interactions API, and its name in generateContent.
_NAMES = {
    400: ("invalid_request", "INVALID_ARGUMENT"),
    401: ("authentication", "UNAUTHENTICATED"),
    403: ("permission_denied", "PERMISSION_DENIED"),
    404: ("not_found", "NOT_FOUND"),
    429: ("rate_limit_exceeded", "RESOURCE_EXHAUSTED"),
    503: ("service_unavailable", "UNAVAILABLE"),
    504: ("api_error", "DEADLINE_EXCEEDED"),
}


class Problem(Exception):
    """A reply that is not a success. The SDKs retry 408, 429 and every 5xx, and nothing else."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self._code, self._name = _NAMES.get(status) or (
            _NAMES[400] if status < 500 else ("api_error", "INTERNAL")
        )

    @classmethod
    def of(cls, error: Exception) -> "Problem":
        """What a client is told of `error`. Faults on the server's side are logged as well."""
        match error:
            case Problem():
                return error
            case ConfigError() | TooManyUrls():
                return cls(400, str(error))
            case InteractionNotFound():
                return cls(404, str(error))
            case ModelError(http_status=400 | 413 | 422):
                return cls(400, str(error))
            case ModelError() | SearchError():
                # These can quote part of the operator's key or an inner address, so only the log gets them.
                logger.warning("%r", error)
                culprit = "search backend" if isinstance(error, SearchError) else "model"
                theirs = getattr(error, "http_status", None)
                failed = f"the {culprit} failed with HTTP {theirs}" if theirs else f"the {culprit} failed"
                return cls(429 if theirs == 429 else 502, f"{failed}; the server's log has the details")
        logger.error("unexpected error", exc_info=error)
        return cls(500, "internal error; the server's log has the details")

    def for_interactions(self) -> dict[str, Any]:
        """The error object of the Interactions API."""
        return {"code": self._code, "message": str(self)}

    def for_generate_content(self) -> dict[str, Any]:
        """The error object of generateContent."""
        return {"code": self.status, "message": str(self), "status": self._name}

    def response(self, request: web.Request) -> web.Response:
        """The reply, in the form of the API that `request` called."""
        error = self.for_generate_content() if "/models/" in request.path else self.for_interactions()
        headers = {"Retry-After": "1"} if self.status in (429, 503) else None
        return web.json_response({"error": error}, status=self.status, headers=headers)
