"""Fixtures on disk: for each answer, a small `*.fixture.json` beside the body as it was sent."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import msgspec

from urlctx.errors import ConfigError, ReadError
from urlctx.extractors.sniff import sniff_media_type
from urlctx.fetch.transport import Request
from urlctx.urls.parse import parse_url

_VERSION = 1
_SUFFIX = ".fixture.json"
# Only what changes the outcome of a read: no cookies, and nothing that differs between two recordings.
_KEPT_HEADERS = re.compile(
    r"content-(type|range)|location|rating|refresh|retry-after|.*-(mitigated|waf-action)|access-control-.*"
)


class Fixture(msgspec.Struct, kw_only=True, omit_defaults=True):
    """`body` names a file beside this one. `request_digest` tells apart requests other than GET."""

    version: int
    url: str
    request_digest: str = ""
    status: int
    headers: dict[str, str] = {}
    body: str | None = None


def request_digest(request: Request) -> str:
    if request.method == "GET":
        return ""
    return hashlib.sha256(request.method.encode() + (request.body or b"")).hexdigest()[:16]


def load_fixtures(folder: Path) -> Iterator[tuple[Fixture, Path | None]]:
    """Each fixture below `folder`, with its URL in canonical form, and the path of its body."""
    if not folder.is_dir():
        raise ConfigError(f"the fixture folder {folder} does not exist")
    for path in sorted(folder.rglob(f"*{_SUFFIX}")):
        try:
            fixture = msgspec.json.decode(path.read_text("utf-8-sig"), type=Fixture)
            fixture.url = parse_url(fixture.url).href
        except (ValueError, ReadError) as error:
            raise ConfigError(f"{path} is not a fixture: {error}") from error
        if fixture.version > _VERSION:
            raise ConfigError(f"{path} is of version {fixture.version}, and needs a newer urlctx")
        body = path.parent / fixture.body if fixture.body else None
        if body and not (body.is_file() and body.resolve().is_relative_to(folder.resolve())):
            raise ConfigError(f"{path} names a body, {fixture.body}, that is not in the fixture folder")
        yield fixture, body


def save_fixture(
    folder: Path, request: Request, status: int, headers: Mapping[str, str], body: bytes
) -> None:
    url, digest = parse_url(request.url), request_digest(request)
    site = folder / re.sub(r"[^\w.-]+", "_", url.origin.partition("://")[2])
    # The hash keeps apart URLs whose readable names come out alike.
    words = re.sub(r"\W+", "-", unquote(url.target.partition("?")[0])).strip("-").lower()
    name = f"{words[:50] or 'index'}-{hashlib.sha256((url.href + digest).encode()).hexdigest()[:8]}"
    media_type = sniff_media_type(body, headers.get("content-type"), url.href)
    fixture = Fixture(
        version=_VERSION,
        url=url.href,
        request_digest=digest,
        status=status,
        headers={header: headers[header] for header in sorted(headers) if _KEPT_HEADERS.fullmatch(header)},
        body=name + (mimetypes.guess_extension(media_type) or ".body") if body else None,
    )
    site.mkdir(parents=True, exist_ok=True)
    if fixture.body:
        (site / fixture.body).write_bytes(body)
    (site / (name + _SUFFIX)).write_bytes(msgspec.json.format(msgspec.json.encode(fixture)) + b"\n")
