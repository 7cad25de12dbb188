"""One notebook over a grid of parameters, collected into one table and one plot."""

import re
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from tqdm import tqdm

from paraphrase_lab.cli.notebooks import declared_parameters, find_notebook
from paraphrase_lab.cli.runner import NotebookFailed, require_known, run_notebooks
from paraphrase_lab.errors import InputError
from paraphrase_lab.estimates import Estimate
from paraphrase_lab.notebook.exports import spreadsheet_csv
from paraphrase_lab.notebook.folder import RunFolder
from paraphrase_lab.notebook.inputs import corpus_name
from paraphrase_lab.notebook.memo import library_digest
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.results import read_results
from paraphrase_lab.plots.report import grid_figure

MAX_POINTS = 1000
PANELS = 4


def sweep(
    notebook: str, grid: Mapping[str, list[Any]], out: Path, plotted: list[str], tell: Callable[[str], None]
) -> int:
    """Run every point that is not already there, write `sweep.csv` and its plot, and count the failures."""
    require_known(grid, list(declared_parameters(find_notebook(notebook))))
    if (size := pd.Series(map(len, grid.values())).prod()) > MAX_POINTS:
        raise InputError(
            f"The grid has {size:,} points, over the limit of {MAX_POINTS:,}; give fewer values."
        )
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    varied, folder = [name for name in grid if len(grid[name]) > 1], RunFolder(out)
    rows, failures = [], 0
    headlines: dict[str, str] = {}
    for point in tqdm(points, desc="Points"):
        try:
            for entry in _run_point(notebook, point, out).values():
                headlines |= entry.get("headlines", {})
                rows += [{**point, **row} for row in _estimates(entry["values"])]
        except (InputError, NotebookFailed) as error:
            failures += 1
            tell(f"The point {point} failed: {error}")
            rows.append({**point, "error": str(error)})
    table = pd.DataFrame(rows, columns=[*grid, "key", *Estimate._fields, "error"])
    tell(f"Wrote {folder.write('sweep.csv', spreadsheet_csv(table), 'sweep')}.")
    folder.withdraw_files("sweep-extras")
    if "seed" in varied:
        others = [name for name in varied if name != "seed"]
        spread = table.groupby([*others, "key"], sort=False)["value"].agg(
            ["count", "mean", "std", "min", "max"]
        )
        tell(f"Wrote {folder.write('spread.csv', spreadsheet_csv(spread, True), 'sweep-extras')}.")
    if unknown := sorted(set(plotted) - set(table["key"])):
        raise InputError(f"No point has the value {unknown[0]!r}; give --plot one of sweep.csv's keys.")
    moving = table.groupby("key", sort=False)["value"].nunique().sort_values(ascending=False, kind="stable")
    usual = [key for key in moving.index if key in headlines or not headlines]
    keys = plotted or [key for key in usual if moving[key] > 1][:PANELS] or usual[:1]
    if keys and varied:
        panels = {headlines.get(key, key): table[table["key"] == key] for key in keys}
        fixed = [f"{name} {values[0]}" for name, values in grid.items() if name not in varied]
        figure = grid_figure(panels, varied, ", ".join([find_notebook(notebook).stem, *fixed]))
        for kind in ("png", "pdf"):
            figure.savefig(picture := BytesIO(), format=kind)
            tell(f"Wrote {folder.write(f'sweep.{kind}', picture.getvalue(), 'sweep-extras')}.")
    for backup in folder.backups:
        tell(f"A file of yours was in the way, and is now {backup}.")
    return failures


def _run_point(notebook: str, point: Mapping[str, Any], out: Path) -> dict[str, Any]:
    """A finished point is run again only if the notebook, the library or a file that it names has changed."""
    folder = RunFolder(out / "points" / joblib.hash((notebook, sorted(point.items())))[:8])
    stamp = folder.path / "finished.txt"
    if not stamp.is_file() or stamp.read_text(encoding="utf-8") != _fingerprint(notebook, point):
        folder.remove(stamp.name)
        run_notebooks([notebook], {**point, "out": folder.path})
        folder.write(stamp.name, _fingerprint(notebook, point), "sweep")
    return read_results(folder.path)


def _fingerprint(notebook: str, point: Mapping[str, Any]) -> str:
    words = [word for value in point.values() for word in (str(value), *_words(str(value)))]
    settings = Parameters(**declared_parameters(find_notebook(notebook)) | dict(point)).given()
    corpus = corpus_name(settings.get("groups") or settings.get("documents") or "")
    named = [Path(word + end) for word in words for end in ("", ".py") if 0 < len(word.encode()) < 250]
    named.append(Path(settings.get("judgements", "judgements"), corpus))
    files = sorted(file for path in named if path.exists() for file in (path, *path.rglob("*")))
    states = [(file, file.stat().st_mtime_ns) for file in files if file.is_file() and file.name[0] != "."]
    return f"{point}\n{joblib.hash((find_notebook(notebook).read_bytes(), library_digest(), states))}\n"


def _words(value: str) -> list[str]:
    """The paths and modules that a mapping such as {"mine": "module:function"} may name."""
    return re.findall(r"[^\s\"'{}:,]+", value) if value.startswith("{") else []


def _estimates(values: Mapping[str, Any], path: str = "") -> Iterator[dict[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and "value" not in value:
            yield from _estimates(value, f"{path}{key}/")
        elif isinstance(value, dict | int | float):
            yield {**(value if isinstance(value, dict) else {"value": float(value)}), "key": path + key}
