"""Tells content that a reader never sees from content that is one click away."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlctx.extractors.html.outline import Attributes

# Classes that hide an element in the common CSS frameworks, from sight or altogether.
HIDING_CLASSES = frozenset(
    "hidden d-none is-hidden sr-only visually-hidden visuallyhidden screen-reader-text u-hidden".split()
)
HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)

_SHOWN_ON_WIDE_SCREENS = re.compile(
    r":!?(?:block|flex|grid|inline|table|contents)|\bd-(?:sm|md|lg|xl)-[bfgit]"
)
_OPENS_ON_CLICK = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab(?:pane|content|item|body)|accordion|collaps|faq|answer|spoiler|footnote"
)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_SMALL_STYLESHEET = 2_000


def is_concealed(node: LexborNode, attributes: Attributes) -> bool:
    """Whether an element that is marked as hidden stays so, unlike a tab, an accordion or a late page."""
    classes = attributes.get("class") or ""
    name = attributes.get("id") or ""
    if attributes.get("hidden") == "until-found" or name.startswith("S:"):
        return False
    if _SHOWN_ON_WIDE_SCREENS.search(classes) and "hidden" not in attributes:
        return False
    role = attributes.get("role") or ""
    if role == "region" or _OPENS_ON_CLICK.search(f"{classes} {name} {role}".lower()):
        return False
    # A wrapper round the whole page is hidden only until its scripts and fonts have loaded.
    return node.tag != "main" and (node.first_child is None or node.css_first("main h1") is None)


def hiding_classes(tree: LexborHTMLParser) -> frozenset[str]:
    """The well-known classes that hide, and those that the page's own short stylesheets hide outright.

    Long stylesheets need the whole cascade to be judged, so they are left alone.
    """
    hidden: set[str] = set()
    restyled: set[str] = set()
    for style in tree.tags("style")[:8]:
        css = style.text()
        if len(css) > _SMALL_STYLESHEET or "none" not in css or "@" in css or "media" in style.attrs:
            continue
        for rule in _CSS_COMMENT.sub("", css).split("}"):
            selectors, _, declarations = rule.partition("{")
            if HIDING_STYLE.search(declarations):
                hidden.update(name[1:] for name in map(str.strip, selectors.split(",")) if name[:1] == ".")
            elif "display" in declarations or "visibility" in declarations:
                restyled.update(re.findall(r"\.([\w-]+)", selectors))
    return HIDING_CLASSES | (hidden - restyled)
