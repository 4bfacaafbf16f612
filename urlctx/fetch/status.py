"""What a status code and its headers say about the page."""

import re
import time
from collections.abc import Mapping
from http import HTTPStatus

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.http_dates import parse_http_date, parse_seconds

# Bot walls and paywalls answer with these, and their page tells them from a plain error.
WALL_STATUSES = frozenset({401, 403, 405, 429, 503})

REDIRECTS = frozenset({301, 302, 303, 307, 308})
# After a longer wait, the page is meant to be read first.
_PROMPT_REFRESH = re.compile(r"""\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['"]?([^'"]+)""", re.IGNORECASE)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_PASSING = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 525)})
_CHALLENGE_HEADERS = ("cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action")


def is_challenge(headers: Mapping[str, str]) -> bool:
    return any(headers.get(name, "").lower() in ("challenge", "captcha") for name in _CHALLENGE_HEADERS)


def redirect_target(status: int, headers: Mapping[str, str]) -> str | None:
    if status in REDIRECTS:
        return headers.get("location")
    refresh = _PROMPT_REFRESH.match(headers.get("refresh", "")) if status == 200 else None
    return refresh[1].strip() if refresh else None


def status_error(status: int, headers: Mapping[str, str]) -> ReadError | None:
    """Why this answer is not the page, or None if it may be."""
    answered = f"the site answered {status} {_PHRASES.get(status, '')}".rstrip()
    if is_challenge(headers):
        return refusal(Reason.BOT_CHALLENGE, "the site sent a browser check", http_status=status)
    if status == 206 and not _is_whole(headers.get("content-range", "")):
        return refusal(
            Reason.CONNECTION, "the site sent only part of the body", http_status=206, retryable=True
        )
    if 200 <= status < 300:
        return None
    if status in REDIRECTS:
        answered += " without a Location"
    if (wait := retry_after(headers)) and status in _PASSING:
        answered += f" and asks to wait {wait:.0f} s"
    reason = {401: Reason.LOGIN_REQUIRED, 402: Reason.PAYWALL}.get(status, Reason.HTTP_STATUS)
    return refusal(reason, answered, http_status=status, retryable=status in _PASSING)


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after")
    if (seconds := parse_seconds(value)) is not None:
        return seconds
    moment = parse_http_date(value)
    return None if moment is None else max(0.0, moment - time.time())


def _is_whole(content_range: str) -> bool:
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", content_range)
    return span is not None and int(span[1]) + 1 == int(span[2])
