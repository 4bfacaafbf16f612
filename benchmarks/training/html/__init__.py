"""Trains the model that chooses an HTML page's main content: `python -m benchmarks.training.html CORPORA`."""

import numpy as np

from benchmarks.training.html.examples import FOLDS, Example, fold_of
from benchmarks.training.html.lexicon import LexiconTrainer
from benchmarks.training.html.network import fit_network
from urlctx.extractors.html.features import features_of
from urlctx.extractors.html.lexicon import Lexicon
from urlctx.extractors.html.model import Model, feature_rows


class Trainer:
    """Trains on all the sites, or on all but one fold of them."""

    def __init__(self, examples: list[Example]) -> None:
        self._examples = examples
        self._folds = np.array([fold_of(example.host) for example in examples])
        self._lexicon_trainer = LexiconTrainer(examples)
        self._lexicons: dict[frozenset[int], Lexicon] = {}

    def model(self, without_fold: int | None = None) -> Model:
        """A model of which no part has seen the given fold."""
        unseen = set() if without_fold is None else {without_fold}
        examples, rows, names = [], [], []
        for fold in sorted(set(range(FOLDS)) - unseen):
            # The network must learn how far to trust a lexicon on sites that the lexicon has not seen.
            lexicon = self._lexicon({*unseen, fold})
            for index in np.flatnonzero(self._folds == fold):
                examples.append(example := self._examples[index])
                features = features_of(example.layout, lexicon)
                rows.append(feature_rows(features, example.layout.count))
                names = list(features)
        target = np.concatenate([example.target for example in examples])
        weight = np.concatenate([example.weight for example in examples])
        return Model(self._lexicon(unseen), fit_network(names, np.vstack(rows), target, weight))

    def _lexicon(self, unseen: set[int]) -> Lexicon:
        key = frozenset(unseen)
        if key not in self._lexicons:
            self._lexicons[key] = self._lexicon_trainer.fit(~np.isin(self._folds, list(unseen)))
        return self._lexicons[key]
