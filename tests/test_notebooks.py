import json
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

import paraphrase_lab as lab
from paraphrase_lab.cli.main import main
from paraphrase_lab.cli.notebooks import all_notebooks, declared_parameters
from paraphrase_lab.notebook.results import read_results

INPUTS = Path(__file__).with_name("inputs")
PAPERS = [f"0{number}" for number in range(1, 10)]


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def tagged(cells, tag):
    return [cell.source for cell in cells if tag in cell.metadata.get("tags", [])]


def outputs_of(path):
    return [output for cell in cells_of(path) for output in cell.get("outputs", [])]


def printed(path):
    return "\n".join(
        each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs_of(path)
    )


@pytest.mark.parametrize("number", all_notebooks())
def test_parameters_have_one_default_and_papermill_describes_each(number):
    path, values = all_notebooks()[number], {}
    exec(tagged(cells_of(path), "parameters")[0], values)
    described = papermill.inspect_notebook(str(path))
    assert list(described) == list(declared_parameters(path))
    assert all(
        values[name] == getattr(lab.Parameters(), name) and each["help"] for name, each in described.items()
    )


@pytest.mark.parametrize("number", all_notebooks())
def test_the_committed_notebook_is_a_clean_run(number):
    path = all_notebooks()[number]
    counts = [cell.execution_count for cell in cells_of(path) if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert not [
        each for each in outputs_of(path) if each.output_type == "error" or each.get("name") == "stderr"
    ]
    assert not re.search(r"/(tmp|home|root|Users)/|it/s\]|Skipped:", printed(path))
    prose = "\n".join(cell.source for cell in cells_of(path))
    assert all((path.parent / link).is_file() for link in re.findall(r"\]\((\S+\.ipynb)\)", prose))
    headings = ("## The paper says", "## We find", "## Our choices", "**Short answer.**")
    assert number not in PAPERS or all(heading in prose for heading in headings)


@pytest.mark.parametrize("number", all_notebooks())
def test_plumbing_is_folded_and_going_further_is_collapsed_and_last(number):
    cells = cells_of(all_notebooks()[number])
    for cell in cells:
        if {"setup", "parameters"} & set(cell.metadata.get("tags", [])):
            assert cell.metadata.jupyter.source_hidden
    sections = [cell for cell in cells if cell.cell_type == "markdown" and re.search("(?m)^## ", cell.source)]
    for cell in sections:
        if "## Going further" in cell.source:
            assert cell is sections[-1]
            assert cell.metadata["jp-MarkdownHeadingCollapsed"]


@pytest.fixture(scope="module")
def folder(small_groups, tmp_path_factory):
    """Every notebook, run from a folder outside the checkout on a user's groups and the bundled essays."""
    folder = tmp_path_factory.mktemp("work")
    small_groups.to_csv(folder / "mine.csv", index=False)
    (folder / "lines.txt").write_text(
        "すみませんが、窓を開けていただけますか。\n\n Ｗｉ-Fi 5 😀\n", encoding="cp932", errors="ignore"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert (
            main(
                [
                    "run",
                    "-p",
                    "groups",
                    "mine.csv",
                    "-p",
                    "sentences",
                    "lines.txt",
                    "-p",
                    "compression",
                    "0.3",
                ]
            )
            == 0
        )
    return folder


def test_every_notebook_runs_whole(folder):
    out = folder / "runs/default"
    entries = read_results(out)
    assert list(entries) == list(all_notebooks()) and not any(entry["skipped"] for entry in entries.values())
    assert not [
        each for path in out.glob("notebooks/*") for each in outputs_of(path) if each.get("name") == "stderr"
    ]
    assert "mine.csv, this run" in entries["12"]["values"]["verdicts"]
    assert re.search(r"only 0 of \d+ graded", printed(out / "notebooks" / all_notebooks()["05"].name))
    assert len(list(folder.glob("judgements/mine.csv/adequacy/*.xlsx"))) == 1
    first, *rest = (out / "tables/04_shortened.txt").read_text(encoding="utf-8").split("\n")
    assert len(first) < 20 and rest == ["", " Ｗｉ-Fi 5 ", ""]


def test_one_thread_and_shuffled_rows_give_the_same_values(folder, small_groups, tmp_path):
    small_groups.sample(frac=1, random_state=1).to_csv(tmp_path / "mine.csv", index=False)
    one = dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | one | ascii_locale | {"PARAPHRASE_LAB_MEMO": str(tmp_path / "memo")}
    command = [sys.executable, "-m", "paraphrase_lab.cli.main", "run", "05", "08", "-p", "groups", "mine.csv"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    first, second = read_results(folder / "runs/default"), read_results(tmp_path / "runs/default")
    assert list(second) == ["05", "08"]
    assert all(json.dumps(entry["values"]) == json.dumps(first[n]["values"]) for n, entry in second.items())


def test_tiny_unlabelled_corpora_get_explanations_and_the_steps_that_can_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    corpora = ["-p", "groups", str(INPUTS / "groups-clean.csv"), "-p", "documents", str(INPUTS / "essays")]
    assert main(["run", "02", "04", "06", "08", "09", *corpora, "--out", "."]) == 0
    entries, said = read_results(tmp_path), capsys.readouterr().out
    assert "04 stopped early" in said and "gold/category-001.xlsx awaits a judge" in said
    assert entries["02"]["values"]["pairs"] == 3 and Path("models/ibm4.npz").is_file()
    assert "three groups" in entries["04"]["skipped"][0]
    assert entries["08"]["skipped"] and not list(Path("figures").glob("08_figure2*"))
    assert not list(Path("models").glob("*xtractor*"))
