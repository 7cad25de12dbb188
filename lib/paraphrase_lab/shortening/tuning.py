"""Weights set on development sentences: the length weight for each compression, and the phrase model's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from paraphrase_lab.progress import progress
from paraphrase_lab.shortening.measures import sentence_chrf, sentence_measures
from paraphrase_lab.shortening.searcher import Searcher
from paraphrase_lab.smt.decoder import Weights, best_path

# The share of the references' compression that each method aims at. The first two are Table 1's.
SHARE_OF_REFERENCE = {"ibm4": 27 / 32, "bigram": 36 / 32, "phrase": 29 / 32}
WEIGHTS: dict[str, dict[str, float]] = {
    "ibm4": {"language": 0.5},
    "bigram": {"language": 1.0},
    "phrase": {
        "language": 0.5,
        "direct": 1,
        "inverse": 0.2,
        "support": 1,
        "edits": 0,
        "lost": -8,
        "added": -2,
        "courtesy": -10,
    },
}
_TRIED = {"lost": (-4,), "language": (0.25, 1), "support": (0, 3), "inverse": (0, 0.6), "edits": (-1, 1)}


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
    ends: tuple[float, float] = Searcher.ends,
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


def tune_phrase(searcher: Searcher, sources: list[str], references: list[str], target: float) -> Weights:
    """Raise mean chrF plus content-word recall. Weights are compared at `target`, so copying cannot win."""
    prepared = list(map(searcher.prepare, sources))
    words = sum(len(sentence.words) for sentence in prepared)

    @cache
    def quality(n: int, output: str) -> float:
        recall = sentence_measures(sources[n], output, searcher.language)["recall"]
        return sentence_chrf([output], [references[n]])[0] / 100 + np.nan_to_num(recall, nan=1)

    def at_target(weights: Weights) -> float:
        def rough(length: float) -> float:  # Counts the search's own words, without rendering them
            tried = {**weights, "length": length}
            kept = sum(len(each.options.words(best_path(each.options, tried))) for each in prepared)
            return 1 - kept / words

        aimed = {**weights, "length": calibrate(rough, target, 7, 0).weight_for(target)}
        outputs = (searcher.decode(each, aimed)[0] for each in prepared)
        return float(np.mean([quality(n, output) for n, output in enumerate(outputs)]))

    return tune(at_target, WEIGHTS["phrase"], _TRIED)
