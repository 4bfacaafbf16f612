"""Writes the inside of a block: emphasis, code, links, images and footnote references."""

import re
from collections.abc import Mapping, Sequence

from ada_url import join_url

from urlctx.extractors.html.escaping import backticks_for, escape, live_delimiters, may_need_escapes
from urlctx.extractors.html.outline import Block, Mark, MarkKind, Style, collapsed

Run = tuple[str, Style]

_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
_SCHEME = re.compile(r"[^/?#]*:")
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "↩", "↩\ufe0e", "↩\ufe0f", "↑", "^", ""})
_AWKWARD_IN_TARGET = re.compile(r"[ <>\\|`\n\t()]")
# Most targets are plain paths, which the URL parser would only append to the origin, but more slowly.
_PLAIN_TARGET = re.compile(r"(https?://[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]+)?(?:/[\w-][\w.%=&?#-]*)+/?", re.A)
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
        self._origin = (absolute_url(base_url, "/") or "/")[:-1]
        self._links = links
        self._notes = notes
        self._live: str | None = None

    def lines(self, block: Block, *, plain_weight: bool = False) -> list[str]:
        """The block's lines. `plain_weight` leaves out bold, for headings, which are bold already."""
        runs = block.runs
        formatted = bool(runs[0][1]) if len(runs) == 1 else any(style for _, style in runs)
        self._live = None
        if may_need_escapes(block.text):
            self._live = live_delimiters(block.text, formatted=formatted)
        if not formatted:
            return [block.text if self._live is None else escape(block.text, self._live)]
        if plain_weight:
            runs = [(text, tuple(mark for mark in style if mark[0] != "strong")) for text, style in runs]
        return [line for part in self._write(runs, 0).split(_BREAK) if (line := collapsed(part))]

    def _write(self, runs: Sequence[Run], depth: int, also_escape: str = "") -> str:
        """Runs that share their first `depth` marks. Neighbours with the same next mark are merged."""
        pieces: list[str] = []
        marked: list[tuple[int, MarkKind]] = []
        start, count = 0, len(runs)
        while start < count:
            text, style = runs[start]
            mark = style[depth : depth + 1]
            end = start + 1
            while end < count and runs[end][1][depth : depth + 1] == mark:
                end += 1
            if mark:
                marked.append((len(pieces), mark[0][0]))
                pieces.append(self._piece(mark[0], runs[start:end], depth, also_escape))
            else:
                text = text if end == start + 1 else "".join([text for text, _ in runs[start:end]])
                pieces.append(text if self._live is None else escape(text, self._live + also_escape))
            start = end
        for index, kind in marked:
            before = pieces[index - 1][-1:] if index else ""
            if kind in _DELIMITERS:
                after = pieces[index + 1][:1] if index + 1 < len(pieces) else ""
                pieces[index] = _emphasise(pieces[index], kind, before, after)
            elif before == "!" and pieces[index].startswith("["):
                pieces[index - 1] = pieces[index - 1][:-1] + "\\!"
        return "".join(pieces)

    def _piece(self, mark: Mark, runs: Sequence[Run], depth: int, also_escape: str) -> str:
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

    def _link(self, reference: str, runs: Sequence[Run], depth: int) -> str:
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
        if not self._links:
            return None
        if plain := _PLAIN_TARGET.fullmatch(reference):
            return reference if plain[1] else self._origin + reference
        url = absolute_url(self._base_url, reference)
        if url is None or not _AWKWARD_IN_TARGET.search(url):
            return url
        if not re.fullmatch(r"[^()]*\([^()]*\)[^()]*", url):
            url = url.replace("(", "%28").replace(")", "%29")
        return url.translate(_TARGET_ESCAPES)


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
