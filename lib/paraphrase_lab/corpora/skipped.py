"""The one form in which the readers say what they left out."""

import warnings
from collections.abc import Sequence

from paraphrase_lab.errors import InputWarning


def listing(items: Sequence[object], most: int = 3) -> str:
    return ", ".join(map(str, items[:most])) + (", …" if len(items) > most else "")


def warn_skipped(source: str, noun: str, reason: str, places: Sequence[object]) -> None:
    """`places` are row numbers or file names, never corpus text: notebooks show these warnings."""
    if count := len(places):
        warn(f"{source}: skipped {count:,} {noun}{'s' * (count > 1)} {reason} ({listing(places)}).", places)


def warn(message: str, places: Sequence[object] = ()) -> None:
    warning = InputWarning(message)
    warning.places = tuple(map(str, places))
    warnings.warn(warning, stacklevel=3)
