"""One walk over the tree that cuts it into blocks. Most of a page's CPU time is spent in this loop."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlctx.extractors.html.code import CODE_CLASSES, code_language, code_text, is_gutter
from urlctx.extractors.html.formulas import MATH_CLASSES, delimit, formula, image_formula
from urlctx.extractors.html.limits import MAX_DEPTH, too_deep
from urlctx.extractors.html.outline import HEADINGS, Attributes, Block, Box, Mark, Outline, Style
from urlctx.extractors.html.visibility import Visibility

# What the walk does with an element. A wrapper is a box that does not break the line, such as a custom element.
_INLINE, _LINK, _BOX, _WRAPPER, _LEAF, _SKIP = range(6)
_ROLES = {
    tag: role
    for role, tags in {
        _INLINE: "span b strong i em u s del strike ins sup sub code kbd samp tt small big font abbr time "
        "cite mark q var label picture ruby rb bdi nobr wbr",
        _LINK: "a",
        _BOX: "div p li ul ol dl dt dd h1 h2 h3 h4 h5 h6 section article main aside header footer nav "
        "blockquote figure figcaption table caption thead tbody tfoot tr td th form fieldset legend "
        "details summary address center hgroup menu dialog button",
        _LEAF: "br hr img pre xmp math mjx-container script input",
        _SKIP: "-comment style svg template select datalist textarea iframe object embed video audio "
        "canvas map link meta title source rt rp rtc noembed",
    }.items()
    for tag in tags.split()
}
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(("b", "strong"), ("strong", "")),
    **dict.fromkeys(("i", "em"), ("em", "")),
    **dict.fromkeys(("del", "s", "strike"), ("del", "")),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), ("code", "")),
    "sup": ("sup", ""),
    "sub": ("sub", ""),
}
_BREAK: Style = (("break", ""),)
_KEPT_WHEN_EMPTY = frozenset({"td", "th", "tr"})
_SHORT = 12
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")


def outline_of(tree: LexborHTMLParser, *, skip_menus: bool) -> Outline:
    """Cut the visible body into blocks. `skip_menus` passes over navigation, which is half of many pages."""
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
        blocks, boxes, anchors = self.outline.blocks, self.outline.boxes, self.outline.anchors
        figures, runs, texts, hints = self.outline.figures, self.runs, self.texts, self.hints
        notable_classes = self.visibility.hiding_classes | MATH_CLASSES | CODE_CLASSES
        boxes.append(Box("body", body.attributes, 0, 0))
        stack: list[tuple[LexborNode | None, int, Style, bool]] = []
        style: Style = ()
        box = 0
        in_link = after_element = False
        following = body.first_child
        while following is not None or stack:
            if following is None:
                following, role, style, in_link = stack.pop()
                after_element = True
                if role >= _BOX:
                    if runs and role == _BOX:
                        self.flush(box)
                    closed = boxes[box]
                    closed.end = len(blocks)
                    is_empty = closed.end == closed.start and box == len(boxes) - 1
                    if is_empty and closed.tag not in _KEPT_WHEN_EMPTY:
                        boxes.pop()
                        if figures and figures[-1][1].box == box:
                            self.hand_figures_to(closed.parent, box)
                    box = closed.parent
                continue

            node, following = following, following.next
            tag = node.tag or ""
            if tag == "-text":
                text = node.text_content or ""
                if runs or not text.isspace():
                    if after_element and texts and _needs_gap(texts[-1], text, style, runs[-1][1]):
                        runs.append((" ", ()))
                        texts.append(" ")
                    runs.append((text, style))
                    texts.append(text)
                    if in_link:
                        self.linked += len(text.strip())
                after_element = False
                continue

            role = _ROLES.get(tag, _WRAPPER)
            if role == _SKIP:
                hints.append(tag)
                continue
            child = node.first_child
            attributes = node.attributes
            classes = None
            if attributes:
                classes = attributes.get("class")
                if "id" in attributes:
                    anchors[attributes["id"] or ""] = len(blocks) + (role == _BOX and bool(texts))
                if (
                    (classes and not notable_classes.isdisjoint(classes.split()))
                    or "hidden" in attributes
                    or "style" in attributes
                ) and self.handled_specially(node, attributes, style, box):
                    continue

            if role == _LEAF:
                hints.append(tag)
                self.add_leaf(node, tag, attributes, style, box)
                continue
            if role >= _BOX:
                if tag == "button":
                    hints.append(tag)
                    role = self.button_role(attributes, boxes[box])
                if runs and role == _BOX:
                    self.flush(box)
                if role == _SKIP or (child is None and tag not in _KEPT_WHEN_EMPTY):
                    continue
                if self.skip_menus and (tag == "nav" or attributes.get("role") == "navigation"):
                    if not self.visibility.frames_page(node):
                        self.outline.skipped_menus += 1
                        hints.append("nav")
                        continue
                boxes.append(Box(tag, attributes, box, len(blocks)))
                box = len(boxes) - 1
            elif role == _LINK and "name" in attributes:
                anchors[attributes["name"] or ""] = len(blocks)

            stack.append((following, role, style, in_link))
            if len(stack) > MAX_DEPTH:
                raise too_deep()
            following = child
            if role < _BOX:
                if classes and len(texts) < 4:
                    hints.append(classes[:40])
                if role == _LINK and not in_link and "href" in attributes:
                    style = (*style, ("link", attributes["href"] or ""))
                    in_link = True
                    if len(texts) < 4:
                        hints.append(style[-1][1][:48])
                elif tag in _MARKS and _MARKS[tag] not in style:
                    style = (*style, _MARKS[tag])
                elif "style" in attributes and "line-through" in (attributes["style"] or ""):
                    style = style if _MARKS["del"] in style else (*style, _MARKS["del"])
        self.flush(0)
        boxes[0].end = len(blocks)

    def flush(self, box: int) -> None:
        """End the block that is being gathered."""
        text = " ".join("".join(self.texts).split())
        if text:
            hints = " ".join(self.hints[-5:])
            self.hints.clear()
            self.outline.blocks.append(Block(text, self.runs.copy(), box, self.linked, hints))
        elif any(style and style[-1][0] == "image" for _, style in self.runs):
            self.outline.figures.append((len(self.outline.blocks), Block("", self.runs.copy(), box)))
        self.runs.clear()
        self.texts.clear()
        self.linked = 0

    def hand_figures_to(self, parent: int, box: int) -> None:
        for _, figure in reversed(self.outline.figures):
            if figure.box != box:
                break
            figure.box = parent

    def handled_specially(self, node: LexborNode, attributes: Attributes, style: Style, box: int) -> bool:
        """Deal with an element that is hidden, or is a formula or a listing by its class."""
        classes = (attributes.get("class") or "").split()
        if not MATH_CLASSES.isdisjoint(classes) and (tex := formula(node, attributes)) is not None:
            self.add_formula(tex, style)
            return True
        if not CODE_CLASSES.isdisjoint(classes):
            self.add_code(node, attributes, box)
            return True
        if concealed := self.visibility.conceals(node, attributes, classes):
            self.outline.concealed.append(node)
        return concealed

    def button_role(self, attributes: Attributes, parent: Box) -> int:
        """A button is a control, not content, unless it is within a line or titles a section that it opens."""
        if panel := attributes.get("aria-controls"):
            self.visibility.controlled.add(panel)
        if self.texts:
            return _WRAPPER
        classes = attributes.get("class") or ""
        opens_section = "aria-expanded" in attributes or "accordion" in classes or "faq" in classes
        return _BOX if opens_section or parent.tag in HEADINGS or parent.tag in ("dt", "th") else _SKIP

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
            self.outline.has_password_field |= (attributes.get("type") or "").lower() == "password"
        elif tag == "hr":
            self.flush(box)
            self.outline.figures.append((len(self.outline.blocks), Block("", [], box)))
        elif tag in ("pre", "xmp"):
            self.add_code(node, attributes, box)
        else:
            self.add_formula(formula(node, attributes) or "", style)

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
            self.runs.append((alt, (*style, ("image", _image_source(attributes)))))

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


def _needs_gap(before: str, after: str, style: Style, style_before: Style) -> bool:
    """Whether neighbouring elements are set apart by CSS alone, as in <b>Size</b><span>42</span>."""
    left, right = before[-1:], after[:1]
    if not left.isalnum() or (style and style[-1][0] in ("sup", "sub", "code")):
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
    return len(before) > 1 and left.isascii() and right.isupper() and (left.isdigit() or after[1:2].islower())


def _image_source(attributes: Attributes) -> str:
    for name in _LAZY_SOURCES:
        source = (attributes.get(name) or "").strip()
        if source and not source.startswith("data:"):
            return source.split()[0].rstrip(",") if name.endswith("srcset") else source
    return ""
