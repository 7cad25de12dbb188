import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from paraphrase_lab import judging
from paraphrase_lab.estimates import Bootstrap, estimate

pytestmark = pytest.mark.filterwarnings("error")


def votes(**by_judge):
    """A character per key; a dash where the judge gave no answer."""
    rows = [(n, judge, v) for judge, given in by_judge.items() for n, v in enumerate(given) if v != "-"]
    return pd.DataFrame(rows, columns=["key", "judge", "value"])


def graded(count, *rows):
    items = pd.DataFrame({"text_a": "source", "text_b": [str(n) for n in range(count)]})
    table = pd.DataFrame(rows, columns=["key", "judge", "value", "natural"])
    return items, table.assign(key=table["key"].map(judging.keys(items, judging.ADEQUACY)))


def test_settling_goes_by_settlement_then_votes_then_the_main_judge():
    table = votes(a="111111", b="1222--", checker="-2--2-", Settled="--3---")
    assert judging.settle(table).to_dict() == {0: "1", 1: "2", 2: "3", 4: "1", 5: "1"}
    assert judging.conflicts(table)["settled"].fillna("open").to_dict() == {1: "2", 2: "3", 3: "open", 4: "1"}


def test_a_capital_letter_gives_no_second_vote_or_column():
    table = votes(zed="222", ann="11-", Ann="1-1", Bo="---2", settled="-2")
    assert judging.settle(table).to_dict() == {1: "2", 3: "2"}
    assert list(judging.judges_answers(table).count().items()) == [("ann", 3), ("zed", 3), ("Bo", 1)]


def test_good_is_judged_per_judge_and_settlements_overrule():
    rows = [(0, "a", "5", "no"), (0, "b", "3", "yes"), (1, "a", "5", "yes"), (1, "b", "3", "yes")]
    rows += [(2, "a", "1", "yes"), (2, "settled", "4", ""), (3, "a", "5", "yes"), (3, "settled", "5", "no")]
    found = judging.grades(*graded(6, *rows, (4, "a", "2", "")))[["adequacy", "natural", "good"]]
    expected = [[4, 0.5, 0], [4, 1, 0.5], [4, 1, 1], [5, 0, 0], [2, np.nan, np.nan], [np.nan] * 3]
    np.testing.assert_equal(found.to_numpy(), expected)


def test_a_system_needs_95_percent_of_each_answer():
    items, table = graded(40, *((n, "a", "4", "yes" if n < 37 else "") for n in range(1, 39)))
    found = judging.grades(items.assign(system=["x"] * 20 + ["y"] * 20), table)
    assert found.groupby("system")[["adequacy", "good"]].count().to_numpy().tolist() == [[19, 19], [19, 0]]


@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_kappa_is_scikit_learns_on_redrawn_units(weights):
    a, b, units = list("112255545125541"), list("122155445225512"), np.arange(15) // 2
    found = judging.kappa(pd.Series([*a, None]), pd.Series([*b, "1"]), [*units, 9], weights=weights)
    redrawn = Bootstrap(units).apply(
        lambda times: cohen_kappa_score(a, b, labels=list("12345"), weights=weights, sample_weight=times)
    )
    assert found == pytest.approx(estimate(redrawn))


def test_weights_count_the_grades_that_nobody_gave():
    # The mean distance is 2/3 observed and 16/9 by chance.
    assert judging.kappa([1, 2, 5], [2, 1, 5], [0, 0, 0], weights="linear").value == pytest.approx(0.625)


def test_no_judgements_give_no_figures(tmp_path):
    none = judging.load(tmp_path / "missing.csv")
    assert judging.settle(none).empty and judging.conflicts(none).empty and not judging.by_people(none)
    assert judging.credit(none) == "not judged"
    assert judging.grades(graded(2)[0].assign(system="x"), none)["adequacy"].isna().all()
    assert np.isnan(judging.kappa(["5", None], ["5", "1"], [0, 1])).all()
