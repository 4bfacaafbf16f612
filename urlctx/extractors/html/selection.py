"""Chooses the blocks that are the page's main content."""

from urlctx.extractors.html.outline import Outline


def choose(outline: Outline) -> list[int]:
    """The indices of the blocks outside the page's header, footer and sidebars."""
    outside = [False] * len(outline.boxes)
    for index, box in enumerate(outline.boxes):
        outside[index] = outside[box.parent] or box.tag in ("nav", "aside", "footer")
    kept = [index for index, block in enumerate(outline.blocks) if not outside[block.box]]
    return kept or list(range(len(outline.blocks)))
