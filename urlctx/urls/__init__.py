"""Finding URLs in text and judging them, without touching the network."""

from urlctx.urls.check import check_url
from urlctx.urls.find import find_urls

__all__ = ["check_url", "find_urls"]
