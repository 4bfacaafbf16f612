"""Sums over a page's boxes and series, each in linear time from running totals over its blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from urlctx.extractors.html.survey import TAG_CODES, Survey
from urlctx.extractors.html.words import Floats

_LEVELS = 3


class Layout:
    """`levels[k]` is each block's k-th enclosing box, counting only boxes that hold more than the one before.

    `series` numbers the sets of blocks with the same markup at the same depth: the paragraphs of a text, or
    the prices in a grid. It needs no meaning in class names. `heading` is each block's latest heading, or 0.
    """

    def __init__(self, page: Survey) -> None:
        self.page = page
        self.count = len(page.size)
        self.index = np.arange(self.count)
        self.blocks_in = page.end - page.start
        # A chain of wrappers round the same blocks counts as one box, its outermost.
        is_new = self.blocks_in != self.blocks_in[page.parent]
        outermost = np.maximum.accumulate(is_new * np.arange(len(is_new)))
        above = outermost[page.parent[outermost]]
        own = outermost[page.box]
        levels = [np.where(self.blocks_in[own] > 1, own, above[own])]
        while len(levels) < _LEVELS:
            levels.append(above[levels[-1]])
        self.levels = np.array(levels)
        self.size_before = self.running(page.size)
        self.size_in = self.between(self.size_before) + 1e-9
        self.total = self.size_before[-1]
        self.depth = self.over_ancestors(None)
        signature = (page.label[page.box] << 24) + (self.depth.astype(np.intp) << 8) + page.tag[levels[0]]
        self.series = np.sort(signature).searchsorted(signature)
        self.series_size = self.over_series(page.size)
        self.tag = page.tag[page.box]
        is_heading = (self.tag >= TAG_CODES["h1"]) & (self.tag <= TAG_CODES["h4"])
        self.heading = np.maximum.accumulate(is_heading * self.index)

    def running(self, values: NDArray[Any]) -> Floats:
        """The total before each block, and at the end."""
        totals = np.zeros(self.count + 1)
        np.add.accumulate(values, out=totals[1:], dtype=float)
        return totals

    def between(self, running: Floats) -> Floats:
        """For each box, how much a running total grows over it."""
        return running[self.page.end] - running[self.page.start]

    def in_boxes(self, values: NDArray[Any]) -> Floats:
        """For each box, the sum of a value over its blocks."""
        return self.between(self.running(values))

    def over_ancestors(self, values: NDArray[Any] | None) -> NDArray[Any]:
        """For each block, the sum of a value over the boxes that hold it; with None, their number."""
        edges = self.count + 1
        steps = np.bincount(self.page.start, values, edges) - np.bincount(self.page.end, values, edges)
        return steps[:-1].cumsum()

    def over_series(self, values: Floats | None) -> NDArray[Any]:
        """For each block, the sum of a value over its series; with None, the length of the series."""
        return np.bincount(self.series, values)[self.series]

    def steps_apart(self, start: int, end: int) -> NDArray[Any]:
        """For each block, how many of the boxes round the blocks from `start` up to `end` do not hold it."""
        holds = (self.page.start <= start) & (self.page.end >= end)
        return np.asarray(np.count_nonzero(holds) - self.over_ancestors(holds))
