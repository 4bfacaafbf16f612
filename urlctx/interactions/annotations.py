"""Citations as Gemini's annotations, whose offsets count UTF-8 bytes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from urlctx.interactions.steps import UrlCitation

if TYPE_CHECKING:
    from urlctx.context import Citation


def annotate(answer: str, citations: Sequence["Citation"]) -> list[UrlCitation]:
    """One annotation for each citation of `answer`."""
    in_bytes = {0: 0}
    offsets = sorted({0, *(offset for citation in citations for offset in (citation.start, citation.end))})
    for start, end in pairwise(offsets):
        in_bytes[end] = in_bytes[start] + len(answer[start:end].encode())
    return [
        UrlCitation(
            url=citation.url,
            title=citation.title,
            start_index=in_bytes[citation.start],
            end_index=in_bytes[citation.end],
            start_char=citation.start,
            end_char=citation.end,
            cited_text=answer[citation.start : citation.end],
            quote=citation.quote,
            page=citation.page,
        )
        for citation in citations
    ]
