"""Ties each sentence of an answer to the sources that it draws on."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from urlctx.context.arrays import Mask
from urlctx.context.claims import BULLET, Claim, find_claims
from urlctx.context.evidence import Evidence, Match, Trace
from urlctx.context.numerals import numerals
from urlctx.document import Document, Result

NEED = 1.0
POWER = 0.5
ADD = 0.6
KNOWN = 0.5
ADD_CMP = 0.4
_FEWEST_WORDS = 1.5
_RIVALRY = 0.6


class Citation(msgspec.Struct, frozen=True, kw_only=True):
    """Ties `answer[start:end]` to `quote`, which is verbatim from the document at `url`.

    `page` is the PDF page of the quote. A citation locates a source; it does not prove the claim.
    """

    url: str
    title: str
    start: int
    end: int
    quote: str
    page: int | None = None


def cite(answer: str, results: Sequence[Result], evidence: Evidence) -> list[Citation]:
    """The citations for `answer`, in its order; a sentence's best source and best quote come first."""
    claims = find_claims(answer, [result.url for result in results])
    if not claims:
        return []
    collection = evidence.collection
    numbers = [number for number, result in enumerate(results, 1) if isinstance(result, Document)]
    citations = []
    for claim, trace in zip(claims, evidence.traces([claim.text for claim in claims]), strict=True):
        named = np.array([number in claim.named for number in numbers])
        for match in _support(claim, trace, named, evidence):
            document, index = collection.documents[match.source], collection.indexes[match.source]
            citations += [
                Citation(
                    url=document.url,
                    title=document.title,
                    start=claim.start,
                    end=claim.end,
                    quote=evidence.quote(unit),
                    page=index.page(unit - collection.bounds[match.source]),
                )
                for unit in match.units
            ]
    return citations


def _support(claim: Claim, trace: Trace, named: Mask, evidence: Evidence) -> list[Match]:
    """The sources to cite for `claim`: none unless together they hold enough of it, and all its numbers."""
    if not len(trace.postings.units):
        return []
    rivals = _rivals(trace, named)
    if claim.is_label or trace.words < _FEWEST_WORDS:
        return [match for match in rivals if _repeats(claim, evidence.quote(match.units[0]))]

    matches = [*_equals(claim, trace, rivals, named)]
    matches += _complements(claim, trace, matches)
    share = trace.weights[_covered(matches)].sum()
    if share < _needed_share(trace.words) * (1 + 0.25 * (len(matches) > 1)) and share < 0.9:
        return []
    return matches if all(evidence.has_number(number, matches) for number in numerals(claim.text)) else []


def _needed_share(words: float) -> float:
    """Chance covers more of a short claim than of a long one."""
    return float(np.clip(NEED * words**-POWER, 0.22, 0.7))


def _rivals(trace: Trace, named: Mask) -> list[Match]:
    """The sources that might be the claim's main one, best first. The answer's own markers tip the scale."""
    everything = np.ones(len(trace.weights), np.bool_)
    bonus = 1 + 0.25 * named
    promise = trace.likeliest_sources(everything) * bonus
    sources = [source for source in np.argsort(-promise, kind="stable").tolist() if promise[source] > 0]
    best = promise.max()
    matches = [
        trace.match(source, everything)
        for place, source in enumerate(sources)
        if promise[source] >= best * (_RIVALRY if place < 3 else 0.95)
    ]
    return sorted(
        matches, key=lambda m: -(trace.weights[m.covered].sum() * bonus[m.source] + promise[m.source])
    )


def _equals(claim: Claim, trace: Trace, rivals: Sequence[Match], named: Mask) -> Iterator[Match]:
    """The best source, and those that say the same as well as it does: "both use garlic"."""
    best, *others = rivals
    yield best
    bar = trace.weights[best.covered].sum() * (0.8 if claim.compares else 0.95)
    for other in others:
        if (
            trace.weights[other.covered & best.covered].sum() >= bar
            and named[other.source] >= named[best.source]
        ):
            yield other


def _complements(claim: Claim, trace: Trace, matches: Sequence[Match]) -> list[Match]:
    """Further sources, each holding a real part of the claim that the others lack."""
    added: list[Match] = []
    least = (ADD_CMP if claim.compares else ADD) / trace.words**0.5
    while True:
        missing = ~_covered([*matches, *added])
        if trace.weights[missing].sum() < least:
            return added
        cited = [match.source for match in (*matches, *added)]
        promise = trace.likeliest_sources(missing * np.where(trace.found_in(cited), KNOWN, 1))
        promise[cited] = 0
        if promise.max() < least:
            return added
        added.append(trace.match(int(promise.argmax()), missing))


def _covered(matches: Sequence[Match]) -> Mask:
    covered: Mask = np.logical_or.reduce([match.covered for match in matches])
    return covered


def _repeats(claim: Claim, quote: str) -> bool:
    """Whether a heading or a word or two is all that `quote` says, which is the only safe match for it."""
    return _bare(claim.text) == _bare(BULLET.sub("", quote, count=1))


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
