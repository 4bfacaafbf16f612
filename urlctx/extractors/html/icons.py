"""Reads the icon in a table's cell: in a comparison of plans, a tick or a cross is the value."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from urlctx.extractors.html.outline import collapsed

_NAMING_ATTRIBUTES = ("class", "data-icon", "href", "xlink:href", "src")
_TICK = re.compile(r"(?<![a-z])(?:check(?:mark)?|tick)(?![a-z])")
_CROSS = re.compile(r"(?<![a-z])(?:cross|xmark|times|close)(?![a-z])|(?:icon|lucide|bi)-x(?![a-z])")
_SPOKEN = ".sr-only, .visually-hidden, .screen-reader-text, .material-icons, svg title"
# A label is text that no visitor sees, so it may not be long enough to carry a message.
_LONGEST_LABEL = 30
_ELEMENTS = 6


def icon_in_cell(last: LexborNode) -> str:
    """What the icon means in the cell that has no text and whose last node is `last`; empty if unknown."""
    cell = last
    for _ in range(_ELEMENTS):
        if cell.tag == "td" or (cell.is_element_node and cell.attrs.get("role") == "cell"):
            return _meaning(cell) if cell.first_child else ""
        cell = cell.parent or cell
    return ""


def _meaning(cell: LexborNode) -> str:
    elements = [node.attributes for node in islice(cell.traverse(), _ELEMENTS)]
    if cell.css_first("input, button") or any(attributes.get("alt") for attributes in elements):
        return ""  # a control is no value, and an image is written as one
    spoken = cell.css_first(_SPOKEN)
    labels = [spoken.text() if spoken else "", *(each.get("aria-label") or "" for each in elements)]
    for label in map(collapsed, labels):
        if 0 < len(label) <= _LONGEST_LABEL:
            return label
    names = " ".join(each.get(name) or "" for each in elements[1:] for name in _NAMING_ATTRIBUTES).lower()
    # A wrapper called "check" may hold the cross.
    return "✗" if _CROSS.search(names) else "✓" if _TICK.search(names) else ""
