"""Writes the chosen blocks as Markdown: headings, lists, quotes, fences, tables and notes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from urlctx.extractors.html.escaping import backticks_for, escape_line_start, strip_invisible
from urlctx.extractors.html.footnotes import find_footnotes, without_label
from urlctx.extractors.html.inline import InlineWriter
from urlctx.extractors.html.outline import HEADINGS, Block, Box, Outline
from urlctx.extractors.html.tables import Table, cell_blocks, write_table

# Deeper lists and quotes are flattened, or their indentation would grow with the square of the depth.
_MAX_INDENTS = 12


@dataclass(eq=False)
class _Indent:
    """A list item or a quote. `marker` opens its first line, and `margin` every later one."""

    marker: str
    margin: str
    list_box: int | None = None


class _Context(NamedTuple):
    indents: tuple[_Indent, ...] = ()
    heading: int = 0


def write_markdown(outline: Outline, kept: list[int], tables: list[Table], base_url: str, links: bool) -> str:
    """The blocks at the indices `kept`, with their notes and the images and rules among them."""
    return strip_invisible(_Writer(outline, kept, base_url, links).write(tables))


class _Writer:
    def __init__(self, outline: Outline, kept: list[int], base_url: str, links: bool) -> None:
        self.outline = outline
        self.notes = find_footnotes(outline, kept)
        self.kept = {*kept, *self.notes.by_block}
        self.inline = InlineWriter(base_url, links=links, notes=self.notes.by_target)
        self.contexts = {0: _Context()}
        self.item_numbers: dict[int, int] = {}
        self.output: list[str] = []
        self.previous: tuple[_Indent, ...] = ()

    def write(self, tables: list[Table]) -> str:
        blocks, boxes = self.outline.blocks, self.outline.boxes
        figures_at: dict[int, list[Block]] = defaultdict(list)
        figures_in: dict[int, list[Block]] = defaultdict(list)
        for position, figure in self.outline.figures:
            if boxes[figure.box].tag in ("td", "th"):
                figures_in[id(boxes[figure.box])].append(figure)
            if self.keeps_figure(position, figure):
                figures_at[position].append(figure)
        table_at = {index: table for table in tables for index in _cell_range(table)}
        written_up_to = 0
        for index in sorted(self.kept | figures_at.keys()):
            if index < written_up_to:
                continue
            table = table_at.get(index) if index in self.kept else None
            for figure in figures_at.get(index, ()):
                if not (table or index == written_up_to > 0) or boxes[figure.box].tag not in ("td", "th"):
                    self.add_figure(figure)
            if table is not None:
                text = write_table(table, lambda cell: self.cell_text(cell, figures_in))
                self.add(text.split("\n"), self.context(table.box.parent).indents)
                written_up_to = _cell_range(table).stop
            elif index in self.kept:
                self.add_block(blocks[index], self.notes.by_block.get(index))
        return "".join(self.output)

    def keeps_figure(self, position: int, figure: Block) -> bool:
        """An image or rule stays when the text on both sides of it, within its box, stays."""
        box = self.outline.boxes[figure.box]
        sides = [index for index in (position - 1, position) if box.start <= index < box.end]
        if not figure.runs:
            return position - 1 in self.kept and position in self.kept
        return all(index in self.kept for index in sides or (position - 1,))

    def cell_text(self, cell: Box, figures: dict[int, list[Block]]) -> str:
        lines: list[str] = []
        for block in cell_blocks(self.outline, cell, figures):
            if block.is_code:
                ticks = backticks_for(block.text, 1)
                lines += [f"{ticks}{line}{ticks}" for line in block.runs[0][0].split("\n") if line.strip()]
            else:
                lines += self.inline.lines(block, plain_weight=cell.tag == "th")
        return "<br>".join(lines)

    def add_figure(self, figure: Block) -> None:
        lines = self.inline.lines(figure) if figure.runs else ["---"]
        # Lazy loading repeats an image in <noscript>.
        if lines and not (self.output and self.output[-1].endswith(lines[0])):
            self.add(lines, self.context(figure.box).indents)

    def add_block(self, block: Block, note: str | None) -> None:
        indents, heading = self.context(block.box)
        if block.is_code:
            code, style = block.runs[0]
            fence = backticks_for(code, 3)
            self.add([fence + style[-1][1], *code.split("\n"), fence], indents)
        elif note is not None:
            self.add([f"[^{note}]: " + " ".join(self.inline.lines(without_label(block, note)))], ())
        elif heading:
            if text := " ".join(self.inline.lines(block, plain_weight=True)):
                self.add(
                    [f"{'#' * heading} {text[:-1]}\\#" if text[-2:] == " #" else f"{'#' * heading} {text}"],
                    indents,
                )
        elif lines := self.inline.lines(block):
            self.add([escape_line_start(line) for line in lines], indents)

    def add(self, lines: list[str], indents: tuple[_Indent, ...]) -> None:
        """Append a block inside its lists and quotes. The items of one list have no blank lines between."""
        previous, self.previous = self.previous, indents
        if not indents:
            self.output += ("\n\n" if self.output else "", "\n".join(lines))
            return
        shared = [indent for indent, earlier in zip(indents, previous, strict=False) if indent is earlier]
        opens_item = len(shared) < len(indents) and indents[len(shared)].list_box is not None
        if opens_item and previous and _continues_list(indents, previous, len(shared)):
            self.output.append("\n")
        elif self.output:
            self.output.append(f"\n{''.join(indent.margin for indent in shared).rstrip()}\n")
        first = "".join([indent.marker for indent in indents])
        margin = "".join([indent.margin for indent in indents])
        for indent in indents:
            indent.marker = indent.margin
        rest = (margin + line if line else margin.rstrip() for line in lines[1:])
        self.output.append("\n".join([first + lines[0], *rest]))

    def context(self, box: int) -> _Context:
        """The lists, quotes and heading that a box lies in."""
        boxes, contexts = self.outline.boxes, self.contexts
        unknown = []
        while box not in contexts:
            unknown.append(box)
            box = boxes[box].parent
        context = contexts[box]
        for box in reversed(unknown):
            tag = boxes[box].tag
            if tag in HEADINGS:
                context = _Context(context.indents, int(tag[1]))
            elif tag in ("li", "blockquote") and len(context.indents) < _MAX_INDENTS:
                indent = self.list_item(box) if tag == "li" else _Indent("> ", "> ")
                context = _Context((*context.indents, indent), context.heading)
            contexts[box] = context
        return context

    def list_item(self, box: int) -> _Indent:
        item = self.outline.boxes[box]
        if self.outline.boxes[item.parent].tag != "ol":
            return _Indent("- ", "  ", item.parent)
        if not self.item_numbers:
            self.item_numbers = _item_numbers(self.outline.boxes)
        marker = f"{self.item_numbers[box]}. "
        return _Indent(marker, " " * len(marker), item.parent)


def _continues_list(indents: tuple[_Indent, ...], previous: tuple[_Indent, ...], level: int) -> bool:
    if level < len(previous):
        return previous[level].list_box == indents[level].list_box
    # Only a bullet or the number 1 can open a sublist straight after its item's text.
    return previous[-1].list_box is not None and indents[level].marker in ("- ", "1. ")


def _item_numbers(boxes: list[Box]) -> dict[int, int]:
    """The number that a browser shows for each item of the ordered lists."""
    lists: dict[int, list[int]] = defaultdict(list)
    for index, box in enumerate(boxes):
        if box.tag == "li" and boxes[box.parent].tag == "ol":
            lists[box.parent].append(index)
    numbers = {}
    for parent, items in lists.items():
        step = -1 if "reversed" in boxes[parent].attributes else 1
        number = _number(boxes[parent], "start", 1 if step == 1 else len(items))
        for item in items:
            numbers[item] = max(_number(boxes[item], "value", number), 0)
            number = numbers[item] + step
    return numbers


def _number(box: Box, attribute: str, default: int) -> int:
    value = (box.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _cell_range(table: Table) -> range:
    """The blocks in a table's cells, which leaves out its caption."""
    cells = [row for row in table.rows if row]
    return range(cells[0][0].start, cells[-1][-1].end)
