"""The forms in which the readers say what they left out, or why they stop."""

import warnings
from collections.abc import Sequence

import pandas as pd

from paraphrase_lab.errors import InputError, InputWarning


def listing(items: Sequence[object], most: int = 3) -> str:
    """Return the first few items, between commas."""
    return ", ".join(map(str, items[:most])) + (", …" if len(items) > most else "")


def warn_skipped(source: str, noun: str, reason: str, places: Sequence[object]) -> None:
    """Warn of what was skipped, if anything. `places` are row numbers or file names, never corpus text."""
    if count := len(places):
        warn(f"{source}: skipped {count:,} {noun}{'s' * (count > 1)} {reason} ({listing(places)}).", places)


def warn(message: str, places: Sequence[object] = ()) -> None:
    warning = InputWarning(message)
    warning.places = tuple(map(str, places))
    warnings.warn(warning, stacklevel=3)


def skip_rows(source: str, table: pd.DataFrame, unwanted: pd.Series, reason: str) -> pd.DataFrame:
    """Return the table without the unwanted rows, and warn of them."""
    warn_skipped(source, "row", reason, list(table.index[unwanted]))
    return table[~unwanted]


def refuse_rows(source: str, rows: pd.DataFrame, cause: str) -> None:
    """Stop at the first of these rows, if there is one. `cause` may name its cells in braces."""
    if len(rows):
        raise InputError(f"{source}, row {rows.index[0]}: {cause.format(**rows.iloc[0])}")
