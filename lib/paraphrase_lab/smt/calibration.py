"""Weights that are set on development sentences: the length weight for each compression, and the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paraphrase_lab.progress import progress
from paraphrase_lab.smt.decoder import Weights

LENGTH_WEIGHTS = (-20.0, 12.0)  # From dropping nearly every word to dropping none
_HALVINGS = 7
_MOST_USEFUL_COMPRESSION = 0.5


@dataclass(frozen=True)
class Calibration:
    """The compression that each length weight gave. It falls as the weight, a bonus per word, rises.

    For the edit model, the weights are the confidences that an edit needs.
    """

    weights: list[float]
    compressions: list[float]

    def weight_for(self, compression: float) -> float:
        """Return the weight that gives this compression, interpolated between those that were tried."""
        # An extreme weight can make sentences fall back to their source, so trust the mild end of the curve.
        falling = np.maximum.accumulate(self.compressions[::-1])[::-1]
        return float(np.interp(-compression, -falling, self.weights))


def calibrate(
    compression_at: Callable[[float], float],
    target: float,
    *,
    whole_range: bool = True,
    ends: tuple[float, float] = LENGTH_WEIGHTS,
) -> Calibration:
    """Return the compressions met in a bisection search for the weight that gives `target`.

    With `whole_range`, as many weights again fill the curve's widest gaps, so that it serves other targets.
    """
    tried = {weight: compression_at(weight) for weight in ends}
    steps = 2 * _HALVINGS if whole_range else _HALVINGS
    for step in progress(range(steps), "Calibrating"):
        curve = _curve(tried)
        gap = _gap_that_holds(curve, target) if step < _HALVINGS else _widest_gap(curve)
        middle = (curve.weights[gap] + curve.weights[gap + 1]) / 2
        tried[middle] = compression_at(middle)
    return _curve(tried)


def _curve(tried: Mapping[float, float]) -> Calibration:
    weights = sorted(tried)
    return Calibration(weights, [tried[weight] for weight in weights])


def _gap_that_holds(curve: Calibration, target: float) -> int:
    """Return the number of the gap after the last weight that drops more than the target."""
    too_harsh = [k for k, compression in enumerate(curve.compressions) if compression > target]
    last_gap = len(curve.weights) - 2
    return min(max(too_harsh, default=0), last_gap)


def _widest_gap(curve: Calibration) -> int:
    """Return the number of the gap in which interpolation is least sure: a long fall, over a wide span."""
    useful = np.clip(curve.compressions, 0, _MOST_USEFUL_COMPRESSION)
    fall = -np.diff(useful)
    span = np.diff(curve.weights)
    return int(np.argmax(fall * np.sqrt(span)))


def tune(
    quality: Callable[[Weights], float], start: Weights, steps: Mapping[str, Sequence[float]]
) -> dict[str, float]:
    """Return the weights that coordinate ascent finds: try each one's other values, and keep what helps."""
    best = dict(start)
    highest = quality(start)
    for name, values in progress(steps.items(), "Tuning"):
        for value in values:
            weights = {**best, name: value}
            score = quality(weights)
            if score > highest:
                best, highest = weights, score
    return best
