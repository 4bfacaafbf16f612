"""How much each unit bears on a question."""

import re

import numpy as np

from urlctx.context.arrays import Floats, Ints, changes, sums
from urlctx.context.collection import Collection, rarity
from urlctx.context.index import term_keys
from urlctx.context.layout import NO_UNIT, Kind
from urlctx.context.stopwords import content_words
from urlctx.context.terms import find_terms

_K1 = 0.9
_UNIT_LENGTH_EFFECT = 0.3
_PASSAGE_LENGTH_EFFECT = 0.6
_NEIGHBOUR_WEIGHT = 0.15
_HEADING_WEIGHT = 0.9
_HEADING_REACH_CHARACTERS = 1500
# A match is beyond chance when it is worth this many words that occur only once.
_CONVINCING_WORDS = 1.5
# A very long prompt asks its question at one end, and the rest is pasted material.
_QUESTION_END_CHARACTERS = 4000

# These words are a subject elsewhere, but here they only point at the sources or ask for a summary.
_ABOUT_THE_TASK = re.compile(
    r"""\b(?:these|those|both)(?:[ ](?:two|three|four|five|six|\d\d?))?
        (?:[ ](?:papers|reports|studies|products|items|posts|sites|websites|files|pdfs|docs|guides))?\b
    | \b(?:this|each)[ ](?:paper|report|study|product|item|post|site|website|file|doc|guide)\b
    | \b(?:the[ ])?(?:two|three|four|five)[ ](?:articles|pages|papers|reports|documents|pdfs|recipes)\b
    | \b(?:key|main)[ ](?:points|takeaways|ideas|differences|findings)\b | \bfindings\b
    | \bin[ ](?:one|two|three|five|\d+)[ ](?:sentences?|paragraphs?|words|bullets|bullet[ ]points)\b""",
    re.VERBOSE | re.IGNORECASE,
)
# A page answers these in units that the question does not name.
_IMPLIED = (
    (re.compile(r"\b(?:how long|times?|duration)\b", re.IGNORECASE), "minutes hours"),
    (re.compile(r"\b(?:how much|costs?|prices?|pricing)\b", re.IGNORECASE), "price cost $"),
    (
        re.compile(
            r"\b(?:preis|precio|preço|prix|prezz[oi]|цен[аыу]\b)|価格|値段|价格|價格|가격", re.IGNORECASE
        ),
        "$",
    ),
    (re.compile(r"\b(?:how hot|temperatures?)\b", re.IGNORECASE), "degrees"),
    (re.compile(r"\b(?:findings|conclusions?)\b", re.IGNORECASE), "abstract conclusion results"),
)
_IMPLIED_WEIGHT = 0.5


class Search:
    """One question's terms, and where they occur in a collection."""

    def __init__(self, collection: Collection, question: str) -> None:
        self._collection = collection
        if len(question) > 2 * _QUESTION_END_CHARACTERS:
            question = f"{question[:_QUESTION_END_CHARACTERS]} {question[-_QUESTION_END_CHARACTERS:]}"
        implied = [words for pattern, words in _IMPLIED if pattern.search(question)]
        asked = find_terms([*content_words([_ABOUT_THE_TASK.sub(" ", question)]), " ".join(implied)])
        keys, firsts = np.unique(term_keys(asked.hashes), return_index=True)
        self.postings = collection.lookup(keys)
        terms = self.postings.terms
        weights = asked.weights[firsts] * np.where(asked.owners[firsts], _IMPLIED_WEIGHT, 1)
        weights *= rarity(np.bincount(terms, minlength=len(keys)), collection.count)
        self._weights = weights[terms]
        self._convincing = min(weights.sum(), _CONVINCING_WORDS * np.log1p(collection.count))

    def scores(self, discounts: Floats | float = 1.0) -> Floats:
        """A score from 0 to 1 for each unit: BM25 of its own words, its paragraph's and its headings'.

        The best unit scores 1, unless even that one matches no more than chance might. `discounts` scale
        the postings.
        """
        collection = self._collection
        terms, units = self.postings
        if not len(units):
            return np.zeros(collection.count)
        weights = self._weights * discounts
        sizes = collection.sizes.astype(np.float64)
        own = sums(units, weights, collection.count) * _saturation(
            1, _length_norms(sizes, _UNIT_LENGTH_EFFECT)
        )

        passage_count = int(collection.passages[-1]) + 1
        passages = collection.passages[units]
        firsts = np.flatnonzero(changes(terms) | changes(passages))
        norms = _length_norms(sums(collection.passages, sizes, passage_count), _PASSAGE_LENGTH_EFFECT)[
            passages[firsts]
        ]
        saturated = weights[firsts] * _saturation(np.diff(firsts, append=len(terms)), norms)
        by_passage = sums(passages[firsts], saturated, passage_count)

        scores = (own + by_passage[collection.passages]) / 2
        scores += _NEIGHBOUR_WEIGHT * _best_neighbour(collection, own) + _HEADING_WEIGHT * _inherited(
            collection, own
        )
        scores[collection.kinds >= Kind.FENCE] = 0
        normalised: Floats = scores / max(scores.max(), self._convincing)
        return normalised


def _length_norms(sizes: Floats, strength: float) -> Floats:
    # Weighted by size, so that a page's many tiny units do not make every real sentence look long.
    typical = np.square(sizes).sum() / sizes.sum()
    norms: Floats = 1 - strength + strength * sizes / typical
    return norms


def _saturation(repeats: Ints | int, norms: Floats) -> Floats:
    return repeats * (_K1 + 1) / (repeats + _K1 * norms)


def _best_neighbour(collection: Collection, own: Floats) -> Floats:
    together = collection.sources[1:] == collection.sources[:-1]
    best = np.zeros(collection.count)
    best[1:] = own[:-1] * together
    best[:-1] = np.maximum(best[:-1], own[1:] * together)
    return best


def _inherited(collection: Collection, own: Floats) -> Floats:
    """What each unit gains from the headings and lead-ins above it, fading with distance."""
    gained = np.zeros(collection.count)
    # A table's header holds for every row alike, so it says little about which row to keep.
    own = np.where(collection.kinds == Kind.TABLE_HEADER, own / 4, own)
    units = np.flatnonzero(collection.parents != NO_UNIT)
    above = collection.parents[units]
    while len(units):
        distance = np.abs(collection.starts[units] - collection.ends[above])
        gained[units] = np.maximum(gained[units], own[above] / (1 + distance / _HEADING_REACH_CHARACTERS))
        above = collection.parents[above]
        units, above = units[above != NO_UNIT], above[above != NO_UNIT]
    return gained
