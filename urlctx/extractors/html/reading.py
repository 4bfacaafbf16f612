"""A page taken through every stage short of writing it out."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from urlctx.extractors.base import Payload
from urlctx.extractors.html.head import Head, read_head
from urlctx.extractors.html.metadata import find_headline
from urlctx.extractors.html.model import Model
from urlctx.extractors.html.outline import HEADINGS, Block, Outline
from urlctx.extractors.html.parsing import decode_and_parse
from urlctx.extractors.html.selection import Selection, select
from urlctx.extractors.html.tables import Table, data_tables
from urlctx.extractors.html.walk import outline_of

# A page that shows only furniture has less content than this, in bytes, and no line this long.
_FURNITURE = 300
_SENTENCE = 80
_MANY_BLOCKS = 12


@dataclass
class Reading:
    """What is known of a page. `content` holds the blocks that `selection` keeps."""

    source: str
    tree: LexborHTMLParser
    head: Head
    outline: Outline
    tables: list[Table]
    headline: int | None
    selection: Selection
    content: list[Block]

    @property
    def headline_text(self) -> str:
        """Empty if the page has no headline."""
        return "" if self.headline is None else self.outline.blocks[self.headline].text

    @property
    def headings(self) -> list[str]:
        """The text of every heading, kept or not."""
        boxes = self.outline.boxes
        return [block.text for block in self.outline.blocks if boxes[block.box].tag in HEADINGS]


def read_page(payload: Payload, model: Model) -> Reading:
    """Decode, parse, cut into blocks and choose among them."""
    source, tree = decode_and_parse(payload.body, payload.content_type, payload.url)
    return _read_tree(source, tree, read_head(tree, payload.url), model)


def with_late_content(page: Reading, model: Model) -> Reading:
    """The page itself, unless it shows only furniture and hides its bulk until its scripts have run."""
    if not page.head.has_scripts or page.selection.expected_size > _FURNITURE or not page.outline.concealed:
        return page
    if any(len(block.text) - block.linked > _SENTENCE for block in page.content):
        return page
    wrapper = max(page.outline.concealed, key=lambda node: len(node.css("p, li, h2, h3")))
    if len(wrapper.css("p, li, h2, h3")) < _MANY_BLOCKS:
        return page
    for name in ("hidden", "style", "class"):
        if name in wrapper.attrs:
            del wrapper.attrs[name]
    revealed = _read_tree(page.source, page.tree, page.head, model)
    return revealed if revealed.selection.expected_size > 2 * _FURNITURE else page


def _read_tree(source: str, tree: LexborHTMLParser, head: Head, model: Model) -> Reading:
    outline = outline_of(tree, skip_menus=True)
    only_headings = all(outline.boxes[block.box].tag in HEADINGS for block in outline.blocks)
    if outline.skipped_menus and only_headings and not head.has_scripts:
        outline = outline_of(tree, skip_menus=False)  # an index page: its menus are its content
    headline = find_headline(head, outline)
    tables = data_tables(outline)
    selection = select(outline, head, headline, tables, model)
    content = [outline.blocks[index] for index in selection.kept]
    return Reading(source, tree, head, outline, tables, headline, selection, content)
