"""The released gold sample, drawn at random from the top 1% of each system."""

import math
from collections.abc import Hashable, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.extraction.candidates import Candidates
from paraphrase_lab.extraction.evaluation import TEST_SETS, best_threshold, equation_2
from paraphrase_lab.extraction.similarity import SYSTEMS
from paraphrase_lab.runs.drawn import first_sample

TOP_SHARE = 0.01
EACH = 100


def gold_sample(documents: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """The pairs to label, with their texts, `origin` and `half`. No two have the same two sentences."""
    candidates = Candidates(documents)
    if not len(candidates):
        raise TooSmall("There are no candidate pairs; give two documents of one topic, from different sides.")
    return candidates.describe(first_sample(documents, seed))


def draw_order(ranked: int, total: int, random: np.random.Generator) -> np.ndarray:
    """Ranks in the order of drawing: the top 1% of `total` at random, then the next best."""
    top = min(ranked, math.ceil(TOP_SHARE * total))
    return np.r_[random.permutation(top), top:ranked]


def draw(pools: Mapping[str, Iterable[tuple[Hashable, Any]]], each: int = EACH) -> pd.DataFrame:
    """From each pool of (key, pair), the first pairs with a new key. They go to the two halves in turn."""
    drawn: dict[Hashable, tuple[Any, str]] = {}
    for origin, pool in pools.items():
        enough = len(drawn) + each
        for key, pair in pool:
            drawn.setdefault(key, (pair, origin))
            if len(drawn) == enough:
                break
    table = pd.DataFrame(drawn.values(), columns=["pair", "origin"])
    # By itself the order is random only within the top 1%; taking turns also shares the next best out evenly.
    return table.assign(half=np.where(np.arange(len(table)) % 2, "test", "development"))


def simulated_sample(pairs: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """The sample that Wang's recipe draws from pairs that are all labelled, and have the systems' scores."""
    orders = {
        system: np.argsort(-pairs[system].to_numpy(), kind="stable")[
            draw_order(len(pairs), len(pairs), random)
        ]
        for system in SYSTEMS
    }
    orders["random"] = random.permutation(len(pairs))
    drawn = draw({origin: zip(rows, rows, strict=True) for origin, rows in orders.items()})
    halves = drawn.groupby("origin").half.transform(lambda half: random.permutation(half.to_numpy()))
    return pairs.iloc[drawn.pair].assign(origin=drawn.origin.to_numpy(), half=halves.to_numpy())


def sample_against_all(
    pairs: pd.DataFrame, *, bandwidth: float, seed: int, samples: int = 200
) -> pd.DataFrame:
    """Per simulated sample and system, T1's F1 on the sample's test half and on all pairs."""
    random, truth, rows = np.random.default_rng(seed), pairs.label.isin(TEST_SETS["T1"]).to_numpy(), []
    pairs = pairs[[*SYSTEMS, "distance", "label"]]
    for _ in range(samples):
        half = simulated_sample(pairs, random).half.reindex(pairs.index)
        known, tested = (half == "development").to_numpy(), (half == "test").to_numpy()
        # The test half stands in for the development half, which took its share of the easiest matches.
        everywhere = 1 * ~known + tested
        for measure, (suffix, structure) in product(SYSTEMS, {"": "none", "_ds": "density"}.items()):
            scores = equation_2(measure, structure, bandwidth)(pairs, known)
            accepted = scores >= best_threshold(scores[known], truth[known])
            right, either = 2 * (truth & accepted), 1 * truth + accepted
            f1s = [right @ weights / max(1, either @ weights) for weights in (tested, everywhere)]
            rows.append((measure + suffix, *f1s))
    return pd.DataFrame(rows, columns=["system", "sample", "complete"])
