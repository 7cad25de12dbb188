"""The tables of the replication report, from the records and from any run folders."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from paraphrase_lab.aliases import released_names
from paraphrase_lab.runs.display import written
from paraphrase_lab.runs.results import lookup, read_results, records

Sources = dict[str, dict[str, Any]]  # A column's heading → a notebook's number → its entry


def gather_sources(folders: Sequence[str | Path], own: Path | None = None) -> Sources:
    """The records, each corpus of each folder, and what the run in `own` did otherwise than the records."""
    sources = records()
    recorded = dict(sources)
    for place, folder in enumerate(
        [*folders, *([own] if own and (own / "results.json").is_file() else [])], 1
    ):
        by_corpus: Sources = {}
        for number, entry in read_results(folder).items():
            if entry["corpus"]["name"]:
                by_corpus.setdefault(entry["corpus"]["name"], {})[number] = entry
        for name, entries in by_corpus.items():
            if place <= len(folders):
                sources[f"{name}, run {place}: {Path(folder).resolve().name}"] = entries
            elif any(
                _inputs(entry) != _inputs(recorded.get(name, {}).get(n, {})) for n, entry in entries.items()
            ):
                sources[f"{name}, this run"] = entries
    return sources


def _inputs(entry: Mapping[str, Any]) -> tuple[Any, Any]:
    return entry.get("parameters"), entry.get("checksums")


def of_part(sources: Sources, parameter: str) -> Sources:
    """The sources that ran on `groups`, or on `documents`, each headed with who wrote and judged it."""
    chosen = {
        name: each
        for name, each in sources.items()
        if any(parameter in e["parameters"] for e in each.values())
    }
    return {name + _credit(entries): entries for name, entries in chosen.items()}


def _credit(entries: Mapping[str, Any]) -> str:
    values = [entry["values"] for entry in entries.values()]
    by_model = any(
        "model" in each.get("graded_by", "") or (each.get("judges") and not each["by_people"])
        for each in values
    )
    notes = ["model-written"] * any(entry["corpus"]["model_written"] for entry in entries.values())
    notes += ["model-labelled"] * by_model
    return f" ({', '.join(notes)})" if notes else ""


def figures_table(
    rows: Sequence[tuple[str, str, str, str]], sources: Sources, first: str = "The paper"
) -> pd.DataFrame:
    """A row is its heading, the figure to compare with, a path such as "06/kappa", and a format."""
    table = pd.DataFrame({first: [row[1] for row in rows]}, [row[0] for row in rows])
    for heading, entries in sources.items():
        table[heading] = [
            written(lookup(entries, path.replace("/", "/values/", 1)), form) for *_, path, form in rows
        ]
    return table


def values_table(rows: Sequence[tuple[str, str, str, str]], sources: Sources) -> pd.DataFrame:
    """The numbers and whole estimates behind a `figures_table`."""
    paths = {row[0]: row[2].replace("/", "/values/", 1).removesuffix("/value") for row in rows}
    found = {name: [lookup(entries, path) for path in paths.values()] for name, entries in sources.items()}
    return pd.DataFrame(found, list(paths), dtype=object)


__getattr__ = released_names(__name__, "claims_table")
