"""Searches the text that a model was given for a claim's words and numbers."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice

import numpy as np

from urlctx.context import numerals
from urlctx.context.arrays import Hashes, Mask, changes, ranges, sums
from urlctx.context.collection import Collection, Postings, rarity
from urlctx.context.excerpts import Selection
from urlctx.context.index import term_keys
from urlctx.context.stopwords import content_words
from urlctx.context.terms import find_terms
from urlctx.context.trace import Match, Trace

_MOST_UNITS_READ_FOR_A_NUMBER = 200
_LONGEST_TITLE = 200
# Rarity is judged as if there were this many more units, or every word of a tiny page would be common.
_UNSEEN_UNITS = 20
_DISCOUNT_IF_IN_EVERY_SOURCE = 0.3


class Evidence:
    """The given text of a collection. `volumes` counts the terms that are given of each source."""

    def __init__(self, collection: Collection, selection: Selection) -> None:
        self.collection = collection
        self.selection = selection
        self.volumes = sums(collection.sources, collection.sizes * selection.given, len(collection.documents))
        self._clipped = np.flatnonzero(selection.ends < collection.ends).tolist()
        self._values: dict[str, set[Decimal]] = {}

    def quote(self, unit: int) -> str:
        """What the model saw of `unit`."""
        return self.collection.text_of(unit)[: self.selection.ends[unit] - self.collection.starts[unit]]

    def traces(self, claims: list[list[str]]) -> Iterator[Trace]:
        """A trace for each claim, given as its clauses, from one search for all of them."""
        contents = iter(content_words([clause for claim in claims for clause in claim]))
        texts: list[str] = []
        for claim in claims:
            content = list(islice(contents, len(claim)))
            # A claim made of nothing but stop words can still be a quotation.
            texts += content if any(map(str.isalnum, "".join(content))) else claim
        found = find_terms(texts)
        owners = np.repeat(np.arange(len(claims)), [len(claim) for claim in claims])[found.owners]
        keys, key_numbers = np.unique(term_keys(found.hashes), return_inverse=True)
        postings = self._lookup(keys)
        counts = np.bincount(postings.terms, minlength=len(keys))
        firsts = np.cumsum(counts) - counts
        in_sources = self._by_source(postings, len(keys))
        in_titles = self._in_titles(keys)
        rarities = rarity(np.maximum(counts, 1), int(self.selection.given.sum()) + _UNSEEN_UNITS)
        spread = np.maximum(in_sources.sum(axis=0) - 1, 0) / len(in_sources)
        rarities *= 1 - _DISCOUNT_IF_IN_EVERY_SOURCE * spread

        numeric = found.numeric
        order = np.lexsort((key_numbers, owners))
        for repeated in np.split(order, owners[order].searchsorted(np.arange(1, len(claims)))):
            is_new = changes(key_numbers[repeated])
            own = repeated[is_new]
            terms = key_numbers[own]
            clause_numbers, rows = np.unique(found.owners[repeated], return_inverse=True)
            clauses = np.zeros((len(clause_numbers), len(own)), np.bool_)
            clauses[rows, np.cumsum(is_new) - 1] = True
            weights = found.weights[own] * rarities[terms]
            units = postings.units[ranges(firsts[terms], counts[terms])]
            yield Trace(
                collection=self.collection,
                words=float(found.weights[own].sum()),
                weights=weights / weights.sum(),
                numeric=numeric[own],
                postings=Postings(np.repeat(np.arange(len(terms)), counts[terms]), units),
                in_sources=in_sources[:, terms],
                in_titles=in_titles[:, terms],
                clauses=clauses & (clauses.sum(axis=0) == 1),
            )

    def has_number(self, readings: numerals.Readings, matches: Sequence[Match]) -> bool:
        """Whether a source of `matches` states the number anywhere in what was given of it."""
        for text in self._places(readings, matches):
            if text not in self._values:
                self._values[text] = numerals.values(text)
            if readings & self._values[text]:
                return True
        return False

    def _places(self, readings: numerals.Readings, matches: Sequence[Match]) -> Iterator[str]:
        yield from (self.quote(unit) for match in matches for unit in match.units)
        keys = _word_keys(numerals.clues(readings))
        for source in (match.source for match in matches):
            document = self.collection.documents[source]
            yield f"{document.title[:_LONGEST_TITLE]} | {document.metadata.date or ''}"
            units = self.collection.indexes[source].lookup(keys)[1] + self.collection.bounds[source]
            units = units[self.selection.given[units]][:_MOST_UNITS_READ_FOR_A_NUMBER]
            yield from map(self.quote, units.tolist())

    def _lookup(self, keys: Hashes) -> Postings:
        # "Serves 4" is also found where a source says "serves four".
        digits, spelled = _small_numbers()
        asked = np.isin(digits, keys)
        stands_for = np.concatenate([np.arange(len(keys)), keys.searchsorted(digits[asked])])
        keys = np.concatenate([keys, spelled[asked]])
        terms, units = self.collection.lookup(keys)
        given = self.selection.given[units]
        if self._clipped:
            seen = find_terms([self.quote(unit) for unit in self._clipped])
            for owner, unit in enumerate(self._clipped):
                here = np.flatnonzero(units == unit)
                given[here] = np.isin(keys[terms[here]], term_keys(seen.hashes[seen.owners == owner]))
        pairs = np.sort(stands_for[terms[given]] * self.collection.count + units[given], kind="stable")
        return Postings(*np.divmod(pairs[changes(pairs)], self.collection.count))

    def _by_source(self, postings: Postings, term_count: int) -> Mask:
        held = np.zeros((len(self.collection.documents), term_count), np.bool_)
        held[self.collection.sources[postings.units], postings.terms] = True
        return held

    def _in_titles(self, keys: Hashes) -> Mask:
        titles = find_terms([document.title[:_LONGEST_TITLE] for document in self.collection.documents])
        title_keys = term_keys(titles.hashes)
        shared = np.isin(title_keys, keys)
        held = np.zeros((len(self.collection.documents), len(keys)), np.bool_)
        held[titles.owners[shared], keys.searchsorted(title_keys[shared])] = True
        return held


def _word_keys(words: Sequence[str]) -> Hashes:
    terms = find_terms(words)
    # A word's first term is the whole of it; the rest are stems.
    return term_keys(terms.hashes[np.unique(terms.owners, return_index=True)[1]])


@cache
def _small_numbers() -> tuple[Hashes, Hashes]:
    """The keys of some numbers in digits, and of the same numbers in words."""
    return _word_keys([str(value) for value in numerals.SMALL.values()]), _word_keys(list(numerals.SMALL))
