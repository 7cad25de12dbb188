"""`make record`: from empty caches, compute every corpus's record in figures/, then render the notebooks.

`python tools/record.py aesop snow` records those corpora alone, and `python tools/record.py notebooks` the
default corpora and the notebooks.
"""

import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from typing import Any

import nbformat
from readme import refresh_tables

from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.cli.runner import run_notebooks
from paraphrase_lab.corpora.limits import MAX_GROUP_SENTENCES
from paraphrase_lab.files import write_text
from paraphrase_lab.notebook.results import read_results, results_text

ROOT = Path(__file__).resolve().parents[1]
PART_1, PART_2 = ["01", "02", "03", "04", "05", "10"], ["06", "07", "08", "09", "11"]
OVERVIEWS = ["00", "12"]  # They compute nothing on a corpus, and display every record.
# The records hold the slow and optional steps, which the default run only displays.
CORPORA: dict[str, dict[str, Any]] = {
    "tatoeba": {"groups": "tatoeba", "more_text": ["snow"], "ablations": True},
    "asset": {"groups": "asset"},
    "snow": {"groups": "snow", "ablations": True},
    "staple-ko": {"groups": "staple-ko", "per_group": MAX_GROUP_SENTENCES},
    "staple-pt": {"groups": "staple-pt", "per_group": MAX_GROUP_SENTENCES},
    "phrasebook-en": {"groups": "phrasebook-en"},
    "aesop": {"documents": "aesop", "embeddings": True, "fragments": True},
    "argrewrite": {"documents": "argrewrite", "embeddings": True},
}
KEPT = ("tags", "jupyter", "jp-MarkdownHeadingCollapsed")  # Of a cell's metadata: its role, and its folding
WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_record(run: Path) -> None:
    entries = read_results(run)
    for entry in entries.values():
        for key in ("sheet", "notes"):  # They name files of the temporary folder.
            entry.pop(key, None)
    for name in {entry["corpus"]["name"] for entry in entries.values()}:
        own = {number: entry for number, entry in entries.items() if entry["corpus"]["name"] == name}
        folder = ROOT / "figures" / name
        shutil.rmtree(folder, ignore_errors=True)
        write_text(folder / "results.json", results_text(own))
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
        cell["metadata"] = {key: value for key, value in cell["metadata"].items() if key in KEPT and value}
        for output in cell.get("outputs", []):
            if WIDGET in output.get("data", {}):
                output["data"] = {
                    "text/plain": "(An interactive control appears here when you run this cell.)"
                }
    nbformat.write(nbformat.reads(json.dumps(notebook), as_version=4), target)


def record(name: str) -> None:
    notebooks = PART_1 if "groups" in CORPORA[name] else PART_2
    keep_record(run_notebooks(notebooks, {**CORPORA[name], "out": name}, lambda line: print(name, line)))


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), ThreadPoolExecutor(2) as pool:
        os.environ |= {"PARAPHRASE_LAB_MEMO": f"{scratch}/memo", "NUMBA_CACHE_DIR": f"{scratch}/numba"}
        list(pool.map(record, [name for name in names if name != "notebooks"]))
        if "notebooks" in names:  # They go last, because they display the other records.
            keep_record(run_notebooks(PART_1 + PART_2, {}, print))
            run = run_notebooks(OVERVIEWS, {}, print)
            for path in all_notebooks().values():
                publish(run / "notebooks" / path.name, path)
            refresh_tables()


if __name__ == "__main__":
    main(sys.argv[1:] or [*CORPORA, "notebooks"])
