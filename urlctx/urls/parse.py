"""Parses a URL once, as a browser would, into the parts that the later stages need."""

import re
from collections.abc import Iterable

import ada_url
import msgspec

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal

MAX_URL_LENGTH = 16_384

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BACKSLASH_IN_AUTHORITY = re.compile(r"[^/?#]*/*[^/?#]*\\")
_CANONICAL = re.compile(r"(https?://)(?:([^/]*)@)?(\[.*?\]|[^/:]+)(:\d+)?(/[^#]*)(#[/!].+)?")
_DNS_NAME = re.compile(r"(?=.{1,253}$)[\w-]{1,63}(?:\.[\w-]{1,63})*", re.ASCII)
_IPV4 = re.compile(r"\d+(?:\.\d+){3}")
# The second form is a password with an unescaped "/" or "?" in it, which makes the URL malformed.
_CREDENTIALS = re.compile(r"^((?>[^/]*//|))(?:[^/?#]*@|[^/:\[]*:(?!\d*(?:[/?#]|$)).*@)")


class Url(msgspec.Struct, frozen=True):
    """`origin` + `target` is what gets requested. `host` has no brackets and no trailing dot.

    `route` is a fragment such as "#/pricing", which selects the content of a script-rendered page.
    """

    origin: str
    target: str
    route: str
    host: str
    is_ip: bool

    @property
    def href(self) -> str:
        return self.origin + self.target


def parse_url(text: str, base: str | None = None) -> Url:
    """Raise `ReadError` unless `text`, taken relative to `base`, is an http(s) URL without credentials."""
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        raise refusal(Reason.INVALID_URL, f"the URL is longer than {MAX_URL_LENGTH:,} characters")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise refusal(Reason.UNSUPPORTED_SCHEME, f"only http and https are read, not {scheme[1].lower()}")
    if not scheme and base is None:
        raise refusal(Reason.INVALID_URL, "a URL must start with https:// or http://")
    if (scheme or text.startswith("//")) and _BACKSLASH_IN_AUTHORITY.match(text):
        # Parsers disagree on which host such a URL names.
        raise refusal(Reason.INVALID_URL, "the host part holds a backslash")
    try:
        parts = _CANONICAL.match(ada_url.URL(text, base).href)
    except ValueError:
        parts = None
    if not parts:
        raise refusal(Reason.INVALID_URL, "the URL is malformed")
    prefix, credentials, hostname, port, target, route = parts.groups("")
    if credentials:
        raise refusal(Reason.CREDENTIALS, "a URL must not hold a user name or password")
    host = hostname.strip("[]").removesuffix(".")
    is_ip = ":" in host or bool(_IPV4.fullmatch(host))
    if port == ":0" or not (is_ip or _DNS_NAME.fullmatch(host)):
        raise refusal(Reason.INVALID_URL, "the URL names a host or port that cannot be dialled")
    return Url(prefix + hostname + port, target, route, host, is_ip)


def distinct_urls(urls: Iterable[str]) -> dict[Url | str, str]:
    """The first spelling of each URL, by what it means."""
    spellings: dict[Url | str, str] = {}
    for url in urls:
        try:
            spellings.setdefault(parse_url(url), url)
        except ReadError:
            spellings[url] = url
    return spellings


def redact(url: str) -> str:
    """The URL as it may be logged: one printable line, without credentials, query or fragment."""
    head, *secret = re.split(r"[?#]", _CREDENTIALS.sub(r"\1", url[:2000]), maxsplit=1)
    return "".join(filter(str.isprintable, head)) + ("?REDACTED" if secret else "")
