"""Refuses markup on which the HTML parsing algorithm takes quadratic time, before it is parsed."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal

MAX_DEPTH = 15_000
MAX_ATTRIBUTES = 5_000
# The parser may search all open elements at each tag, so depth and length are also limited together.
MAX_PARSER_STEPS = 400_000_000
_STEPS_PER_REOPENED_ELEMENT = 400
# A page with fewer open tags than this is quick to parse, and is not looked at more closely.
_SURELY_SHALLOW = 6_000

_ATTRIBUTE = rb"""[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_CROWDED_TAG = re.compile(rb"<[a-zA-Z][^\s/>]*+(?:%b){%d}" % (_ATTRIBUTE, MAX_ATTRIBUTES + 1))
_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)([^<>]*+)", re.S
)
_NEVER_NESTED = frozenset(
    b"area base br col embed hr img input link meta param source track wbr "
    b"a body html head option optgroup".split()
)
_END_TAG_OPTIONAL = frozenset(b"p li dd dt td th tr tbody thead tfoot rt rp".split())
_FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_SELF_CLOSING = frozenset(b"circle ellipse g line path polygon polyline rect stop svg use mspace".split())


def too_deep() -> ReadError:
    """The refusal for nesting past the limit."""
    return refusal(Reason.TOO_COMPLEX, f"the page nests elements more than {MAX_DEPTH:,} deep")


def check_complexity(markup: bytes) -> None:
    """Raise `too_complex` past a limit. An ordinary page costs one vectorised pass."""
    codes = np.frombuffer(markup, np.uint8)
    tags = np.flatnonzero(codes[:-1] == ord("<"))
    long_tags = tags[np.diff(tags, append=len(markup)) > 2 * MAX_ATTRIBUTES]
    for start in long_tags.tolist():
        if _CROWDED_TAG.match(markup, start) and not _inside_script(markup, start):
            raise refusal(Reason.TOO_COMPLEX, f"an element has more than {MAX_ATTRIBUTES:,} attributes")
    if len(tags) > _SURELY_SHALLOW and _unclosed(codes, tags) > _SURELY_SHALLOW:
        _check_nesting(markup)


def _unclosed(codes: NDArray[np.uint8], tags: NDArray[np.intp]) -> int:
    """A generous guess at the depth: the most start tags open at once, or left open under their initial."""
    initials = codes[tags + 1] | 0x20
    opens, closes = (initials >= ord("a")) & (initials <= ord("z")), initials == ord("/")
    closed = codes.take(tags[closes] + 2, mode="clip") | 0x20
    surplus = np.bincount(initials[opens], minlength=256) - np.bincount(closed, minlength=256)
    return int(max((opens.cumsum() - closes.cumsum()).max(), surplus[surplus > 0].sum()))


def _inside_script(markup: bytes, position: int) -> bool:
    """In a script, `a<b` followed by a long text only looks like a tag."""
    return markup.rfind(b"<script", 0, position) > markup.rfind(b"</script", 0, position)


def _check_nesting(markup: bytes) -> None:
    """Follow the parser's stack of open elements roughly, adding up the work that it would do."""
    stack: list[tuple[bytes, bytes]] = []
    open_count: Counter[bytes] = Counter()
    # Formatting that is closed only by its parent's end is opened again in every later block.
    reopened: set[tuple[bytes, bytes]] = set()
    steps = 0
    for match in _TAG.finditer(markup.lower()):
        _, closing, name, attributes = match.groups()
        if not name or name in _NEVER_NESTED or (name in _SELF_CLOSING and attributes.endswith(b"/")):
            continue
        if name in _END_TAG_OPTIONAL and not closing and stack and stack[-1][0] in _END_TAG_OPTIONAL:
            open_count[stack.pop()[0]] -= 1
        if not closing:
            stack.append((name, attributes))
            open_count[name] += 1
        elif open_count[name]:
            while (element := stack.pop())[0] != name:
                open_count[element[0]] -= 1
                if element[0] in _FORMATTING and name not in (b"td", b"th", b"tr", b"table"):
                    reopened.add(element)
            open_count[name] -= 1
        steps += len(stack) + _STEPS_PER_REOPENED_ELEMENT * max(len(reopened) - 50, 0)
        if len(stack) > MAX_DEPTH:
            raise too_deep()
        if steps > MAX_PARSER_STEPS:
            raise refusal(Reason.TOO_COMPLEX, "the page has too many elements inside unclosed ones")
