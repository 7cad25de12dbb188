"""Notebook 10, run cell by cell in this process on small corpora."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import paraphrase_lab as lab
from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.estimates import Estimate
from paraphrase_lab.files import resource
from paraphrase_lab.plots.edits import acceptable_against_compression

INPUTS = Path(__file__).with_name("inputs")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_10(**parameters):
    """Its variables at the end, with the exercise's answer pasted in."""
    cells = nbformat.read(all_notebooks()["10"], 4).cells
    (answer,) = (cell.source for cell in cells if "answer" in cell.metadata.get("tags", []))
    names = {"display": lambda shown: None}
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        source, tags = cell.source, cell.metadata.get("tags", [])
        if "exercise" in tags:
            source = re.search(r"(?s)```python\n(.*?)```", answer)[1] + source.partition("...\n")[2]
        exec(source, names)
        if "parameters" in tags:
            names.update(parameters)
    return names


def test_systems_share_their_sentences_and_tags_are_tested_against_the_control(small_groups):
    order = small_groups.groupby("group").ngroup()
    small_groups[order < 20].to_csv("mine.csv", index=False)
    familiar = small_groups[order < 3].assign(text=lambda table: table["text"] + "！")
    pd.concat([familiar, small_groups[order.between(20, 23)]]).to_csv("test.csv", index=False)
    names = run_10(groups="mine.csv", test_groups="test.csv", ablations=True)
    values = names["run"].values
    assert names["passed"]
    assert names["shared"].groupby("system")["text_a"].agg(tuple).nunique() == 1
    assert (names["changes"]["text_a"] != names["changes"]["text_b"]).all()
    gain, control = (values[key]["value"] for key in ("tags_gain", "tags_gain_on_known"))
    assert values["tags_over_control"]["value"] == pytest.approx(gain - control)


def test_it_runs_in_a_language_in_which_nothing_is_edited():
    groups = lab.read_groups("phrasebook-en").groupby("group").head(2).head(120)
    groups.to_csv("mine.csv")
    values = run_10(groups="mine.csv", language="en")["run"].values
    assert values["changes_graded"] == 0 and "written" not in values


def test_a_corpus_too_small_to_test_on_still_shortens_a_file():
    Path("lines.txt").write_text("駅まで歩くことができる。\n\n", encoding="utf-8")
    with pytest.raises(SystemExit):
        run_10(groups=str(INPUTS / "groups-clean.csv"), sentences="lines.txt")
    tables = Path("runs/default/tables")
    assert (tables / "10_shortened.txt").read_text(encoding="utf-8") == "駅まで歩ける。\n\n"
    assert pd.read_csv(tables / "10_edits_made.csv")["output"].tolist() == ["歩ける"]


def test_every_change_to_the_written_test_sentences_has_a_grade():
    model = lab.Shortener.load(INPUTS.with_name("formats") / "shortener-2-edits-ja.npz")
    texts = pd.read_csv(resource("data", "written", "test.csv"))["text"].tolist()
    grades = pd.read_csv(resource("data", "written", "grades.csv"))
    changes = {
        (text, output) for text, output in zip(texts, model.shorten(texts), strict=True) if text != output
    }
    assert changes == set(zip(grades["text"], grades["output"], strict=True))


def test_the_figure_names_every_point_and_keeps_near_labels_apart():
    names = ["Edits", "_mine", "a" * 30]
    reader = pd.DataFrame(
        {"compression": [Estimate(0.1, 0, 0.2)] * 3, "good": [Estimate(1, 0.9, 1)] * 3}, names
    )
    labels = acceptable_against_compression(reader).axes[0].texts
    assert [label.get_text().replace("\n", "") for label in labels] == names
    assert len({label.get_position() for label in labels}) == 3
