"""Recovers source code from the markup that syntax highlighters wrap round it."""

import re

from selectolax.lexbor import LexborNode

from urlctx.extractors.html.outline import Attributes

# Highlighters that build a listing from a table or from <div>s, with no <pre> round it.
CODE_CLASSES = frozenset(
    ["syntaxhighlighter", "cm-content", "CodeMirror-code", "hljs-ln", "js-file-line-container", "crayon-pre"]
)

_FURNITURE = re.compile(
    r"line-?n(?:o|um)|line-numbers-rows|gutter(?![\w-])|blob-num|hljs-ln-n|(?<![\w-])lnt?(?![\w-])"
    r"|code_*-?header|toolbar|copy-?b(?:tn|utton)|select-none",
    re.I,
)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|display\s*:\s*none")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASSES = frozenset({"line", "code-line", "token-line"})
_SKIPPED_TAGS = frozenset({"button", "script", "style", "svg", "-comment"})
_LANGUAGE_CLASS = re.compile(
    r"(?:(?<![\w-])(?:language-|lang-|highlight-(?:source-)?|brush:\s*)"
    r"|^(?:sourceCode|highlight) )([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset(
    {"none", "default", "plain", "plaintext", "text", "wrap", "notranslate", "highlight"}
)


def code_text(element: LexborNode) -> str:
    """The code with its exact white space, without line numbers, headers or buttons."""
    pieces = [""]
    numbers: list[int] = []
    line_ended = False
    # None stands for the end of an element that holds one line.
    pending: list[LexborNode | None] = [*reversed(list(element.iter(include_text=True)))]
    while pending:
        node = pending.pop()
        if node is None:
            line_ended = True
            continue
        tag = node.tag
        if tag == "-text" or tag == "br":
            text = "\n" if tag == "br" else node.text_content or ""
            if line_ended and not text.startswith("\n") and pieces[-1][-1:] not in ("", "\n"):
                pieces.append("\n")
            line_ended = False
            pieces.append(text)
            continue
        attributes = node.attributes
        classes = attributes.get("class") or ""
        children = list(node.iter(include_text=True))
        if tag in _SKIPPED_TAGS or _is_furniture(node, classes, attributes):
            continue
        if tag in _LINE_TAGS or "data-line" in attributes or not _LINE_CLASSES.isdisjoint(classes.split()):
            if tag in _LINE_TAGS and line_ended and not children:
                pieces.append("\n" if pieces[-1].endswith("\n") else "\n\n")
            line_ended = line_ended or tag in _LINE_TAGS
            pending.append(None)
            if len(children) > 1 and _is_next_number(children[0], numbers):
                del children[0]
        pending.extend(reversed(children))
    return "".join(pieces).replace("\xa0", " ").lstrip("\n").rstrip()


def _is_furniture(node: LexborNode, classes: str, attributes: Attributes) -> bool:
    if _UNSELECTABLE.search(attributes.get("style") or ""):
        return True
    if len(classes) < 2 or not _FURNITURE.search(classes):
        return False
    # A class such as "line-numbers" is also put on the code itself, to ask for a gutter.
    text = "".join(node.text().split())
    return not text or text.isdigit() or not re.search("line|gutter", classes, re.I)


def _is_next_number(node: LexborNode, numbers: list[int]) -> bool:
    """Whether a line opens with an unlabelled gutter: its own number, beside a box that holds the code."""
    sibling = node.next
    if node.is_text_node or sibling is None or sibling.tag not in ("div", "td"):
        return False
    text = node.text(strip=True)
    if not text.isdecimal() or len(text) > 6 or (numbers and int(text) != numbers[-1] + 1):
        return False
    numbers.append(int(text))
    return True


def is_gutter(element: LexborNode, code: str) -> bool:
    """Whether a <pre> holds only the line numbers for the code in the next cell."""
    if not code.lstrip()[:1].isdigit() or not "".join(code.split()).isdigit():
        return False
    for node in _lineage(element, 3):
        if _FURNITURE.search(node.attrs.sget("class")):
            return True
        if node.tag == "td":
            beside = node.next if node.next is None or node.next.is_element_node else node.next.next
            return beside is not None and beside.css_first("pre") is not None and _counts_up(code)
    return False


def _counts_up(code: str) -> bool:
    return code.split() == [str(number + 1) for number in range(code.count("\n") + 1)]


def code_language(element: LexborNode) -> str:
    """The language named on the listing, on its <code> or on a wrapper; empty if there is none."""
    inner = element.css_first("code")
    for node in ([inner] if inner else []) + _lineage(element, 7):
        attributes = node.attributes
        named = attributes.get("data-language") or attributes.get("data-lang") or attributes.get("language")
        if not named and node.tag == "pre":
            named = attributes.get("lang")
        if not named and (match := _LANGUAGE_CLASS.search(attributes.get("class") or "")):
            named = match[1]
        if named and re.fullmatch(r"[\w+#.-]{1,20}", named) and named.lower() not in _NO_LANGUAGE:
            return named.lower()
    return ""


def _lineage(element: LexborNode, length: int) -> list[LexborNode]:
    """The element and its nearest wrappers, short of those whose language is the page's."""
    nodes = [element]
    while len(nodes) < length and (parent := nodes[-1].parent) is not None:
        if parent.tag in ("body", "main", "article", "section"):
            break
        nodes.append(parent)
    return nodes
