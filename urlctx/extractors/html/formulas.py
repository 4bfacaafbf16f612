"""Finds the TeX behind KaTeX, MathJax, MathML and formula images."""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from urlctx.extractors.html.outline import Attributes

MATH_CLASSES = frozenset(
    [
        "katex",
        "katex-display",
        "mwe-math-element",
        "math-inline",
        "math-block",
        "hurmet-tex",
        "MathJax",
        "MathJax_Display",
        "MathJax_Preview",
        "MathJax_CHTML",
        "MathJax_SVG",
        "MathJax_SVG_Display",
    ]
)

_MAX_DEPTH = 60
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]{2,}[\s{(_^]")
_TEX_IN_URL = re.compile(r"(?:codecogs\.com/[\w.]+\?|[?&]latex=|cht=tx.{0,80}?&chl=)([^&]+)")
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {
    "→": "vec",
    "\u20d7": "vec",
    "^": "hat",
    "ˆ": "hat",
    "~": "tilde",
    "¯": "bar",
    "‾": "bar",
    "˙": "dot",
}
# Braces and the like are TeX's own; U+2061 to U+2064 are MathML's invisible operators.
_SYMBOLS = str.maketrans({c: f"\\{c}" for c in "{}%#&$"} | dict.fromkeys("\u2061\u2062\u2063\u2064", ""))


def formula(node: LexborNode, attributes: Attributes) -> str | None:
    """A formula element as `$TeX$` or `$$TeX$$`; empty for a mere picture of one; None for other content."""
    classes = attributes.get("class") or ""
    if "MathJax" in classes and node.tag != "mjx-container" and _precedes_its_source(node):
        return ""
    math = node if node.tag == "math" else node.css_first("math")
    tex = attributes.get("data-math") or attributes.get("data-latex") or attributes.get("data-entry")
    if not tex and math is not None:
        annotation = math.css_first('annotation[encoding*="tex" i]')
        tex = annotation.text() if annotation else math.attrs.get("alttext") or _from_mathml(math)
    if not tex and node.tag == "mjx-container":
        tex = _from_mathml(node)
    if not tex:
        return None
    display = (math.attrs.get("display") if math else None) or attributes.get("display")
    return delimit(tex, display in ("block", "true") or "-display" in classes or "-block" in classes)


def _precedes_its_source(node: LexborNode) -> bool:
    """MathJax 2 leaves the TeX in a script just after the preview and the rendering."""
    sibling = node.next
    for _ in range(4):
        if sibling is None:
            break
        if sibling.tag == "script":
            return sibling.attrs.sget("type").startswith("math/tex")
        sibling = sibling.next
    return False


def image_formula(source: str, alt: str, classes: str) -> str | None:
    """The TeX of an image that shows a formula."""
    if alt and (("\\" in alt and _TEX_COMMAND.search(alt)) or classes in ("latex", "tex", "math")):
        return delimit(alt.strip("$"), display=False)
    if ("latex" in source or "cht=tx" in source) and (match := _TEX_IN_URL.search(source)):
        return delimit(unquote(match[1]), display=False)
    return None


def delimit(tex: str, display: bool) -> str:
    """TeX on one line, between dollar signs."""
    tex = " ".join(re.sub(r"(?<!\\)%.*\n", "\n", tex).split())
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    fence = "$$" if display else "$"
    return f"{fence}{tex}{fence}" if tex else ""


def _from_mathml(node: LexborNode, depth: int = 0) -> str:
    """TeX for presentation MathML, or for MathJax's `mjx-` copy of it."""
    tag = (node.tag or "").removeprefix("mjx-")
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag in ("mi", "mn", "mo", "ms", "mtext") or depth > _MAX_DEPTH:
        text = node.text().strip().translate(_SYMBOLS)
        is_word = tag == "mtext" or (tag == "mi" and len(text) > 1 and text.isalpha())
        return rf"\text{{{text}}}" if text and is_word else text
    parts = [_from_mathml(child, depth + 1) for child in node.iter() if child.is_element_node]
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if tag in _LAYOUTS and len(parts) == (3 if "{2}" in _LAYOUTS[tag] else 2):
        return re.sub(r"([_^])\{(\w)\}$", r"\1\2", _LAYOUTS[tag].format(*parts))
    return _join(tag, parts) if parts else node.text().strip().translate(_SYMBOLS)


def _join(tag: str, parts: list[str]) -> str:
    match tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            return f"({','.join(parts)})"
        case "num":
            return rf"\frac{{{''.join(parts)}}}"
        case "den":
            return f"{{{''.join(parts)}}}"
        case "mtr":
            return " & ".join(parts)
        case "mlabeledtr":
            return rf"{' & '.join(parts[1:])} \quad {parts[0]}"
        case "mtable" if len(parts) > 1:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return "".join(parts)
