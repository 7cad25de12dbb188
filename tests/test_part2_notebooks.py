"""Notebooks 07 and 08 as a user runs them, and the files and functions that a user plugs in."""

import inspect
import re
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import paraphrase_lab as lab
from paraphrase_lab import wang
from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.similarity import MEASURES
from paraphrase_lab.notebook.labelling import read_gold
from paraphrase_lab.notebook.own_measures import own_scores, save_pairs_to_score
from paraphrase_lab.notebook.results import leaves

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
            try:
                exec(code, names)
            except SystemExit:  # The notebook has ended early, as papermill allows.
                break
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
    path = save_pairs_to_score(lab.Recorder("08", lab.Parameters()), pairs)
    return pd.read_csv(path, dtype=str).assign(score=[0.5, -0.25, 1.0])


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table.to_csv("s.csv"),
        lambda table: table[::-1].assign(document_a=1).to_csv("s.csv", sep=";", decimal=",", index=False),
        lambda table: table[::-1].drop(columns="pair").to_csv("s.csv", sep="\t", encoding="utf-16"),
        lambda table: table[::-1][["text_b", "text_a", "score"]].to_csv("s.csv", index=False),
        lambda table: table.score.to_csv("s.csv", index=False),
        lambda table: table.rename(columns={"text_a": "text_b", "text_b": "text_a"}).to_csv("s.csv"),
        lambda table: np.savetxt("s.csv", table.score),
    ],
)
def test_scores_are_read_as_people_save_them(pairs, filled, save):
    save(filled)
    assert own_scores("s.csv", pairs).tolist() == [0.5, -0.25, 1.0]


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
        (lambda table: table.assign(score=["12,500", "900", "3"]), "row 2: the comma in '12,500'"),
        (lambda table: table.assign(text_a=["Ban it.", "No.", "It harms us."]), "row 3 quotes 'No.'"),
        (lambda table: table.drop(columns="pair").assign(text_b="Ban it now."), "row 4 quotes"),
    ],
)
def test_a_missing_or_bad_score_is_named(pairs, filled, spoil, message):
    spoil(filled).to_csv("s.csv", index=False)
    with pytest.raises(lab.InputError, match=f"s.csv.*{message}"):
        own_scores("s.csv", pairs)


def test_a_decimal_comma_is_read_where_another_score_shows_it(pairs, filled):
    filled.assign(score=["12,500", "0,125", "3"]).to_csv("s.csv", sep=";", index=False)
    assert own_scores("s.csv", pairs).tolist() == [12.5, 0.125, 3]


def test_row_numbers_are_not_taken_for_an_order(pairs, filled):
    filled.score[::-1].to_csv("s.csv")
    with pytest.raises(lab.InputError, match="s.csv"):
        own_scores("s.csv", pairs)


def test_a_program_gets_the_exact_text_and_can_answer_in_kind(pairs, filled):
    exact = pd.read_json("runs/default/tables/08_pairs_to_score.jsonl", lines=True, dtype=False)
    assert exact.text_a.tolist() == pairs.text_a.tolist() != filled.text_a.tolist()
    exact.assign(score=[3, 2, 1])[::-1].to_json("s.jsonl", orient="records", lines=True)
    filled.to_excel("s.xlsx", index=False)
    assert own_scores("s.jsonl", pairs).tolist() == [3, 2, 1]
    assert own_scores("s.xlsx", pairs).tolist() == [0.5, -0.25, 1.0]


def test_scores_typed_into_the_written_file_stay_there(pairs, filled):
    path = "runs/default/tables/08_pairs_to_score.csv"
    filled.to_csv(path, index=False)
    save_pairs_to_score(lab.Recorder("08", lab.Parameters(systems={"mine": path})), pairs)
    assert own_scores(path, pairs).tolist() == [0.5, -0.25, 1.0]


def test_a_function_is_found_by_module_or_by_file(pairs, tmp_path):
    (tmp_path / "my_measures.py").write_text(OVERLAP)
    for source in ("my_measures:overlap", "my_measures.py:overlap"):
        assert own_scores(source, pairs).tolist() == [-2, -3, -1]
    for source in (
        "my_measures:other",
        "my_measures.py:other",
        "absent:overlap",
        "absent.py:f",
        "absent.csv",
    ):
        with pytest.raises(lab.InputError, match=re.split("[.:]", source)[0]):
            own_scores(source, pairs)


def test_only_switches_take_true_and_false():
    assert lab.Parameters(embeddings="true", fragments=False).given() == {
        "embeddings": True,
        "fragments": False,
    }
    with pytest.raises(lab.InputError, match="top is True"):
        lab.Parameters(top=True)


IN_WORDS = """
import numpy as np
def normalized_positions(sentences):
    ends = np.cumsum([len(sentence.split()) for sentence in sentences])
    return ends / ends[-1]
"""


@pytest.fixture(scope="module")
def with_own_work(tmp_path_factory):
    """Notebook 08's variables, with two own systems, one changed step, and a copy of each of the paper's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("own"))
        patch.setattr(sys, "path", list(sys.path))
        Path("mine.py").write_text(OVERLAP)
        Path("in_words.py").write_text(IN_WORDS)
        for step in wang.STEPS:
            Path(f"{step}.py").write_text(inspect.getsource(getattr(wang, step)), encoding="utf-8")
        run = lab.Recorder("08", lab.Parameters(documents="essays"))
        np.savetxt("copy.txt", read_gold(run, run.documents()).pairs().tfidf)
        systems = {"mine": "mine.py:overlap", "copy": "copy.txt"}
        variants = {name: f"{name}.py" for name in (*wang.STEPS, "in_words")}
        names = run_notebook("08", answers=True, systems=systems, variants=variants)
        return names | {"tables": Path("runs/default/tables").resolve()}


def test_own_systems_get_the_same_treatment_as_ours(with_own_work):
    values = with_own_work["run"].values
    assert values["figure2"]["T1"]["copy"] == values["figure2"]["T1"]["tfidf"]
    assert with_own_work["pairs"].mine.min() == 0
    tested = values["against_best"]["T1"]
    mine = tested["systems"]["mine"]["ds"]
    assert mine["difference"]["value"] == pytest.approx(mine["f1"]["value"] - tested["rival_f1"]["value"])
    accuracy, refusing = values["figure2"]["T1"]["bleu"]["accuracy"], 1 - values["test_positives"]["T1"] / 200
    assert accuracy["over_refusing"]["value"] == pytest.approx(accuracy["ds"]["value"] - refusing)
    assert "mine with DS" in (with_own_work["tables"] / "08_own_systems.tex").read_text(encoding="utf-8")
    assert "sample_bias" not in values and not values["same_task"]


@pytest.mark.parametrize("step", wang.STEPS)
def test_a_copy_of_the_papers_step_differs_by_exactly_zero(with_own_work, step):
    scores = pd.read_csv(with_own_work["tables"] / "08_scores.csv")
    assert len(scores) == 400
    for measure in MEASURES:
        assert scores[f"{measure} + {step}"].equals(scores[f"{measure} + DS"])
    found = leaves(with_own_work["run"].values["variants"][step])
    assert {value for path, value in found if "/difference/" in path} == {0}


def test_a_changed_step_is_tested_against_the_papers(with_own_work):
    values, tables = with_own_work["run"].values, with_own_work["tables"]
    found = values["variants"]["in_words"]["T1"]["tfidf"]["f1"]
    papers = values["figure2"]["T1"]["tfidf"]["f1"]["ds"]["value"]
    assert found["difference"]["value"] == pytest.approx(found["f1"]["value"] - papers)
    assert found["difference"]["low"] < found["difference"]["high"]
    assert pd.read_csv(tables / "08_variant_differences.csv").system.str.endswith("in_words").all()
    assert "TF-IDF + in" in (tables / "08_variants.tex").read_text(encoding="utf-8")


def test_the_threshold_exercise_refuses_the_lowest_of_tied_thresholds(with_own_work):
    def lowest(scores, truth):
        return max(scores, key=lambda cut: sum((s >= cut) == t for s, t in zip(scores, truth, strict=True)))

    [cell] = [
        c for c in nbformat.read(all_notebooks()["08"], 4).cells if "exercise" in c.metadata.get("tags", [])
    ]
    names = {"lab": lab, "most_accurate_cut": lowest}
    exec(cell.source[cell.source.index("passed") :], names)
    assert with_own_work["passed"] and not names["passed"]
    assert with_own_work["marks"]["Yours"]["Accuracy"] > with_own_work["marks"]["Best F1"]["Accuracy"]


def own_labels(change):
    """The path of the essays' settled labels, after a change."""
    run = lab.Recorder("06", lab.Parameters(documents="essays"))
    pairs = read_gold(run, run.documents()).pairs()
    change(pairs)[[*PAIR, "label", "half"]].to_csv("labels.csv", index=False)
    return "labels.csv"


def retellings():
    """The parameters for two tellings of a story in Japanese, and a bare list of their links."""
    events = [
        "狐が森を歩いていました",
        "烏が枝に止まっていました",
        "狐は烏の声を褒めました",
        "烏は口を開けて歌いました",
    ]
    first = [f"ある日、{event}。" for event in events]
    second = [f"それから{event}とさ。" for event in events]
    texts = {"document": ["a", "b"], "text": ["".join(first), "".join(second)]}
    pd.DataFrame(texts).to_csv("stories.csv", index=False)
    pd.DataFrame({"text_a": first, "text_b": second}).to_csv("links.csv", index=False)
    return {"documents": "stories.csv", "labels": "links.csv", "documents_language": "ja"}


def test_a_complete_list_shows_what_it_counts_as_unrelated_before_the_verdict(capsys):
    names = run_notebook("08", unlisted="unrelated", **retellings())
    said = capsys.readouterr().out
    assert said.index("best-scoring pairs that count as unrelated") < said.index("no verdict")
    assert set(names["assumed"].label) == {"unrelated"}
    assert names["run"].values["figure2"]["T1"]["tfidf"]["f1"]["plain"]["value"] == 1


def test_with_no_unrelated_pair_nothing_is_concluded(capsys):
    given = retellings()
    names = run_notebook("07", answers=True, **given)
    assert names["passed"] and list(names["run"].values["mean_rd"]) == ["positives"]
    assert "cannot test whether matches stand closer" in capsys.readouterr().out
    assert "figure2" not in run_notebook("08", **given)["run"].values
    assert "No pair is labelled unrelated" in capsys.readouterr().out


def test_few_documents_get_no_verdict_and_one_task_counts_once():
    def few(pairs):
        kept = pairs[pairs.document_a.isin(pairs.document_a.value_counts().index[:9])]
        return kept.replace({"label": {"related": "paraphrase"}})

    values = run_notebook("08", labels=own_labels(few))["run"].values
    assert values["same_task"] and list(values["figure2"]) == ["T1"]
    assert values["gains"].keys() == {"comparisons", "up"} and values["gains"]["comparisons"] == 3
    assert values["figure2"]["T1"]["tfidf"]["f1"]["gain"]["low"] is None
