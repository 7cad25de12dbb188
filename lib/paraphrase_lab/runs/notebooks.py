"""The project's notebooks, and the parameters that each declares."""

import ast
import json
from pathlib import Path

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource


def all_notebooks() -> dict[str, Path]:
    return {path.name[:2]: path for path in sorted(resource("notebooks").glob("[0-9][0-9]_*.ipynb"))}


def find_notebook(name: str) -> Path:
    """The notebook called "7", "07" or by its file name."""
    notebooks = all_notebooks()
    for number, path in notebooks.items():
        if name.zfill(2) == number or Path(name).name in (path.name, path.stem):
            return path
    raise InputError(f"There is no notebook {name!r}; use one of {', '.join(notebooks)}.")


def assigned_names(source: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def declared_parameters(path: Path) -> list[str]:
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    cell = next(cell for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    return assigned_names("".join(cell["source"]))
