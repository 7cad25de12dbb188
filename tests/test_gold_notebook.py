"""Notebook 06, in this process."""

import pandas as pd
import pytest
from test_part2_notebooks import run_notebook

from paraphrase_lab import judging

TEXTS = {
    "a": "Smoke harms the children who eat there. It costs $5 or $6 to clean. So ban it in every place.",
    "b": "Children are hurt by all the smoke. Owners should choose. I would forbid it all the same.",
}


@pytest.fixture
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(TEXTS.items(), columns=["document", "text"]).to_csv("two.csv", index=False)
    return "two.csv"


def test_two_students_see_their_own_kappa(documents):
    unlabelled = run_notebook("06", documents=documents)
    assert "none is labelled" in unlabelled["figure"].get_suptitle() and "pairs" not in unlabelled
    gold = unlabelled["gold"]
    keys = judging.keys(gold.items, judging.CATEGORY)
    given = {"pass 1": "rrruuuuuu", "pass 2": "rrruuuuuu", "Ann": "rruu", "Bo": "ruru"}
    for judge, letters in given.items():
        values = [{"r": "related", "u": "unrelated"}[letter] for letter in letters]
        kind = "model" if "pass" in judge else "person"
        rows = pd.DataFrame({"key": keys[: len(values)], "judge": judge, "value": values, "kind": kind})
        judging.save(gold.folder / "judgements.csv", rows)
    values = run_notebook("06", documents=documents, answers=True)["run"].values
    assert (values["kappa_judges"], values["kappa"]["value"], values["kappa"]["n"]) == (["Ann", "Bo"], 0, 4)
    assert (values["conflicts"], values["labelled"], values["by_people"]) == (2, 7, False)


def test_a_list_of_links_gets_a_sheet_of_the_unlisted_pairs(documents):
    link = {"text_a": ["so ban it in every place"], "text_b": ["i would forbid it all the same"]}
    pd.DataFrame(link).to_csv("links.csv", index=False)
    names = run_notebook("06", documents=documents, labels="links.csv")
    assert len(names["gold"].to_label()) == 8 and list(names["gold"].folder.glob("*.xlsx"))
    assert names["run"].values["label_counts"] == {"paraphrase": 1, "related": 0, "unrelated": 0}
