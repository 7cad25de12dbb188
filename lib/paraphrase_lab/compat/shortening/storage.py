"""The released reader of a saved `Shortener`."""

from pathlib import Path
from typing import Any

from paraphrase_lab.shortening.storage import read


def load(path: str | Path) -> tuple[Any, ...]:
    fields = read(path)
    return tuple(
        fields[name] for name in ("method", "language", "model", "weights", "calibration", "compression")
    )
