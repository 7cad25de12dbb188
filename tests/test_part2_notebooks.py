"""Part 2's notebooks as a user runs them, and the files and functions that a user plugs in."""

import re
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

import paraphrase_lab as lab
import paraphrase_lab.extraction.candidates
import paraphrase_lab.extraction.evaluation
import paraphrase_lab.extraction.structure
import paraphrase_lab.extraction.yields
import paraphrase_lab.notebook.labelling
import paraphrase_lab.notebook.own_measures
from paraphrase_lab.cli.notebooks import all_notebooks

OVERLAP = """
def overlap(first, second):
    return [[len(set(a.split()) & set(b.split())) - 3 for b in second] for a in first]
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def run_notebook(number, *, answers=False, **parameters):
    """The notebook's variables, after running its cells in this process."""
    cells, names = nbformat.read(all_notebooks()[number], 4).cells, {"display": lambda shown: None}
    for place, cell in enumerate(cells):
        code, tags = cell.source, cell.metadata.get("tags", [])
        if answers and "exercise" in tags:
            answer = next(each for each in cells[place:] if "answer" in each.metadata.get("tags", []))
            code = re.search(r"(?s)```python\n(.*?)```", answer.source)[1] + code[code.index("\npassed") :]
        if cell.cell_type == "code":
            exec(code, names)
        if "parameters" in tags:
            names |= parameters
    return names


@pytest.fixture
def pairs():
    return pd.DataFrame(
        {
            "document_a": ["01", "01", "02"],
            "sentence_a": [1, 2, 1],
            "document_b": ["03", "03", "03"],
            "sentence_b": [1, 1, 2],
            "text_a": ["Ban it.", "- No, never.", "It harms us."],
            "text_b": ["Ban it now.", "Ban it now.", "It hurts us."],
        }
    )


@pytest.fixture
def filled(pairs):
    path = lab.notebook.own_measures.save_pairs_to_score(lab.Recorder("08", lab.Parameters()), pairs)
    return pd.read_csv(path, dtype=str).assign(score=[0.5, -0.25, 1.0])


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table.to_csv("s.csv"),
        lambda table: table[::-1].assign(document_a=1).to_csv("s.csv", sep=";", decimal=",", index=False),
        lambda table: table[::-1].drop(columns="pair").to_csv("s.csv", sep="\t", encoding="utf-16"),
        lambda table: table[::-1][["text_b", "text_a", "score"]].to_csv("s.csv", index=False),
        lambda table: table.score.to_csv("s.csv", index=False),
        lambda table: table.score[::-1].to_csv("s.csv"),
        lambda table: np.savetxt("s.csv", table.score),
    ],
)
def test_scores_are_read_as_people_save_them(pairs, filled, save):
    save(filled)
    assert lab.notebook.own_measures.own_scores("s.csv", pairs).tolist() == [0.5, -0.25, 1.0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[:2], "no score for 1 of 3 pairs, such as sentence 1 of 02"),
        (lambda table: table.assign(score=[1, np.nan, 0]), "row 3: the score is ''"),
        (lambda table: table.assign(score=[1, 0, np.inf]), "row 4: the score is 'inf'"),
        (lambda table: pd.concat([table, table.assign(score=0)]), "row 5 gives a pair a second"),
        (lambda table: table.drop(columns="score"), "no column headed score"),
        (lambda table: table[["score"]][:2], "2 scores for 3 pairs"),
        (lambda table: table[["score"]].assign(rank=1), "which pair"),
    ],
)
def test_a_missing_or_bad_score_is_named(pairs, filled, spoil, message):
    spoil(filled).to_csv("s.csv", index=False)
    with pytest.raises(lab.InputError, match=f"s.csv.*{message}"):
        lab.notebook.own_measures.own_scores("s.csv", pairs)


def test_scores_typed_into_the_written_file_stay_there(pairs, filled):
    path = "runs/default/tables/08_pairs_to_score.csv"
    filled.to_csv(path, index=False)
    lab.notebook.own_measures.save_pairs_to_score(
        lab.Recorder("08", lab.Parameters(systems={"mine": path})), pairs
    )
    assert lab.notebook.own_measures.own_scores(path, pairs).tolist() == [0.5, -0.25, 1.0]


def test_a_function_is_found_by_module_or_by_file(pairs, tmp_path):
    (tmp_path / "my_measures.py").write_text(OVERLAP)
    for source in ("my_measures:overlap", "my_measures.py:overlap"):
        assert lab.notebook.own_measures.own_scores(source, pairs).tolist() == [-2, -3, -1]
    for source in (
        "my_measures:other",
        "my_measures.py:other",
        "absent:overlap",
        "absent.py:f",
        "absent.csv",
    ):
        with pytest.raises(lab.InputError, match=re.split("[.:]", source)[0]):
            lab.notebook.own_measures.own_scores(source, pairs)


def test_only_switches_take_true_and_false():
    assert lab.Parameters(embeddings="true", fragments=False).given() == {
        "embeddings": True,
        "fragments": False,
    }
    with pytest.raises(lab.InputError, match="top is True"):
        lab.Parameters(top=True)


def test_own_systems_get_the_same_treatment_as_ours(tmp_path):
    (tmp_path / "mine.py").write_text(OVERLAP)
    run = lab.Recorder("08", lab.Parameters(documents="essays"))
    pairs = lab.notebook.labelling.read_gold(run, run.documents()).pairs()
    np.savetxt("copy.txt", pairs.tfidf)
    names = run_notebook("08", answers=True, systems={"mine": "mine.py:overlap", "copy": "copy.txt"})
    values = names["run"].values
    assert values["figure2"]["T1"]["copy"] == values["figure2"]["T1"]["tfidf"]
    assert names["similarities"].mine.min() == 0
    tested = values["against_best"]["T1"]
    mine = tested["systems"]["mine"]["ds"]
    assert mine["difference"]["value"] == pytest.approx(mine["f1"]["value"] - tested["rival_f1"]["value"])
    accuracy, refusing = values["figure2"]["T1"]["bleu"]["accuracy"], 1 - values["test_positives"]["T1"] / 200
    assert accuracy["over_refusing"]["value"] == pytest.approx(accuracy["ds"]["value"] - refusing)
    assert "mine with DS" in (tmp_path / "runs/default/tables/08_own_systems.tex").read_text()
    assert names["passed"] and names["yours"]["T2"]["bleu"] != names["results"]["T2"]["bleu"]


def test_a_survey_agrees_with_the_whole_list(monkeypatch):
    documents = lab.read_documents("essays").query("document.str.contains('/0[1-4]$')")
    curve = lab.StructureModel([0.0, 0.1, 0.5])
    listed = lab.Extractor("matrix_jcn", "density", 0.3, curve).extract(documents)
    pd.testing.assert_frame_equal(
        lab.extraction.yields.survey(documents, "matrix_jcn", curve, 0.3).best, listed
    )
    monkeypatch.setattr("paraphrase_lab.extraction.yields.MOST_LISTED", 20)
    monkeypatch.setattr("paraphrase_lab.extraction.yields.SAMPLE", 10)
    found = lab.extraction.yields.survey(documents, "matrix_jcn", curve, 0.3)
    assert (
        found.count == len(listed) > 20
        and len(found.random.merge(listed[lab.extraction.candidates.PAIR])) == 10
    )
    pd.testing.assert_frame_equal(found.best, listed.head(10))


def test_random_positions_are_near_chance_and_a_shared_order_is_far():
    at_random = lab.extraction.structure.relative_distance(*np.random.default_rng(0).random((2, 5000)))
    assert lab.extraction.evaluation.distance_from_chance(lab.StructureModel(at_random)) < 0.02
    assert lab.extraction.evaluation.distance_from_chance(lab.StructureModel([0.0])) > 0.5
