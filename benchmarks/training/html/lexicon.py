"""Fits the linear part of the model: a weight for each word, by where it stands."""

from collections import defaultdict

import numpy as np
from scipy import optimize, sparse, special
from scipy.sparse.linalg import lsqr

from benchmarks.training.html.examples import Example
from urlctx.extractors.html.lexicon import PAGE_KINDS, Lexicon, blend_of, distinct_rows, plain_signs
from urlctx.extractors.html.survey import Survey
from urlctx.extractors.html.words import SLOT_BITS, Words

# A word must be used by this many sites to get a weight, so none can stand for a single site.
MIN_SITES = 4
PENALTIES = {"ancestor": 0.6, "own": 0.6, "hint": 0.4, "text": 0.3, "heading": 1.2, "signs": 0.01}
KIND_DAMPING = 0.8
ITERATIONS = 50


class LexiconTrainer:
    """Lays the examples out as sparse matrices once, then fits any subset of them."""

    def __init__(self, examples: list[Example]) -> None:
        pages = [example.layout.page for example in examples]
        self.kinds = np.array([example.kind or "article" for example in examples])
        self.target = np.concatenate([example.target for example in examples])
        self.weight = np.concatenate([example.weight for example in examples])
        self.owner = np.repeat(np.arange(len(pages)), [len(page.size) for page in pages])

        places = ("label_words", "hint_words", "text_words", "head_words")
        common = {place: _common_slots(examples, place) for place in places}
        vocabulary = np.unique(np.concatenate(list(common.values())))
        self.rows = np.zeros(1 << SLOT_BITS, np.uint16)
        self.rows[vocabulary] = np.arange(1, len(vocabulary) + 1)
        self.size = len(vocabulary) + 1
        self.known = {place: self.rows[slots] for place, slots in common.items()}

        labels, hints, texts = (self._bags(pages, place) for place in places[:3])
        ancestors = sparse.block_diag([_ancestor_labels(page) for page in pages], "csr")
        own = _pickers([(page.label[page.box], len(page.label_words.counts)) for page in pages])
        heading = _pickers([(example.layout.heading, example.layout.count) for example in examples])
        same = sparse.identity(len(self.target), np.float32, "csr")
        # Each term of a block's score is: the strings that bear on it, times their words, times weights.
        self.terms = {
            "ancestor": (ancestors, labels, "label_words"),
            "own": (own, labels, "label_words"),
            "hint": (same, hints, "hint_words"),
            "text": (same, texts, "text_words"),
            "heading": (heading, texts, "text_words"),
            "signs": (same, np.hstack([plain_signs(page) for page in pages]).T.astype(np.float32), ""),
        }
        self.page_bags = sparse.hstack(
            [self._sets(pages, "head_words"), self._sets(pages, "label_words")], "csr"
        )

    def _bags(self, pages: list[Survey], place: str) -> sparse.csr_array:
        """A row for each string of each page, a column for each word that is common in that place."""

        def bag(words: Words) -> sparse.csr_array:
            values = words.scale().astype(np.float32)[words.owners]
            return sparse.csr_array(
                (values, (words.owners, self.rows[words.slots])), (len(words.counts), self.size)
            )

        return sparse.vstack([bag(getattr(page, place)) for page in pages], "csr")[:, self.known[place]]

    def _sets(self, pages: list[Survey], place: str) -> sparse.csr_array:
        rows = [distinct_rows(self.rows, getattr(page, place), self.size) for page in pages]
        values = np.concatenate([np.full(len(row), len(row) ** -0.5) for row in rows])
        sets = sparse.csr_array(
            (values, np.concatenate(rows), np.cumsum([0, *map(len, rows)])), (len(rows), self.size)
        )
        return sets @ sparse.diags_array(np.isin(np.arange(self.size), [0, *self.known[place]]) * 1.0)

    def fit(self, included: np.ndarray) -> Lexicon:
        """The lexicon learned from the examples that `included` marks."""
        bags, kinds = self.page_bags[included], self.kinds[included]
        kind_weights = np.array([lsqr(bags, kinds == kind, damp=KIND_DAMPING)[0] for kind in PAGE_KINDS]).T
        blend = np.array([blend_of(row) for row in self.page_bags @ kind_weights])
        tables = self._fit_words(included[self.owner], blend[self.owner])
        for name, (_, _, place) in self.terms.items():
            if place:
                known, tables[name] = tables[name], np.zeros((self.size, blend.shape[1]), np.float32)
                tables[name][self.known[place]] = known
        head_kinds, markup_kinds = np.split(kind_weights.astype(np.float32), 2)
        return Lexicon(self.rows, **tables, head_kinds=head_kinds, markup_kinds=markup_kinds)

    def _fit_words(self, included: np.ndarray, blend: np.ndarray) -> dict[str, np.ndarray]:
        """Logistic regression with an L2 penalty."""
        terms = [(strings[included], bag) for strings, bag, _ in self.terms.values()]
        target, weight, blend = self.target[included], self.weight[included], blend[included]
        sizes = [bag.shape[1] for _, bag in terms]
        penalty = np.repeat(list(PENALTIES.values()), sizes).repeat(blend.shape[1])

        def tables(values: np.ndarray) -> list[np.ndarray]:
            return np.split(values.astype(np.float32).reshape(-1, blend.shape[1]), np.cumsum(sizes)[:-1])

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            scores = sum(
                strings @ (bag @ table) for (strings, bag), table in zip(terms, tables(values), strict=True)
            )
            score = np.einsum("ij,ij->i", scores, blend)
            error = (weight * (special.expit(score) - target)).astype(np.float32)[:, None] * blend
            slopes = np.concatenate([bag.T @ (strings.T @ error) for strings, bag in terms]).ravel()
            cost = weight @ (np.logaddexp(0, score) - target * score) + penalty @ values**2 / 2
            return cost, slopes + penalty * values

        start = np.zeros(len(penalty))
        found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
        return dict(zip(self.terms, tables(found.x), strict=True))


def _common_slots(examples: list[Example], place: str) -> np.ndarray:
    by_host = defaultdict(list)
    for example in examples:
        by_host[example.host].append(getattr(example.layout.page, place).slots)
    sites = np.bincount(np.concatenate([np.unique(np.concatenate(slots)) for slots in by_host.values()]))
    return np.flatnonzero(sites >= MIN_SITES)


def _pickers(pages: list[tuple[np.ndarray, int]]) -> sparse.csr_array:
    """A matrix that picks one string for each block, given each page's choices and number of strings."""
    offsets = np.cumsum([0, *(count for _, count in pages)])
    columns = np.concatenate([choices + offset for (choices, _), offset in zip(pages, offsets, strict=False)])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, np.arange(len(columns) + 1)), (len(columns), offsets[-1]))


def _ancestor_labels(page: Survey) -> sparse.csr_array:
    """For each block, the labels of the boxes that hold it, other than the body's."""
    lengths = (page.end - page.start) * (page.label > 0)
    blocks = np.arange(lengths.sum()) + np.repeat(page.start - lengths.cumsum() + lengths, lengths)
    shape = (len(page.size), len(page.label_words.counts))
    return sparse.csr_array((np.ones(len(blocks), np.float32), (blocks, page.label.repeat(lengths))), shape)
