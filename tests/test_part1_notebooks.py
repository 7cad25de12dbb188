"""Notebooks 01, 02 and 05, run cell by cell in this process on a small corpus."""

import inspect
import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import sacrebleu
from openpyxl import load_workbook

import paraphrase_lab as lab
from paraphrase_lab import finch
from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.shortening.splits import split_groups

LONG = "すみませんが、窓を開けていただけますか。"
TABLES = Path("runs/default/tables")


def run_notebook(number, going_further=False, **parameters):
    """Its variables at the end, with each exercise's answer pasted in."""
    cells, names = nbformat.read(all_notebooks()[number], 4).cells, {"display": lambda shown: None}
    answers = [c.source for c in cells if "answer" in c.metadata.get("tags", [])]
    for cell in cells:
        source, tags = cell.source, cell.metadata.get("tags", [])
        if source.startswith("## Going further") and not going_further:
            break
        if cell.cell_type != "code":
            continue
        if "exercise" in tags:
            source = re.search(r"(?s)```python\n(.*?)```", answers.pop(0))[1] + source.partition("...\n")[2]
        exec(source, names)
        if "parameters" in tags:
            names.update(parameters)
    return names


@pytest.fixture(scope="module")
def groups(small_groups, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "mine.csv"
    small_groups.groupby("group").head(5).to_csv(path, index=False)
    return str(path)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fill_in(sheet, judge):
    """Made-up grades: a copy is good, an empty output bad, and anything else adequate but unnatural."""
    book = load_workbook(sheet)
    rows = list(book.active.iter_rows(min_row=2))
    for source, output, grade, name, natural, kind, *_ in rows:
        grade.value, name.value, kind.value = 5 if output.value else 1, judge, "model"
        natural.value = "yes" if source.value == output.value else "no"
    book.save(f"passes/{judge}.xlsx")
    return [(row[0].value, row[1].value) for row in rows]


def lines(name):
    return (TABLES / name).read_text(encoding="utf-8").splitlines()


def test_a_users_own_systems_are_graded_and_tested(groups):
    sources = split_groups(lab.read_groups(groups)).unseen["source"].tolist()
    Path("copy.txt").write_text("\n".join(sources), encoding="utf-8")
    Path("more.txt").write_text(f"{LONG}\n\n{sources[0]}\n", encoding="utf-8")
    given = {"groups": groups, "outputs": '{"SMT": "copy.txt"}', "more_text": "more.txt"}
    first = run_notebook("05", grades="none", **given)
    assert lines("05_test_sources.txt") == sources
    assert first["experiment"].more_text["text"].tolist() == [LONG]
    pairs = pd.read_json(TABLES / "05_training_pairs.jsonl", lines=True)
    development = pd.read_csv(TABLES / "05_development.csv")
    assert len(pairs) and not set(pairs["long"]) & {*sources, *development["source"]}

    (sheet,) = Path("judgements").rglob("*.xlsx")
    Path("passes").mkdir()
    asked = [fill_in(sheet, judge) for judge in ("first", "second")][0]
    assert len(asked) == len(set(asked)) == len(first["items"].drop_duplicates(["text_a", "text_b"]))
    judgements, problems = lab.judging.gather(first["items"], lab.judging.ADEQUACY, "passes")
    assert not problems
    lab.judging.save("grades.csv", judgements)

    names = run_notebook("05", going_further=True, grades="grades.csv", judgements="others", **given)
    values = names["run"].values
    copy = values["reader"]["SMT (yours)"]
    assert [copy[key]["value"] for key in ("good", "changed", "good_among_changed")] == [1, 0, None]
    assert copy["good"]["low"] < 1
    gain = values["yours_over_smt"]["SMT (yours)"]["good"]["value"]
    assert gain == pytest.approx(1 - values["reader"]["SMT"]["good"]["value"])
    assert names["pairs_changed"][values["clustering_chosen"]] >= 0.1 and values["clustering_chrf"]["value"]
    assert values["seen_advantage_matched"]["value"] and names["passed"]
    table = pd.read_csv(TABLES / "05_table1.csv", index_col=0)
    assert list(table.columns[:3]) == ["Compression", "Adequacy (model-labelled)", "Changed"]
    assert table["Compression"].str.contains("set by us").tolist() == [False, True, True, True, False]
    assert Path("runs/default/figures/05_table1.pdf").is_file()


def test_the_papers_own_steps_differ_by_exactly_zero_and_another_does_not(groups):
    for step in finch.STEPS:
        Path(f"{step}.py").write_text(inspect.getsource(getattr(finch, step)), encoding="utf-8")
    Path("mine.py").write_text("def pair_cluster(s):\n    return [(k, k - 1) for k in range(1, len(s))]\n")
    variants = {name: f"{name}.py" for name in (*finch.STEPS, "mine")}
    names = run_notebook("05", groups=groups, variants=variants)
    outputs = pd.read_csv(TABLES / "05_outputs.csv")
    assert list(outputs) == ["group", "source", "reference", "SMT", "Baseline", *variants]
    paired = names["run"].values["yours_over_smt"]
    for step in finch.STEPS:
        assert outputs[step].equals(outputs["SMT"])
        assert paired[step]["chrf"] == paired[step]["compression"] == {"value": 0, "low": 0, "high": 0}
    assert paired["mine"]["chrf"]["value"] != 0 and lines("05_output_mine.txt") == outputs["mine"].tolist()
    assert all("mine" in (TABLES / f"05_{name}.tex").read_text("utf-8") for name in ("table1", "paired"))
    (sheet,) = Path("judgements").rglob("*.xlsx")
    on_the_sheet = {row[1] for row in load_workbook(sheet).active.iter_rows(min_row=2, values_only=True)}
    assert set(outputs["mine"]) <= on_the_sheet


def test_a_benchmark_is_scored_as_sacrebleu_scores_its_files():
    patterns = {
        "orig": "Could I possibly have some {}?",
        "0": "Could I have some {}?",
        "1": "Some {}, thanks.",
    }
    things = {"train": [f"tea{letter}" for letter in "abcdefghijkl"], "test": ["rice", "milk", "jam"]}
    for part, nouns in things.items():
        Path(part).mkdir()
        for ending, pattern in patterns.items():
            Path(part, f"data.{ending}").write_text("\n".join(map(pattern.format, nouns)))
    names = run_notebook("05", going_further=True, groups="train", test_groups="test", language="en")
    assert lines("05_test_sources.txt") == Path("test/data.orig").read_text().splitlines()
    references = [lines(f"05_test_references.{number}.txt") for number in (0, 1)]
    assert references == [Path(f"test/data.{number}").read_text().splitlines() for number in (0, 1)]
    values = names["run"].values
    expected = sacrebleu.corpus_chrf(lines("05_output_SMT.txt"), references).score
    assert values["unseen"]["SMT"]["chrf"] == pytest.approx(expected)
    assert not {"rice", "milk", "jam"} & set(names["smt"].model.language_model.words)
    assert "groups of two or three" in values["clustering_untested"] and "clustering_chrf" not in values


def test_a_file_with_too_few_lines_is_named_before_any_training(groups, monkeypatch):
    monkeypatch.delattr(lab.Shortener, "train")
    Path("short.txt").write_text("one\n")
    with pytest.raises(lab.InputError, match=r"short\.txt has 1 lines"):
        run_notebook("05", groups=groups, outputs={"mine": "short.txt"})


def test_the_answers_of_01_and_02_run_on_the_corpus(groups):
    library, answer = run_notebook("01", groups=groups)["counts"].values()
    assert library == answer and len(set(answer.values())) > 1
    papers, answer = run_notebook("02", groups=groups)["rows"].values()
    assert papers["Compression"] > answer["Compression"] > 0


def test_a_named_corpus_brings_its_language(groups):
    languages = [
        lab.Parameters(groups=name, language="ja").language for name in ("staple-ko", "snow", groups)
    ]
    assert languages == ["ko", "ja", "ja"]
