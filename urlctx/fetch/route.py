"""How requests leave the machine: directly, or through a proxy that the caller named."""

import os
from ssl import CERT_REQUIRED, SSLContext
from urllib.parse import urlsplit

import msgspec

from urlctx.errors import ConfigError

_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")


class Route(msgspec.Struct, frozen=True):
    proxy: str | None = None
    proxy_resolves: bool = False
    ssl: SSLContext | None = None

    def __post_init__(self) -> None:
        if self.ssl is not None and not (
            isinstance(self.ssl, SSLContext)
            and self.ssl.verify_mode == CERT_REQUIRED
            and self.ssl.check_hostname
        ):
            raise ConfigError("ssl takes an SSLContext that verifies certificates and host names")
        if self.proxy_resolves and not self.proxy:
            raise ConfigError("proxy_resolves needs a proxy")
        if self.proxy and self.proxy != "env":
            _check_proxy(self.proxy)

    def proxy_for(self, url: str) -> str | None:
        if self.proxy != "env":
            return self.proxy
        from urllib import request

        proxies, parts = request.getproxies_environment(), urlsplit(url)
        proxy = proxies.get(parts.scheme) or proxies.get("all")
        if not proxy or request.proxy_bypass_environment(parts.netloc, proxies):  # type: ignore[attr-defined]
            return None
        return _check_proxy(proxy if "://" in proxy else f"http://{proxy}")

    def hint(self) -> str:
        """What to add to a failed connection's message when the machine seems to expect a proxy."""
        for name in () if self.proxy else _PROXY_VARIABLES:
            if os.getenv(name) or os.getenv(name.lower()):
                return f'; {name} is set, but is used only with proxy="env" (--proxy env)'
        return ""


def _check_proxy(proxy: str) -> str:
    try:
        parts = urlsplit(proxy)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return proxy
    except ValueError:
        pass
    # The value is not repeated, since it may hold a password.
    raise ConfigError('a proxy must be an http:// or https:// URL, or "env"')
