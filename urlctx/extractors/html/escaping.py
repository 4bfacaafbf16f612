"""Keeps page text from turning into Markdown, touching as little of it as possible."""

import re

# Controls, zero-width spaces, soft hyphens, bidirectional overrides and Unicode tag characters.
# Joiners stay: Persian, Indic scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_MARKUP = re.compile(
    r"""(?P<tex> \$\$[^$<`\]]{1,500}\$\$ | \\\([^<`\]]{1,300}?\\\) | \\\[[^<`\]]{1,500}?\\\]
               | \$(?=[^$]{0,200}[\\^_])[^\s\d$<`\]][^$<`\]]{0,200}(?<!\s)\$ )
      | \\(?=[!-/:-@\[-`{-~]|$) | \*+ | _+ | ` | ~{2,} | [\[\]] | <(?=[a-zA-Z/!?]) | &(?=\#?\w{1,32};)""",
    re.X,
)
_LINE_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_*|: ]*[-=_*][-=_*|: ]*$|~~~|```|\[[^\]\n]*\]:)"
    r"|\d{1,9}(?=[.)](?: |$)))"
)


def strip_invisible(text: str) -> str:
    """The text without characters that a reader cannot see but a model or a terminal would obey."""
    return text if text.replace("\n", " ").isprintable() else _INVISIBLE.sub("", text)


def may_need_escapes(text: str) -> bool:
    """A quick test that spares most paragraphs the work of `escape`."""
    if "&" in text and ";" in text:
        return True
    return (
        "*" in text
        or "_" in text
        or "]" in text
        or "[" in text
        or "<" in text
        or "`" in text
        or "\\" in text
        or "~" in text
    )


def live_delimiters(text: str, *, formatted: bool) -> str:
    """The delimiters that could find a partner in this paragraph, which may have `formatted` parts too."""
    live = "".join(c for c in "*_`~" if text.count(c) > 1 or (formatted and c != "_"))
    return live + "[]" if "](" in text else live


def escape(text: str, live: str) -> str:
    """Backslash what would be read as inline markup. TeX that the page shows as text is left alone."""

    def replace(match: re.Match[str]) -> str:
        found = match[0]
        if match["tex"] or (found[0] in "*_`~[]" and found[0] not in live):
            return found
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        if found[0] in "*_~" and before.isspace() and after.isspace():
            return found
        if found[0] == "_" and before.isalnum() and after.isalnum():
            return found
        return "".join(f"\\{c}" for c in found)

    return _MARKUP.sub(replace, text)


def escape_line_start(line: str) -> str:
    """Backslash what would make a line a heading, a quote, a list item, a rule or a fence."""
    match = None if line[:1].isalpha() else _LINE_START.match(line[:400])
    return line if match is None else f"{match[0]}\\{line[match.end() :]}"


def backticks_for(code: str, shortest: int) -> str:
    """A run of backticks that the code does not hold."""
    longest = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(shortest, longest + 1)
