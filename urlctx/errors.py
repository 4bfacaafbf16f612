"""The exception tree. Errors of other libraries are mapped onto it where they arise."""

import msgspec

from urlctx.document import Failure, Reason


class UrlctxError(Exception):
    """Base of every error that urlctx raises."""


class ReadError(UrlctxError):
    """A URL could not be read; `failure` says why."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        where = f" ({self.failure.url})" if self.failure.url else ""
        return f"{self.failure.reason}: {self.failure.message}{where}"

    def but(self, **changes: object) -> "ReadError":
        """The same error, with some fields of its failure changed."""
        return ReadError(msgspec.structs.replace(self.failure, **changes))


class TooManyUrls(UrlctxError):
    """A prompt holds more distinct URLs than `Limits.max_urls`. Nothing was fetched."""


class ModelError(UrlctxError):
    """The model or its provider failed. `http_status` is the provider's, when it sent one."""

    def __init__(self, message: str, http_status: int | None = None) -> None:
        super().__init__(message)
        self.http_status = http_status


class ConfigError(UrlctxError):
    """An option is wrong, or something that it needs (an extra, a key, a fixture) is missing."""


def refusal(
    reason: Reason, message: str, *, url: str = "", http_status: int | None = None, retryable: bool = False
) -> ReadError:
    """The error for a stage to raise. The stage's caller fills in the URL that was asked for."""
    return ReadError(
        Failure(url=url, reason=reason, message=message, http_status=http_status, retryable=retryable)
    )
