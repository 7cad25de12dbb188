"""The released reader and writer of a saved `Shortener`."""

from pathlib import Path
from typing import Any

from paraphrase_lab.shortening.storage import read, write

_FIELDS = ("method", "language", "model", "weights", "calibration", "compression")


def save(
    path: str | Path, method: str, language: str, model: Any, weights: Any, curve: Any, compression: float
) -> None:
    write(path, dict(zip(_FIELDS, (method, language, model, weights, curve, compression), strict=True)))


def load(path: str | Path) -> tuple[Any, ...]:
    fields = read(path)
    return tuple(fields[name] for name in _FIELDS)
