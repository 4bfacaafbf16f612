"""One walk over the tree that cuts it into blocks. Most of a page's CPU time is spent in this loop."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlctx.extractors.html.code import CODE_CLASSES, code_language, code_text, is_gutter
from urlctx.extractors.html.elements import (
    ARIA_TAGS,
    BOX,
    KEPT_WHEN_EMPTY,
    LEAF,
    LINK,
    MARKS,
    MENU_CLASSES,
    MENU_ROLES,
    ROLES,
    SKIP,
    WRAPPER,
    image_source,
    is_site_footer,
    needs_gap,
    titles_a_section,
)
from urlctx.extractors.html.formulas import MATH_CLASSES, delimit, formula, image_formula
from urlctx.extractors.html.icons import icon_in_cell
from urlctx.extractors.html.limits import MAX_DEPTH, too_deep
from urlctx.extractors.html.outline import HEADINGS, Attributes, Block, Box, Outline, Style, collapsed
from urlctx.extractors.html.phrases import is_placeholder
from urlctx.extractors.html.visibility import Visibility

_TEXT_NODE = 2  # LXB_TAG__TEXT in lexbor's table of tags
_SPECIAL_BOXES = frozenset({"nav", "footer", "button", "noscript"})
_BREAK: Style = (("break", ""),)
_NOTABLE_ATTRIBUTES = frozenset({"id", "hidden", "style", "role", "name"})
# Hints are taken from the elements round a block's first few runs.
_OPENING_RUNS = 4
# With this many images, a box without text is kept.
_GALLERY = 24


def outline_of(tree: LexborHTMLParser, *, skip_menus: bool) -> Outline:
    """Cut the visible body into blocks. `skip_menus` passes over navigation and the site's footer."""
    walk = _Walk(Visibility(tree), skip_menus)
    if tree.body is not None:
        walk.run(tree.body)
    return walk.outline


class _Walk:
    def __init__(self, visibility: Visibility, skip_menus: bool) -> None:
        self.outline = Outline()
        self.visibility = visibility
        self.skip_menus = skip_menus
        self.runs: list[tuple[str, Style]] = []
        self.texts: list[str] = []
        self.hints: list[str] = []
        self.linked = 0

    def run(self, body: LexborNode) -> None:
        """Iterative, since pages nest deeper than Python recurses; flat, since a call per node shows."""
        blocks, boxes = self.outline.blocks, self.outline.boxes
        runs, texts, hints = self.runs, self.texts, self.hints
        notable_classes = self.visibility.hiding_classes | MATH_CLASSES | CODE_CLASSES | MENU_CLASSES
        # Tags and class lists repeat, so each distinct one is looked up once.
        is_notable: dict[str | None, bool] = {None: False}
        elements: dict[int, tuple[str, int]] = {}
        boxes.append(Box("body", body.attributes, 0, 0))
        # For each open element: the node after it, its role, and the state to go back to.
        stack: list[tuple[LexborNode | None, int, Style, bool]] = []
        style: Style = ()
        box = 0
        in_link = after_element = False
        node, following = body, body.first_child
        while True:
            if following is None:
                if not stack:
                    break
                following, role, style, in_link = stack.pop()
                after_element = True
                if role >= BOX:
                    if runs and role == BOX:
                        self.flush(box)
                    closed = boxes[box]
                    if closed.start == len(blocks) and closed.tag == "td" and (icon := icon_in_cell(node)):
                        blocks.append(Block(icon, [(icon, ())], box))
                    closed.end = len(blocks)
                    if closed.end == closed.start:
                        self.drop_empty_box(box)
                    box = closed.parent
                continue

            node = following
            following = node.next
            kind = node.tag_id
            if kind == _TEXT_NODE:
                text = node.text_content or ""
                if runs or text.strip():
                    abuts = after_element and texts and text[:1] > " "
                    if abuts and needs_gap(texts[-1], text, style, runs[-1][1]):
                        runs.append((" ", ()))
                        texts.append(" ")
                    runs.append((text, style))
                    texts.append(text)
                    if in_link:
                        self.linked += len(text.strip())
                    after_element = False
                continue

            if kind not in elements:
                elements[kind] = (node.tag or "", ROLES.get(node.tag or "", WRAPPER))
            tag, role = elements[kind]
            if role == SKIP:
                hints.append(tag)
                continue
            attributes = node.attributes
            classes = None
            if attributes:
                classes = attributes.get("class")
                if (notable := is_notable.get(classes)) is None:
                    notable = is_notable[classes] = not notable_classes.isdisjoint((classes or "").split())
                needs_a_look = notable or not _NOTABLE_ATTRIBUTES.isdisjoint(attributes)
                if needs_a_look:
                    if self.handled_specially(node, role, attributes, notable, style, box):
                        continue
                    if attributes.get("role") in ARIA_TAGS and tag in ("div", "span"):
                        tag, role = ARIA_TAGS[attributes["role"]], BOX

            if role >= BOX:
                if tag in _SPECIAL_BOXES and (role := self.role_in_place(node, attributes, box)) == SKIP:
                    continue
                if runs and role == BOX:
                    self.flush(box)
                stack.append((following, role, style, in_link))
                boxes.append(Box(tag, attributes, box, len(blocks)))
                box = len(boxes) - 1
            elif role == LEAF:
                hints.append(tag)
                self.add_leaf(node, tag, attributes, style, box)
                continue
            else:
                stack.append((following, role, style, in_link))
                if classes and len(texts) < _OPENING_RUNS:
                    hints.append(classes[:40])
                if role == LINK:
                    if not in_link and "href" in attributes:
                        target = attributes["href"] or ""
                        style += (("link", target),)
                        in_link = True
                        if len(texts) < _OPENING_RUNS:
                            hints.append(target[:48])
                elif tag in MARKS or (
                    "style" in attributes and "line-through" in (attributes["style"] or "")
                ):
                    mark = MARKS.get(tag, MARKS["del"])
                    style = style if mark in style else (*style, mark)
            if len(stack) > MAX_DEPTH:
                raise too_deep()
            following = node.first_child
        self.flush(0)
        boxes[0].end = len(blocks)

    def flush(self, box: int) -> None:
        """End the block that is being gathered."""
        runs, texts, outline = self.runs, self.texts, self.outline
        # Runs are kept as tuples, which the garbage collector soon stops visiting.
        if text := collapsed("".join(texts)):
            outline.blocks.append(Block(text, tuple(runs), box, self.linked, " ".join(self.hints[-5:])))
            self.hints.clear()
        elif any(style[-1][0] == "image" for _, style in runs if style):
            outline.figures.append((len(outline.blocks), Block("", tuple(runs), box)))
        runs.clear()
        texts.clear()
        self.linked = 0

    def drop_empty_box(self, box: int) -> None:
        """Forget a box without text, handing its images to its parent."""
        boxes, figures = self.outline.boxes, self.outline.figures
        if box != len(boxes) - 1 or boxes[box].tag in KEPT_WHEN_EMPTY:
            return
        if figures and figures[-1][1].box == box:
            inside = [figure for _, figure in figures[-_GALLERY:] if figure.box == box]
            if len(inside) == _GALLERY:
                return  # handing so many up through every wrapper would be quadratic
            for figure in inside:
                figure.box = boxes[box].parent
        boxes.pop()

    def handled_specially(
        self, node: LexborNode, role: int, attributes: Attributes, notable: bool, style: Style, box: int
    ) -> bool:
        """Note an anchor, and deal with an element that is hidden, a menu, a formula or a listing."""
        if name := attributes.get("id") or (role == LINK and attributes.get("name")):
            self.outline.anchors[name] = len(self.outline.blocks) + (role == BOX and bool(self.texts))
        classes = (attributes.get("class") or "").split() if notable else []
        if notable:
            if not MATH_CLASSES.isdisjoint(classes) and (tex := formula(node, attributes)) is not None:
                self.add_formula(tex, style)
                return True
            if not CODE_CLASSES.isdisjoint(classes):
                self.add_code(node, attributes, box)
                return True
        is_menu = attributes.get("role") in MENU_ROLES or (notable and not MENU_CLASSES.isdisjoint(classes))
        if is_menu and self.skips_menu(node):
            return True
        may_be_hidden = notable or "style" in attributes or "hidden" in attributes
        if may_be_hidden and self.visibility.conceals(node, attributes):
            self.outline.concealed.append(node)
            return True
        return False

    def role_in_place(self, node: LexborNode, attributes: Attributes, box: int) -> int:
        """The role of a menu, a footer, a button or a <noscript>, which depends on its place or words."""
        boxes = self.outline.boxes
        if node.tag == "noscript":
            is_plea = node.css_first("noscript noscript") is None and is_placeholder(collapsed(node.text()))
            self.outline.pleads_for_scripts |= is_plea
            return SKIP if is_plea else WRAPPER
        if node.tag != "button":
            is_menu = node.tag == "nav" or is_site_footer(boxes, box)
            return SKIP if is_menu and self.skips_menu(node) else BOX
        self.hints.append("button")
        if panel := attributes.get("aria-controls"):
            self.visibility.controlled.add(panel)
        if self.texts:
            return WRAPPER
        return BOX if titles_a_section(attributes, boxes[box]) else SKIP

    def skips_menu(self, node: LexborNode) -> bool:
        # A menu that was never closed holds the whole page.
        if not self.skip_menus or self.visibility.frames_page(node):
            return False
        self.outline.skipped_menus += 1
        self.hints.append("nav")
        if self.runs:  # the text on either side of the menu must not run together
            self.runs.append((" ", ()))
            self.texts.append(" ")
        return True

    def add_leaf(self, node: LexborNode, tag: str, attributes: Attributes, style: Style, box: int) -> None:
        """Add an element whose children, if any, are not walked."""
        if tag == "img":
            self.add_image(attributes, style)
        elif tag == "br":
            self.add_break(box)
        elif tag == "script":
            if (kind := attributes.get("type") or "").startswith("math/tex"):
                self.add_formula(delimit(node.text(), "display" in kind), style)
        elif tag == "input":
            self.add_input(attributes)
        elif tag == "hr":
            self.flush(box)
            self.outline.figures.append((len(self.outline.blocks), Block("", [], box)))
        elif tag in ("pre", "xmp"):
            self.add_code(node, attributes, box)
        else:
            self.add_formula(formula(node, attributes) or "", style)

    def add_input(self, attributes: Attributes) -> None:
        """A checkbox that cannot be changed states a fact, as in a task list."""
        kind = (attributes.get("type") or "").lower()
        self.outline.has_password_field |= kind == "password"
        if kind == "checkbox" and "disabled" in attributes:
            self.texts.append("☒ " if "checked" in attributes else "☐ ")
            self.runs.append((self.texts[-1], ()))

    def add_break(self, box: int) -> None:
        """One <br> ends a line; two end the paragraph."""
        last = next((style for text, style in self.runs[:-3:-1] if style is _BREAK or text.strip()), None)
        if last is _BREAK and self.outline.boxes[box].tag not in HEADINGS:
            self.flush(box)
        elif self.runs:
            self.runs.append(("", _BREAK))
            self.texts.append(" ")

    def add_image(self, attributes: Attributes, style: Style) -> None:
        alt = (attributes.get("alt") or "").strip()
        if tex := image_formula(attributes.get("src") or "", alt, attributes.get("class") or ""):
            self.add_formula(tex, style)
        elif alt and attributes.get("width") not in ("0", "1"):
            self.runs.append((alt, (*style, ("image", image_source(attributes)))))

    def add_formula(self, tex: str, style: Style) -> None:
        if tex:
            self.runs.append((tex, (*style, ("math", ""))))
            self.texts.append(tex)

    def add_code(self, node: LexborNode, attributes: Attributes, box: int) -> None:
        self.flush(box)
        code = code_text(node)
        if code and not is_gutter(node, code):
            blocks, boxes = self.outline.blocks, self.outline.boxes
            boxes.append(Box("pre", attributes, box, len(blocks), len(blocks) + 1))
            fence: Style = (("fence", code_language(node)),)
            blocks.append(Block(" ".join(code.split()), [(code, fence)], len(boxes) - 1))
