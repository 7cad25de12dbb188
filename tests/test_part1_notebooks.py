"""Part 1's notebooks, run cell by cell in this process on a small corpus."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from openpyxl import load_workbook

import paraphrase_lab as lab
import paraphrase_lab.notebook.inputs
import paraphrase_lab.notebook.results
import paraphrase_lab.shortening.measures
import paraphrase_lab.shortening.splits
import paraphrase_lab.text.glosses
from paraphrase_lab.cli.notebooks import all_notebooks

LONG = "すみませんが、窓を開けていただけますか。"


def run_notebook(number, **parameters):
    """Its variables at the end, with each exercise's answer pasted in."""
    cells, names = nbformat.read(all_notebooks()[number], 4).cells, {"display": lambda shown: None}
    answers = [c.source for c in cells if "answer" in c.metadata.get("tags", [])]
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        source, tags = cell.source, cell.metadata.get("tags", [])
        if "exercise" in tags:
            source = re.search(r"(?s)```python\n(.*?)```", answers.pop(0))[1] + source.partition("...\n")[2]
        exec(source, names)
        if "parameters" in tags:
            names.update(parameters)
    return names


@pytest.fixture(scope="module")
def groups(small_groups, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "mine.csv"
    small_groups[small_groups["group"].isin(sorted(set(small_groups["group"]))[:40])].to_csv(
        path, index=False
    )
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


def test_one_sheet_grades_both_notebooks_and_a_users_own_systems(groups):
    sources = lab.shortening.splits.split_groups(lab.read_groups(groups)).unseen["source"].tolist()
    Path("copy.txt").write_text("\n".join(sources), encoding="utf-8")
    Path("empty.txt").write_text("\n" * len(sources))
    Path("more.txt").write_text(f"{LONG}\n\n{sources[0]}\n", encoding="utf-8")
    given = {
        "groups": groups,
        "outputs": '{"SMT": "copy.txt", "Human": "empty.txt"}',
        "more_text": "more.txt",
    }
    first = {number: run_notebook(number, grades="none", **given) for number in ("05", "10")}
    assert lab.notebook.inputs.read_lines("runs/default/tables/05_test_sources.txt") == sources
    assert first["05"]["text"]["text"].tolist() == [LONG]
    pairs = pd.read_csv("runs/default/tables/05_training_pairs.csv")
    development = pd.read_csv("runs/default/tables/05_development.csv")
    assert len(pairs) and not set(pairs["long"]) & {*sources, *development["source"]}

    (sheet,) = Path("judgements").rglob("*.xlsx")
    Path("passes").mkdir()
    asked = [fill_in(sheet, judge) for judge in ("first", "second")][0]
    assert len(asked) == len(set(asked)) == len(first["10"]["items"].drop_duplicates(["text_a", "text_b"]))
    judgements, problems = lab.judging.gather(first["10"]["items"], lab.judging.ADEQUACY, "passes")
    assert not problems
    lab.judging.save("grades.csv", judgements)

    for number in ("05", "10"):
        run_notebook(number, grades="grades.csv", judgements="others", **given)
    assert not Path("others").exists()
    table1, edits = (entry["values"] for entry in lab.notebook.results.read_results("runs/default").values())
    for values in (table1, edits):
        copy, empty = values["reader"]["SMT (yours)"], values["reader"]["Human (yours)"]
        assert [copy[key]["value"] for key in ("good", "changed", "good_among_changed")] == [1, 0, None]
        assert [empty[key]["value"] for key in ("good", "changed", "compression")] == [0, 1, 1]
        assert values["graded_by"] == "model-labelled"
    assert table1["yours_over_smt"]["Human (yours)"]["adequacy"] == {"value": -4, "low": -4, "high": -4}
    good = {name: row["good"]["value"] for name, row in table1["reader"].items()}
    assert table1["good_over_baseline"]["value"] == pytest.approx(good["SMT"] - good["Baseline"])
    assert table1["clustering_helps"] == table1["clustering_gain"][f"{table1['clustering_threshold']:g}"]
    row = edits["reader"]["Edits"]
    assert 0 < row["good"]["value"] == pytest.approx(1 - row["changed"]["value"])
    columns = pd.read_csv("runs/default/tables/05_table1.csv", index_col=0).columns
    assert list(columns[:2]) == ["Compression", "Adequacy (model-labelled)"]
    assert all(Path("runs/default/figures", name).is_file() for name in ("05_table1.pdf", "10_good.pdf"))
    assert first["10"]["passed"] and pd.DataFrame(first["10"]["moved"]).loc["compression"].nunique() > 1


def test_a_file_with_too_few_lines_is_named_before_any_training(groups, monkeypatch):
    monkeypatch.delattr(lab.Shortener, "train")
    Path("short.txt").write_text("one\n")
    with pytest.raises(lab.InputError, match=r"short\.txt has 1 lines"):
        run_notebook("05", groups=groups, outputs={"mine": "short.txt"})


@pytest.mark.parametrize("number", ["01", "03", "04"])
def test_an_answer_moves_the_real_experiment(number, groups):
    names = run_notebook(number, groups=groups)
    assert names["passed"] and names["moved"]["chrf"].nunique() > 1


@pytest.mark.parametrize(("number", "given"), [("04", {"method": "edits"}), ("10", {})])
def test_a_corpus_too_small_to_test_on_still_shortens(number, given):
    Path("lines.txt").write_text(f"{LONG}\n\n", encoding="utf-8")
    tiny = str(Path(__file__).with_name("inputs") / "groups-clean.csv")
    with pytest.raises(SystemExit):
        run_notebook(number, groups=tiny, sentences="lines.txt", **given)
    short, empty = lab.notebook.inputs.read_lines(f"runs/default/tables/{number}_shortened.txt")
    assert len(short) < len(LONG) and not empty
    assert lab.Shortener.load("runs/default/models/edits.npz").shorten([LONG]) == [short]


def test_a_named_corpus_brings_its_language(groups):
    languages = [
        lab.Parameters(groups=name, language="ja").language for name in ("staple-ko", "snow", groups)
    ]
    assert languages == ["ko", "ja", "ja"]
    assert [lab.text.glosses.glossed(word) for word in ("não", "택시", "窓")] == [
        "não",
        "택시",
        "窓 [window]",
    ]


def test_punctuation_alone_is_no_change():
    sources, outputs = ["はい、どうぞ。", "Olá, mundo!", "Olá, mundo!"], ["はいどうぞ", "Olá mundo.", "Olá!"]
    assert lab.shortening.measures.changed(sources, outputs).tolist() == [False, False, True]
