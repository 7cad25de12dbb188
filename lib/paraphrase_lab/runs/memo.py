"""Slow stages, remembered under a digest of everything that could change them."""

import hashlib
import os
import pickle
import re
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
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
    """`function(*args, **kwargs)`, read from disk if this code has already computed it from these inputs.

    Only the library's functions can be remembered: the digest does not see a notebook's code.
    """
    if not function.__module__.startswith("paraphrase_lab"):
        raise TypeError(f"remember takes a function of paraphrase_lab, not {function.__qualname__}.")
    called = (function.__module__, function.__qualname__, getattr(function, "__self__", None))
    inputs = [_content(value) for value in args], {name: _content(value) for name, value in kwargs.items()}
    folder = Path(os.environ.get("PARAPHRASE_LAB_MEMO") or cache_folder() / "memo")
    path = folder / f"{joblib.hash((_code_digest(), versions(), called, inputs), 'sha1')}.memo"
    stored = _read(path)
    if stored is None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            stored = function(*args, **kwargs), [warning.message for warning in caught]
        with suppress(OSError):  # A full or read-only cache only costs time.
            _write(path, stored)
    result, messages = stored
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return result


@cache
def _code_digest() -> str:
    files = sorted(PACKAGE.rglob("*.py")) + sorted(resource("data", "wordnet").glob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _content(value: Any) -> Any:
    return table_checksum(value) if isinstance(value, pd.DataFrame) else value


def _read(path: Path) -> Any:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    return pickle.loads(data[32:]) if hashlib.sha256(data[32:]).digest() == data[:32] else None


def _write(path: Path, value: Any) -> None:
    data = pickle.dumps(value)
    with atomic(path) as temporary:
        temporary.write_bytes(hashlib.sha256(data).digest() + data)
    for old in path.parent.glob("*.memo"):
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            old.unlink(missing_ok=True)
