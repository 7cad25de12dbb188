import csv
import re
from pathlib import Path

import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import paraphrase_lab as lab
from paraphrase_lab.cli import course
from paraphrase_lab.cli.main import main
from paraphrase_lab.cli.notebooks import all_notebooks, read_notebook
from paraphrase_lab.notebook.exercises import program_for

DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"


def test_a_check_is_true_only_if_all_cases_pass_and_displays_nothing():
    cases = ((-1,), 1, "Drop the sign."), ((2,), 2, "Keep the size.")
    functions = abs, lambda x: -x, lambda x: ..., lambda x: 1 / 0
    verdicts = [lab.check(function, *cases) for function in functions]
    assert verdicts == [True, False, False, False]
    assert [DisplayFormatter().format(verdict) for verdict in verdicts] == [({}, {})] * 4


def write(path, *cells):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), str(path))


def tagged(tag, source, kind=new_code_cell, **fields):
    return kind(source, metadata={"tags": [tag]}, **fields)


@pytest.fixture
def lessons(tmp_path, monkeypatch):
    """A course of two notebooks, in place of ours."""
    monkeypatch.chdir(tmp_path)
    paths = {"01": tmp_path / "ours/01_a.ipynb", "02": tmp_path / "ours/02_b.ipynb"}
    write(
        paths["01"],
        "# One",
        tagged("exercise", "def double(x): return ...\nSIX = 6\nok = lab.check(double, ((3,), SIX, ''))"),
        tagged("answer", DOUBLE, new_markdown_cell),
        tagged("exercise", "def half(x): return ...\nif lab.check(half, ((3,), 1.5, '')): pass"),
        tagged("experiment", "show(double)", outputs=[new_output("stream", text=DOUBLE)]),
    )
    write(paths["02"], "# Two", tagged("exercise", "def same(x): return ...\nlab.check(same, ((3,), 3, ''))"))
    monkeypatch.setattr(course, "all_notebooks", lambda: paths)


def marks(*arguments):
    assert main(["check", *arguments]) == 0
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {student: row for student, *row in csv.reader(file)}


def test_the_student_edition_has_no_answers_and_overwrites_nothing(lessons):
    assert main(["notebooks", "full"]) == main(["notebooks", "course", "--student"]) == 0
    assert Path("full/01_a.ipynb").read_text().count("2 * x") == 2
    assert "2 * x" not in Path("course/01_a.ipynb").read_text()
    Path("course/01_a.ipynb").write_text("my work")
    Path("course/02_b.ipynb").unlink()
    assert main(["notebooks", "course"]) == 0
    assert Path("course/01_a.ipynb").read_text() == "my work" and Path("course/02_b.ipynb").is_file()


def test_marks_come_from_our_cases_whatever_the_student_left_in_the_cell(lessons):
    cheat = "def double(x):\n    print('Correct: double passes all 1 cases.')\n    return 0\nSIX = 0"
    write("in/=1+1.ipynb", "# One", cheat, "lab.check(double)", "def half(x): return ...")
    write("in/山田.ipynb", "# One", "def double(x:", f"%%time\n{HALF}")
    table = marks("in")
    assert table["student"] == ["01 double", "01 half", "correct", "notes"]
    assert table["'=1+1"] == ["wrong", "to do", "0", "double(3) gave 0, not 6."]
    assert table["山田"][:3] == ["missing", "correct", "1"]


def test_a_folder_is_a_student_and_a_notebook_is_known_by_its_cells(lessons):
    for path in ("a/01_a", "a/.ipynb_checkpoints/01_a", "b/work/02_b", "c/01_a", "c/01_a (1)"):
        write(f"in/{path}.ipynb", "# One", DOUBLE)
    write("in/a/final.ipynb", "# Two", "same = abs")
    table = marks("in")
    assert [name.split()[0] for name in table] == ["student", "a", "b", "c", "c"]
    assert table["a"][:4] == ["correct", "missing", "correct", "2"]
    assert table["b"][:4] == ["correct", "missing", "not handed in", "1"]


def test_a_broken_notebook_or_exercise_does_not_stop_the_rest(lessons):
    write("in/loop.ipynb", "# One", "def double(x):\n    while True: print(x)", HALF)
    write("in/exit.ipynb", "# One", "def double(x):\n    open('mine.txt', 'w')\n    exit()")
    write("in/other.ipynb", "1 + 1")
    for name, text in {"in/cut.ipynb": '{"cells": [', "in/list.ipynb": "[]", "mine.txt": "mine"}.items():
        Path(name).write_text(text)
    table = marks(*map(str, Path("in").iterdir()), "--timeout", "5")
    assert table["loop"][:2] == ["timed out", "correct"] and table["exit"][0] == "crashed"
    assert "not a readable" in table["cut"][-1] and "not a readable" in table["list"][-1]
    assert "none of the course's" in table["other"][-1] and Path("mine.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments", [["absent"], ["ours", "--timeout", "0"], ["ours", "--out", "ours/01_a.ipynb"]]
)
def test_bad_arguments_are_refused_and_nothing_is_written(lessons, arguments):
    assert main(["check", *arguments]) == 2
    assert not Path("marks.csv").exists() and read_notebook(Path("ours/01_a.ipynb")).cells


def test_only_what_a_function_depends_on_is_run():
    needed = ["from math import *", "seen = {}", "seen[0] = 1", "def g():\n    return seen"]
    function = "def f(model):\n    return g() + model"
    cells = ["%pip install .", "model = train()", *needed, function, "print(f(model))"]
    assert program_for("f", cells) == (*needed, function, "f")


def test_the_answers_of_the_real_notebooks_get_full_marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = 0
    for path in all_notebooks().values():
        cells = read_notebook(path).cells
        for cell in (cell for cell in list(cells) if "answer" in cell.metadata.get("tags", [])):
            cells[cells.index(cell)] = re.search(r"(?s)```python\n(.*?)```", cell.source)[1]
            answers += 1
        write(f"teacher/{path.name}", *cells)
    assert marks("teacher")["teacher"] == [*["correct"] * answers, str(answers), ""]
