"""Table 1's means and tests (Finch §7), and 95% intervals. What a sample cannot support is NaN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.judging.scales import ADEQUACY
from paraphrase_lab.judging.store import keys, without_overruled

# The items that a judge skips may be the hard ones, so a mean of too few would mislead.
LEAST_GRADED = 0.95


class Comparison(NamedTuple):
    difference: float = np.nan  # first minus second
    low: float = np.nan
    high: float = np.nan
    t: float = np.nan
    p: float = np.nan
    rank_p: float = np.nan


def _grades_by_system(items: pd.DataFrame, judgements: pd.DataFrame) -> dict[str, pd.Series]:
    """Each item's mean grade over its judges, NaN where it has none."""
    votes = without_overruled(judgements)
    grades = keys(items, ADEQUACY).map(votes["value"].astype(float).groupby(votes["key"]).mean())
    return dict(list(grades.astype(float).groupby(items["system"].to_numpy(), sort=False)))


def _usable(grades: pd.Series) -> pd.Series:
    return grades.dropna() if grades.notna().mean() >= LEAST_GRADED else grades.iloc[:0]


def summarise_grades(items: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    """Indexed by system: items graded and in total, and the grades' mean, deviation and t interval."""
    rows = []
    for system, grades in _grades_by_system(items, judgements).items():
        usable = _usable(grades)
        mean, margin = usable.mean(), stats.t.ppf(0.975, len(usable) - 1) * usable.sem()
        rows.append((system, grades.count(), len(grades), mean, usable.std(), mean - margin, mean + margin))
    columns = ["system", "graded", "total", "mean", "sd", "low", "high"]
    return pd.DataFrame(rows, columns=columns).set_index("system")


def compare_grades(
    items: pd.DataFrame, judgements: pd.DataFrame, first_system: str, second_system: str
) -> Comparison:
    """Student's unpaired t-test, and the Mann-Whitney test, which needs only the grades' order. Two-sided."""
    grades = _grades_by_system(items, judgements)
    require_choice("first_system", first_system, grades)
    require_choice("second_system", second_system, grades)
    first, second = _usable(grades[first_system]), _usable(grades[second_system])
    difference = float(first.mean() - second.mean())
    if min(len(first), len(second)) < 2:
        return Comparison(difference)
    all_tied = len({*first, *second}) == 1
    rank_p = 1.0 if all_tied else float(stats.mannwhitneyu(first, second).pvalue)
    if first.nunique() == second.nunique() == 1:
        return Comparison(difference, rank_p=rank_p)
    # `ttest_ind` warns when one system's grades are all equal, as a reference's may well be.
    freedom = len(first) + len(second) - 2
    pooled = ((len(first) - 1) * first.var() + (len(second) - 1) * second.var()) / freedom
    error = np.sqrt(pooled * (1 / len(first) + 1 / len(second)))
    low, high = stats.t.interval(0.95, freedom, difference, error)
    t = float(difference / error)
    return Comparison(difference, float(low), float(high), t, float(2 * stats.t.sf(abs(t), freedom)), rank_p)


def t_from_table(mean1: float, sd1: float, mean2: float, sd2: float, n: int) -> float:
    """t = (mean1 − mean2) / √((sd1² + sd2²) / n), for two samples of n each."""
    if n < 2 or sd1 == sd2 == 0:
        return np.nan
    return float(stats.ttest_ind_from_stats(mean1, sd1, n, mean2, sd2, n).statistic)


def bootstrap_interval(
    statistic: Callable[..., float],
    *arrays: ArrayLike,
    seed: int = 0,
    resamples: int = 1000,
    clusters: ArrayLike | None = None,
) -> tuple[float, float]:
    """The percentile interval of `statistic(*arrays)`, drawing the same rows of every array.

    `clusters` labels each row; rows with one label are drawn together. Resamples that give NaN are left out.
    """
    columns = [np.asarray(array) for array in arrays]
    labels = np.arange(len(columns[0])) if clusters is None else np.asarray(clusters)
    if any(len(column) != len(labels) for column in columns):
        raise InputError("The arrays and clusters differ in length; give each a row per item.")
    cluster_of_row, names = pd.factorize(labels, sort=True, use_na_sentinel=False)
    if len(names) < 2:
        return np.nan, np.nan
    random, values = np.random.default_rng(seed), []
    for _ in range(resamples):
        times_drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        rows = np.repeat(np.arange(len(labels)), times_drawn[cluster_of_row])
        values.append(statistic(*(column[rows] for column in columns)))
    finite = [value for value in values if np.isfinite(value)]
    low, high = np.percentile(finite or [np.nan], [2.5, 97.5])
    return float(low), float(high)


def wilson_interval(successes: int, n: int) -> tuple[float, float]:
    """The interval of a proportion. Unlike the normal approximation, it stays between 0 and 1."""
    if n == 0:
        return np.nan, np.nan
    low, high = stats.binomtest(int(successes), int(n)).proportion_ci(method="wilson")
    return float(low), float(high)


def estimate(
    statistic: Callable[..., float], *arrays: ArrayLike, clusters: ArrayLike | None = None, seed: int = 0
) -> dict[str, float]:
    """A statistic and its bootstrap interval, in the form that `results.json` keeps: value, low, high."""
    columns = [np.asarray(array) for array in arrays]
    low, high = bootstrap_interval(statistic, *columns, clusters=clusters, seed=seed)
    return {"value": float(statistic(*columns)) if len(columns[0]) else np.nan, "low": low, "high": high}


def gap_closed(
    items: pd.DataFrame, judgements: pd.DataFrame, system: str, worst: str, best: str
) -> dict[str, float]:
    """(system − worst) / (best − worst) in mean grade. All three are graded on the same sources, in order."""
    grades = _grades_by_system(items, judgements)
    columns = [grades[name].to_numpy() for name in (system, worst, best)]
    whole = ~np.isnan(columns).any(axis=0) & all(len(_usable(grades[name])) for name in (system, worst, best))

    def share(ours: np.ndarray, floor: np.ndarray, ceiling: np.ndarray) -> float:
        gap = ceiling.mean() - floor.mean()
        return (ours.mean() - floor.mean()) / gap if gap > 0 else np.nan

    groups = items.loc[items["system"] == system, "group"].to_numpy()
    ours, floor, ceiling = (column[whole] for column in columns)
    if not estimate(np.mean, ceiling - floor, clusters=groups[whole])["low"] > 0:  # A share of no clear gap
        return dict.fromkeys(("value", "low", "high"), np.nan)
    return estimate(share, ours, floor, ceiling, clusters=groups[whole])
