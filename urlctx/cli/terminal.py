"""Writes outside text so that a terminal shows it and never obeys it."""

import re
import sys

import click
import msgspec

from urlctx.document import Document, Reason, Result

# Everything in C0 and C1 but tab and line feed. A carriage return is harmless only before a line feed.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\n))")
_CONTROL_IN_JSON = re.compile(rb"\xc2[\x80-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def print_text(text: str) -> None:
    sys.stdout.write(printable(text))
    sys.stdout.write("" if text.endswith("\n") else "\n")
    sys.stdout.flush()


def json_line(value: object) -> bytes:
    """JSON escapes the C0 controls by itself, but not the C1 ones."""
    return (
        _CONTROL_IN_JSON.sub(lambda control: b"\\u%04x" % control[0][1], msgspec.json.encode(value)) + b"\n"
    )


def print_json(value: object) -> None:
    click.echo(json_line(value), nl=False)


def print_status(result: Result) -> None:
    took = f"{result.timings.total * 1000:,.0f} ms"
    if isinstance(result, Document):
        label, colour, detail = "ok", "green", f"{result.tokens:,} tokens, {took}, {result.source}"
    else:
        again = "; a retry may help" if result.retryable else ""
        label, colour, detail = result.reason.value, "red", f"{result.message}{again}, {took}"
    url = re.sub("//.*@", "//", result.url) if label == Reason.CREDENTIALS else result.url
    click.echo(f"{click.style(label, fg=colour)}  {one_line(url)}  ({one_line(detail)})", err=True)
