"""Tells content that a reader never sees from content that is one click away."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlctx.extractors.html.outline import Attributes, names

# Classes that hide an element in the common CSS frameworks, from sight or altogether.
HIDING_CLASSES = names(
    "hidden d-none is-hidden u-hidden sr-only visually-hidden visuallyhidden screen-reader-text "
    "headerlink hash-link mw-editsection material-icons"  # permalinks, edit links and icon ligatures
)
HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
# Sliders are moved off the screen too, and wrappers given no font size, but those hold other elements.
_HIDES_OWN_TEXT = re.compile(r"(?<![\w-])(?:font-size\s*:\s*0(?![.\d])|(?:left|top)\s*:\s*-\d{4})", re.I)

_SHOWN_ON_WIDE_SCREENS = re.compile(
    r":!?(?:block|flex|grid|inline|table|contents)|\bd-(?:sm|md|lg|xl)-[bfgit]"
)
_OPENS_ON_CLICK = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab(?:pane|content|item|body)|toggle_*-?content|accordion|collaps|faq|answer|spoiler|footnote"
)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_SMALL_STYLESHEET = 2_000
_WHOLE_PAGE = 1_000


class Visibility:
    """Judges the elements of one page that are marked as hidden.

    `controlled` gathers the ids of the panels that buttons open, as the walk meets those buttons.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.hiding_classes = _hiding_classes(tree)
        self.controlled: set[str] = set()
        self._has_late_page = False
        self._frames: set[int] = set()
        for landmark in (*tree.tags("h1")[:1], *tree.tags("main")[:1]):
            node = landmark if landmark.tag == "main" else landmark.parent
            while node is not None:
                self._frames.add(node.mem_id)
                node = node.parent

    def frames_page(self, node: LexborNode) -> bool:
        """Whether an element holds the page's <main> or first <h1>."""
        return node.mem_id in self._frames

    def conceals(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether an element is hidden and stays so, unlike a tab, an accordion or a page still loading."""
        classes = attributes.get("class") or ""
        by_class = not self.hiding_classes.isdisjoint(classes.split())
        by_class = by_class and not _SHOWN_ON_WIDE_SCREENS.search(classes)
        style = attributes.get("style") or ""
        if not (by_class or "hidden" in attributes or HIDING_STYLE.search(style)):
            return bool(_HIDES_OWN_TEXT.search(style)) and next(node.iter(), None) is None
        name = attributes.get("id") or ""
        if attributes.get("hidden") == "until-found" or name.startswith("S:") or name in self.controlled:
            return False
        role = attributes.get("role") or ""
        if role == "region" or _OPENS_ON_CLICK.search(f"{classes} {name} {role}".lower()):
            return False
        # A wrapper round the whole page is hidden only until its scripts and fonts have loaded.
        return not (self.frames_page(node) and self._is_whole_page(node))

    def _is_whole_page(self, node: LexborNode) -> bool:
        # Once one wrapper has passed, those inside it need not be measured again.
        self._has_late_page = self._has_late_page or len(node.text(strip=True)) > _WHOLE_PAGE
        return self._has_late_page


def _hiding_classes(tree: LexborHTMLParser) -> frozenset[str]:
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
