"""Handing the notebooks out, and marking those handed in."""

import ast
import json
import os
import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from joblib import Parallel, delayed

from paraphrase_lab.cli.attempt import attempt
from paraphrase_lab.cli.notebooks import PARSING, all_notebooks, read_notebook
from paraphrase_lab.cli.slicer import Program, program_for, read_statements, versions_of
from paraphrase_lab.cli.submissions import Item, by_student
from paraphrase_lab.corpora.skipped import listing
from paraphrase_lab.corpora.sources import unpacking
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import atomic
from paraphrase_lab.notebook.exports import spreadsheet_csv

MAX_VERSIONS = 5  # of one function in one notebook


@dataclass(frozen=True)
class Exercise:
    notebook: str
    name: str
    cases: Program


@dataclass
class Row:
    """A line of the marks: those of one notebook, or of all that a student handed in."""

    student: str
    path: str = ""
    marks: dict[Exercise, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def add_commands(commands: Any) -> None:
    give = commands.add_parser("notebooks", help="copy the notebooks into a folder")
    give.add_argument("folder", type=Path, metavar="DIR")
    give.add_argument("--student", action="store_true", help="leave out the answers and the outputs")
    give.set_defaults(command=_hand_out)
    mark = commands.add_parser("check", help="mark handed-in notebooks; this runs the students' code")
    mark.add_argument("files", nargs="+", type=Path, metavar="FILE", help="notebooks, folders or zips")
    mark.add_argument("--out", type=Path, default="marks.csv", help="a new CSV file; marks.csv by default")
    mark.add_argument("--timeout", type=float, default=30, help="seconds for one exercise; 30 by default")
    mark.set_defaults(command=_check)


def _hand_out(options: Namespace) -> None:
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in all_notebooks().values():
        target = options.folder / path.name
        if os.path.lexists(target):
            print(f"{target}: already there, and left as it is")
            continue
        notebook = read_notebook(path)
        if options.student:
            notebook.metadata.pop("widgets", None)
            notebook.cells = [cell for cell in notebook.cells if "answer" not in _tags(cell)]
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.outputs = []
                    cell.execution_count = None
        with atomic(target) as temporary:
            nbformat.write(notebook, temporary)
        print(f"{target}: written")


def _check(options: Namespace) -> None:
    if os.path.lexists(options.out) or not options.out.parent.is_dir():
        raise InputError(f"{options.out} is there already, or its folder is not; give another --out.")
    if not 0 < options.timeout <= 3600:
        raise InputError(f"--timeout is {options.timeout:g}; give up to 3600 seconds, and more than 0.")
    students = by_student(options.files, [path.stem for path in all_notebooks().values()])
    exercises = list(_exercises())
    jobs = [
        delayed(_mark)(student, item, items, exercises, options.timeout)
        for student, items in students.items()
        for item in items
        if item.is_notebook
    ]
    marked = Parallel(-1, prefer="threads")(jobs)
    rows = []
    for student, items in sorted(students.items()):
        rows += _rows(student, items, [row for row in marked if row.student == student])
    with options.out.open("xb") as file:
        file.write(spreadsheet_csv(_table(rows, exercises)))
    print(f"Students: {len(students)}. Notebooks: {len(marked)}. The marks are in {options.out}.")
    if unmarked := [row.student for row in rows if not row.marks]:
        print(f"Nothing could be marked for {listing(unmarked)}; the notes say why.")


def _exercises() -> Iterator[Exercise]:
    """Yield each exercise of our notebooks, with the program that gives its cases."""
    for number, path in all_notebooks().items():
        cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
        for place, cell in enumerate(cells):
            if "exercise" not in _tags(cell):
                continue
            statements = read_statements(each.source for each in cells[: place + 1])
            for node in ast.walk(ast.parse(cell.source)):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "lab.check":
                    name, *cases = map(ast.unparse, node.args)
                    yield Exercise(number, name, program_for(f"[{', '.join(cases)}]", statements))


def _mark(
    student: str, item: Item, beside: Sequence[Item], exercises: Sequence[Exercise], timeout: float
) -> Row:
    """Return the marks of one notebook."""
    row = Row(student, "/".join(item.parts))
    try:
        with PARSING:
            cells = nbformat.reads(_content(item).decode("utf-8-sig"), as_version=4).cells
            code = [cell.source for cell in cells if cell.cell_type == "code"]
            statements = read_statements(code)
    except Exception:  # nbformat has many ways to fail, and one file must not stop the class.
        row.notes.append(f"{item.name} is not a readable notebook.")
        return row
    modules = _modules(item, beside)
    for exercise in _recognised("\n".join(code), exercises):
        results = []
        with PARSING:
            versions = versions_of(exercise.name, statements)[:MAX_VERSIONS]
        for version in versions:
            results.append(attempt(exercise.cases, version, modules, timeout))
            if results[-1][0] == "correct":
                break
        mark, reason = _best(results, exercise.name)
        row.marks[exercise] = mark
        if reason:
            row.notes.append(reason[:300])
        if mark != "correct" and f"Correct: {exercise.name} " in json.dumps(
            [c.get("outputs") for c in cells]
        ):
            row.notes.append(f"The saved output of {exercise.name} says Correct, so look at the notebook.")
    if not row.marks:
        row.notes.append(f"{item.name} has none of the course's exercises.")
    return row


def _recognised(code: str, exercises: Sequence[Exercise]) -> list[Exercise]:
    """Return the exercises of the notebook that this code is from, which is known by their names alone.

    A name that is checked is the surest sign. Failing that, one that is defined, and then one that is called.
    """
    for sign in (r"\bcheck\(\s*NAME\b", r"(?m)^(def NAME\(|NAME = )", r"(?<![\w.])NAME\("):
        numbers = {each.notebook for each in exercises if re.search(sign.replace("NAME", each.name), code)}
        if numbers:
            return [each for each in exercises if each.notebook in numbers]
    return []


def _best(results: list[tuple[str, str]], name: str) -> tuple[str, str]:
    """Return a version's mark and reason: a correct one's, or else the first that is more than the stub."""
    correct = [result for result in results if result[0] == "correct"]
    tried = [result for result in results if result[0] != "to do"]
    missing = [("missing", f"{name} is not defined, or its cell has a syntax error.")]
    return (correct or tried or results or missing)[0]


def _modules(notebook: Item, beside: Sequence[Item]) -> dict[str, bytes]:
    """Return the student's Python files that lie beside a notebook, which it may import."""
    modules = {}
    for item in beside:
        if item.parts[:-1] == notebook.parts[:-1] and re.fullmatch(r"\w{1,80}\.py", item.name):
            with suppress(InputError):
                modules[item.name] = _content(item)
    return modules


def _content(item: Item) -> bytes:
    with unpacking(item.name):
        return item.read() if item.read else b""


def _rows(student: str, items: Sequence[Item], notebooks: Sequence[Row]) -> list[Row]:
    """Return a student's row, and one more for each copy of a notebook whose marks differ from another's."""
    own = Row(student)
    copies = []
    marks_given = Counter(
        exercise for exercise, _ in {pair for row in notebooks for pair in row.marks.items()}
    )
    for row in notebooks:
        if any(marks_given[exercise] > 1 for exercise in row.marks):
            copies.append(replace(row, student=f"{student} ({row.path})"))
        else:
            own.marks |= row.marks
            own.notes += row.notes
    own.notes += [f"{item.name} {item.problem}." for item in items if item.problem]
    if others := [item.name for item in items if item.read and not item.is_notebook]:
        own.notes.append(f"Not a notebook, so not marked: {listing(others)}.")
    return [own, *copies] if own.marks or own.notes else copies


def _table(rows: Sequence[Row], exercises: Sequence[Exercise]) -> pd.DataFrame:
    handed_in = [exercise for exercise in exercises if any(exercise in row.marks for row in rows)]
    lines = []
    for row in rows:
        marks = {f"{each.notebook} {each.name}": row.marks.get(each, "not handed in") for each in handed_in}
        correct = list(marks.values()).count("correct")
        notes = " ".join(dict.fromkeys(row.notes))
        lines.append(
            {"student": _printable(row.student), **marks, "correct": correct, "notes": _printable(notes)}
        )
    return pd.DataFrame(lines)


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()  # An unzipped name may be in any encoding.


def _tags(cell: Mapping[str, Any]) -> list[str]:
    return cell["metadata"].get("tags", [])
