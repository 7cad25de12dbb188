"""The project's notebooks, and the parameters that any notebook declares."""

import ast
from pathlib import Path
from typing import Any

import nbformat

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource


def all_notebooks() -> dict[str, Path]:
    return {path.name[:2]: path for path in sorted(resource("notebooks").glob("[0-9][0-9]_*.ipynb"))}


def find_notebook(name: str) -> Path:
    """A notebook of your own by its path, or ours called "7", "07" or by its file name."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    notebooks = all_notebooks()
    for number, path in notebooks.items():
        if name.zfill(2) == number or Path(name).name in (path.name, path.stem):
            return path
    raise InputError(f"There is no notebook {name!r}; give a path, or one of {', '.join(notebooks)}.")


def read_notebook(path: Path) -> Any:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a readable notebook; save it again from Jupyter.") from error


def declared_parameters(path: Path) -> dict[str, Any]:
    """The names that the `parameters` cell sets, with their defaults where those are plain values."""
    cells = [
        cell.source for cell in read_notebook(path).cells if "parameters" in cell.metadata.get("tags", [])
    ]
    declared = {}
    for line in ast.parse("\n".join(cells)).body:
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            name = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
            declared[name] = getattr(line.value, "value", None)
    return declared
