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
from paraphrase_lab.extraction.similarity import SYSTEMS, encode
from paraphrase_lab.text.digest import sentence_digest

TOP_SHARE = 0.01
EACH = 100
SIZE = EACH * (len(SYSTEMS) + 1)


def gold_sample(documents: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """The pairs to label, with their texts, `origin` and `half`. No two have the same two sentences."""
    candidates = Candidates(documents)
    if not len(candidates):
        raise TooSmall("There are no candidate pairs; give two documents of one topic, from different sides.")
    random = np.random.default_rng(seed)
    digests = [sentence_digest(text) for text in candidates.sentences.text]
    pools = {system: _best(candidates, system) for system in SYSTEMS}
    anywhere = random.choice(len(candidates), min(len(candidates), 10 * SIZE), replace=False)
    pools["random"] = np.column_stack(candidates.numbered(anywhere))
    keyed = {
        origin: ((frozenset((digests[a], digests[b])), (a, b)) for a, b in pool[order])
        for origin, pool in pools.items()
        for order in [draw_order(len(pool), len(candidates), random)]
    }
    drawn = draw(keyed, min(EACH, math.ceil(len(candidates) / len(pools))))
    a, b = np.array(drawn.pop("pair").tolist()).T
    return candidates.describe(candidates.table(a, b).join(drawn))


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


def _best(candidates: Candidates, measure: str) -> np.ndarray:
    """The two rows of the best-scoring candidates, best first, with ties in the table's order."""
    wanted = max(math.ceil(TOP_SHARE * len(candidates)), 2 * SIZE)
    vectors = encode(candidates.sentences.text, measure)
    best, least = np.empty((0, 3)), 0.0
    for rows, columns in candidates.blocks():
        scores = vectors[rows].against(vectors[columns])
        a, b = np.nonzero((scores >= least) & candidates.allowed(rows, columns))
        best = np.r_[best, np.column_stack([-scores[a, b], a + rows.start, b + columns.start])]
        if len(best) > 2 * wanted:
            least = -np.partition(best[:, 0], wanted - 1)[wanted - 1]
            best = _first(best[-best[:, 0] >= least], wanted)
    return _first(best, wanted)[:, 1:].astype(int)


def _first(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.lexsort(rows.T[::-1])[:count]]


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
