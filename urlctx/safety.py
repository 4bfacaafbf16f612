"""Moderation: a page's own adult label, blocklists, and the caller's hook."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol
from urllib.parse import unquote

from urlctx.document import Document, Reason
from urlctx.errors import ReadError, refusal
from urlctx.urls.hosts import suffixes
from urlctx.urls.parse import Url, parse_url

_ADULT = re.compile(r"(?:^|,)\s*(?:adult|mature|restricted|RTA-5042-1996-1400-1577-RTA)\s*(?:,|$)", re.I)
_PLAIN_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.[a-z]+")
_SINKHOLE = re.compile(r"[\d.]+|[\da-f]*:[\da-f:%\w]*")
# "@@" starts an exception in an ad blocker's list.
_COMMENT = re.compile(r"^(?:;|@@).*|(?:^|\s)[#!].*")
_WORD = re.compile(r"""[^\s"]+""")
_CELL = re.compile(r"[^,;]+")
# A hosts file also maps the machine's own names, which are not meant as blocked.
_OWN_NAMES = frozenset({"localhost", "localhost.localdomain", "0.0.0.0"})


class Moderator(Protocol):
    """Called with each URL before it is fetched (`document` is None), then with the document.

    Return True to let it pass. Anything else refuses it, and a string is given as the cause.
    """

    async def __call__(self, url: str, document: Document | None, /) -> bool | str: ...


def check_rating(label: str | None) -> None:
    """`label` is a `Rating` header or the content of a rating meta tag."""
    if label and _ADULT.search(label):
        raise refusal(Reason.UNSAFE, "the page labels itself as adult content")


async def moderate(moderator: Moderator, url: str, document: Document | None) -> None:
    try:
        verdict = await moderator(url, document)
    except Exception as error:
        message = f"the moderator failed ({type(error).__name__}), so the page is withheld"
        raise refusal(Reason.UNSAFE, message, retryable=True) from error
    if verdict is not True:
        cause = f": {verdict}" if isinstance(verdict, str) else ""
        raise refusal(Reason.UNSAFE, f"the moderator refused it{cause}")


class Blocklist:
    """Domains, which cover their subdomains, and URLs, which cover what lies below their path."""

    def __init__(self) -> None:
        self._domains: set[str] = set()
        self._pages: set[str] = set()

    def add(self, lines: Iterable[str]) -> list[int]:
        """Take in a hosts file, domain list or URL list. Returns the numbers of the unusable lines."""
        unread = []
        for number, line in enumerate(lines, 1):
            entry = line.strip().lower()
            if _PLAIN_NAME.fullmatch(name := entry.removeprefix("0.0.0.0 ")):
                self._domains.add(name)
                continue
            words = _WORD.findall(_COMMENT.sub("", entry))
            if len(words) > 1 and _SINKHOLE.fullmatch(words[0]):
                words = [name for name in words[1:] if "." in name and name not in _OWN_NAMES]
            # A comma may be part of a URL or divide columns, so both readings are blocked.
            readings = {*words, *(cell for word in words for cell in _CELL.findall(word))}
            if readings and not sum(map(self._add_entry, readings)):
                unread.append(number)
        return unread

    def check(self, url: Url) -> None:
        if not self._domains.isdisjoint(suffixes(url.host)) or self._lists_page(url):
            raise refusal(Reason.UNSAFE, "the URL is on a blocklist")

    def _add_entry(self, entry: str) -> bool:
        entry = entry.lstrip("|*.").partition("^")[0]
        if _PLAIN_NAME.fullmatch(entry):
            self._domains.add(entry)
            return True
        with suppress(ReadError):
            url = parse_url(entry if "://" in entry else f"http://{entry}")
            if url.target != "/" or url.route:
                self._pages.add(_page_key(url))
            # A bare number, such as a row's, would parse as an address.
            elif (url.host in entry) if url.is_ip else ("." in url.host):
                self._domains.add(url.host)
            else:
                return False
            return True
        return False

    def _lists_page(self, url: Url) -> bool:
        if not self._pages:
            return False
        key = _page_key(url)
        return key in self._pages or any(
            key[: cut.start()] in self._pages for cut in re.finditer("[/?&]", key)
        )


def _page_key(url: Url) -> str:
    """Spellings that reach the same page share a key: scheme, port, "www.", case and escapes aside."""
    return url.host.removeprefix("www.") + re.sub("/+", "/", unquote(url.target + url.route)).lower().rstrip(
        "/"
    )
