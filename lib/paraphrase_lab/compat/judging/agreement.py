"""How far judges agree (Wang §3.3), and what stands when they do not."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from paraphrase_lab.errors import require_choice
from paraphrase_lab.judging.scales import SCALES
from paraphrase_lab.judging.store import is_settlement, known_spelling, one_spelling, without_overruled

RESAMPLES = 1000


class Kappa(NamedTuple):
    value: float
    low: float
    high: float
    n: int


def _by_judge(judgements: pd.DataFrame) -> pd.DataFrame:
    return (
        one_spelling(judgements).pivot(index="key", columns="judge", values="value").rename_axis(columns=None)
    )


def _kappa_of_ranks(ranks: np.ndarray, cost: np.ndarray) -> float:
    """1 − observed / chance disagreement, where answering i and j to one key counts as `cost[i, j]`."""
    table = np.bincount(ranks[:, 0] * len(cost) + ranks[:, 1], minlength=cost.size).reshape(cost.shape)
    chance = table.sum(axis=1) @ cost @ table.sum(axis=0)
    return float(1 - len(ranks) * (cost * table).sum() / chance) if chance else np.nan


def kappa(judgements: pd.DataFrame, first: str, second: str, *, weights: str | None = None) -> Kappa:
    """Cohen's (observed − chance agreement) / (1 − chance agreement) over the keys that both judged.

    `weights` is None, "linear" or "quadratic". NaN if the judges share no key or used one value only.
    """
    if weights is not None:
        require_choice("weights", weights, ("linear", "quadratic"))
    table = _by_judge(judgements)
    first, second = (known_spelling(str(judge), table.columns) for judge in (first, second))
    for name, judge in (("first", first), ("second", second)):
        require_choice(name, judge, list(table.columns))
    both = table[[first, second]].dropna().astype(str).to_numpy()
    # Weights measure distance along the whole scale, the grades that nobody gave included.
    used = set(both.ravel())
    values = next((list(scale.values) for scale in SCALES if used <= set(scale.values)), sorted(used))
    ranks = pd.Index(values).get_indexer(both.ravel()).reshape(-1, 2)
    gap = abs(np.subtract.outer(np.arange(len(values)), np.arange(len(values))))
    cost = {None: np.sign(gap), "linear": gap, "quadratic": gap**2}[weights]

    random, n = np.random.default_rng(0), len(ranks)
    redrawn = [_kappa_of_ranks(ranks[random.integers(n, size=n)], cost) for _ in range(RESAMPLES) if n > 1]
    low, high = np.percentile([each for each in redrawn if np.isfinite(each)] or [np.nan], [2.5, 97.5])
    return Kappa(_kappa_of_ranks(ranks, cost), float(low), float(high), n)


def agreement(judgements: pd.DataFrame, *, weights: str | None = None) -> pd.DataFrame:
    """A row per pair of judges. Settlements are not independent of the judges, so they are left out."""
    judgements = one_spelling(judgements)
    judges = sorted(set(judgements.loc[~is_settlement(judgements), "judge"]))
    rows = [(*pair, *kappa(judgements, *pair, weights=weights)) for pair in combinations(judges, 2)]
    return pd.DataFrame(rows, columns=["first", "second", "kappa", "low", "high", "n"])


def settle(judgements: pd.DataFrame) -> pd.Series:
    """Key to value: a settlement, else a strict majority. A key in open conflict is left out."""
    votes = without_overruled(one_spelling(judgements))
    support = votes.groupby(["key", "value"])["judge"].transform("size")
    winners = votes[2 * support > votes.groupby("key")["judge"].transform("size")]
    return winners.drop_duplicates("key").set_index("key")["value"].sort_index()


def conflicts(judgements: pd.DataFrame) -> pd.DataFrame:
    """The keys on which judges differ: a column per judge, and `settled`, missing while it is open."""
    table = _by_judge(judgements[~is_settlement(judgements)])
    table = table[table.nunique(axis="columns") > 1]
    return table.assign(settled=settle(judgements).reindex(table.index))
