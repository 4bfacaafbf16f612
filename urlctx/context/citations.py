"""Ties each sentence of an answer to the sources that it draws on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from urlctx.context.arrays import Mask
from urlctx.context.claims import BULLET, Claim, find_claims
from urlctx.context.evidence import Evidence
from urlctx.context.numerals import numerals
from urlctx.context.trace import Match, Trace
from urlctx.document import Document, Result

# Chance covers less of a long claim than of a short one, so these shares are for a claim of one word,
# and are divided by the square root of a claim's length.
_NEEDED = 0.95
_NEEDED_OF_ANOTHER_SOURCE = 0.65
_NEEDED_OF_A_COMPARED_SOURCE = 0.42

_NEEDED_BOUNDS = (0.2, 0.7)
_USUAL_VOLUME = 4000
_USUAL_SOURCES = 5
_FEWEST_WORDS = 1.5
_LIST_ITEM_CHARACTERS = 50
_NAMED_BONUS = 1.25

# A clause is open until this share of it is held, and goes to a source that holds this much more of it.
_CLAUSE_HELD = 0.4
_CLAUSE_GAIN = 0.35
_FEWEST_CLAUSE_WORDS = 2.5
_SHORT_COMPARISON_WORDS = 10
_NEEDED_OF_A_COMPARISON = 0.45
_NON_LATIN_LETTER = re.compile(r"[^\W\d\0-\u036f\u1e00-\u1eff]")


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
    for claim, trace in zip(claims, evidence.traces([claim.clauses for claim in claims]), strict=True):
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
    if _compares_figures_abroad(claim, trace):
        trace = replace(trace, weights=trace.numeric / trace.numeric.sum())
    rivals = _rivals(trace, named)
    names_its_source = claim.written.endswith((":", "**")) and trace.in_titles[rivals[0].source].all()
    if claim.is_label or names_its_source:
        return [match for match in rivals if _repeats(claim, evidence.quote(match.units[0]))]
    if trace.words < _FEWEST_WORDS:
        if quoting := [match for match in rivals if _says_just_this(claim, trace, match, evidence)]:
            return quoting
        if not claim.compares:
            return []

    matches = _equals(claim, trace, rivals, named)
    needed = _needed_share(trace.words, matches[0], evidence)
    others = _clause_sources(claim, trace, matches, evidence)
    complements = _complements(claim, trace, matches + others)
    matches += others + complements
    if others and _is_short_comparison(claim, trace):
        needed = min(needed, _NEEDED_OF_A_COMPARISON)
    elif others or complements:
        needed *= 1.25
    if trace.share(*matches) < needed:
        return []
    return matches if all(evidence.has_number(number, matches) for number in numerals(claim.text)) else []


def _needed_share(words: float, best: Match, evidence: Evidence) -> float:
    """The more text there is to search, the more of a claim is found in it by chance."""
    volume = min(max(evidence.volumes[best.source] / _USUAL_VOLUME, 0.5), 10)
    crowd = max(len(evidence.volumes) / _USUAL_SOURCES, 1)
    least, most = _NEEDED_BOUNDS
    return float(min(max(_NEEDED / words**0.5, least) * (volume * crowd) ** 0.1, most))


def _rivals(trace: Trace, named: Mask) -> list[Match]:
    """The sources that might be the claim's main one, best first. The answer's own markers tip the scale."""
    everything = np.ones(len(trace.weights), np.bool_)
    bonus = np.where(named, _NAMED_BONUS, 1)
    promise = trace.best_by_source(everything) * bonus
    ranked = np.argsort(-promise, kind="stable").tolist()
    matches = [
        trace.match(source, everything)
        for place, source in enumerate(ranked)
        if promise[source] >= promise[ranked[0]] * (0.6 if place < 3 else 0.95)
    ]
    return sorted(
        matches, key=lambda match: -trace.share(match) * bonus[match.source] - promise[match.source]
    )


def _equals(claim: Claim, trace: Trace, rivals: Sequence[Match], named: Mask) -> list[Match]:
    """The best source, and those that say the same about as well: "both use garlic"."""
    best = rivals[0]
    bar = trace.weights[best.quoted].sum() * (0.8 if claim.compares else 0.95)
    return [
        match
        for match in rivals
        if trace.weights[match.quoted & best.quoted].sum() >= bar
        and named[match.source] >= named[best.source]
    ]


def _clause_sources(claim: Claim, trace: Trace, matches: Sequence[Match], evidence: Evidence) -> list[Match]:
    """Further sources, each of which holds whole clauses that the others do not."""
    found = list(matches)
    sizes = trace.clauses @ trace.weights
    wording = trace.weights * ~trace.numeric
    # Elsewhere, another source might have a clause of a word or two by chance.
    fewest = 0 if _is_short_comparison(claim, trace) else _FEWEST_CLAUSE_WORDS
    while (lacking := (before := trace.clauses @ trace.held(*found)) < _CLAUSE_HELD * sizes).any():
        wanted = lacking @ trace.clauses
        promise = trace.best_by_source(wanted)
        promise[[match.source for match in found]] = 0
        if not promise.any():
            break
        match = trace.match(int(promise.argmax()), wanted)
        held = trace.clauses @ trace.held(match)
        gained = lacking & (held > before + _CLAUSE_GAIN * sizes)
        words = trace.words * sizes[gained].sum()
        # A figure must stand beside some word of the claim, or any page that had it would do.
        if words <= fewest or (wording.any() and not wording @ match.quoted):
            break
        if held[gained].sum() < sizes[gained].sum() * _needed_share(words, match, evidence):
            break
        found.append(match)
    return found[len(matches) :]


def _is_short_comparison(claim: Claim, trace: Trace) -> bool:
    return claim.compares and trace.words <= _SHORT_COMPARISON_WORDS


def _compares_figures_abroad(claim: Claim, trace: Trace) -> bool:
    """In another script than its sources', "the first 80, the second 45" has only its figures to match."""
    return bool(
        len(claim.named) > 1
        and trace.numeric.sum() > 1
        and not trace.in_sources[:, ~trace.numeric].any()
        and _NON_LATIN_LETTER.search(claim.text)
    )


def _complements(claim: Claim, trace: Trace, matches: Sequence[Match]) -> list[Match]:
    """Further sources, each with a unit that holds a real part of the claim which the others lack."""
    needed = (
        _NEEDED_OF_A_COMPARED_SOURCE if claim.compares else _NEEDED_OF_ANOTHER_SOURCE
    ) / trace.words**0.5
    found = list(matches)
    while len(found) < len(trace.in_sources):
        cited = [match.source for match in found]
        missing = ~np.logical_or.reduce([match.quoted for match in found])
        # A word that a cited source has elsewhere may well have come from there.
        wanted = missing * np.where(trace.in_sources[cited].any(axis=0), 0.5, 1)
        if trace.weights @ wanted < needed:
            break
        promise = trace.best_by_source(wanted)
        promise += (promise > 0) * (trace.in_titles @ (trace.weights * wanted))
        promise[cited] = 0
        if promise.max() < needed / 2:
            break
        match = trace.match(int(promise.argmax()), missing)
        # In a comparison the part may also be spread over the items of a list.
        spread = 0.7 * trace.weights @ (wanted * match.nearby) if claim.compares else 0
        if max(promise.max(), spread) < needed:
            break
        # A number alone does not make a source, or any page that had it would excuse a wrong figure.
        if not (match.quoted & ~trace.numeric & (missing | claim.compares)).any():
            break
        found.append(match)
    return found[len(matches) :]


def _says_just_this(claim: Claim, trace: Trace, match: Match, evidence: Evidence) -> bool:
    """A lone word turns up in much by chance, so its quote must say little else."""
    quote = evidence.quote(match.units[0])
    holds_word = match.quoted.all() and not trace.numeric.any()
    return _repeats(claim, quote) or bool(
        holds_word and (claim.compares or len(quote) <= _LIST_ITEM_CHARACTERS)
    )


def _repeats(claim: Claim, quote: str) -> bool:
    return _bare(BULLET.sub("", quote, count=1)) in (_bare(claim.text), _bare(claim.written))


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
