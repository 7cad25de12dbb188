"""Notebooks 03 and 04, run cell by cell in this process on a small corpus."""

from pathlib import Path

import pandas as pd
import pytest
from test_part1_notebooks import run_notebook

import paraphrase_lab as lab

LONG = "すみませんが、窓を開けていただけますか。"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def groups(small_groups):
    small_groups[small_groups["group"].isin(sorted(set(small_groups["group"]))[:40])].to_csv(
        "mine.csv", index=False
    )
    return "mine.csv"


def test_the_e_step_moves_the_real_system(groups):
    names = run_notebook("03", groups=groups, going_further=True)
    assert names["passed"] and names["moved"]["chrf"].nunique() > 1


def test_a_test_set_is_shortened_in_its_order_and_its_stray_words_counted():
    english = lab.read_groups("catalogue:phrasebook-en").groupby("group").head(6)
    names = list(dict.fromkeys(english["group"]))
    english[english["group"].isin(names[:40])].to_csv("mine.csv", index=False)
    sources = ["Could you please call me a taxi?", "I was wondering if you have a map."]
    Path("test").mkdir()
    Path("test/t.src").write_text("\n".join(sources))
    Path("test/t.ref").write_text("Call a taxi.\nAny maps?")
    cells = run_notebook("04", groups="mine.csv", test_groups="test", language="en", going_further=True)

    assert pd.read_csv("runs/default/tables/04_outputs.csv")["source"].tolist() == sources
    values = cells["run"].values
    assert values["stray_words"]["of"] == 2
    assert values["stray_words_without_rare"]["outputs"] <= values["stray_words"]["outputs"]
    assert (
        values["steps"]["The plain channel"]["compression"]
        < values["steps"]["+ a length weight"]["compression"]
    )
    assert cells["passed"] and len(cells["moved"]) == 4


def test_a_corpus_too_small_to_test_on_still_shortens():
    Path("lines.txt").write_text(f"{LONG}\n\n", encoding="utf-8")
    tiny = str(Path(__file__).with_name("inputs") / "groups-clean.csv")
    with pytest.raises(SystemExit):
        run_notebook("04", groups=tiny, sentences="lines.txt", method="bigram", compression=0.2)
    short, empty = Path("runs/default/tables/04_shortened.txt").read_text(encoding="utf-8").splitlines()
    assert len(short) < len(LONG) and not empty
    assert lab.Shortener.load("runs/default/models/bigram.npz").shorten([LONG], compression=0.2) == [short]
