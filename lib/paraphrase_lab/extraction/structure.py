"""`wang`'s density as a model that checks its input and can be saved, and how it compares with chance."""

import math
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.text.vectors import once_for_each_value

STRUCTURES = ("none", "density", "ratio")
RATIO_FLOOR = 0.1  # Chance all but vanishes near RD = 1, and dividing by it there would reward noise.
GRID = np.linspace(0, 1, 513)


def chance_density(distance: ArrayLike) -> np.ndarray:
    """Return the density of RD between two positions drawn at random: 2 (1 − RD)."""
    return 2 * (1 - np.asarray(distance, float))


def check_bandwidth(bandwidth: float) -> float:
    if isinstance(bandwidth, bool) or not isinstance(bandwidth, Real) or not 0 < bandwidth < math.inf:
        raise InputError(f"bandwidth is {bandwidth!r}; give a number above 0, such as 0.1.")
    return float(bandwidth)


class StructureModel:
    """The document structure model of Wang §2: `wang.fit_density` on the relative distances of matches."""

    def __init__(self, distances: ArrayLike, *, bandwidth: float = wang.BANDWIDTH) -> None:
        self.bandwidth = check_bandwidth(bandwidth)
        try:
            self.distances = np.sort(np.asarray(distances, float), axis=None)
        except (TypeError, ValueError) as error:
            raise InputError("distances holds something else than numbers; give a list of RDs.") from error
        if not self.distances.size or not np.all((self.distances >= 0) & (self.distances <= 1)):
            raise InputError("distances is empty or leaves 0 to 1; give at least one relative distance.")

    def density(self, x: ArrayLike) -> np.ndarray:
        """Return ψ at each x, in the shape of x."""
        psi = wang.fit_density(self.distances, self.bandwidth)
        return once_for_each_value(psi, x)

    def weight(self, distance: ArrayLike, structure: str = "density") -> np.ndarray:
        """Return what multiplies a similarity: ψ(RD) as in Equation 2, its "ratio" to chance, or 1."""
        require_choice("structure", structure, STRUCTURES)
        if structure == "none":
            return np.ones(np.shape(distance))
        if structure == "ratio":
            return self.density(distance) / np.maximum(chance_density(distance), RATIO_FLOOR)
        return self.density(distance)

    def ceiling(self, distance: ArrayLike, structure: str = "density") -> np.ndarray:
        """Return an upper bound on `weight`, which is only a look-up and so spares most pairs the kernels."""
        if structure == "none":
            return np.ones(np.shape(distance))
        step = GRID[1]
        highest = self.density(GRID) + step / (4 * self.bandwidth**2)  # ψ's slope is below 1 / (4 h²).
        if structure == "ratio":
            highest /= np.maximum(chance_density(GRID + step), RATIO_FLOOR)
        return highest.take(np.divide(distance, step).astype(int), mode="clip")


def fit_curve(pairs: pd.DataFrame, bandwidth: float) -> StructureModel:
    """Return the structure model of the paraphrases and related pairs among these labelled pairs."""
    return StructureModel(wang.match_distances(pairs), bandwidth=bandwidth)


def chance_curve(bandwidth: float) -> StructureModel:
    """Return the curve of random positions. Smoothed by the same kernel, it too loses area below zero."""
    shares = (np.arange(200) + 0.5) / 200
    quantiles = 1 - np.sqrt(shares)  # of the density 2 (1 − RD)
    return StructureModel(quantiles, bandwidth=bandwidth)


def distance_from_chance(curve: StructureModel) -> float:
    """Return the total variation distance, from 0 to 1, between ψ and the curve of random positions."""
    ours = curve.density(GRID)
    chance = chance_curve(curve.bandwidth).density(GRID)
    return float(np.abs(ours / ours.sum() - chance / chance.sum()).sum() / 2)
