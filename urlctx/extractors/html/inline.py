"""Writes the inside of a block: emphasis, code, links, images and footnote references."""

import re
from collections.abc import Mapping
from itertools import groupby

from ada_url import join_url

from urlctx.extractors.html.escaping import backticks_for, escape, live_delimiters, may_need_escapes
from urlctx.extractors.html.outline import Block, Mark, Style

Run = tuple[str, Style]

_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
_SCHEME = re.compile(r"[^/?#]*:")
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "↩", "↩\ufe0e", "↩\ufe0f", "↑", "^", ""})
_TARGET_ESCAPES = str.maketrans({c: f"%{ord(c):02X}" for c in " <>\\|`\n\t"})
# The parser never lets NUL through, so it can stand for a line break while white space is collapsed.
_BREAK = "\0"


def absolute_url(base: str, reference: str) -> str | None:
    """Where a link leads; None for scripts, inline data and nonsense. Without a base it may stay relative."""
    reference = reference.strip()
    try:
        url = join_url(base or reference, reference)
    except ValueError:
        return None if base or _SCHEME.match(reference) else reference
    return url if url.startswith(_SAFE_SCHEMES) else None


class InlineWriter:
    """Renders blocks of one page. `notes` maps the targets of footnote references to their labels."""

    def __init__(self, base_url: str, *, links: bool, notes: Mapping[str, str]) -> None:
        self._base_url = base_url
        self._links = links
        self._notes = notes
        self._live: str | None = None

    def lines(self, block: Block, *, plain_weight: bool = False) -> list[str]:
        """The block's lines. `plain_weight` leaves out bold, for headings, which are bold already."""
        runs = block.runs
        formatted = any([style for _, style in runs])
        self._live = (
            live_delimiters(block.text, formatted=formatted) if may_need_escapes(block.text) else None
        )
        if not formatted:
            return [self._escape(block.text)]
        if plain_weight:
            runs = [(text, tuple(mark for mark in style if mark[0] != "strong")) for text, style in runs]
        return [line for part in self._write(runs, 0).split(_BREAK) if (line := " ".join(part.split()))]

    def _escape(self, text: str, also: str = "") -> str:
        return text if self._live is None else escape(text, self._live + also)

    def _write(self, runs: list[Run], depth: int, also_escape: str = "") -> str:
        """Runs that share their first `depth` marks. Neighbours with the same next mark are merged."""
        groups = [
            (marks[0] if marks else None, list(group))
            for marks, group in groupby(runs, lambda run: run[1][depth : depth + 1])
        ]
        pieces = [self._piece(mark, group, depth, also_escape) for mark, group in groups]
        for index, (mark, _) in enumerate(groups):
            if mark is None:
                continue
            before = pieces[index - 1][-1:] if index else ""
            if mark[0] in _DELIMITERS:
                after = pieces[index + 1][:1] if index + 1 < len(pieces) else ""
                pieces[index] = _emphasise(pieces[index], mark[0], before, after)
            elif before == "!" and pieces[index].startswith("["):
                pieces[index - 1] = pieces[index - 1][:-1] + "\\!"
        return "".join(pieces)

    def _piece(self, mark: Mark | None, runs: list[Run], depth: int, also_escape: str) -> str:
        if mark is None:
            return self._escape("".join([text for text, _ in runs]), also_escape)
        kind, value = mark
        match kind:
            case "link":
                return self._link(value, runs, depth)
            case "break":
                return _BREAK
            case "image":
                return self._image(runs[0][0], value)
            case "math":
                return " ".join(f"{_BREAK}{tex}{_BREAK}" if tex[:2] == "$$" else tex for tex, _ in runs)
            case "code":
                return _code_span("".join([text for text, _ in runs]))
            case "sup" | "sub":
                inner = self._write(runs, depth + 1, also_escape)
                return inner if "[^" in inner else _wrap(inner, f"<{kind}>", f"</{kind}>")
        return self._write(runs, depth + 1, also_escape)

    def _link(self, reference: str, runs: list[Run], depth: int) -> str:
        if reference in self._notes:
            return f"[^{self._notes[reference]}]"
        if "#" in reference and "".join([text for text, _ in runs]).strip() in _PERMALINK_SIGNS:
            return ""
        # A link within the page leads to text that the reader already has.
        target = None if reference[:1] in ("", "#") else self._target(reference)
        if target is None:
            return self._write(runs, depth + 1)
        return _wrap(self._write(runs, depth + 1, "[]").replace(_BREAK, " "), "[", f"]({target})")

    def _image(self, alt: str, source: str) -> str:
        target = self._target(source) if source else None
        return f"![{escape(alt, '[]*_`')}]({target or ''})"

    def _target(self, reference: str) -> str | None:
        url = absolute_url(self._base_url, reference) if self._links else None
        if (
            url is not None
            and ("(" in url or ")" in url)
            and not re.fullmatch(r"[^()]*\([^()]*\)[^()]*", url)
        ):
            url = url.replace("(", "%28").replace(")", "%29")
        return url and (url.translate(_TARGET_ESCAPES) if re.search(r"[\s<>\\|`]", url) else url)


def _wrap(text: str, opening: str, closing: str) -> str:
    """Markers go inside the white space at either end, where Markdown requires them."""
    core = text.strip()
    if not core:
        return text
    return f"{' ' * text[0].isspace()}{opening}{core}{closing}{' ' * text[-1].isspace()}"


def _emphasise(text: str, kind: str, before: str, after: str) -> str:
    """Markdown cannot open or close between a letter and punctuation; only deletion is worth HTML there."""
    if not text.strip():
        return text
    cannot_open = before == "*" or (before.isalnum() and not (text[0].isalnum() or text[0].isspace()))
    cannot_close = after.isalnum() and not (text[-1].isalnum() or text[-1].isspace())
    if cannot_open or cannot_close or _BREAK in text:
        return _wrap(text, "<del>", "</del>") if kind == "del" else text
    return _wrap(text, _DELIMITERS[kind], _DELIMITERS[kind])


def _code_span(code: str) -> str:
    if "`" not in code:
        return _wrap(code, "`", "`")
    ticks = backticks_for(code, 1)
    return _wrap(code, f"{ticks} ", f" {ticks}")
