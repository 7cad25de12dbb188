"""Training pairs for a user's groups, and the thresholds that `cluster_threshold` names."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from paraphrase_lab import finch
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.finch import Tree, members
from paraphrase_lab.shortening.checks import check_groups, check_threshold
from paraphrase_lab.shortening.splits import shuffled, split_development, without_figure_1
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import check_language, count_words

_TRAINING_SENTENCES = 6000
_DEVELOPMENT_SENTENCES = 150


def make_pairs(
    groups: pd.DataFrame, *, cluster_threshold: float | str = "auto", language: str = "ja", seed: int = 0
) -> pd.DataFrame:
    """Return the training pairs of Finch §4, with the columns `group`, `long` and `short`.

    `groups` is a table from `read_groups`. `cluster_threshold` is an average edit distance, or "auto" for
    the one that fits the paper's clues, "tuned" for the best on development groups, or "none".
    """
    language = check_language(language)
    check_groups(groups)
    trees = finch.build_trees(groups, language)
    threshold = resolve_threshold(trees, cluster_threshold, language, seed)
    return finch.pair_up(trees, threshold)[["group", "long", "short"]]


def resolve_threshold(
    trees: Mapping[str, Tree],
    threshold: float | str,
    language: str = "ja",
    seed: int = 0,
    schedule: str = SCHEDULE,
) -> float:
    """Return `cluster_threshold` as a number, which is infinite for no clustering.

    "tuned" does best on the development groups among `trees`, so leave test groups out of those.
    """
    check_threshold(threshold)
    if threshold == "auto":
        return finch.auto_threshold(trees)
    if threshold == "none":
        return math.inf
    if threshold == "tuned":
        scores = try_thresholds(trees, language, seed, schedule)
        return max(scores, key=scores.__getitem__, default=math.inf)
    return float(threshold)


def training_pairs(
    trees: Mapping[str, Tree], threshold: float, *, pair_cluster: Callable = finch.pair_cluster
) -> pd.DataFrame:
    """Return `finch.pair_up`'s pairs, for a step that cannot go on without any."""
    if not trees:
        raise TooSmall("No group has two sentences, so there is nothing to pair; check the group column.")
    pairs = finch.pair_up(trees, threshold, pair_cluster=pair_cluster)
    if pairs.empty:
        raise TooSmall(
            f"cluster_threshold {threshold:g} leaves no pair of sentences; raise it, or use 'auto'."
        )
    return pairs


def sweep_threshold(trees: Mapping[str, Tree], thresholds: Sequence[float]) -> pd.DataFrame:
    """Return for each threshold its `pairs`, the share of possible ones `kept`, and their `compression`."""
    possible = finch.harvest(trees, math.inf).pairs
    rows = {}
    for threshold in thresholds:
        pairs, compression = finch.harvest(trees, threshold)
        rows[threshold] = {
            "pairs": pairs,
            "kept": pairs / possible,
            "compression": compression if pairs else math.nan,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("threshold")


def candidate_thresholds(trees: Mapping[str, Tree]) -> list[float]:
    """Shares of the mean distance within a typical sentence's group, to the nearest half, in rising order."""
    spreads = np.repeat(
        [tree.spread[-1] for tree in trees.values()], [len(t.sentences) for t in trees.values()]
    )
    typical = float(np.median(spreads)) if trees else 0.0
    return sorted({max(1.5, round(2 * share * typical) / 2) for share in (0.4, 0.6, 0.8, 1)})


def try_thresholds(
    trees: Mapping[str, Tree], language: str = "ja", seed: int = 0, schedule: str = SCHEDULE
) -> dict[float, float]:
    """For each candidate and for no clustering, how near Model 4's outputs come to what people wrote."""
    rows = [(group, text) for group, tree in trees.items() for text in tree.sentences]
    groups = without_figure_1(pd.DataFrame(rows, columns=["group", "text"]))
    training, development = split_development(groups, language, seed)
    sample = training[training["text"].isin(shuffled(training["text"], seed, "trial")[:_TRAINING_SENTENCES])]
    development = development.head(_DEVELOPMENT_SENTENCES)
    sources = development["source"].tolist()
    held = members(groups[groups["group"].isin(development["group"])])
    human = finch.compression(sources, development["reference"].tolist(), language)
    target = finch.target_compression("SMT", human)
    shorter = [
        [text for text in held[group] if count_words([text], language) < count_words([source], language)]
        for group, source in zip(development["group"], sources, strict=True)
    ]
    likeness = {}
    for threshold in [*candidate_thresholds(trees), math.inf]:
        pairs = without_figure_1(finch.pair_up(trees, threshold), "short")
        pairs = pairs.merge(sample, left_on=["group", "long"], right_on=["group", "text"])
        if len(pairs):
            with warnings.catch_warnings():  # They would be about the sample, not about the user's job.
                warnings.simplefilter("ignore", InputWarning)
                model = finch.train_smt(pairs, sample, language, schedule=schedule)
            outputs = zip(finch.shorten_by(target, model, sources, language), shorter, strict=True)
            likeness[threshold] = float(
                np.mean([cdist([o], texts, scorer=ratio).max() for o, texts in outputs])
            )
    return likeness
