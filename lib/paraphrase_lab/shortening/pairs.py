"""Finch §4: pair each sentence with the shortest of its cluster."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.corpora.groups import read_groups
from paraphrase_lab.errors import InputError, TooSmall
from paraphrase_lab.progress import progress
from paraphrase_lab.shortening.clustering import Tree, build_tree
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import check_language

KEPT_BY_AUTO = 0.95


def make_pairs(
    groups: pd.DataFrame, *, cluster_threshold: float | str = "auto", language: str = "ja", seed: int = 0
) -> pd.DataFrame:
    """Training pairs: group, long, short. The threshold is a number, "auto", "tuned" or "none"."""
    trees = build_trees(as_groups(groups), language)
    return pair_up(trees, resolve_threshold(trees, cluster_threshold, language, seed))[
        ["group", "long", "short"]
    ]


def as_groups(groups: pd.DataFrame) -> pd.DataFrame:
    """A table of groups as it is; a name, a path or a table with other headings is read first."""
    ready = isinstance(groups, pd.DataFrame) and {"group", "text"} <= set(groups.columns)
    return groups if ready and not groups[["group", "text"]].isna().any(axis=None) else read_groups(groups)


@without_collecting()
def members(groups: pd.DataFrame) -> dict[str, list[str]]:
    """Each group's distinct sentences, in an order that the text alone decides."""
    found = defaultdict(list)
    for text, group in zip(groups["text"].tolist(), groups["group"].tolist(), strict=True):
        found[group].append(text)
    ordered = sorted((min(texts), group, sorted(set(texts))) for group, texts in found.items())
    return {group: texts for _, group, texts in ordered}


@without_collecting()
def build_trees(groups: pd.DataFrame, language: str = "ja") -> dict[str, Tree]:
    """The dendrogram of each group of two or more. joblib's backend decides where they are built."""
    check_language(language)
    several = {group: texts for group, texts in members(groups).items() if len(texts) > 1}
    jobs = (delayed(build_tree)(texts, language) for texts in progress(several.values(), "Clustering"))
    return dict(zip(several, Parallel()(jobs), strict=True))


def resolve_threshold(
    trees: Mapping[str, Tree],
    threshold: float | str,
    language: str = "ja",
    seed: int = 0,
    schedule: str = SCHEDULE,
) -> float:
    """The threshold as a number. "auto" is the smallest whole number that keeps 95% of the possible pairs.

    "tuned" does best on the development groups among `trees`, so leave test groups out of those.
    """
    if threshold == "tuned":
        from paraphrase_lab.shortening.thresholds import try_thresholds  # It trains on this module's pairs.

        likeness = try_thresholds(trees, language, seed, schedule)
        return max(likeness, key=likeness.__getitem__, default=math.inf)
    if threshold == "none":
        return math.inf
    if threshold == "auto":
        needed = sorted(each for tree in trees.values() for each in tree.joined_above())
        return math.floor(needed[math.ceil(KEPT_BY_AUTO * len(needed)) - 1]) + 1 if needed else 1
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not float(threshold) > 0:
        raise InputError(
            f"cluster_threshold is {threshold!r}; give a number above 0, 'auto', 'tuned' or 'none'."
        )
    return float(threshold)


def candidate_thresholds(trees: Mapping[str, Tree]) -> list[float]:
    """Shares of the mean distance within a typical sentence's group, to the nearest half, in rising order."""
    spreads = np.repeat(
        [tree.spread[-1] for tree in trees.values()], [len(t.sentences) for t in trees.values()]
    )
    typical = float(np.median(spreads)) if trees else 0.0
    return sorted({max(1.5, round(2 * share * typical) / 2) for share in (0.4, 0.6, 0.8, 1)})


@without_collecting()
def pair_up(trees: Mapping[str, Tree], threshold: float) -> pd.DataFrame:
    rows = [
        (group, tree.sentences[other], tree.sentences[shortest], tree.lengths[other], tree.lengths[shortest])
        for group, tree in trees.items()
        for shortest, *others in tree.clusters(threshold)
        for other in others
    ]
    return pd.DataFrame(rows, columns=["group", "long", "short", "long_words", "short_words"])


def training_pairs(trees: Mapping[str, Tree], threshold: float) -> pd.DataFrame:
    """`pair_up`, for a step that cannot go on without pairs."""
    pairs = pair_up(trees, threshold)
    if not trees:
        raise TooSmall("No group has two sentences, so there is nothing to pair; check the group column.")
    if pairs.empty:
        raise TooSmall(
            f"cluster_threshold {threshold:g} leaves no pair of sentences; raise it, or use 'auto'."
        )
    return pairs


def sweep_threshold(trees: Mapping[str, Tree], thresholds: Sequence[float]) -> pd.DataFrame:
    """For each threshold, the share of the possible pairs that it keeps, and their compression."""
    rows, possible = {}, sum(len(tree.sentences) - 1 for tree in trees.values())
    for threshold in thresholds:
        pairs = pair_up(trees, threshold)
        shortening = 1 - pairs["short_words"].sum() / pairs["long_words"].sum() if len(pairs) else math.nan
        rows[threshold] = {"pairs": len(pairs), "kept": len(pairs) / possible, "compression": shortening}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("threshold")
