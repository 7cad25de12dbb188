import numpy as np
import pandas as pd
import pytest
from paraphrase_lab.judging.agreement import agreement, conflicts, kappa, settle
from paraphrase_lab.judging.statistics import (
    bootstrap_interval,
    compare_grades,
    gap_closed,
    summarise_grades,
    t_from_table,
    wilson_interval,
)
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from paraphrase_lab.judging.scales import ADEQUACY
from paraphrase_lab.judging.store import keys

pytestmark = pytest.mark.filterwarnings("error")


def votes(**by_judge):
    """A character per key; a dash where the judge gave no answer."""
    rows = [(n, judge, v) for judge, given in by_judge.items() for n, v in enumerate(given) if v != "-"]
    return pd.DataFrame(rows, columns=["key", "judge", "value"])


def graded(**by_system):
    rows = [(name, name, str(n), v) for name, given in by_system.items() for n, v in enumerate(given)]
    items = pd.DataFrame(rows, columns=["system", "text_a", "text_b", "value"])
    judgements = items.assign(key=keys(items, ADEQUACY), judge="first")
    return items, judgements.loc[items["value"] != "-", ["key", "judge", "value"]]


def test_kappa_by_hand():
    # They agree on 35 of 50, and chance gives 0.5 · 0.6 + 0.5 · 0.4. The standard error is 0.127.
    result = kappa(votes(a="y" * 25 + "n" * 26, b="y" * 20 + "n" * 5 + "y" * 10 + "n" * 15), "a", "b")
    assert (result.value, result.n) == (pytest.approx(0.4), 50)
    assert (result.low, result.high) == pytest.approx((0.15, 0.65), abs=0.04)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_kappa_and_its_interval_are_scikit_learns(weights):
    a, b = "112255545125541", "122155445225512"

    def peer(first, second):
        return cohen_kappa_score(first, second, labels=list("12345"), weights=weights)

    expected = (peer(list(a), list(b)), *bootstrap_interval(peer, list(a), list(b)), len(a))
    assert kappa(votes(a=a, b=b), "a", "b", weights=weights) == pytest.approx(expected)


def test_weights_count_the_grades_that_nobody_gave():
    # The mean distance is 2/3 observed and 16/9 by chance.
    assert kappa(votes(a="125", b="215"), "a", "b", weights="linear").value == pytest.approx(0.625)


def test_agreement_leaves_out_settlements_and_undefined_kappas():
    assert agreement(votes(a="12", settled="12")).empty
    table = agreement(votes(a="55-", b="55-", c="--1"))
    assert list(table["n"]) == [2, 0, 0] and table["kappa"].isna().all()


def test_settling():
    judgements = votes(a="11111", b="1122-", c="12-2-", settled_together="---3-")
    assert settle(judgements).to_dict() == {0: "1", 1: "1", 3: "3", 4: "1"}
    assert conflicts(judgements)["settled"].fillna("open").to_dict() == {1: "1", 2: "open", 3: "3"}


def test_the_papers_t_values():
    assert t_from_table(3.37, 1.29, 1.96, 1.25, 100) == pytest.approx(7.85, abs=0.005)
    assert t_from_table(4.35, 1.34, 3.37, 1.29, 100) == pytest.approx(5.27, abs=0.005)


def test_judges_are_averaged_per_item():
    items, judgements = graded(smt="135")
    both = pd.concat([judgements, judgements[:1].assign(judge="second", value="3")])
    row = summarise_grades(items, both).loc["smt"]
    interval = stats.ttest_1samp([2, 3, 5], 0).confidence_interval()
    assert list(row) == pytest.approx([3, 3, 10 / 3, (7 / 3) ** 0.5, *interval])


def test_no_number_below_95_percent_graded():
    items, judgements = graded(enough="4" * 19 + "-", short="4" * 18 + "--", single="2")
    table = summarise_grades(items, judgements)
    assert list(table["graded"]) == [19, 18, 1]
    np.testing.assert_equal(table[["mean", "low"]].to_numpy(), [[4, 4], [np.nan, np.nan], [2, np.nan]])
    assert np.isnan(compare_grades(items, judgements, "enough", "short")).all()
    assert summarise_grades(items, judgements[:0])["mean"].isna().all()


def test_comparison_agrees_with_scipy():
    first, second = [5, 4, 4, 2, 5, 3], [1, 3, 2, 2, 4]
    peer = stats.ttest_ind(first, second)
    expected = (23 / 6 - 2.4, *peer.confidence_interval(), *peer, stats.mannwhitneyu(first, second).pvalue)
    assert compare_grades(*graded(a="544253", b="13224"), "a", "b") == pytest.approx(expected)


def test_constant_grades():
    tables = graded(a="555", b="555", c="123")
    same = compare_grades(*tables, "a", "b")
    assert (same.difference, same.rank_p) == (0, 1) and np.isnan(same.t)
    assert compare_grades(*tables, "a", "c").t == pytest.approx(3 * 3**0.5)


def test_the_bootstrap_keeps_rows_paired_and_clusters_whole():
    x = np.random.default_rng(1).normal(size=200)
    interval = bootstrap_interval(np.mean, x)
    assert interval == pytest.approx(tuple(stats.ttest_1samp(x, 0).confidence_interval()), abs=0.02)
    assert bootstrap_interval(lambda a, b: np.mean(a - b), x + 1, x) == pytest.approx((1, 1))
    copies = bootstrap_interval(np.mean, np.tile(x, 5), clusters=np.tile(np.arange(200), 5))
    assert copies == pytest.approx(interval)
    assert np.isnan(bootstrap_interval(np.mean, [])).all()


def test_wilson_by_hand():
    assert wilson_interval(0, 10) == pytest.approx((0, 1.96**2 / (10 + 1.96**2)), abs=1e-4)
    assert np.isnan(wilson_interval(0, 0)).all()


@pytest.mark.parametrize(("best", "share"), [([5, 5, 5, 5], 0.5), ([5, 1, 4, 3], None)])
def test_a_share_of_the_gap_needs_a_clear_gap(best, share):
    grades = {"ours": [4, 4, 4, 4], "worst": [3, 3, 3, 3], "best": best}
    rows = [
        (name, n, f"source {n}", name, str(g)) for name, each in grades.items() for n, g in enumerate(each)
    ]
    items = pd.DataFrame(rows, columns=["system", "group", "text_a", "text_b", "value"])
    judgements = items.assign(key=keys(items, ADEQUACY), judge="first")[["key", "judge", "value"]]
    found = gap_closed(items, judgements, "ours", "worst", "best")["value"]
    assert found == share if share else np.isnan(found)
