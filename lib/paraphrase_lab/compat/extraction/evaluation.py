import numpy as np
import pandas as pd

from paraphrase_lab.extraction.evaluation import FOLDS

RESAMPLES = 1000


class Bootstrap:
    """A statistic as an array: its value on the pairs, then on each resample of them.

    All statistics share the resamples, so subtracting two arrays gives a paired comparison. Pairs of one
    topic are not independent, so where there are enough topics, whole topics are drawn.
    """

    def __init__(self, pairs: pd.DataFrame, seed: int = 0) -> None:
        self.index, self.by_topic = pairs.index, pairs.topic.nunique() >= FOLDS
        self._unit = pd.factorize(pairs.topic, sort=True)[0] if self.by_topic else np.arange(len(pairs))
        random, units = np.random.default_rng(seed), len(set(self._unit))
        self._times = np.ones((1 + RESAMPLES, units), np.uint8)
        for times in self._times[1:]:
            times[:] = np.bincount(random.integers(units, size=units), minlength=units)

    def ratio(self, above: pd.Series, below: pd.Series) -> np.ndarray:
        """Σ above / Σ below; NaN where that is 0 / 0."""
        units = [np.bincount(self._unit, part.loc[self.index].to_numpy(float)) for part in (above, below)]
        with np.errstate(invalid="ignore"):
            return np.divide(*(np.einsum("ru,u->r", self._times, unit) for unit in units))

    def mean(self, values: pd.Series, among: pd.Series | None = None) -> np.ndarray:
        among = values.notna() if among is None else among
        return self.ratio(values * among, among)

    def f1(self, outcome: pd.DataFrame) -> np.ndarray:
        return self.ratio(2 * (outcome.truth & outcome.predicted), 1 * outcome.truth + outcome.predicted)

    def accuracy(self, outcome: pd.DataFrame) -> np.ndarray:
        return self.mean(outcome.truth == outcome.predicted)


def interval(statistic: np.ndarray) -> dict[str, float]:
    """A bootstrapped statistic's value and 95% percentile interval."""
    finite = statistic[1:][np.isfinite(statistic[1:])]
    low, high = np.percentile(finite, [2.5, 97.5]) if len(finite) else (np.nan, np.nan)
    return {"value": float(statistic[0]), "low": float(low), "high": float(high)}
