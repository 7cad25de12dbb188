import math
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import f1_score

from paraphrase_lab import InputError, StructureModel, estimate, read_documents, read_labels, wang
from paraphrase_lab.errors import TooSmall
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.combined import fit_combined
from paraphrase_lab.extraction.features import pair_features
from paraphrase_lab.extraction.folds import assign_folds
from paraphrase_lab.extraction.fragments import phrase_pairs
from paraphrase_lab.extraction.gold import draw_gold, settled_pairs, with_similarities
from paraphrase_lab.extraction.order import link_log_odds, one_to_one_chances
from paraphrase_lab.extraction.structure import distance_from_chance

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
distances = st.lists(st.floats(0, 1), min_size=1, max_size=8)


@given(distances, st.floats(0.01, 1), st.floats(0, 1))
def test_the_curve_is_wangs_formula(known, h, x):
    kernels = [math.exp(-(((each - x) / h) ** 2) / 2) / math.sqrt(2 * math.pi) for each in known]
    assert StructureModel(known, bandwidth=h).density(x) == pytest.approx(sum(kernels) / (len(known) * h))


def test_one_sample_gives_one_bell_whose_deviation_is_the_bandwidth():
    assert np.allclose(StructureModel([0.3]).density([[0.3, 0.4]]), [[3.98942, 2.41971]])


@given(distances, st.floats(0.0001, 1), st.sampled_from(["none", "density", "ratio"]))
def test_no_weight_passes_the_ceiling(known, h, structure):
    model = StructureModel(known, bandwidth=h)
    x = np.r_[known, np.linspace(0, 1, 1777)]
    assert (model.weight(x, structure) <= model.ceiling(x, structure)).all()


@pytest.mark.parametrize(("known", "h"), [([], 0.1), ([np.nan], 0.1), ([2], 0.1), (["a"], 0.1), ([0.1], 0)])
def test_a_bad_curve_is_refused(known, h):
    with pytest.raises(InputError, match="distances|bandwidth"):
        StructureModel(known, bandwidth=h)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=12), st.integers(0, 5))
def test_no_threshold_beats_the_best(rows, score_of_a_match):
    scores, truth = map(np.array, zip(*rows, (score_of_a_match, True), strict=True))

    def f1(cut):
        return 2 * (truth & (scores >= cut)).sum() / (truth.sum() + (scores >= cut).sum())

    assert f1(wang.best_threshold(scores, truth)) == max(map(f1, scores))


@pytest.fixture(scope="module")
def essays():
    return read_documents("essays")


def labelled(name):
    documents = read_documents(name)
    candidates = Candidates(documents)
    pairs = with_similarities(documents, settled_pairs(candidates, read_labels(name, documents)))
    return candidates, pairs.assign(fold=assign_folds(pairs))


@pytest.mark.parametrize("name", ["essays", "argrewrite"])
def test_the_stored_labels_cover_the_sample(name, public):
    public(name)
    candidates, pairs = labelled(name)
    columns = [*PAIR, "origin", "half"]
    assert pairs[columns].to_numpy().tolist() == draw_gold(candidates.sentences)[columns].to_numpy().tolist()


def test_test_labels_cannot_reach_the_curve_or_the_threshold():
    _, pairs = labelled("essays")
    opposite = np.where(pairs.label == "unrelated", "related", "unrelated")
    spoiled = pairs.assign(label=pairs.label.where(pairs.half == "development", opposite))
    honest, other = (wang.evaluate(table, wang.with_ds("tfidf")) for table in (pairs, spoiled))
    assert len(honest) == 200
    assert honest[["score", "predicted"]].equals(other[["score", "predicted"]])
    assert wang.f1(honest.truth, honest.predicted) == pytest.approx(f1_score(honest.truth, honest.predicted))
    with pytest.raises(TooSmall, match="label more"):
        wang.evaluate(pairs.assign(label="unrelated"), wang.with_ds("tfidf"))


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        ({"a": "related", "b": "related", "settled": "unrelated"}, ["unrelated"]),
        ({"busy": "unrelated", "a": "related", "b": "related"}, ["related"]),
        ({"a": "related", "busy": "paraphrase"}, ["paraphrase"]),
        ({"a": "related", "b": "unrelated"}, []),
    ],
)
def test_which_label_stands(essays, votes, expected):
    a, b = essays.document.iloc[[0, -1]]
    rows = [(b, 1, a, 1, label, judge) for judge, label in votes.items()] + [(a, 2, b, 2, "related", "busy")]
    pairs = settled_pairs(Candidates(essays), pd.DataFrame(rows, columns=[*PAIR, "label", "judge"]))
    assert pairs.label[pairs.sentence_a == 1].tolist() == expected


@pytest.mark.parametrize("skips", [False, True])
def test_link_probabilities_equal_a_sum_over_every_path(skips):
    evidence, through, total = np.random.default_rng(0).normal(size=(3, 4)), np.zeros((3, 4)), 0
    cells = list(product(range(3), range(4)))
    for path in (path for size in range(7) for path in combinations(cells, size)):
        weight = math.exp(sum(evidence[cell] for cell in path))
        for step in (tuple(np.subtract(after, before)) for before, after in pairwise(path)):
            weight *= 0.3 if step in ((0, 1), (1, 0)) else min(step) > 0 if skips else step == (1, 1)
        weight *= skips or {cells[0], cells[-1]} <= set(path)
        total += weight
        for cell in path:
            through[cell] += weight
    assert np.allclose(expit(link_log_odds(evidence, merge=0.3, skips=skips)), through / total, atol=2e-4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 4)])
def test_one_to_one_chances_are_those_of_paths_that_never_merge(shape):
    evidence = np.random.default_rng(0).normal(size=shape)
    expected = expit(link_log_odds(evidence, merge=1e-12, skips=True))
    assert np.allclose(one_to_one_chances(np.exp(evidence)), expected, atol=2e-4)


def test_long_documents_do_not_overflow():
    assert np.allclose(one_to_one_chances(np.exp(30 * np.eye(400) - 5)), np.eye(400))
    assert (np.diag(link_log_odds(30 * np.eye(400) - 5, merge=1, skips=False)) > 5).all()


def test_fragments_are_rewordings_and_keep_negation():
    rows = [
        ("They will buy a ticket today.", "They will purchase a ticket today."),
        ("The crow was hungry that night.", "The crow was not full that night."),
        ("The dogs bark.", "The dog barks."),
    ]
    found = phrase_pairs(pd.DataFrame(rows, columns=["text_a", "text_b"]))
    assert len(found) == 1
    assert found.text_a[0].replace("buy", "purchase") == found.text_b[0]


def test_results_on_aesop(public):
    public("aesop")
    candidates, pairs = labelled("aesop")
    assert pairs.groupby("topic").fold.nunique().max() == 1
    pairs = pairs.assign(**pair_features(candidates.sentences, *candidates.locate(pairs)))

    def f1(system):
        outcome = wang.evaluate(pairs, system)
        return f1_score(outcome.truth, outcome.predicted)

    assert f1(wang.alone("tfidf")) == pytest.approx(0.46, abs=0.015)
    assert f1(wang.with_ds("tfidf")) == pytest.approx(0.52, abs=0.015)
    assert f1(lambda rows, known: fit_combined(rows[known], wang.TEST_SETS["T1"]).probability(rows)) >= 0.67


@pytest.mark.parametrize("halves", [["test", "", ""], ["", "development", "development"]])
def test_where_one_half_is_marked_the_rest_are_the_other(halves):
    assert assign_folds(pd.DataFrame({"half": halves})).tolist() == [
        0,
        wang.DEVELOPMENT,
        wang.DEVELOPMENT,
    ]


def test_labels_that_are_all_matches_test_nothing():
    pairs = pd.DataFrame({"label": "related", "fold": [0, 0, wang.DEVELOPMENT]})
    with pytest.raises(TooSmall, match="Every test pair"):
        wang.evaluate(pairs, lambda table, known: np.ones(len(table)))


def test_random_positions_are_near_chance_and_a_shared_order_is_far():
    at_random = wang.relative_distance(*np.random.default_rng(0).random((2, 5000)))
    assert distance_from_chance(StructureModel(at_random)) < 0.02
    assert distance_from_chance(StructureModel([0.0])) > 0.5


def test_positions_follow_the_numbers_whatever_the_row_order():
    documents = pd.DataFrame({"document": list("abab"), "sentence": [4, 1, 1, 2], "text": list("wxyz")})
    assert wang.sentence_positions(documents).tolist() == [1, 0.5, 0.25, 1]
    pairs = pd.DataFrame([("a", 4, "b", 1), ("a", 1, "b", 2)], columns=PAIR)
    assert wang.pair_distances(pairs, documents).tolist() == [0.5, 0.75]


@pytest.mark.parametrize("unit", ["document_a", "document_b", "topic"])
def test_the_bootstrap_resamples_both_sides_or_whole_topics(unit):
    pairs = pd.DataFrame(product(range(20), range(20, 40)), columns=["document_a", "document_b"])
    pairs["topic"] = pairs.index % 20 if unit == "topic" else ""
    found = estimate(wang.bootstrap(pairs).mean(pairs[unit] % 2))
    assert found.high - found.low == pytest.approx(2 * 1.96 * 0.5 / math.sqrt(20), abs=0.08)
