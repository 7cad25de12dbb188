"""`results.json`: every quoted number of a run, and the records kept in `figures/`."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource

FORMAT = 1


def plain(value: Any) -> Any:
    """Return the value in JSON's terms. What is not a finite number becomes null."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("index"))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping | pd.Series):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    return value


def results_text(notebooks: Mapping[str, Any]) -> str:
    content = {"format": FORMAT, "notebooks": plain(dict(sorted(notebooks.items())))}
    return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False, default=repr) + "\n"


def read_results(path: str | Path) -> dict[str, Any]:
    """Return each notebook's entry by its number, from a results file or the folder that holds one."""
    path = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
        version, notebooks = int(content["format"]), dict(content["notebooks"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is missing or is not a results file; run the notebooks again.") from error
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, newer than {FORMAT}; upgrade paraphrase-lab.")
    return notebooks


def records() -> dict[str, dict[str, Any]]:
    """Return each named corpus → the recorded entries of its notebooks."""
    paths = {name: resource("figures", name, "results.json") for name in CATALOGUE}
    return {name: read_results(path) for name, path in paths.items() if path.is_file()}


def lookup(values: Any, path: str) -> Any:
    """Return the value at a path such as "table1/SMT/compression", or None."""
    for key in path.split("/"):
        values = values.get(key) if isinstance(values, Mapping) else None
    return values


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}".lstrip("/"))
    else:
        yield path, value


def differences(ours: Any, recorded: Any, tolerance: float = 0.01) -> list[str]:
    """Return where two sets of values part. Machines round differently, so numbers get a tolerance."""
    here, there = dict(leaves(ours)), dict(leaves(recorded))

    def same(a: Any, b: Any) -> bool:
        numbers = isinstance(a, int | float) and isinstance(b, int | float)
        return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance / 2) if numbers else a == b

    paths = sorted({*here, *there})
    return [
        f"{p}: {here.get(p)}, recorded {there.get(p)}" for p in paths if not same(here.get(p), there.get(p))
    ]


def compare_with_records(entries: Mapping[str, Any], *, partial: bool = False) -> tuple[list[str], bool]:
    """Return a few lines on each named corpus, and whether all that was compared is as recorded.

    A `partial` run leaves out the side studies, so only the values that it has are compared.
    """
    lines, agreed = [], []
    for name, record in records().items():
        ours = {n: entry for n, entry in entries.items() if entry["corpus"]["name"] == name and n in record}
        alike = [n for n, entry in ours.items() if entry["parameters"] == record[n]["parameters"]]
        here, there = ({n: source[n]["values"] for n in alike} for source in (entries, record))
        if partial:
            here = dict(leaves(here))
            there = {path: value for path, value in leaves(there) if path in here}
        if alike:
            apart = differences(here, there)
            lines.append(
                f"{name}: {len(apart):,} of {len(list(leaves(there))):,} values differ from the record."
            )
            lines += [f"  {line}" for line in apart[:5]]
            agreed.append(not apart)
        if others := ", ".join(sorted(set(ours) - set(alike))):
            lines.append(
                f"{name}: notebooks {others} had their own parameters, so are not compared with the record."
            )
    return lines, bool(agreed) and all(agreed)
