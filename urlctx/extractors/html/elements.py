"""What the walk does with each kind of element."""

from urlctx.extractors.html.outline import HEADINGS, Attributes, Box, Mark, Style, names

# A wrapper is a box that does not break the line, such as a custom element. A leaf is taken whole.
SKIP, INLINE, LINK, LEAF, BOX, WRAPPER = range(6)
ROLES = {
    tag: role
    for role, tags in {
        SKIP: "-comment style svg template select datalist textarea iframe object embed video audio "
        "canvas map link meta title source rt rp rtc noembed",
        INLINE: "span b strong i em u s del strike ins sup sub code kbd samp tt small big font abbr time "
        "cite mark q var label picture ruby rb bdi nobr wbr",
        LINK: "a",
        LEAF: "br hr img pre xmp math mjx-container script input",
        BOX: "div p li ul ol dl dt dd h1 h2 h3 h4 h5 h6 section article main aside header footer nav "
        "blockquote figure figcaption table caption thead tbody tfoot tr td th form fieldset legend "
        "details summary address center hgroup menu dialog button",
    }.items()
    for tag in tags.split()
}
MARKS: dict[str, Mark] = {
    **dict.fromkeys(("b", "strong"), ("strong", "")),
    **dict.fromkeys(("i", "em"), ("em", "")),
    **dict.fromkeys(("del", "s", "strike"), ("del", "")),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), ("code", "")),
    "sup": ("sup", ""),
    "sub": ("sub", ""),
}
# The elements that ARIA roles make a <div> or a <span> stand for.
ARIA_TAGS: dict[str | None, str] = {
    "table": "table",
    "row": "tr",
    "cell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
KEPT_WHEN_EMPTY = names("td th tr")
# What WordPress and Bootstrap call their menus. A plain "menu" may be a restaurant's.
MENU_CLASSES = names(
    "sub-menu submenu dropdown-menu mega-menu megamenu navbar-nav menu-item-has-children "
    "menu-item-type-custom menu-item-type-post_type menu-item-type-taxonomy "
    "widget_archive widget_categories site-footer comment-respond"
)
MENU_ROLES = names("navigation menubar contentinfo")

_SECTIONS = names("article main section blockquote figure li aside")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")
_SHORT = 12
_DEEPEST_SITE_FOOTER = 8


def is_site_footer(boxes: list[Box], parent: int) -> bool:
    """Whether a <footer> in this box closes the whole page, rather than an article or a quotation."""
    for _ in range(_DEEPEST_SITE_FOOTER):
        if parent == 0 or boxes[parent].tag in _SECTIONS:
            break
        parent = boxes[parent].parent
    return parent == 0


def titles_a_section(button: Attributes, parent: Box) -> bool:
    """Whether a button carries the title of what it opens. Other buttons are controls, not content."""
    classes = button.get("class") or ""
    opens_section = "aria-expanded" in button or "accordion" in classes or "faq" in classes
    return opens_section or parent.tag in HEADINGS or parent.tag in ("dt", "th")


def image_source(attributes: Attributes) -> str:
    """The real source of an image, which lazy loading keeps out of `src`; empty for inline data."""
    for name in _LAZY_SOURCES:
        source = (attributes.get(name) or "").strip()
        if source and not source.startswith("data:"):
            return source.split()[0].rstrip(",") if name.endswith("srcset") else source
    return ""


def needs_gap(before: str, after: str, style: Style, style_before: Style) -> bool:
    """Whether neighbouring elements are set apart by CSS alone, as in <b>Size</b><span>42</span>."""
    left, right = before[-1:], after[:1]
    if not left.isalnum() or any(
        kind in ("sup", "sub", "code") for kind, _ in style[-1:] + style_before[-1:]
    ):
        return False
    if style and style_before and style[0][0] == style_before[0][0] == "link" and style[0] != style_before[0]:
        return right.isalnum()
    if right in "$€£¥":
        return True
    if left.isdigit() and right.isdigit():
        # Editors split the numbers in prose at random, but two short elements are two figures.
        return len(before) < _SHORT and len(after) < _SHORT
    if left.islower():
        return len(before) > 2 and (right.isupper() or right.isdigit())
    return (
        right.isupper()
        and after[1:2].isalpha()
        and (left.isdigit() or (len(before) > 1 and left.isupper() and after[1].islower()))
    )
