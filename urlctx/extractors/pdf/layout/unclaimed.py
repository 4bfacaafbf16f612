"""Looks up the text inside a box."""

from bisect import bisect
from operator import attrgetter

from urlctx.extractors.pdf.model import Span


class Unclaimed:
    """The spans that no table has taken yet."""

    def __init__(self, spans: list[Span]) -> None:
        self._spans = sorted(spans, key=attrgetter("middle"))
        self._middles = [span.middle for span in self._spans]
        self._taken: set[int] = set()

    def within(self, start: float, end: float, top: float, bottom: float) -> list[Span]:
        """Those between two heights that reach into a stretch of the line."""
        band = self._spans[bisect(self._middles, top) : bisect(self._middles, bottom)]
        return [span for span in self.among(band) if span.end > start and span.start < end]

    def among(self, spans: list[Span]) -> list[Span]:
        """Those of `spans` that are still free."""
        return [span for span in spans if span.order not in self._taken]

    def claim(self, spans: list[Span]) -> None:
        """Note that a table has taken these."""
        self._taken.update(span.order for span in spans)
