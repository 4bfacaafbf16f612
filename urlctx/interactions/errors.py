"""The errors that only an interaction can meet."""

from urlctx.errors import ConfigError, UrlctxError


class InvalidRequest(ConfigError):
    """A request is malformed, or asks for a feature that urlctx lacks. The message names the field."""


class InteractionNotFound(UrlctxError):
    """No stored interaction has this id: it expired, was deleted, was never stored or is another key's."""


class SearchError(UrlctxError):
    """The search backend failed."""
