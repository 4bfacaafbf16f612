"""Search backends for the `google_search` tool."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

import ada_url
import msgspec

from urlctx.errors import ConfigError, UrlctxError
from urlctx.interactions.errors import SearchError
from urlctx.models.callables import outputs_of
from urlctx.version import __version__

_MAX_REPLY_BYTES = 4 * 2**20


@runtime_checkable
class SearchBackend(Protocol):
    """Anything that finds pages."""

    async def search(self, query: str) -> Sequence[str]:
        """The URLs for `query`, best first."""


SearchSpec: TypeAlias = str | SearchBackend | Callable[[str], Any]


class _Hit(msgspec.Struct):
    url: str | None = None


class _SearxngReply(msgspec.Struct):
    results: list[_Hit]
    unresponsive_engines: list[Any] = []


class SearXNG:
    """The JSON API of a SearXNG instance. Its address is the operator's choice, so no policy judges it."""

    def __init__(self, base_url: str, *, timeout: float = 15.0) -> None:
        if not (base_url.lower().startswith(("http://", "https://")) and ada_url.check_url(base_url)):
            raise ConfigError(
                f"search takes a SearXNG address such as http://localhost:8888, not {base_url!r}"
            )
        endpoint = ada_url.URL(base_url)
        endpoint.pathname = endpoint.pathname.rstrip("/").removesuffix("/search") + "/search"
        self._endpoint = endpoint.href
        self._timeout = timeout

    async def search(self, query: str) -> list[str]:
        """The URLs on the first page of results."""
        # To SearXNG, a word that starts with one of these picks an engine, a language or a time limit.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        try:
            reply = msgspec.json.decode(await self._get({"q": words, "format": "json"}), type=_SearxngReply)
        except msgspec.DecodeError as error:
            raise SearchError(f"the search backend did not answer with SearXNG's JSON: {error}") from error
        if not reply.results and reply.unresponsive_engines:
            raise SearchError(
                f"SearXNG found nothing, and these engines failed: {reply.unresponsive_engines}"
            )
        return [hit.url for hit in reply.results if hit.url]

    async def _get(self, parameters: dict[str, str]) -> bytearray:
        import aiohttp

        body = bytearray()
        try:
            async with aiohttp.request(
                "GET",
                self._endpoint,
                params=parameters,
                headers={"User-Agent": f"urlctx/{__version__}"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(self._timeout),
            ) as response:
                if response.status != 200:
                    hint = (
                        "; add json to search.formats in its settings.yml" if response.status == 403 else ""
                    )
                    raise SearchError(f"SearXNG answered with HTTP {response.status}{hint}")
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES:
                        raise SearchError(f"SearXNG's reply is larger than {_MAX_REPLY_BYTES} bytes")
        except TimeoutError as error:
            raise SearchError(f"SearXNG did not answer within {self._timeout:g} seconds") from error
        except aiohttp.ClientError as error:
            raise SearchError(f"SearXNG could not be reached: {error}") from error
        return body


class CallableSearch:
    """Wraps `function(query)`, blocking or async, that gives URLs or results that have a `url`."""

    def __init__(self, function: Callable[[str], Any]) -> None:
        self._function = function

    async def search(self, query: str) -> list[str]:
        """Call the function once."""
        hits: list[Any] = []
        try:
            async for output in outputs_of(self._function, query):
                hits += output if isinstance(output, list | tuple) else [output]
        except UrlctxError:
            raise
        except Exception as error:
            raise SearchError(f"the search backend failed: {error!r}") from error
        urls = [hit.get("url") if isinstance(hit, Mapping) else getattr(hit, "url", hit) for hit in hits]
        if not all(isinstance(url, str) for url in urls):
            raise SearchError("a search backend must give URLs, or results that have a `url`")
        return [str(url) for url in urls]


def resolve_search(spec: SearchSpec) -> SearchBackend:
    """The backend for a SearXNG address, a backend or a callable."""
    if isinstance(spec, str):
        return SearXNG(spec)
    function = spec.search if isinstance(spec, SearchBackend) else spec
    if not callable(function):
        raise ConfigError(
            f"search takes a SearXNG address, a backend or a callable, not {type(spec).__name__}"
        )
    return CallableSearch(function)
