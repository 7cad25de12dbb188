import csv
import re
import shutil
from pathlib import Path
from unittest.mock import MagicMock

import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import paraphrase_lab as lab
from paraphrase_lab.cli import course
from paraphrase_lab.cli.main import main
from paraphrase_lab.cli.notebooks import all_notebooks, read_notebook
from paraphrase_lab.cli.slicer import program_for, read_statements, versions_of
from paraphrase_lab.cli.submissions import by_student

FORMATS = Path(__file__).with_name("formats")
DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"


def test_a_check_is_true_only_if_all_cases_pass_and_displays_nothing():
    cases = ((-1,), 1, "Drop the sign."), ((2,), 2, "Keep the size.")
    functions = abs, lambda x: -x, lambda x: ..., lambda x: 1 / 0
    verdicts = [lab.check(function, *cases) for function in functions]
    assert verdicts == [True, False, False, False]
    assert [DisplayFormatter().format(verdict) for verdict in verdicts] == [({}, {})] * 4


@pytest.mark.parametrize(
    ("function", "hint"),
    [(print, "`return`"), (lambda x: eval("lenght"), "spelling"), (lambda x: x, "Drop the sign.")],
)
def test_the_hint_fits_the_mistake(function, hint, capsys):
    lab.check(function, ((-1,), 1, "Drop the sign."))
    assert hint in capsys.readouterr().out.partition("Hint:")[2]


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


def test_a_folder_is_a_student_and_a_notebook_is_known_by_its_exercises(lessons):
    for path in ("a/01_a", "a/.ipynb_checkpoints/01_a", "b/work/02_b", "c/01_a"):
        write(f"in/{path}.ipynb", DOUBLE)
    write("in/c/01_a (1).ipynb", HALF)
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
    assert "over 5 seconds" in table["loop"][-1] and "ended Python" in table["exit"][-1]
    assert "not a readable" in table["cut"][-1] and "not a readable" in table["list"][-1]
    assert "none of the course's" in table["other"][-1] and Path("mine.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments", [["absent"], ["ours", "--timeout", "0"], ["ours", "--out", "ours/01_a.ipynb"]]
)
def test_bad_arguments_are_refused_and_nothing_is_written(lessons, arguments):
    assert main(["check", *arguments]) == 2
    assert not Path("marks.csv").exists() and read_notebook(Path("ours/01_a.ipynb")).cells


@pytest.mark.parametrize(
    ("given", "files", "students"),
    [
        ("in", ["Week 3/s01/01_a.ipynb", "Week 3/s02/02_b.ipynb"], ["s01", "s02"]),
        ("in", ["Week 3/s01.ipynb", "Week 3/s02.IPYNB", "list.csv"], ["list", "s01", "s02"]),
        ("in", ["s01/01_a.ipynb", "s01/02_b.ipynb", "s01/notes.pdf"], ["s01"]),
        ("in", ["s01/work/final.ipynb"], ["s01"]),
        ("in/s01", ["s01/01_a.ipynb", "s01/Copy of 02_b (1).ipynb"], ["s01"]),
        (
            "in",
            ["ann_01_a.ipynb", "ann_02_b.ipynb", "bo.pdf", "cy/", "di/.DS_Store"],
            ["ann", "bo", "cy", "di"],
        ),
        (
            "in",
            [
                "ann_101_9001_x.ipynb",
                "ann_LATE_101_9002_y.ipynb",
                "ann_102_9003_x-1.ipynb",
                "bo_103_link.html",
            ],
            ["ann_101", "ann_102", "bo_103"],
        ),
        (
            "in",
            ["A_1_assignsubmission_file/x.ipynb", "A_1_assignsubmission_onlinetext/onlinetext.html"],
            ["A_1_assignsubmission_file"],
        ),
    ],
)
def test_each_student_is_found_once_on_disk_and_in_a_zip(given, files, students, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in files:
        Path("in", file).parent.mkdir(parents=True, exist_ok=True)
        Path("in", file).mkdir() if file.endswith("/") else Path("in", file).write_text("x")
    archive = shutil.make_archive(Path(given).name, "zip", given)
    for place in (given, archive):
        assert sorted(by_student([Path(place)], ["01_a", "02_b"])) == students


def test_everything_handed_in_gets_a_mark_or_the_reason(lessons):
    write("work/02_b.ipynb", "from mine import same\nlab.check(same)")
    Path("work/mine.py").write_text("same = abs")
    shutil.make_archive("in/zipped/homework", "zip", "work")
    write("in/renamed/02_b.ipynb.json", "same = abs")
    Path("in/bom.ipynb").write_bytes(b"\xef\xbb\xbf" + Path("in/renamed/02_b.ipynb.json").read_bytes())
    Path("in/empty").mkdir()
    Path("in/printed.pdf").write_text("%PDF")
    Path("in/cut.zip").write_text("PK")
    table = marks(shutil.make_archive("class", "zip", "in"))
    assert [table[name][0] for name in ("zipped", "renamed", "bom")] == ["correct"] * 3
    for name, reason in {"empty": "is empty", "printed": "printed.pdf", "cut": "damaged zip"}.items():
        assert table[name][0] == "not handed in" and reason in table[name][-1]


def test_a_link_is_followed_and_keeps_its_name(tmp_path):
    write(tmp_path / "elsewhere/01_a.ipynb", DOUBLE)
    (tmp_path / "in").mkdir()
    try:
        (tmp_path / "in/ann").symlink_to(tmp_path / "elsewhere", target_is_directory=True)
    except OSError:
        pytest.skip("This account may not make links")
    (tmp_path / "in/bo.ipynb").symlink_to(tmp_path / "gone")
    (tmp_path / "elsewhere/loop").symlink_to(tmp_path / "in", target_is_directory=True)
    students = by_student([tmp_path / "in"], ["01_a"])
    assert [item.is_notebook for item in students["ann"]] == [True]
    assert "link" in students["bo.ipynb"][0].problem


CHECK = "ok = lab.check(double, ((3,), 6, ''))"


@pytest.mark.parametrize(
    "cells",
    [
        [f"try:\n    import numpy\nexcept ImportError:\n    %pip install numpy\n    !ls\n{DOUBLE}"],
        [f"abs?\n{DOUBLE}"],
        [f"%%capture\n{DOUBLE}"],
        [f"def two(): return 2\ndef double(x): return two() * x\n{CHECK}", "def two(): return 3"],
        ["def two(): return 3", f"def double(x): return two() * x\n{CHECK}", "def two(): return 2"],
        [f"{DOUBLE}\n{CHECK}", f"def double(x): return ...\n{CHECK}"],
        [DOUBLE, "def double(x): return ..."],
        ["T = {}\ndef fill(): T[3] = 6\nfill()", "def double(x): return T[x]"],
        ["k = 1\nk += 1", "double = lambda x: k * x"],
    ],
)
def test_some_version_of_a_function_that_passed_for_the_student_is_right(cells):
    def result(program):
        names = {"get_ipython": MagicMock()}
        exec("\n".join(program[:-1]), names)
        return names["double"](3)

    assert 6 in [result(program) for program in versions_of("double", read_statements(cells))]


def test_display_works_and_a_spare_stub_does_not_count(lessons):
    write(
        "in/a.ipynb",
        f"def double(x):\n    display(x)\n    !ls\n    return 2 * x\n{CHECK}",
        "def double(x): ...",
    )
    assert marks("in")["a"][0] == "correct"


def test_only_what_a_function_depends_on_is_run():
    needed = ["from math import *", "seen = {}", "seen[0] = 1", "def g():\n    return seen"]
    function = "def f(model):\n    return g() + model + pi"
    cells = ["%pip install .", "model = train()", "g = train()", *needed, function, "print(f(model))"]
    assert program_for("f", read_statements(cells)) == (*needed, function, "f")


def test_the_real_answers_are_correct_and_the_stubs_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = 0
    for path in all_notebooks().values():
        cells = read_notebook(path).cells
        solved = [cell for cell in cells if "answer" in cell.metadata.get("tags", [])]
        solutions = [re.search(r"(?s)```python\n(.*?)```", cell.source)[1] for cell in solved]
        answers += len(solutions)
        if solutions:
            write(f"in/teacher/{path.name}", *cells, *solutions)
            write(f"in/idle/{path.name}", *cells)
    table = marks("in")
    assert table["teacher"] == [*["correct"] * answers, str(answers), ""]
    assert table["idle"] == [*["to do"] * answers, "0", ""]


def test_notebooks_that_the_last_release_handed_out_are_marked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = marks(str(FORMATS / "handed-in-1.zip"))
    assert [heading[:2] for heading in table["student"][:-2]] == ["01", "03", "04", "06", "07", "08", "10"]
    assert table["s01"] == [
        *["correct"] * 7,
        "7",
        "02_pair_generation.ipynb has none of the course's exercises.",
    ]
