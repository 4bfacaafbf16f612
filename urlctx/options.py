"""What an engine may read, and how much."""

import ipaddress
import os
from collections.abc import Sequence

import ada_url
import msgspec

from urlctx.errors import ConfigError


class Policy(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    """Which URLs may be read. The default is the public web.

    `allow_networks` opens private ranges, as CIDR strings. A domain covers its subdomains; with
    `allow_domains` set, no other is read, and `deny_domains` wins over it. `blocklists` are files of hosts
    or URLs to treat as unsafe. `robots=None` obeys robots.txt in `batch` and for search results only.
    """

    allow_networks: Sequence[str] = ()
    allow_domains: Sequence[str] = ()
    deny_domains: Sequence[str] = ()
    blocklists: Sequence[str | os.PathLike[str]] = ()
    robots: bool | None = None

    def __post_init__(self) -> None:
        for field, normalise in (
            ("allow_networks", _network),
            ("allow_domains", _domain),
            ("deny_domains", _domain),
            ("blocklists", os.path.expanduser),
        ):
            given = getattr(self, field)
            # A lone string would otherwise be taken letter by letter.
            entries = [given] if isinstance(given, str | os.PathLike) else given
            msgspec.structs.force_setattr(self, field, tuple(normalise(str(entry)) for entry in entries))


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """How much an engine takes on.

    `max_urls` is per context or interaction. `max_bytes` (decoded), `timeout` (seconds) and `max_redirects`
    are per URL. `concurrency` and `per_domain` bound requests in flight. `workers` defaults to the number
    of cores, and `worker_memory` caps each one in bytes. `memory_cache` and `disk_cache` are in bytes.
    """

    max_urls: int = 20
    max_bytes: int = 34 * 2**20
    timeout: float = 30.0
    max_redirects: int = 10
    concurrency: int = 64
    per_domain: int = 6
    workers: int | None = None
    worker_memory: int = 2 * 2**30
    memory_cache: int = 128 * 2**20
    disk_cache: int = 2**30

    def __post_init__(self) -> None:
        for field in self.__struct_fields__:
            value = getattr(self, field)
            if (field, value) in (("workers", None), ("max_redirects", 0)):
                continue
            if not isinstance(value, int | float) or not value > 0:
                raise ConfigError(f"Limits.{field} must be a positive number, not {value!r}")


def _network(entry: str) -> str:
    try:
        return str(ipaddress.ip_network(entry.strip(), strict=False))
    except ValueError:
        raise ConfigError(f"allow_networks takes ranges such as 10.0.0.0/8, not {entry!r}") from None


def _domain(entry: str) -> str:
    """The host as the URL parser spells it, so that rules and URLs compare equal."""
    name = entry.strip().removeprefix("*").strip(".")
    try:
        parsed = ada_url.URL(f"http://{name}")
    except ValueError:
        parsed = None
    if parsed is None or parsed.href != f"http://{parsed.hostname}/" or "*" in name:
        raise ConfigError(f"a domain rule takes a name such as example.com, not {entry!r}")
    return parsed.hostname
