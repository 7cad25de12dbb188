import io
import math
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config

from paraphrase_lab import InputError, make_pairs, read_groups
from paraphrase_lab.finch import FIGURE_1, build_tree, build_trees, clusters, pair_up
from paraphrase_lab.plots.clustering import dendrogram
from paraphrase_lab.shortening.pairs import resolve_threshold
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
def test_the_automatic_threshold_is_the_least_that_keeps_95_percent(groups):
    trees = {str(k): build_tree(texts, "en") for k, texts in enumerate(groups)}
    enough = [whole for whole in range(1, 9) if len(pair_up(trees, whole)) >= 0.95 * len(pair_up(trees, 99))]
    assert resolve_threshold(trees, "auto") == enough[0]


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


def test_tatoebas_automatic_threshold(public):
    public("tatoeba")
    with pytest.warns(UserWarning):
        trees = build_trees(read_groups("tatoeba"))
    assert (len(trees), resolve_threshold(trees, "auto")) == (8317, 10)
