"""GitHub pages whose content is better read from the raw file."""

import re

from urlctx.urls.parse import Url, parse_url

_PAGE = re.compile(r"/([\w-]+)/([\w.-]+?)(?:\.git)?(?:/blob/([^?]+)|/?)(?:\?.*)?")
_SITE_SECTION = re.compile(
    "about|apps|collections|customer-stories|enterprise|events|features|login|marketplace|orgs|readme"
    "|resources|security|settings|solutions|sponsors|topics|trending|users"
)


def raw_files(url: Url) -> list[Url]:
    """The raw URLs to try, in order, before the page itself."""
    page = _PAGE.fullmatch(url.target) if url.host in ("github.com", "www.github.com") else None
    if not page or _SITE_SECTION.fullmatch(page[1]):
        return []
    owner, repository, file = page.groups()
    files = [file] if file else [f"HEAD/{name}" for name in ("README.md", "README.rst", "readme.md")]
    return [parse_url(f"https://raw.githubusercontent.com/{owner}/{repository}/{name}") for name in files]
