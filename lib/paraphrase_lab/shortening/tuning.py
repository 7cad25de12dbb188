"""Weights set on development sentences: the length weight for each compression, and the phrase model's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paraphrase_lab.progress import progress
from paraphrase_lab.shortening.decoder import Weights

LENGTH_WEIGHTS = (-20.0, 12.0)


@dataclass(frozen=True)
class Calibration:
    """The compression that each length weight gave. It falls as the weight, a bonus per word, rises.

    For the edit model, the weights are bars of confidence.
    """

    weights: list[float]
    compressions: list[float]

    def weight_for(self, compression: float) -> float:
        # An extreme weight can make sentences fall back to their source, so trust the mild end of the curve.
        falling = np.maximum.accumulate(self.compressions[::-1])[::-1]
        return float(np.interp(-compression, -falling, self.weights))


def calibrate(
    compression_at: Callable[[float], float],
    target: float,
    near: int = 7,
    elsewhere: int = 7,
    ends: tuple[float, float] = LENGTH_WEIGHTS,
) -> Calibration:
    """Halve the gap that holds the target, then the widest gaps among the useful compressions."""
    found = {weight: compression_at(weight) for weight in ends}
    for step in progress(range(near + elsewhere), "Calibrating"):
        weights = sorted(found)
        compressions = np.array([found[weight] for weight in weights])
        if step < near:
            gap = min(int(np.flatnonzero(compressions > target).max(initial=0)), len(weights) - 2)
        else:
            gap = int(np.argmax(-np.diff(compressions.clip(0, 0.5)) * np.sqrt(np.diff(weights))))
        middle = (weights[gap] + weights[gap + 1]) / 2
        found[middle] = compression_at(middle)
    return Calibration(sorted(found), [found[weight] for weight in sorted(found)])


def tune(
    quality: Callable[[Weights], float], start: Weights, steps: Mapping[str, Sequence[float]]
) -> dict[str, float]:
    """Coordinate ascent: try each weight's other values in turn, and keep what raises the quality."""
    best, highest = dict(start), quality(start)
    for name, values in progress(steps.items(), "Tuning"):
        for weights in [{**best, name: value} for value in values]:
            if (score := quality(weights)) > highest:
                best, highest = weights, score
    return best
