"""Training pairs for a user's groups, and the thresholds that `cluster_threshold` names."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from paraphrase_lab import finch
from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.errors import InputError, InputWarning, TooSmall
from paraphrase_lab.finch import Tree
from paraphrase_lab.shortening.checks import check_groups, check_threshold
from paraphrase_lab.shortening.splits import shuffled, split_development, without_figure_1
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import check_language, count_words, require_language

MAX_PAIRS = 1_000_000  # from a variant's `pair_cluster`; the paper trained on 650,000
_TRAINING_SENTENCES = 6000
_DEVELOPMENT_SENTENCES = 150


@without_collecting()
def make_pairs(
    groups: pd.DataFrame, *, cluster_threshold: float | str = "auto", language: str = "ja", seed: int = 0
) -> pd.DataFrame:
    """Return the training pairs of Finch §4, with the columns `group`, `long` and `short`.

    `groups` is a table from `read_groups`. `cluster_threshold` is an average edit distance, or "auto" for
    the one that fits the paper's clues, "tuned" for the best on development groups, or "none".
    """
    language = check_language(language)
    check_groups(groups)
    require_language(groups["text"].tolist(), language)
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
    """Return `finch.pair_up`'s pairs, for a step that cannot go on without any, or with too many."""
    if not trees:
        raise TooSmall("No group has two sentences, so there is nothing to pair; check the group column.")
    sentences = sum(len(tree.sentences) for tree in trees.values())
    pairs = finch.pair_up(trees, threshold, pair_cluster=_limited(pair_cluster, max(MAX_PAIRS, sentences)))
    if not pairs.empty:
        return pairs
    if finch.pair_statistics(trees, threshold).pairs:
        raise InputError("pair_cluster returned no pair for any cluster; return (long, short) indices.")
    raise TooSmall(f"cluster_threshold {threshold:g} leaves no pair of sentences; raise it, or use 'auto'.")


def _limited(pair_cluster: Callable, limit: int) -> Callable:
    """Return the step, made to stop as soon as its pairs add up to more than the limit."""
    count = 0

    def counted(sentences: list[list[str]]) -> list[tuple[int, int]]:
        nonlocal count
        pairs = pair_cluster(sentences)
        count += len(pairs)
        if count > limit:
            raise InputError(
                f"pair_cluster returned more than {limit:,} pairs, which is the limit (MAX_PAIRS, or one for "
                "each sentence of a larger corpus); return a few pairs for each sentence."
            )
        return pairs

    return counted


def sweep_threshold(trees: Mapping[str, Tree], thresholds: Sequence[float]) -> pd.DataFrame:
    """Return for each threshold its `pairs`, the share of possible ones `kept`, and their `compression`."""
    possible = finch.pair_statistics(trees, math.inf).pairs
    rows = {}
    for threshold in thresholds:
        pairs, compression = finch.pair_statistics(trees, threshold)
        rows[threshold] = {
            "pairs": pairs,
            "kept": pairs / possible,
            "compression": compression if pairs else math.nan,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("threshold")


def candidate_thresholds(trees: Mapping[str, Tree]) -> list[float]:
    """Return the thresholds worth trying, in rising order. The last two are "auto" and no clustering.

    The others are the smallest whole numbers that keep a half, three quarters and nine tenths of the pairs
    that no clustering gives, and those that keep as much of its compression.
    """
    auto = finch.auto_threshold(trees)
    unclustered = finch.pair_statistics(trees, math.inf)
    kept = {threshold: finch.pair_statistics(trees, threshold) for threshold in range(1, auto + 1)}
    candidates = {auto, math.inf}
    for share in (0.5, 0.75, 0.9):
        candidates.add(min(t for t in kept if kept[t].pairs >= share * unclustered.pairs))
        candidates.add(min(t for t in kept if kept[t].compression >= share * unclustered.compression))
    return sorted(t for t in candidates if t == math.inf or kept[int(t)].pairs)


def share_of_pairs_changed(trees: Mapping[str, Tree], threshold: float) -> float:
    """Return the share of the unclustered pairs that this threshold drops or gives another short side."""
    possible = changed = 0
    for tree in trees.values():
        with_the_shortest = min(finch.clusters(tree, threshold))
        possible += len(tree.sentences) - 1
        changed += len(tree.sentences) - len(with_the_shortest)
    return changed / possible


def try_thresholds(
    trees: Mapping[str, Tree], language: str = "ja", seed: int = 0, schedule: str = SCHEDULE
) -> dict[float, float]:
    """Return each candidate threshold's score on development sentences, from a small model trained at it.

    The score is an output's similarity in characters, 0 to 100, to the nearest shorter sentence of its
    source's group, at the paper's compression. Groups are clustered whole and only then sampled, since a
    thinned group has other distances.
    """
    rows = [(group, text) for group, tree in trees.items() for text in tree.sentences]
    groups = without_figure_1(pd.DataFrame(rows, columns=["group", "text"]))
    training, development = split_development(groups, language, seed)
    sampled = shuffled(training["text"], seed, "trial")[:_TRAINING_SENTENCES]
    sample = training[training["text"].isin(sampled)]
    development = development.head(_DEVELOPMENT_SENTENCES)
    sources = development["source"].tolist()
    human = finch.compression(sources, development["reference"].tolist(), language)
    target = finch.target_compression("SMT", human)
    shorter = [
        _shorter_than(source, trees[group], language)
        for group, source in zip(development["group"], sources, strict=True)
    ]
    scores = {}
    for threshold in candidate_thresholds(trees):
        pairs = without_figure_1(finch.pair_up(trees, threshold), "short")
        pairs = pairs.merge(sample, left_on=["group", "long"], right_on=["group", "text"])
        if pairs.empty:
            continue
        # Its warnings would be about the sample, and not about the user's job.
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            model = finch.train_smt(pairs, sample, language, schedule=schedule)
        outputs = finch.shorten_by(target, model, sources, language)
        nearest = [cdist([o], texts, scorer=ratio).max() for o, texts in zip(outputs, shorter, strict=True)]
        scores[threshold] = float(np.mean(nearest))
    return scores


def _shorter_than(source: str, tree: Tree, language: str) -> list[str]:
    length = count_words([source], language)
    return [text for text, words in zip(tree.sentences, tree.words, strict=True) if len(words) < length]
