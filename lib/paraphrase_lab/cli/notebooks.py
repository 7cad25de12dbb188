"""The project's notebooks, and the parameters that any notebook declares."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource

PAPERS = ("01", "02", "03", "04", "05", "06", "07", "08", "09", "12")
GOING_FURTHER = re.compile(r"\s*## Going further\b")
SIDE_STUDY = re.compile(r"#\s*going further:")
PARSING = Lock()  # Python 3.11 can fail to parse code in two threads at once.


def all_notebooks() -> dict[str, Path]:
    """Return each of our notebooks by its number."""
    return {path.name[:2]: path for path in sorted(resource("notebooks").glob("[0-9][0-9]_*.ipynb"))}


def find_notebook(name: str) -> Path:
    """Return a notebook of your own by its path, or ours called "7", "07" or by its file name."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    notebooks = all_notebooks()
    for number, path in notebooks.items():
        if name.zfill(2) == number or name in (path.name, path.stem, f"notebooks/{path.name}"):
            return path
    raise InputError(f"There is no notebook {name!r}; give a path, or one of {', '.join(notebooks)}.")


def read_notebook(path: Path) -> Any:
    """Return the notebook in a file, which may start with a byte-order mark."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a readable notebook; save it again from Jupyter.") from error


def paper_cells(cells: list[Any]) -> list[Any]:
    """Return the cells above the heading "Going further"."""
    for number, cell in enumerate(cells):
        if cell.cell_type == "markdown" and GOING_FURTHER.match(cell.source):
            return cells[:number]
    return cells


def declared_parameters(path: Path) -> dict[str, Any]:
    """Return the names that the `parameters` cell sets, with their defaults where those are plain values."""
    return {name: default for name, default, _ in _assignments(path)}


def side_study_parameters(path: Path) -> set[str]:
    """Return the parameters that only "Going further" reads, as their comments say."""
    return {name for name, _, last_line in _assignments(path) if SIDE_STUDY.search(last_line)}


def _assignments(path: Path) -> Iterator[tuple[str, Any, str]]:
    """Yield each parameter's name and default, and the line that ends in its comment."""
    for cell in read_notebook(path).cells:
        if cell.cell_type != "code" or "parameters" not in cell.metadata.get("tags", []):
            continue
        try:
            with PARSING:
                code = TransformerManager().transform_cell(cell.source)
                statements = ast.parse(code).body
        except SyntaxError as error:
            raise InputError(f"{path}, parameters cell, line {error.lineno}: {error.msg}.") from error
        for statement in statements:
            if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
                continue
            default = None
            with suppress(ValueError, TypeError):
                default = ast.literal_eval(statement.value)
            last_line = code.split("\n")[(statement.end_lineno or statement.lineno) - 1]
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                yield ast.unparse(target), default, last_line
