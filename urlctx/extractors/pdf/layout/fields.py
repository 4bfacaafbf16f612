"""Places the values of a form among the text of its page."""

import numpy as np

from urlctx.extractors.pdf.layout.lines import renumbered
from urlctx.extractors.pdf.model import Floats, Span
from urlctx.extractors.pdf.scripts import plain_letters


def with_fields(spans: list[Span], values: list[str], boxes: Floats) -> list[Span]:
    """Put each value into the drawing order next to the text that is most likely its label."""
    size = float(np.median([span.size for span in spans])) if spans else 10.0
    starts, ends, baselines = np.array([(s.start, s.end, s.baseline) for s in spans]).reshape(-1, 3).T
    # Sorted by label, then by height under the label, then along the line.
    ranked = [((span.order, 0.0, span.start), span) for span in spans]
    for value, (left, top, right, bottom) in zip(values, boxes.tolist(), strict=True):
        text = plain_letters(" ".join("".join(c if c.isprintable() else " " for c in value).split()))
        baseline = min((top + bottom) / 2, top + 1.5 * size) + 0.3 * size
        label, depth = 0, baseline
        if spans:
            sideways = np.maximum(np.maximum(left - ends, starts - right), 0)
            beside = (baselines > top) & (baselines < bottom + 0.3 * size)
            # A label stands beside its field, at any distance, or close above it; seldom under it.
            elsewhere = sideways + np.abs(top - baselines) + 4 * size * (baselines > top)
            label = int(np.where(beside, sideways / 10, elsewhere).argmin())
            baseline = spans[label].baseline if beside[label] else baseline
            depth = baseline - spans[label].baseline
        end = max(min(right, left + 0.5 * size * len(text)), left + 2)
        ranked.append(((label, depth, left), Span(text, left + 1, end, baseline, size, 0, 0)))
    return renumbered([span for _, span in sorted(ranked, key=lambda entry: entry[0]) if span.text])
