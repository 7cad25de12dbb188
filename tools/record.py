"""`make record`: from empty caches, compute every corpus's record in figures/, then render the notebooks."""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import nbformat
from readme import refresh_tables

from paraphrase_lab.runs.notebooks import all_notebooks
from paraphrase_lab.runs.results import read_results, write_results
from paraphrase_lab.runs.runner import run_notebooks

ROOT = Path(__file__).resolve().parents[1]
# The bundled corpora go last, because their notebooks display the others' records.
PUBLIC = [{"groups": "tatoeba", "documents": "aesop"}, {"groups": "snow", "documents": "argrewrite"}]
OVERVIEWS = ["00", "12"]  # They compute nothing on a corpus, and display all six records.
WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_record(run: Path) -> None:
    entries = read_results(run)
    for entry in entries.values():
        entry.pop("sheet", None)  # It goes with the temporary folder.
    for name in {entry["corpus"]["name"] for entry in entries.values()}:
        own = {number: entry for number, entry in entries.items() if entry["corpus"]["name"] == name}
        folder = ROOT / "figures" / name
        shutil.rmtree(folder, ignore_errors=True)
        write_results(folder / "results.json", own)
        for figure in (figure for entry in own.values() for figure in entry["figures"]):
            shutil.copyfile(run / "figures" / figure, folder / figure)


def publish(executed: Path, target: Path) -> None:
    """Keep the outputs, without papermill's timings or the state of widgets that only work live."""
    notebook: dict[str, Any] = json.loads(executed.read_text(encoding="utf-8"))
    notebook["metadata"] = {
        "kernelspec": notebook["metadata"]["kernelspec"],
        "language_info": {"name": "python"},
    }
    for cell in notebook["cells"]:
        cell["metadata"] = {"tags": tags} if (tags := cell["metadata"].get("tags")) else {}
        for output in cell.get("outputs", []):
            if WIDGET in output.get("data", {}):
                output["data"] = {
                    "text/plain": "(An interactive control appears here when you run this cell.)"
                }
    nbformat.write(nbformat.reads(json.dumps(notebook), as_version=4), target)


def main() -> None:
    computed = [number for number in all_notebooks() if number not in OVERVIEWS]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"PARAPHRASE_LAB_MEMO": f"{scratch}/memo", "NUMBA_CACHE_DIR": f"{scratch}/numba"}
        for parameters in PUBLIC:
            keep_record(run_notebooks(computed, {**parameters, "out": parameters["groups"]}, print))
        keep_record(run_notebooks(computed, {}, print))
        run = run_notebooks(OVERVIEWS, {}, print)
        for path in all_notebooks().values():
            publish(run / "notebooks" / path.name, path)
    refresh_tables()


if __name__ == "__main__":
    main()
