"""Who may use the server."""

import hashlib
import ipaddress
import re
from collections.abc import Sequence

from aiohttp import web

from urlctx.errors import ConfigError
from urlctx.server.problems import Problem

OWNER = web.RequestKey("owner", str)
_HOST_HEADER = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    """Whether `host` can only mean this machine. No name is resolved: DNS is anyone's to answer."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    """With keys, a request must carry one. Without, it must come from a program on this machine."""

    def __init__(self, host: str, api_keys: Sequence[str]) -> None:
        keys = [api_keys] if isinstance(api_keys, str) else api_keys
        if not all(key.strip() for key in keys):
            raise ConfigError("an API key cannot be empty")
        if not keys and not is_loopback(host):
            raise ConfigError(
                f"listening on {host or 'every address'} needs an API key: set URLCTX_API_KEY or --api-key"
            )
        self._owners = {_digest(key) for key in keys}
        self.has_keys = bool(keys)

    def owner(self, request: web.Request) -> str:
        """Whose stored interactions the request may see. Raises `Problem` when it may not be served."""
        if not self.has_keys:
            _require_local(request)
            return ""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        bearer = token if scheme.lower() == "bearer" else ""
        # Comparing digests tells a guesser nothing about how much of a key was right.
        owner = _digest(request.headers.get("x-goog-api-key") or bearer or request.query.get("key", ""))
        if owner not in self._owners:
            raise Problem(401, "the API key is missing or wrong; send it in the x-goog-api-key header")
        return owner


def _require_local(request: web.Request) -> None:
    """Keep out web pages, which can post to localhost, or reach it under a name of their own."""
    authority = request.headers.get("Host", "")
    parts = _HOST_HEADER.fullmatch(authority)
    if not (parts and is_loopback(parts[1] or parts[2])):
        raise Problem(403, "without an API key, this server accepts only a loopback Host header")
    if request.headers.get("Origin") not in (None, f"http://{authority}"):
        raise Problem(403, "without an API key, this server accepts no request from another Origin")


def _digest(key: str) -> str:
    return hashlib.sha256(key.strip().encode(errors="surrogatepass")).hexdigest()
