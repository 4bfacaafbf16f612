"""An engine's options and a single read's options, checked once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import msgspec

from urlctx.browser import Renderer
from urlctx.browser.installed import check_renderer
from urlctx.cache.store import Store, check_spec
from urlctx.document import Mode
from urlctx.errors import ConfigError
from urlctx.extractors.base import Extractors
from urlctx.extractors.dispatch import check_mode
from urlctx.fetch.route import Route
from urlctx.fetch.transport import Transport
from urlctx.options import Limits, Policy
from urlctx.safety import Moderator


@dataclass(frozen=True, kw_only=True)
class Settings:
    policy: Policy
    limits: Limits
    cache: str | Store
    transport: Transport | None
    extractors: Extractors
    moderator: Moderator | None
    renderer: Renderer | bool | str | None
    count_tokens: Callable[[str], int] | None
    route: Route
    headers: dict[str, str]

    def __post_init__(self) -> None:
        if not isinstance(self.policy, Policy) or not isinstance(self.limits, Limits):
            raise ConfigError("policy takes a urlctx.Policy, and limits a urlctx.Limits")
        check_spec(self.cache)
        check_renderer(self.renderer)
        for name, value in self.headers.items():
            if not (value and value.isascii() and value.isprintable()):
                raise ConfigError(f"{name.replace('-', '_')} must be one line of ASCII text")
        for path in self.policy.blocklists:
            if not Path(path).is_file():
                raise ConfigError(f"the blocklist {path} is not a file")
        for media_type, extractor in self.extractors.items():
            try:
                usable = callable(resolve_name(extractor) if isinstance(extractor, str) else extractor)
            except (ImportError, AttributeError, ValueError):
                usable = False
            if not usable:
                raise ConfigError(f'the extractor for {media_type} is no function or "module:function"')

    def shaping(self) -> tuple[object, ...]:
        """What can make the same URL give another document, or hide the address that it came from."""
        return (
            sorted(self.headers.items()),
            bool(self.renderer),
            self.route.proxy_resolves,
            self.route.ssl is not None,
            self.transport and type(self.transport).__qualname__,
        )


class Query(msgspec.Struct, frozen=True):
    mode: Mode = "main"
    links: bool = True
    max_age: float | None = None
    stale_if_error: float | None = None
    robots: bool = False
    within: Policy | None = None

    def __post_init__(self) -> None:
        if self.mode != "main":
            check_mode(self.mode)
        for seconds in (self.max_age, self.stale_if_error):
            if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
                raise ConfigError(f"max_age and stale_if_error take seconds, not {seconds!r}")
        if self.within and (self.within.allow_networks or self.within.blocklists):
            raise ConfigError("within can only narrow a policy, by allow_domains, deny_domains and robots")
