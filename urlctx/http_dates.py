"""Times as HTTP headers give them (RFC 9110 section 5.6.7)."""

from datetime import UTC
from email.utils import parsedate_to_datetime


def parse_http_date(value: str | None) -> float | None:
    """Seconds since the epoch, or None if the value is missing or no date."""
    try:
        moment = parsedate_to_datetime(value or "")
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def parse_seconds(value: str | None) -> float | None:
    """A count of whole seconds, capped as RFC 9111 section 1.2.2 says."""
    digits = (value or "").strip()
    return min(float(digits), 2.0**31) if digits.isdecimal() else None
