"""The tables of the replication report, from the records and from any run folders."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from paraphrase_lab.notebook.display import written
from paraphrase_lab.notebook.results import lookup, read_results, records

Sources = dict[str, dict[str, Any]]  # A column's heading → a notebook's number → its entry


def gather_sources(folders: Sequence[str | Path], own: str | Path | None = None) -> Sources:
    """Return the records, each corpus of each folder, and what the run in `own` did differently."""
    recorded = records()
    sources = dict(recorded)
    for place, folder in enumerate(folders, 1):
        for name, entries in _by_corpus(folder).items():
            sources[f"{name}, run {place}: {Path(folder).resolve().name}"] = entries
    if own and Path(own, "results.json").is_file():
        for name, entries in _by_corpus(own).items():
            record = recorded.get(name, {})
            if any(_inputs(entry) != _inputs(record.get(number, {})) for number, entry in entries.items()):
                sources[f"{name}, this run"] = entries
    return sources


def _by_corpus(folder: str | Path) -> Sources:
    by_corpus: Sources = {}
    for number, entry in read_results(folder).items():
        if entry["corpus"]["name"]:
            by_corpus.setdefault(entry["corpus"]["name"], {})[number] = entry
    return by_corpus


def _inputs(entry: Mapping[str, Any]) -> tuple[Any, Any]:
    return entry.get("parameters"), entry.get("checksums")


def of_part(sources: Sources, parameter: str) -> Sources:
    """Return the sources that ran on "groups", or on "documents". Text that people wrote comes first."""
    chosen = {
        name: entries
        for name, entries in sources.items()
        if any(parameter in entry["parameters"] for entry in entries.values())
    }
    return dict(sorted(chosen.items(), key=lambda source: is_model_written(source[1])))


def is_model_written(entries: Mapping[str, Any]) -> bool:
    """Return whether a model wrote the corpus of these entries."""
    return any(entry["corpus"]["model_written"] for entry in entries.values())


def judged_by(entries: Mapping[str, Any]) -> str:
    """Return who gave the grades or labels behind these entries: "people", "a model", or their names."""
    for entry in entries.values():
        values = entry["values"]
        if values.get("by_people"):
            return "people"
        named = values.get("graded_by") or ", ".join(values.get("judges", []))
        if named and named != "not judged":
            return "a model" if "model" in named else named
    return "nobody"


def value_at(entries: Mapping[str, Any], path: str) -> Any:
    """Return what a notebook recorded, by a path such as "06/kappa", or None."""
    return lookup(entries, path.replace("/", "/values/", 1))


def figures_table(
    rows: Sequence[tuple[str, str, str, str]], sources: Sources, first: str = "The paper"
) -> pd.DataFrame:
    """Return a table of text, with a column for each source.

    A row is its heading, the figure to compare with, a path such as "06/kappa", and a format.
    """
    table = pd.DataFrame({first: [row[1] for row in rows]}, [row[0] for row in rows])
    for heading, entries in sources.items():
        table[heading] = [written(value_at(entries, path), form) for *_, path, form in rows]
    return table


def values_table(rows: Sequence[tuple[str, str, str, str]], sources: Sources) -> pd.DataFrame:
    """Return the numbers and whole estimates behind a `figures_table`."""
    paths = {row[0]: row[2].removesuffix("/value") for row in rows}
    found = {name: [value_at(entries, path) for path in paths.values()] for name, entries in sources.items()}
    return pd.DataFrame(found, list(paths), dtype=object)
