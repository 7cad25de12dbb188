"""Slow stages, remembered under a digest of everything that could change them."""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import joblib
import pandas as pd

from paraphrase_lab.errors import InputWarning
from paraphrase_lab.files import PACKAGE, atomic, cache_folder, resource

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_KEPT_SECONDS = 14 * 24 * 3600


@cache
def versions() -> dict[str, str]:
    """Python's version, the project's and those of its direct dependencies."""
    required = [line for line in metadata.requires("paraphrase-lab") or [] if "extra ==" not in line]
    names = ["paraphrase-lab", *(re.split(r"[^\w-]", line)[0] for line in required)]
    return {"python": sys.version.split()[0], **{name: metadata.version(name) for name in names}}


def table_checksum(table: pd.DataFrame) -> str:
    """A digest of a table's headings and rows, in order."""
    return hashlib.sha256(table.to_csv(index=False, lineterminator="\n").encode(errors="replace")).hexdigest()


def remember(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`function(*args, **kwargs)`, read from disk if this library has already computed it from these inputs.

    A function of your own is simply called, since the digest cannot see what its code depends on.
    """
    parts = (function, *args, *kwargs.values())
    if any(
        callable(part) and not getattr(part, "__module__", "").startswith("paraphrase_lab") for part in parts
    ):
        return function(*args, **kwargs)
    called = function.__module__, function.__qualname__, getattr(function, "__self__", None)
    folder = _own_folder(Path(os.environ.get("PARAPHRASE_LAB_MEMO") or cache_folder() / "memo"))
    path = folder / joblib.hash(_content((called, args, kwargs))) / "output.pkl"
    try:
        result, messages = pickle.loads(path.read_bytes())
    except Exception:  # Not there yet, or damaged, which can raise anything.
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
            result = function(*args, **kwargs)
        messages = [warning.message for warning in caught]
        # A full or read-only cache only costs time, and so does a result that cannot be stored.
        with suppress(OSError, TypeError, AttributeError, pickle.PicklingError), atomic(path) as temporary:
            temporary.write_bytes(pickle.dumps((result, messages)))
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return result


@cache
def library_digest() -> str:
    """It changes with the library's source, its tables and the dependencies' versions."""
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".toml", ".tsv")]
    files += resource("data", "wordnet").glob("*.*")
    return joblib.hash(([path.read_bytes() for path in sorted(files)], versions()))


@cache
def _own_folder(folder: Path) -> Path:
    """This library's part of the cache. Those of others go once they have long been unused."""
    own = folder / f"library-{library_digest()}"
    with suppress(OSError):
        own.mkdir(parents=True, exist_ok=True)
        os.utime(own)
        for other in folder.glob("library-" + "[0-9a-f]" * 32):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    return own


def _content(value: Any) -> Any:
    """The value without what using it has cached, or how it happens to lie in memory."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return [(str(name), repr(column.tolist())) for name, column in value.reset_index().items()]
    if is_dataclass(value) and not isinstance(value, type):
        return type(value).__name__, [_content(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, dict):
        return [(key, _content(item)) for key, item in value.items()]
    if isinstance(value, tuple):
        return [_content(item) for item in value]
    # A list's repr, unlike its pickle, does not depend on which equal items are one object.
    if isinstance(value, list) and all(isinstance(item, str | float | int | tuple) for item in value):
        return repr(value)
    return value
