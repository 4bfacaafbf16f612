"""How long an answer may be reused: RFC 9111 for a shared cache, and RFC 5861's stale-if-error."""

import re
from collections.abc import Iterable, Mapping

import msgspec

from urlctx.http_dates import parse_http_date, parse_seconds

DEFAULT_LIFETIME = 15 * 60.0

_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*(?:"([^"]*)"|([^\s,;]*)))?')
_KEPT_HEADERS = ("cache-control", "expires", "etag", "last-modified", "vary")


class Freshness(msgspec.Struct, frozen=True):
    """Times are seconds since the epoch. `headers` are those that a 304 answer may update."""

    fetched: float
    expires: float
    stale_if_error: float
    must_revalidate: bool
    headers: dict[str, str]

    def is_fresh(self, now: float, max_age: float | None) -> bool:
        return now < self._end(max_age) and max_age != 0

    def may_serve_stale(self, now: float, max_age: float | None, stale_if_error: float | None) -> bool:
        """The caller's allowance, when given, replaces the site's; section 5.2.2.2 overrules both."""
        allowance = self.stale_if_error if stale_if_error is None else stale_if_error
        return not self.must_revalidate and allowance > 0 and now < self._end(max_age) + allowance

    def conditional_headers(self) -> dict[str, str]:
        names = {"etag": "if-none-match", "last-modified": "if-modified-since"}
        return {asked: self.headers[sent] for sent, asked in names.items() if sent in self.headers}

    def _end(self, max_age: float | None) -> float:
        return self.expires if max_age is None else self.fetched + max_age


def freshness_of(
    headers: Mapping[str, str], redirects: Iterable[Mapping[str, str]], now: float
) -> Freshness | None:
    """The terms on which an answer may be stored, or None if it may not. Redirects can only tighten them."""
    chain = [(answer, _directives(answer)) for answer in (headers, *redirects)]
    if any(_forbids_storing(answer, directives) for answer, directives in chain):
        return None
    own = chain[0][1]
    ends = (now - _age(answer, now) + _lifetime(answer, directives, now) for answer, directives in chain)
    return Freshness(
        fetched=now,
        expires=min(ends),
        stale_if_error=parse_seconds(own.get("stale-if-error")) or 0.0,
        must_revalidate=_must_revalidate(own),
        headers={name: headers[name] for name in _KEPT_HEADERS if name in headers},
    )


def _directives(headers: Mapping[str, str]) -> dict[str, str]:
    # Reversed, so that the first of a repeated directive counts (section 4.2.1).
    found = reversed(_DIRECTIVE.findall(headers.get("cache-control", "").lower()))
    return {name: quoted or bare for name, quoted, bare in found}


def _forbids_storing(headers: Mapping[str, str], directives: Mapping[str, str]) -> bool:
    # Sections 3 and 4.1. Every other Vary is met, since the request's headers are part of the key.
    return "no-store" in directives or "private" in directives or "*" in headers.get("vary", "")


def _must_revalidate(directives: Mapping[str, str]) -> bool:
    # s-maxage implies proxy-revalidate (section 5.2.2.10), unless the site itself makes the exception.
    implied = "s-maxage" in directives and "stale-if-error" not in directives
    return implied or "must-revalidate" in directives or "proxy-revalidate" in directives


def _lifetime(headers: Mapping[str, str], directives: Mapping[str, str], now: float) -> float:
    """Section 4.2.1. A value that cannot be read means already expired."""
    if directives.get("no-cache") == "":
        return 0.0
    for name in ("s-maxage", "max-age"):
        if name in directives:
            return parse_seconds(directives[name]) or 0.0
    if "expires" in headers:
        expires = parse_http_date(headers["expires"]) or 0.0
        return max(0.0, expires - (parse_http_date(headers.get("date")) or now))
    return DEFAULT_LIFETIME


def _age(headers: Mapping[str, str], now: float) -> float:
    """Section 4.2.3. Date is in whole seconds, so up to one second of its difference is only rounding."""
    apparent = now - 1 - (parse_http_date(headers.get("date")) or now)
    return max(0.0, apparent, parse_seconds(headers.get("age", "").partition(",")[0]) or 0.0)
