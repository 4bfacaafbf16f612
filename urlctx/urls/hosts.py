"""Judges host names by the lists in hosts.toml and by the caller's domain rules."""

import pkgutil
import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache

from urlctx.document import Reason
from urlctx.options import Policy


def suffixes(host: str) -> Iterator[str]:
    """The host and each domain above it, longest first."""
    while host:
        yield host
        host = host.partition(".")[2]


@lru_cache(maxsize=4096)
def listed_reason(host: str) -> Reason | None:
    """Why this name is refused wherever it resolves, if it is."""
    names, patterns = _lists()
    for suffix in suffixes(host):
        if suffix != host and f"*.{suffix}" in names:
            return names[f"*.{suffix}"]
        if suffix in names:
            return names[suffix]
    if "." not in host:
        # A single label is completed with the machine's DNS search domains.
        return Reason.PRIVATE_ADDRESS
    return next((reason for reason, pattern in patterns if pattern.fullmatch(host)), None)


def domain_allowed(host: str, policy: Policy) -> bool:
    if not policy.allow_domains and not policy.deny_domains:
        return True
    allowed, denied = _domain_sets(policy)
    return denied.isdisjoint(suffixes(host)) and (not allowed or not allowed.isdisjoint(suffixes(host)))


@lru_cache(maxsize=64)
def _domain_sets(policy: Policy) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(policy.allow_domains), frozenset(policy.deny_domains)


@cache
def _lists() -> tuple[dict[str, Reason | None], list[tuple[Reason, re.Pattern[str]]]]:
    lists = tomllib.loads((pkgutil.get_data("urlctx.urls", "hosts.toml") or b"").decode())
    patterns = [(Reason(reason), re.compile(pattern)) for reason, pattern in lists.pop("patterns").items()]
    names: dict[str, Reason | None] = dict.fromkeys(lists.pop("readable"))
    names.update({name: Reason(reason) for reason, listed in lists.items() for name in listed})
    return names, patterns
