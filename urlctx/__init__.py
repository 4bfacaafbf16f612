"""URL context for any language model: find, validate, read, extract and cite."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from urlctx.version import __version__

if TYPE_CHECKING:
    from urlctx.blocking import Client, read
    from urlctx.browser import Renderer
    from urlctx.cache import Store
    from urlctx.client import AsyncClient
    from urlctx.context import Citation, Context
    from urlctx.document import Document, Failure, Image, Metadata, Reason, Timings
    from urlctx.engine import Engine
    from urlctx.errors import ConfigError, ModelError, ReadError, TooManyUrls, UrlctxError
    from urlctx.extractors.base import Extraction, Extractor, Payload
    from urlctx.extractors.dispatch import extract
    from urlctx.fetch import Transport
    from urlctx.models import Model
    from urlctx.options import Limits, Policy
    from urlctx.safety import Moderator
    from urlctx.stats import Stats
    from urlctx.tokens import estimate_tokens
    from urlctx.urls import check_url, find_urls

# Each name loads its module on first use, which keeps `import urlctx` and worker start-up quick.
_EXPORTS = {
    "urlctx.blocking": "Client read",
    "urlctx.browser": "Renderer",
    "urlctx.cache": "Store",
    "urlctx.client": "AsyncClient",
    "urlctx.context": "Citation Context",
    "urlctx.document": "Document Failure Image Metadata Reason Timings",
    "urlctx.engine": "Engine",
    "urlctx.errors": "ConfigError ModelError ReadError TooManyUrls UrlctxError",
    "urlctx.extractors.base": "Extraction Extractor Payload",
    "urlctx.extractors.dispatch": "extract",
    "urlctx.fetch": "Transport",
    "urlctx.models": "Model",
    "urlctx.options": "Limits Policy",
    "urlctx.safety": "Moderator",
    "urlctx.stats": "Stats",
    "urlctx.tokens": "estimate_tokens",
    "urlctx.urls": "check_url find_urls",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [
    "AsyncClient",
    "Citation",
    "Client",
    "ConfigError",
    "Context",
    "Document",
    "Engine",
    "Extraction",
    "Extractor",
    "Failure",
    "Image",
    "Limits",
    "Metadata",
    "Model",
    "ModelError",
    "Moderator",
    "Payload",
    "Policy",
    "ReadError",
    "Reason",
    "Renderer",
    "Stats",
    "Store",
    "Timings",
    "TooManyUrls",
    "Transport",
    "UrlctxError",
    "__version__",
    "check_url",
    "estimate_tokens",
    "extract",
    "find_urls",
    "read",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'urlctx' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
