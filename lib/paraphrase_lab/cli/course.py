"""Handing the notebooks out, and marking those handed in."""

import ast
import os
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from joblib import Parallel, delayed

from paraphrase_lab.cli.notebooks import all_notebooks, read_notebook
from paraphrase_lab.errors import InputError
from paraphrase_lab.notebook.exercises import attempt, program_for
from paraphrase_lab.notebook.recorder import spreadsheet_csv

COPIES = {".ipynb_checkpoints", "runs"}  # Jupyter and our runner keep copies of a notebook in these.


def add_commands(commands: Any) -> None:
    give = commands.add_parser("notebooks", help="copy the notebooks into a folder")
    give.add_argument("folder", type=Path, metavar="DIR")
    give.add_argument("--student", action="store_true", help="leave out the answers and the outputs")
    give.set_defaults(command=_hand_out)
    mark = commands.add_parser("check", help="mark handed-in notebooks; this runs the students' code")
    mark.add_argument("files", nargs="+", type=Path, metavar="FILE", help="notebooks, or folders of them")
    mark.add_argument("--out", type=Path, default="marks.csv", help="a new CSV file; marks.csv by default")
    mark.add_argument("--timeout", type=float, default=30, help="seconds for one exercise; 30 by default")
    mark.set_defaults(command=_check)


def _hand_out(options: Namespace) -> None:
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in all_notebooks().values():
        notebook, target = read_notebook(path), options.folder / path.name
        if options.student:
            notebook.metadata.pop("widgets", None)
            notebook.cells = [c for c in notebook.cells if "answer" not in c.metadata.get("tags", [])]
            for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
                cell.outputs, cell.execution_count = [], None
        if not (exists := os.path.lexists(target)):
            nbformat.write(notebook, target)
        print(f"{target}: {'already there, and left as it is' if exists else 'written'}")


def _check(options: Namespace) -> None:
    if os.path.lexists(options.out) or not options.out.parent.is_dir():
        raise InputError(f"{options.out} is there already, or its folder is not; give another --out.")
    if not 0 < options.timeout <= 3600:
        raise InputError(f"--timeout is {options.timeout:g}; give up to 3600 seconds, and more than 0.")
    files, ours = _handed_in(options.files), {n: read_notebook(p).cells for n, p in all_notebooks().items()}
    marked = Parallel(-1, prefer="threads")(delayed(_mark)(path, ours, options.timeout) for path in files)
    counts = Counter((files[path], column) for path, row in zip(files, marked, strict=True) for column in row)
    for path, row in zip(files, marked, strict=True):  # Two copies of one notebook get a row each.
        twice = any(counts[files[path], column] > 1 for column in row if column != "notes")
        row["student"] = f"{files[path]} ({os.path.relpath(path)})" if twice else files[path]
    rows = pd.DataFrame(marked, dtype=object).map(_printable, na_action="ignore").groupby("student")
    table = rows.first().drop(columns="notes").sort_index(axis=1, key=lambda c: c.str[:2], kind="stable")
    table = table.fillna("not handed in").assign(correct=table.eq("correct").sum(axis=1).astype(int))
    with options.out.open("xb") as file:
        file.write(spreadsheet_csv(table.assign(notes=rows["notes"].agg(" ".join).str.strip()), index=True))
    print(f"Students: {len(table)}. Notebooks: {len(files)}. The marks are in {options.out}.")


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()  # An unzipped name may be in any encoding.


def _handed_in(given: list[Path]) -> dict[Path, str]:
    """Each notebook and its student: the folder that sets it apart from the rest, or else its own name."""
    given, students = [path.resolve() for path in given], {}
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    for place in given:
        inside = [p for p in place.rglob("[!.]*.ipynb") if not COPIES & set(p.relative_to(place).parts)]
        if not (found := [place] if place.is_file() else sorted(inside)):
            raise InputError(f"{place} is no file, and no folder with notebooks; check the path.")
        for path in found:
            own = root.name if path.name in (each.name for each in all_notebooks().values()) else path.stem
            students[path] = own if path.parent == root else path.relative_to(root).parts[0]
    return students


def _mark(path: Path, ours: dict[str, list[Any]], timeout: float) -> dict[str, str]:
    try:
        cells = read_notebook(path).cells
        texts, theirs = {cell.source for cell in cells}, _code(cells)
    except Exception:  # nbformat has many ways to fail, and one file must not stop the class.
        return {"notes": f"{path.name} is not a readable notebook."}
    shared = {number: len(texts & {cell.source for cell in ours[number]}) for number in ours}
    if not shared[number := max(shared, key=shared.__getitem__)]:
        return {"notes": f"{path.name} is none of the course's notebooks."}
    marks, notes = {}, []
    for node in ast.walk(ast.parse("\n".join(_code(ours[number], "exercise")))):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "lab.check":
            name, *cases = map(ast.unparse, node.args)
            our_cases = program_for(f"[{', '.join(cases)}]", _code(ours[number]))
            marks[f"{number} {name}"], why = attempt(our_cases, program_for(name, theirs), timeout)
            notes += [why[:300]] if why else []
    return {**marks, "notes": " ".join(notes)}


def _code(cells: list[Any], tag: str = "") -> list[str]:
    code = [cell for cell in cells if cell.cell_type == "code"]
    return [cell.source for cell in code if not tag or tag in cell.metadata.get("tags", [])]
