"""How far a figure could move on other data: the bootstrap, and the estimate that sums it up."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value with its 95% interval. `f"{estimate:.0%}"` writes all three."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ".3f") for number in self)
        return "–" if np.isnan(self.value) else value if np.isnan(self.low) else f"{value} ({low} to {high})"


class Bootstrap:
    """Redraws of a table's independent units. `units` names each row's: its group, topic or document.

    Each method takes columns of that table and returns an array: the statistic on the rows as they are, then
    on each redraw. The redraws are shared, so the difference of two arrays is a paired comparison.
    """

    def __init__(self, units: ArrayLike, seed: int = 0) -> None:
        self._unit, names = pd.factorize(np.asarray(units), sort=True)
        random, count = np.random.default_rng(seed), len(names)
        self._times = np.ones((1 + RESAMPLES * (count > 1), count), np.uint8)
        for times in self._times[1:]:
            times[:] = np.bincount(random.integers(count, size=count), minlength=count)

    def ratio(self, above: ArrayLike, below: ArrayLike) -> np.ndarray:
        """Σ above / Σ below; NaN where that is 0 / 0."""
        sums = [np.bincount(self._unit, np.asarray(column, float)) for column in (above, below)]
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.divide(*(np.einsum("ru,u->r", self._times, each, dtype=float) for each in sums))

    def mean(self, values: ArrayLike, among: ArrayLike = True) -> np.ndarray:
        """The mean over the rows marked `among` that have a value."""
        values = np.asarray(values, float)
        counted = np.asarray(among, bool) & ~np.isnan(values)
        return self.ratio(np.where(counted, values, 0), counted)

    def f1(self, truth: ArrayLike, predicted: ArrayLike) -> np.ndarray:
        """2 × correct acceptances / (true matches + acceptances)."""
        return self.ratio(2 * np.logical_and(truth, predicted), np.add(truth, predicted, dtype=int))

    def apply(self, statistic: Callable[[np.ndarray], float]) -> np.ndarray:
        """Any other statistic, as a function of how many times each row was drawn."""
        return np.array([statistic(times[self._unit].astype(int)) for times in self._times])


def estimate(redrawn: np.ndarray) -> Estimate:
    """The first number, with the middle 95% of the rest."""
    finite = redrawn[1:][np.isfinite(redrawn[1:])]
    low, high = np.percentile(finite, [2.5, 97.5]) if len(finite) else (np.nan, np.nan)
    return Estimate(float(redrawn[0]), float(low), float(high))


def significance(first: ArrayLike, second: ArrayLike) -> dict[str, float]:
    """SciPy's unpaired `t` with its `p`, and `rank_p` of the Mann-Whitney test. NaNs are left out."""
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):  # It warns where one system's grades are all equal.
        t, p = stats.ttest_ind(first, second, nan_policy="omit")
        return {"t": t, "p": p, "rank_p": stats.mannwhitneyu(first, second, nan_policy="omit").pvalue}
