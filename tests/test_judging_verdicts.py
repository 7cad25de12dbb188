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
    a, b, units = list("112255545125541"), list("122155445225512"), np.arange(15) % 11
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


def test_kappa_by_hand():
    # They agree on 35 of 50, and chance gives 0.5 · 0.6 + 0.5 · 0.4. The standard error is 0.127.
    first, second = list("y" * 25 + "n" * 25), list("y" * 20 + "n" * 5 + "y" * 10 + "n" * 15)
    found = judging.kappa(first, second, range(50))
    assert found.value == pytest.approx(0.4)
    assert (found.low, found.high) == pytest.approx((0.15, 0.65), abs=0.04)


@pytest.mark.parametrize("blank", ["", " ", float("nan"), None, pd.NA])
@pytest.mark.parametrize("units", [range(8), Bootstrap(range(8))])
def test_a_blank_is_no_answer_for_kappa(blank, units):
    first, second = ["yes", "no", "yes", "no"], ["yes", "no", "no", "yes"]
    assert judging.kappa([blank] * 4 + first, [blank] * 4 + second, units).value == 0


def test_one_grade_is_one_however_it_is_written(tmp_path):
    assert judging.kappa([4.0, 5.0, 1.0], ["4", "5", "1"], [0, 0, 0]).value == 1
    items, table = graded(1, (0, "a", 4.0, "yes"))
    judging.save(tmp_path / "store.csv", table)
    judging.save(tmp_path / "store.csv", table.assign(judge="b", value=4))
    assert judging.settle(judging.load(tmp_path / "store.csv")).tolist() == ["4"]


def declared(table):
    return table.assign(kind=["model" if "pass" in judge else "person" for judge in table["judge"]])


def test_a_persons_label_replaces_the_models_and_their_settlement():
    table = declared(votes(pass1="1111", pass2="1211", settled_pass="-1--", Ann="33-1"))
    assert judging.settle(table).tolist() == ["3", "3", "1", "1"]
    assert judging.conflicts(table).empty
    assert judging.settle(table.replace({"kind": {"person": ""}})).tolist() == ["3", "3", "1", "1"]


def test_a_persons_grade_replaces_a_models():
    rows = [(n, "pass", "5", "yes") for n in range(3)] + [(0, "Ann", "1", "no"), (1, "Ann", "1", "")]
    items, table = graded(3, *rows)
    found = judging.grades(items, declared(table))[["adequacy", "natural", "good"]]
    assert found.to_numpy().tolist() == [[1, 0, 0], [1, 1, 0], [5, 1, 1]]


def test_paraphrase_against_related_is_related():
    table = votes(a="ppr", b="ruu").replace({"value": {"p": "paraphrase", "r": "related", "u": "unrelated"}})
    assert judging.settle(table).to_dict() == {0: "related"}


def test_credit_goes_to_those_whose_answers_count_and_says_how_many():
    few = declared(votes(pass1="1111", pass2="1111", Ann="2---"))
    assert judging.credit(few) == "model-labelled (3 of 4) and judged by Ann (1 of 4)"
    assert not judging.by_people(few)
    every = declared(votes(pass1="1111", Ann="2222"))
    assert (judging.credit(every), judging.by_people(every)) == ("judged by Ann", True)


def test_rows_that_different_judges_graded_are_named():
    rows = [(n, "pass", "5", "yes") for n in range(4)] + [(2, "Ann", "1", "no")]
    items, table = graded(5, *rows)
    named = judging.graded_by(items.assign(system=list("xxyyz")), declared(table))
    assert named.to_dict() == {"x": "pass", "y": "Ann (1 of 2); pass (1 of 2)", "z": "nobody"}


def test_two_students_are_compared_before_the_models():
    table = declared(votes(pass1="11111", pass2="11111", Ann="12---", Bo="11---", Cy="----1"))
    assert judging.two_judges(table).to_dict("list") == {"Ann": ["1", "2"], "Bo": ["1", "1"]}
    assert list(judging.two_judges(table[~table["judge"].isin(["Bo", "Cy"])])) == ["pass1", "Ann"]
    assert judging.two_judges(votes(a="1-", b="-1", settled="11")).empty
