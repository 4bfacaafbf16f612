"""URL context for any language model: find, validate, read, extract and cite."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from urlctx.version import __version__

if TYPE_CHECKING:
    from urlctx.document import Document as Document

# Each name loads its module on first use, which keeps `import urlctx` and worker start-up quick.
_EXPORTS = {
    "urlctx.blocking": "Client read",
    "urlctx.client": "AsyncClient",
    "urlctx.context": "Citation Context",
    "urlctx.document": "Document Failure Image Metadata Reason Timings",
    "urlctx.engine": "Engine",
    "urlctx.errors": "ConfigError ModelError ReadError TooManyUrls UrlctxError",
    "urlctx.extractors.base": "Extraction Extractor Payload",
    "urlctx.extractors.dispatch": "extract",
    "urlctx.models": "Model",
    "urlctx.options": "Limits Policy",
    "urlctx.tokens": "estimate_tokens",
    "urlctx.urls": "check_url find_urls",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'urlctx' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value
