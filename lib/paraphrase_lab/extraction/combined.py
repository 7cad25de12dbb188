"""`measure="combined"`: logistic regression on the features, with order only where it helps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from paraphrase_lab.errors import InputError, TooSmall
from paraphrase_lab.extraction.features import (
    ALL_ORDER_FEATURES,
    FEATURES,
    MINILM_FEATURES,
    Documents,
    block_features,
)
from paraphrase_lab.extraction.folds import FOLDS, deal


@dataclass(frozen=True)
class Combined:
    """P(accepted) = 1 / (1 + exp(−bias − Σ weight × feature))."""

    weights: dict[str, float]
    bias: float

    @property
    def uses_order(self) -> bool:
        return any(name in self.weights for name in ALL_ORDER_FEATURES)

    def probability(self, features: pd.DataFrame) -> np.ndarray:
        """Return the probability that each row of `features` is a match."""
        return expit(sum((features[name].to_numpy() * w for name, w in self.weights.items()), self.bias))

    def against(self, a: Documents, b: Documents) -> np.ndarray:
        """Return the probability for each of a's sentences with each of b's."""
        odds = np.full((len(a.document), len(b.document)), float(self.bias))
        waiting = dict(self.weights)  # The features that a model does not weigh are never computed.
        for name, matrix in block_features(a, b):
            odds += waiting.pop(name, 0) * matrix
            if not waiting:
                return expit(odds)
        raise InputError(f"The model weighs {', '.join(waiting)}, which is no feature; use Extractor.train.")


def fit_combined(pairs: pd.DataFrame, accept: Sequence[str], features: Sequence[str] = FEATURES) -> Combined:
    """Return the logistic regression, with the order features only if they help on held-out folds."""
    truth = pairs.label.isin(accept).to_numpy()
    if truth.all() or not truth.any():
        raise TooSmall(
            "A combined model needs both accepted and other pairs to learn from; label more pairs."
        )
    folds = deal(pairs.topic if pairs.topic.nunique() >= FOLDS else pairs.text_a + pairs.text_b, FOLDS)

    def held_out_losses(names: list[str]) -> np.ndarray:
        table = pairs[names]
        chances = np.full(len(pairs), 0.5)
        for fold in np.unique(folds):
            held = folds == fold
            if len(set(truth[~held])) == 2:
                chances[held] = _fit(table[~held], truth[~held]).probability(table[held])
        return -np.log(np.maximum(np.where(truth, chances, 1 - chances), 1e-12))

    names = list(features)
    orderless = [name for name in features if name not in ALL_ORDER_FEATURES]
    if 0 < len(orderless) < len(names):
        gains = held_out_losses(orderless) - held_out_losses(names)
        if gains.mean() <= gains.std() / np.sqrt(len(gains)):  # A gain within one standard error may be luck.
            names = orderless
    return _fit(pairs[names], truth)


def _fit(table: pd.DataFrame, truth: np.ndarray) -> Combined:
    values = table.to_numpy(float)
    mean, spread = values.mean(axis=0), values.std(axis=0)
    spread[spread < 1e-9] = 1
    # MiniLM's features are much alike, so they need stronger regularisation.
    regularisation = 10 if table.columns.isin(MINILM_FEATURES).any() else 1
    model = LogisticRegression(C=1 / regularisation, solver="newton-cholesky").fit(
        (values - mean) / spread, truth
    )
    weights = (model.coef_[0] / spread).round(6)  # The last digits depend on the number of threads.
    bias = round(float(model.intercept_[0] - (weights * mean).sum()), 6)
    return Combined(dict(zip(table.columns, weights.tolist(), strict=True)), bias)
