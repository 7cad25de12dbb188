"""The tables of the replication report, from the records and from any run folders."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from paraphrase_lab.notebook.display import written
from paraphrase_lab.notebook.results import lookup, read_results, records

Sources = dict[str, dict[str, Any]]  # A column's heading → a notebook's number → its entry


def gather_sources(folders: Sequence[str | Path], own: str | Path | None = None) -> Sources:
    """The records, each corpus of each folder, and what the run in `own` did otherwise than the records."""
    sources = records()
    recorded = dict(sources)
    for place, folder in enumerate(
        [*folders, *([own] if own and Path(own, "results.json").is_file() else [])], 1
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
    """The sources that ran on `groups`, or on `documents`, headed with who wrote and judged them.

    People's text and judgements come first.
    """
    chosen = [
        name for name, each in sources.items() if any(parameter in e["parameters"] for e in each.values())
    ]
    chosen.sort(key=lambda name: len(_credit(sources[name])))
    return {name + _credit(sources[name]): sources[name] for name in chosen}


def _credit(entries: Mapping[str, Any]) -> str:
    values = [entry["values"] for entry in entries.values()]
    judges = [name for each in values if not each.get("by_people") for name in each.get("judges", [])]
    by_model = any("model" in name for name in [*judges, *(each.get("graded_by", "") for each in values)])
    notes = ["model-written"] * any(entry["corpus"]["model_written"] for entry in entries.values())
    notes += ["model-labelled"] if by_model else ["judges not declared people"] * bool(judges)
    return f" ({', '.join(notes)})" if notes else ""


def value_at(entries: Mapping[str, Any], path: str) -> Any:
    """What a notebook recorded, by a path such as "06/kappa", or None."""
    return lookup(entries, path.replace("/", "/values/", 1))


def figures_table(
    rows: Sequence[tuple[str, str, str, str]], sources: Sources, first: str = "The paper"
) -> pd.DataFrame:
    """A row is its heading, the figure to compare with, a path such as "06/kappa", and a format."""
    table = pd.DataFrame({first: [row[1] for row in rows]}, [row[0] for row in rows])
    for heading, entries in sources.items():
        table[heading] = [written(value_at(entries, path), form) for *_, path, form in rows]
    return table


def values_table(rows: Sequence[tuple[str, str, str, str]], sources: Sources) -> pd.DataFrame:
    """The numbers and whole estimates behind a `figures_table`."""
    paths = {row[0]: row[2].removesuffix("/value") for row in rows}
    found = {name: [value_at(entries, path) for path in paths.values()] for name, entries in sources.items()}
    return pd.DataFrame(found, list(paths), dtype=object)
