"""Progress bars that leave nothing behind."""

import os
import sys
from collections.abc import Iterable, Sized
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Return the items, with a bar in a live notebook or a terminal unless `PARAPHRASE_LAB_QUIET` is set."""
    from tqdm.auto import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    single = isinstance(items, Sized) and len(items) < 2
    if not watched or single or os.environ.get("PARAPHRASE_LAB_QUIET"):
        return items
    return tqdm(items, desc=label, total=total, leave=False)
