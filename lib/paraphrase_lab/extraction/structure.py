"""The document structure model (Wang §2): how far apart in their documents paraphrases tend to stand."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from paraphrase_lab.errors import InputError, require_choice

STRUCTURES = ("none", "density", "ratio")
RATIO_FLOOR = 0.1  # Chance all but vanishes near RD = 1, and dividing by it there would reward noise.
GRID = np.linspace(0, 1, 513)
_KERNELS_AT_ONCE = 30_000  # Few enough to stay in the processor's cache.


def relative_distance(position_a: ArrayLike, position_b: ArrayLike) -> np.ndarray:
    """RD = |np1 − np2|, where a normalized position is a sentence's number over its document's length."""
    return np.abs(np.subtract(position_a, position_b))


def chance_density(distance: ArrayLike) -> np.ndarray:
    """The density of RD between two positions drawn at random: 2 (1 − RD)."""
    return 2 * (1 - np.asarray(distance, float))


def check_bandwidth(bandwidth: float) -> float:
    if isinstance(bandwidth, bool) or not isinstance(bandwidth, Real) or not 0 < bandwidth < math.inf:
        raise InputError(f"bandwidth is {bandwidth!r}; give a number above 0, such as 0.1.")
    return float(bandwidth)


class StructureModel:
    """ψ(x) = Σ K((Xᵢ − x) / h) / (n h), with a Gaussian K, over the RDs Xᵢ of known paraphrases."""

    def __init__(self, distances: ArrayLike, *, bandwidth: float = 0.1) -> None:
        self.bandwidth = check_bandwidth(bandwidth)
        try:
            self.distances = np.sort(np.asarray(distances, float), axis=None)
        except (TypeError, ValueError) as error:
            raise InputError("distances holds something else than numbers; give a list of RDs.") from error
        if not self.distances.size or not np.all((self.distances >= 0) & (self.distances <= 1)):
            raise InputError("distances is empty or leaves 0 to 1; give at least one relative distance.")

    def density(self, x: ArrayLike) -> np.ndarray:
        """ψ at each x, in the shape of x."""
        # Documents have few lengths, so both the samples and the points repeat.
        points, where = np.unique(np.asarray(x, float), return_inverse=True)
        centres, times = np.unique(self.distances, return_counts=True)
        pieces = np.array_split(points, 1 + len(points) * len(centres) // _KERNELS_AT_ONCE)
        steepness = -0.5 / self.bandwidth**2
        sums = [(times * np.exp(steepness * (centres - piece[:, None]) ** 2)).sum(axis=1) for piece in pieces]
        scale = len(self.distances) * self.bandwidth * math.sqrt(2 * math.pi)
        return (np.concatenate(sums) / scale)[where.reshape(np.shape(x))]

    def weight(self, distance: ArrayLike, structure: str = "density") -> np.ndarray:
        """What multiplies a similarity: ψ(RD) as in Equation 2, ψ(RD) over chance, or 1."""
        require_choice("structure", structure, STRUCTURES)
        if structure == "none":
            return np.ones(np.shape(distance))
        chance = np.maximum(chance_density(distance), RATIO_FLOOR) if structure == "ratio" else 1
        return self.density(distance) / chance

    def ceiling(self, distance: ArrayLike, structure: str = "density") -> np.ndarray:
        """A little over `weight`, but only a look-up. Between grid points, ψ's slope is below 1 / (4 h²)."""
        highest = self.density(GRID) + GRID[1] / (4 * self.bandwidth**2)
        chance = np.maximum(chance_density(GRID + GRID[1]), RATIO_FLOOR) if structure == "ratio" else 1
        table = np.ones_like(GRID) if structure == "none" else highest / chance
        return table.take(np.divide(distance, GRID[1]).astype(int), mode="clip")
