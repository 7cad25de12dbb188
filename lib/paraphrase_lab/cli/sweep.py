"""One notebook over a grid of parameters, collected into one table and one plot."""

import difflib
import math
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from tqdm import tqdm

from paraphrase_lab.cli.notebooks import declared_parameters, find_notebook
from paraphrase_lab.cli.own_code import code_file, with_imports
from paraphrase_lab.cli.plan import choose_notebooks, plan_run, read_parameters, require_taken, typed
from paraphrase_lab.cli.runner import NotebookFailed, Tell, run_plan
from paraphrase_lab.corpora.catalogue import named_corpus
from paraphrase_lab.errors import InputError
from paraphrase_lab.estimates import Estimate
from paraphrase_lab.extraction import minilm
from paraphrase_lab.files import paths_behind
from paraphrase_lab.notebook.exports import spreadsheet_csv
from paraphrase_lab.notebook.folder import CannotWrite, RunFolder, describe_backups
from paraphrase_lab.notebook.inputs import corpus_name, judgement_places
from paraphrase_lab.notebook.memo import file_checksum, library_digest
from paraphrase_lab.notebook.parameters import COLUMNS, LISTS, NAMED_FILES, Parameters, read_yaml
from paraphrase_lab.notebook.results import leaves, read_results, records
from paraphrase_lab.plots.report import grid_figure

Grid = dict[str, list[Any]]  # A parameter → the values to try
MAX_POINTS = 1000
PANELS = 4
RESULT_COLUMNS = ["key", *Estimate._fields, "error"]
READING = {  # These decide whether an input can be read.
    *("groups", "language", "documents", "documents_language", "topic", "regions", "encoding", *COLUMNS)
}
CORPORA = ("groups", "test_groups", "more_text", "documents")
PATHS = (*CORPORA, *NAMED_FILES, "sentences", "grades", "labels", "measure", "runs")


def read_grid(notebook: str, files: Sequence[str], pairs: Sequence[tuple[str, str]]) -> Grid:
    """Return the grid of the YAML files and the -p pairs. A repeated -p adds values."""
    defaults = declared_parameters(find_notebook(notebook))
    from_files = {}
    for file in files:
        for name, value in read_parameters(file).items():
            from_files[name] = _alternatives(name, value, defaults.get(name))
    from_pairs: Grid = {}
    for name, text in pairs:
        values = from_pairs.setdefault(name, [])
        if text.startswith("[") and name in Parameters.model_fields and name not in LISTS:
            values += read_yaml(text, f"{name} is {text!r}, which")
        elif text.startswith(("[", "{")):  # A list or a mapping has commas of its own.
            values += _alternatives(name, typed(name, text, defaults.get(name)), defaults.get(name))
        else:
            parts = [part.strip() for part in text.split(",") if part.strip()] or [text]
            values += [typed(name, part, defaults.get(name)) for part in parts]
    grid = from_files | from_pairs
    return {name: list({repr(value): value for value in values}.values()) for name, values in grid.items()}


def _alternatives(name: str, value: Any, default: Any) -> list[Any]:
    """Return the values that a list stands for. Where the parameter takes a list, that is one value."""
    if not isinstance(value, list) or not value:
        return [value]
    if name in Parameters.model_fields:
        takes_list = name in LISTS
    else:
        takes_list = isinstance(default, list | tuple | None)
    if name in LISTS and all(isinstance(item, list) for item in value):
        return value
    return [value] if takes_list else value


def sweep(
    notebook: str, grid: Grid, out: Path, plotted: list[str], tell: Tell, *, papers: bool = False
) -> int:
    """Return the number of failed points, after running those not yet there and writing `sweep.csv`."""
    _require_sound(notebook, grid, papers)
    folder = RunFolder(out)
    if folder.is_reserved():
        tell(f"Waiting for another run in {out} to finish.")
    with folder.reserved():
        table, headlines, failures = _run_points(notebook, grid, out, plotted, tell, papers)
        tell(f"Wrote {folder.write('sweep.csv', spreadsheet_csv(table), 'sweep')}.")
        folder.withdraw_files("sweep-extras")
        for name, content in _summaries(notebook, grid, table, headlines, plotted):
            tell(f"Wrote {folder.write(name, content, 'sweep-extras')}.")
    if folder.backups:
        tell(describe_backups(folder.backups))
    return failures


def _require_sound(notebook: str, grid: Grid, papers: bool) -> None:
    require_taken(grid, choose_notebooks([notebook]), papers=papers)
    for name in grid:
        if name in RESULT_COLUMNS:
            raise InputError(f"sweep.csv has a column {name!r} of its own; rename that parameter.")
    size = math.prod(map(len, grid.values()))
    if not 0 < size <= MAX_POINTS:
        raise InputError(f"The grid has {size:,} points; give from 1 to the limit of {MAX_POINTS:,}.")
    # A bad value that every point shares stops the sweep. Any other costs only its own points.
    fixed = {name: values[0] for name, values in grid.items() if len(values) == 1}
    Parameters(**fixed)
    if not READING & (grid.keys() - fixed.keys()):
        plan_run([notebook], fixed, papers=papers)


def _run_points(
    notebook: str, grid: Grid, out: Path, plotted: list[str], tell: Tell, papers: bool
) -> tuple[pd.DataFrame, dict[str, str], int]:
    """Return the table of all the points, the headings of their main keys, and the number that failed."""
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    rows: list[dict[str, Any]] = []
    headlines: dict[str, str] = {}
    failures = 0
    keys = _recorded_keys(notebook) if plotted else set()
    for point in tqdm(points, desc="Points"):
        try:
            entries, is_new = _run_point(notebook, point, out, papers)
        except CannotWrite:
            raise
        except (InputError, NotebookFailed) as error:
            failures += 1
            tell(f"The point {point} failed: {error}")
            rows.append({**point, "error": str(error)})
            continue
        found = [row for entry in entries.values() for row in _estimates(entry["values"])]
        stops = [entry["stopped"] for entry in entries.values() if "stopped" in entry]
        if stops or not found:
            reason = " ".join(stops) or "The notebook recorded no number."
            tell(f"The point {point} stopped early: {reason}")
            rows.append({**point, "error": reason})
        rows += [{**point, **row} for row in found]
        for entry in entries.values():
            headlines |= entry.get("headlines", {})
        keys |= {row["key"] for row in found}
        if is_new and found and not stops:
            _require_keys(plotted, keys)
    table = pd.DataFrame(rows, columns=[*grid, *RESULT_COLUMNS])
    for name, values in grid.items():  # A list or a mapping cannot be grouped by, and None would be dropped.
        if not all(isinstance(value, str | int | float) for value in values):
            table[name] = [str(row[name]) for row in rows]
    return table, headlines, failures


def _recorded_keys(notebook: str) -> set[str]:
    number = find_notebook(notebook).name[:2]
    entries = [record[number] for record in records().values() if number in record]
    return {row["key"] for entry in entries for row in _estimates(entry["values"])}


def _require_keys(plotted: list[str], keys: Collection[str]) -> None:
    for key in plotted:
        if key not in keys:
            near = difflib.get_close_matches(key, keys, n=1)
            remedy = f"did you mean {near[0]!r}?" if near else "sweep without --plot to list the keys."
            raise InputError(f"--plot names {key!r}, which the notebook has not recorded; {remedy}")


def _summaries(
    notebook: str, grid: Grid, table: pd.DataFrame, headlines: Mapping[str, str], plotted: list[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of the table of spreads and of the plot, where they apply."""
    varied = [name for name in grid if len(grid[name]) > 1]
    table = table[table["key"].notna()]
    if table.empty:
        return
    if "seed" in varied:
        others = [name for name in varied if name != "seed"]
        values = table.groupby([*others, "key"], sort=False)["value"]
        yield "spread.csv", spreadsheet_csv(values.agg(["count", "mean", "std", "min", "max"]), index=True)
    _require_keys(plotted, set(table["key"]))
    moving = table.groupby("key", sort=False)["value"].nunique().sort_values(ascending=False, kind="stable")
    usual = [key for key in moving.index if key in headlines or not headlines]
    keys = plotted or [key for key in usual if moving[key] > 1][:PANELS] or usual[:1]
    if keys and varied:
        panels = {headlines.get(key, key): table[table["key"] == key] for key in keys}
        fixed = [f"{name} {values[0]}" for name, values in grid.items() if name not in varied]
        figure = grid_figure(panels, varied, ", ".join([find_notebook(notebook).stem, *fixed]))
        for kind in ("png", "pdf"):
            picture = BytesIO()
            figure.savefig(picture, format=kind)
            yield f"sweep.{kind}", picture.getvalue()


def _run_point(
    notebook: str, point: Mapping[str, Any], out: Path, papers: bool
) -> tuple[dict[str, Any], bool]:
    """Return a point's results, and whether it had to be run because it is new or an input has changed."""
    folder = RunFolder(out / "points" / joblib.hash((notebook, sorted(point.items())))[:8])
    source = find_notebook(notebook)
    defaults = {name: value for name, value in declared_parameters(source).items() if value is not None}
    settings = Parameters(**defaults | dict(point))
    # The inputs are digested before the run, in case one is edited meanwhile. The run may add blind sheets.
    inputs = _digest([source, *_named_files(settings)], out), library_digest(), minilm.identity(), papers

    def stamp() -> str:
        judgements = _digest(_judgement_folders(settings), out)
        results = _digest([folder.path / "results.json"], out)
        return f"{point}\n{joblib.hash((inputs, judgements, results))}\n"

    with suppress(OSError, ValueError):
        if (folder.path / "finished.txt").read_text(encoding="utf-8") == stamp():
            return read_results(folder.path), False
    entries = run_plan(plan_run([notebook], {**point, "out": folder.path}, papers=papers), lambda line: None)
    folder.write("finished.txt", stamp(), "sweep")
    return entries, True


def _named_files(settings: Parameters) -> Iterator[Path]:
    """Yield the files and folders that the parameters name, and the user's code that those import."""
    for name, value in settings.given().items():
        if name in Parameters.model_fields and name not in PATHS:
            continue
        for _, text in leaves(value):
            if not isinstance(text, str) or (name in CORPORA and named_corpus(text)):
                continue
            if name in PATHS or re.search(
                r"\w", text
            ):  # A separator of one's own, such as "/", is no folder.
                yield from paths_behind(text)
            function = re.fullmatch(r"(.+):\w+", text)
            if function or name == "variants" or text.endswith(".py"):
                code = code_file(function[1] if function else text)
                yield from with_imports(code) if code else []


def _judgement_folders(settings: Parameters) -> list[Path]:
    given = settings.given()
    source = given.get("groups") or given.get("documents")
    folder, others = judgement_places(settings, corpus_name(source) if source else "", "")
    return [folder, *others]


def _digest(places: Collection[Path], out: Path) -> str:
    """Return a digest of the files and of all that is in the folders, the sweep's own output aside."""
    files = [place for place in places if place.is_file()]
    for place in filter(os.path.isdir, places):
        for parent, folders, names in os.walk(place, followlinks=True):
            folders[:] = [name for name in folders if name[0] != "." and not out.samefile(Path(parent, name))]
            files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return joblib.hash([(str(file), file_checksum(file)) for file in sorted(set(files)) if file.is_file()])


def _estimates(values: Mapping[str, Any], path: str = "") -> Iterator[dict[str, Any]]:
    """Yield a row for each number and each estimate among the recorded values."""
    for key, value in values.items():
        if isinstance(value, dict) and "value" in value:
            yield {**value, "key": path + key}
        elif isinstance(value, dict):
            yield from _estimates(value, f"{path}{key}/")
        elif isinstance(value, int | float):
            yield {"value": float(value), "key": path + key}
