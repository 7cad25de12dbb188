"""How far a figure could move on other data: the bootstrap, and the estimate that sums it up."""

import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

RESAMPLES = 1000
FEWEST_UNITS = 10  # On 2, 3 and 5 units, a "95%" interval misses 49%, 26% and 13% of the time.


class Estimate(NamedTuple):
    """A value with its 95% interval. `f"{estimate:.0%}"` writes all three."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ".3f") for number in self)
        if np.isnan(self.value):
            return "–"
        if np.isnan(self.low):
            return value
        if low == high:  # One more digit, so that rounding does not hide the interval
            finer = re.sub(r"(?<=\.)\d+", lambda digits: str(int(digits[0]) + 1), spec or ".3f")
            low, high = format(self.low, finer), format(self.high, finer)
        return value if low == high else f"{value} ({low} to {high})"


class Bootstrap:
    """Resamples of a table's independent units. `units` names each row's: its group, topic or document.

    Each method takes columns of that table and returns an array: the statistic on the rows as they are, then
    on each resample. The resamples are shared, so the difference of two arrays is a paired comparison.
    Where a row rests on two units, as a pair of sentences does on two documents, `second_units` names the
    other, and the row counts once for each way of drawing both. Under ten units nothing is resampled.
    """

    def __init__(self, units: ArrayLike, seed: int = 0, *, second_units: ArrayLike | None = None) -> None:
        random = np.random.default_rng(seed)
        if second_units is None:
            self._unit, names = pd.factorize(np.asarray(units), sort=True)
            self._times = _times_drawn(len(names), random)
            return
        # A document may stand first in one row and second in another, so both columns share one draw.
        codes, names = pd.factorize(np.concatenate([np.asarray(units), np.asarray(second_units)]), sort=True)
        both, self._unit = np.unique(codes.reshape(2, -1), axis=1, return_inverse=True)
        first, second = both
        drawn = _times_drawn(len(names), random)
        self._times = drawn[:, first].astype(np.uint16) * drawn[:, second]
        if min(len(set(first)), len(set(second))) < FEWEST_UNITS:
            self._times = self._times[:1]

    def ratio(self, above: ArrayLike, below: ArrayLike) -> np.ndarray:
        """Return Σ above / Σ below; NaN where that is 0 / 0."""
        sums = [np.bincount(self._unit, np.asarray(column, float)) for column in (above, below)]
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.divide(*(np.einsum("ru,u->r", self._times, each, dtype=float) for each in sums))

    def mean(self, values: ArrayLike, among: ArrayLike = True) -> np.ndarray:
        """Return the mean over the rows marked `among` that have a value."""
        values = np.asarray(values, float)
        counted = np.asarray(among, bool) & ~np.isnan(values)
        return self.ratio(np.where(counted, values, 0), counted)

    def share(self, flags: ArrayLike, among: ArrayLike = True) -> Estimate:
        """Return the share of true flags among the marked rows that have one, with its interval.

        At 0% or 100% every resample agrees, so the interval is the exact binomial one.
        """
        found = estimate(self.mean(flags, among))
        if found.value not in (0, 1) or np.isnan(found.low):
            return found
        count = int(np.sum(np.asarray(among, bool) & ~np.isnan(np.asarray(flags, float))))
        return binomial_estimate(round(found.value * count), count)

    def f1(self, truth: ArrayLike, predicted: ArrayLike) -> np.ndarray:
        """Return 2 × correct acceptances / (true matches + acceptances)."""
        return self.ratio(2 * np.logical_and(truth, predicted), np.add(truth, predicted, dtype=int))

    def apply(self, statistic: Callable[[np.ndarray], float]) -> np.ndarray:
        """Return any other statistic, given as a function of how many times each row was drawn."""
        return np.array([statistic(times[self._unit].astype(int)) for times in self._times])


def _times_drawn(count: int, random: np.random.Generator) -> np.ndarray:
    """Return a row of ones, then for each resample how many times each of `count` units was drawn."""
    resamples = RESAMPLES if count >= FEWEST_UNITS else 0
    times = np.ones((1 + resamples, count), np.uint8)
    for row in times[1:]:
        row[:] = np.bincount(random.integers(count, size=count), minlength=count)
    return times


def estimate(resampled: np.ndarray) -> Estimate:
    """Return the first number of a `Bootstrap` array, with the middle 95% of the rest as its interval."""
    finite = resampled[1:][np.isfinite(resampled[1:])]
    low, high = np.percentile(finite, [2.5, 97.5]) if len(finite) else (np.nan, np.nan)
    return Estimate(float(resampled[0]), float(low), float(high))


def binomial_estimate(successes: int, count: int) -> Estimate:
    """Return the share of successes among independent draws, with its exact (Clopper-Pearson) interval."""
    from scipy import stats

    if count == 0:
        return Estimate(np.nan, np.nan, np.nan)
    low, high = stats.binomtest(int(successes), int(count)).proportion_ci()
    return Estimate(successes / count, float(low), float(high))


def p_value(differences: np.ndarray) -> float:
    """Return the two-sided p-value of a paired `Bootstrap` difference; NaN where nothing was resampled."""
    finite = differences[1:][np.isfinite(differences[1:])]
    if not len(finite):
        return np.nan
    rarer_side = min(np.count_nonzero(finite <= 0), np.count_nonzero(finite >= 0))
    return min(1.0, 2 * (rarer_side + 1) / (len(finite) + 1))


def p_text(p: float) -> str:
    """Return a bootstrap p-value as text. One at the floor, which no resample crossed, is only a bound."""
    floor = 2 / RESAMPLES
    if np.isnan(p):
        return "–"
    return f"< {floor}" if p < floor else f"{p:.2g}"


def significance(first: ArrayLike, second: ArrayLike) -> dict[str, float]:
    """Return SciPy's unpaired `t` with its `p`, and `rank_p` of the Mann-Whitney test. NaNs are left out."""
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):  # It warns where one system's grades are all equal.
        t, p = stats.ttest_ind(first, second, nan_policy="omit")
        return {"t": t, "p": p, "rank_p": stats.mannwhitneyu(first, second, nan_policy="omit").pvalue}
