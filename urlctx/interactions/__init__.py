"""Gemini's Interactions API over any model: read the URLs, call the model once, cite the answer."""

from urlctx.interactions.errors import InteractionNotFound, InvalidRequest, SearchError
from urlctx.interactions.events import Event
from urlctx.interactions.search import SearchBackend, SearchSpec, SearXNG
from urlctx.interactions.service import DEFAULT_MAX_TOKENS, Interactions
from urlctx.interactions.steps import Interaction, Step, UrlCitation, Usage
from urlctx.interactions.store import InteractionStore

__all__ = [
    "DEFAULT_MAX_TOKENS",
    "Event",
    "Interaction",
    "InteractionNotFound",
    "InteractionStore",
    "Interactions",
    "InvalidRequest",
    "SearXNG",
    "SearchBackend",
    "SearchError",
    "SearchSpec",
    "Step",
    "UrlCitation",
    "Usage",
]
