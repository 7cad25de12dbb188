import io
import math
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config

from paraphrase_lab import InputError, make_pairs, read_groups
from paraphrase_lab.finch import (
    FIGURE_1,
    build_tree,
    clusters,
    compression,
    edit_distances,
    pair_statistics,
    pair_up,
)
from paraphrase_lab.plots.clustering import dendrogram
from paraphrase_lab.shortening.pairs import (
    candidate_thresholds,
    resolve_threshold,
    share_of_pairs_changed,
    training_pairs,
)
from paraphrase_lab.shortening.splits import split_development, split_groups

sentence = st.lists(st.sampled_from("abcd"), min_size=1, max_size=7).map(" ".join)


@cache
def edit(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(edit(a[1:], b) + 1, edit(a, b[1:]) + 1, edit(a[1:], b[1:]) + (a[0] != b[0]))


def leaves(tree):
    return [tree] if isinstance(tree, str) else leaves(tree[0]) + leaves(tree[1])


def mean_distance(pairs):
    distances = [edit(tuple(a.split()), tuple(b.split())) for a, b in pairs]
    return Fraction(sum(distances), len(distances))


def literal_trees(clusters):
    """Every tree that §4 allows. It does not say which of two equally close pairs merges first."""
    if len(clusters) == 1:
        yield clusters[0]
        return
    distances = {pair: mean_distance(product(*map(leaves, pair))) for pair in combinations(clusters, 2)}
    for pair, distance in distances.items():
        if distance == min(distances.values()):
            yield from literal_trees([each for each in clusters if each not in pair] + [pair])


def literal_pairs(tree, threshold):
    if isinstance(tree, str):
        return frozenset()
    if mean_distance(combinations(leaves(tree), 2)) >= threshold:
        return literal_pairs(tree[0], threshold) | literal_pairs(tree[1], threshold)
    shortest = min(leaves(tree), key=lambda text: (len(text.split()), text))
    return frozenset((text, shortest) for text in leaves(tree) if text != shortest)


def pairs_of(texts, threshold):
    return make_pairs(pd.DataFrame({"group": "g", "text": texts}), cluster_threshold=threshold, language="en")


@given(st.lists(sentence, min_size=2, max_size=7, unique=True), st.sampled_from([1, 2, 2.5, 3, 4, 6]))
def test_pairs_are_those_of_a_literal_reading(texts, threshold):
    ours = pairs_of(texts, threshold)
    allowed = {literal_pairs(tree, threshold) for tree in literal_trees(texts)}
    assert frozenset(zip(ours["long"], ours["short"], strict=True)) in allowed


@given(st.lists(sentence, min_size=2, max_size=12, unique=True), st.randoms())
def test_shuffled_rows_give_the_same_pairs(texts, random):
    assert pairs_of(texts, 3).equals(pairs_of(random.sample(texts, len(texts)), 3))


def test_thousands_of_one_word_variants_cluster_and_plot():
    tree = build_tree([f"call w{n} now" for n in range(3000)], "en")
    assert [len(cluster) for cluster in clusters(tree, 2)] == [3000]
    assert len(clusters(tree, 1)) == 3000
    dendrogram(tree, 2, "deep").savefig(io.BytesIO())


def test_leaves_are_drawn_as_text_with_every_glyph():
    import seaborn

    seaborn.set_theme()  # This resets the font. Missing glyphs are errors in this suite.
    figure = dendrogram(build_tree(["窓を開けて。", r"$\bad{$円です。"]), 9, "図 $5 or $6")
    figure.savefig(io.BytesIO())
    assert any("窓" in label.get_text() for label in figure.axes[0].texts)


@pytest.mark.parametrize("threshold", [0, -1, "big", True, math.nan, None])
def test_a_bad_threshold_is_named(threshold):
    with pytest.raises(InputError, match="cluster_threshold"):
        pairs_of(["a", "a b"], threshold)


@given(st.lists(st.sets(sentence, min_size=2, max_size=12), min_size=1, max_size=4))
def test_the_automatic_threshold_is_the_least_that_keeps_the_pairs_and_their_compression(groups):
    trees = {str(k): build_tree(texts, "en") for k, texts in enumerate(groups)}

    def counted(threshold):
        pairs = pair_up(trees, threshold)
        return len(pairs), compression(pairs["long"], pairs["short"], "en") if len(pairs) else 0

    least = 0.95 * np.array(counted(math.inf))
    enough = [whole for whole in range(1, 9) if (counted(whole) >= least).all()]
    assert resolve_threshold(trees, "auto") == enough[0]


@pytest.mark.parametrize("sentences_a_group", [2, 8])
def test_the_candidates_span_the_pairs_and_the_compression(sentences_a_group):
    # Most groups are near-copies, so a grid scaled to the typical group would stop at 2.
    steps = [1] * 60 + list(range(2, 14)) * 3
    texts = [
        ["a" + " b" * (step * k // (sentences_a_group - 1)) + " c" * 2 for k in range(sentences_a_group)]
        for step in steps
    ]
    trees = {str(k): build_tree(each, "en") for k, each in enumerate(texts)}
    *clustering, none = candidate_thresholds(trees)
    assert none == math.inf and clustering[-1] == resolve_threshold(trees, "auto") > 4
    kept = np.array([pair_statistics(trees, each) for each in clustering]) / pair_statistics(trees, none)
    assert (kept.max(axis=0) >= 0.95).all() and (kept.min(axis=0) < 0.75).all()
    assert (np.diff(kept, axis=0) < 0.5).all()


def test_the_share_of_pairs_changed_counts_those_that_no_clustering_makes():
    trees = {"g": build_tree(["a", "a b", "w x y z", "w x y v"], "en")}
    assert [share_of_pairs_changed(trees, each) for each in (1, 2, 9)] == [1, 2 / 3, 0]


def test_fractional_distances_keep_their_spread():
    def tenths(sentences):
        return edit_distances(sentences) / 10

    texts = ["a", "a b", "w x y z", "w x y v"]
    scaled = build_tree(texts, "en", edit_distances=tenths)
    assert scaled.spread == pytest.approx([spread / 10 for spread in build_tree(texts, "en").spread])


def test_a_step_with_too_many_pairs_or_none_is_refused(monkeypatch):
    trees = {"g": build_tree([f"a w{n}" for n in range(6)], "en")}
    monkeypatch.setattr("paraphrase_lab.shortening.pairs.MAX_PAIRS", 3)
    assert len(training_pairs(trees, 9)) == 5  # The paper's own step is never over the limit.
    with pytest.raises(InputError, match="MAX_PAIRS"):
        training_pairs(trees, 9, pair_cluster=lambda sentences: list(combinations(range(6), 2)))
    with pytest.raises(InputError, match="pair_cluster returned no pair"):
        training_pairs(trees, 9, pair_cluster=lambda sentences: [])


def test_groups_without_a_partner_give_no_pairs():
    assert list(pairs_of(["a"], "auto").columns) == ["group", "long", "short"]
    assert pairs_of(["a"], "auto").empty


def test_a_dask_cluster_gives_the_same_pairs(small_groups):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        with parallel_config(backend="dask"):
            spread = make_pairs(small_groups)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 0
    assert spread.equals(make_pairs(small_groups))


def test_phrasebook_has_the_promised_shape():
    groups = read_groups("phrasebook")
    assert groups["group"].nunique() == groups["gloss"].nunique() >= 400
    assert groups["text"].nunique() >= 80_000
    assert groups["group"].str.rsplit("-", n=1).str[0].nunique() >= 12


def test_no_test_sentence_is_trained_on(small_groups):
    figure_1 = pd.DataFrame({"group": small_groups["group"].iloc[0], "text": FIGURE_1["source"]})
    split = split_groups(pd.concat([small_groups, figure_1]))
    training, development = split_development(split.training, "ja", 0)
    held = [split.seen["source"], split.unseen["source"], FIGURE_1["source"]]
    assert all(len(texts) and not texts.isin(split.training["text"]).any() for texts in held)
    assert not pd.concat([split.unseen, development])["group"].isin(training["group"]).any()
    assert split.seen["group"].isin(training["group"]).all()


def table(*groups):
    """Each group's first sentence is its source."""
    rows = [(str(n), text, k == 0) for n, texts in enumerate(groups) for k, text in enumerate(texts)]
    return pd.DataFrame(rows, columns=["group", "text", "source"])


def test_a_benchmark_keeps_every_source_in_order_and_out_of_training():
    test = table(["z y", "z y x w", "z y x"], ["b c d", "b c", "b c"], ["z y", "z y"])
    groups = table(["k l m", "k l"], ["p q r", "B  c"])
    split = split_groups(groups, test_groups=test, language="en")
    assert split.unseen["source"].tolist() == ["z y", "b c d", "z y"]
    assert split.unseen["reference"].tolist() == ["z y x", "b c", "z y"]
    assert split.unseen["references"][0] == ("z y x w", "z y x")
    assert split.training["text"].tolist() == ["k l m", "k l"] and split.seen.empty
    with pytest.raises(InputError, match="Every group shares"):
        split_groups(test, test_groups=test, language="en")


def test_only_a_marked_source_is_shortened():
    groups = table(*([f"w{n} a b", f"w{n} a b c d", f"w{n}"] for n in range(30)))
    split = split_groups(groups, language="en")
    for tasks in (split.unseen, split_development(split.training, "en", 0)[1]):
        assert len(tasks) == 3 and tasks["source"].str.endswith(" a b").all()


def test_a_shared_sentence_keeps_its_groups_on_one_side():
    rows = [(str(n), text) for n in range(40) for text in (f"w{n}", f"w{n} a", f"shared{n // 2} a b")]
    groups = pd.DataFrame(rows, columns=["group", "text"])
    split = split_groups(groups, language="en")
    training, development = split_development(split.training, "en", 0)
    assert not split.unseen["source"].isin(split.training["text"]).any()
    assert not development["source"].isin(training["text"]).any()


def test_seen_and_unseen_sentences_are_compared_under_one_rule():
    rows = [(str(n), f"w{n}" + " a" * k) for n in range(200) for k in range(2 + n % 2)]
    split = split_groups(pd.DataFrame(rows, columns=["group", "text"]), language="en")
    assert set(split.unseen["source"].str.count(" a")) == {1, 2}
    assert set(split.seen["source"].str.count(" a")) == set(split.like_seen["source"].str.count(" a")) == {2}
