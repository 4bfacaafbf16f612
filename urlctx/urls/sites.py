"""Groups hosts into sites, the unit of politeness."""

from collections.abc import Callable
from functools import cache, lru_cache

from urlctx.urls.parse import Url


def obvious_site(url: Url) -> str | None:
    """The site, when it can be told without the public suffix list, which is slow to load."""
    if url.is_ip or "." not in url.host:
        # With no domain to go by, each port is taken for a service of its own.
        return url.origin.partition("://")[2]
    name = url.host.removeprefix("www.")
    return name if name.count(".") <= 1 else None


def site_of(url: Url) -> str:
    return obvious_site(url) or _registrable_domain(url.host)


@lru_cache(maxsize=4096)
def _registrable_domain(host: str) -> str:
    return suffix_list()(host) or ".".join(host.split(".")[-2:])


@cache
def suffix_list() -> Callable[[str], str]:
    """Loads the snapshot that ships with tldextract; nothing is downloaded or written."""
    from tldextract import TLDExtract

    split = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    split("example.com")  # the first call parses the list
    return lambda host: split(host).top_domain_under_public_suffix
