"""Thresholds from development pairs, and F1 and accuracy on test pairs (Wang §3.4)."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.extraction.structure import GRID, StructureModel
from paraphrase_lab.text.digest import sentence_digest

LABELS = ("paraphrase", "related", "unrelated")
TEST_SETS = {"T1": LABELS[:2], "T2": LABELS[:1]}
FOLDS = 5
DEVELOPMENT = -1  # The fold of a pair that is only ever learned from.
# Given the labelled pairs and which of them it may learn from, a system scores them all.
System = Callable[[pd.DataFrame, np.ndarray], np.ndarray]


def assign_folds(pairs: pd.DataFrame) -> np.ndarray:
    """The labels' own halves; else five folds by topic; else, with few topics, halves with like labels."""
    halves = pairs.get("half", pd.Series(dtype=str))
    if "test" in set(halves):  # Where only one half is marked, the rest are the other.
        return np.where(halves == "test", 0, DEVELOPMENT)
    if "development" in set(halves):
        return np.where(halves == "development", DEVELOPMENT, 0)
    if pairs.topic.nunique() >= FOLDS:
        return deal(pairs.topic, FOLDS)
    turns = (pairs.text_a + pairs.text_b).groupby(pairs.label).transform(deal, 2)
    return np.where(turns == 1, 0, DEVELOPMENT)


def deal(names: pd.Series, hands: int) -> np.ndarray:
    """Deal the distinct names out in turn, in an order that looks random and depends on the names alone."""
    return pd.factorize(names.astype(str).map(sentence_digest), sort=True)[0] % hands


def best_threshold(scores: ArrayLike, truth: ArrayLike) -> float:
    """The cut with the best F1, half-way between the last score accepted and the first refused."""
    values, where = np.unique(scores, return_inverse=True)
    right, accepted = (
        np.bincount(where, weights)[::-1].cumsum()[::-1] for weights in (np.asarray(truth), None)
    )
    if not np.any(truth):
        raise TooSmall(
            "No development pair has an accepted label, so no threshold is best; label more pairs."
        )
    f1 = 2 * right / (accepted + right[0])
    best = np.flatnonzero(f1 == f1.max())[-1]
    return float(values[best] + values[max(best - 1, 0)]) / 2


def fit_curve(pairs: pd.DataFrame, bandwidth: float) -> StructureModel:
    """Wang's 78 samples of 200 must include the related pairs, so ours do too, whatever is accepted."""
    distances = pairs.distance[pairs.label.isin(TEST_SETS["T1"])]
    if distances.empty:
        raise TooSmall(
            "No development pair is a paraphrase or related, so there is no curve; label more pairs."
        )
    return StructureModel(distances, bandwidth=bandwidth)


def distance_from_chance(curve: StructureModel) -> float:
    """The share of ψ's area that would have to move to give the curve of random positions, from 0 to 1.

    Chance is smoothed with the same kernel, so that it loses the same area below zero.
    """
    middles = (np.arange(200) + 0.5) / 200
    chance = StructureModel(1 - np.sqrt(middles), bandwidth=curve.bandwidth)  # The quantiles of 2 (1 − RD)
    ours, theirs = curve.density(GRID), chance.density(GRID)
    return float(np.abs(ours / ours.sum() - theirs / theirs.sum()).sum() / 2)


def equation_2(measure: str, structure: str = "density", bandwidth: float = 0.1) -> System:
    """The system that multiplies the column `measure` by the curve's weight."""

    def system(pairs: pd.DataFrame, known: np.ndarray) -> np.ndarray:
        return pairs[measure].to_numpy() * fit_curve(pairs[known], bandwidth).weight(
            pairs.distance, structure
        )

    return system


def cross_fit(pairs: pd.DataFrame, system: System, test_set: str = "T1") -> pd.DataFrame:
    """`truth`, `score` and `predicted` of each test pair, by a system and threshold blind to its fold."""
    truth, folds = pairs.label.isin(TEST_SETS[test_set]).to_numpy(), pairs.fold.to_numpy()
    tested = folds != DEVELOPMENT
    if not truth[tested].any():
        raise TooSmall(f"No test pair counts as a match in {test_set}, so there is no F1; label more pairs.")
    if truth[tested].all():
        raise TooSmall(
            f"Every test pair is a match in {test_set}, so none can be refused; label unrelated ones."
        )
    score, predicted = np.zeros(len(pairs)), np.zeros(len(pairs), bool)
    for fold in np.unique(folds[tested]):
        known = folds != fold
        scores = system(pairs, known)
        score[~known] = scores[~known]
        predicted[~known] = scores[~known] >= best_threshold(scores[known], truth[known])
    return pd.DataFrame({"truth": truth, "score": score, "predicted": predicted}, pairs.index)[tested]


def learnable(pairs: pd.DataFrame) -> pd.DataFrame:
    """What a final model may learn from: the development half, or with folds by topic, every pair."""
    development = pairs[pairs.fold == DEVELOPMENT]
    return development if len(development) else pairs


def independent_units(pairs: pd.DataFrame) -> pd.Series:
    """What a bootstrap should redraw: topics or, with under five, each pair's first document."""
    return pairs.topic if pairs.topic.nunique() >= FOLDS else pairs.document_a
