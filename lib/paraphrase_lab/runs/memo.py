"""Slow stages, remembered under a digest of everything that could change them."""

import hashlib
import os
import pickle
import re
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import joblib
import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

from paraphrase_lab.errors import InputWarning
from paraphrase_lab.files import PACKAGE, atomic, cache_folder, resource

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_KEPT_SECONDS = 14 * 24 * 3600
_started: dict[Path, Future] = {}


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
    path = _path(function, args, kwargs)
    if path in _started:
        wait([_started.pop(path)])  # If it failed there, it runs again here and shows why.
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


def start_ahead(
    function: Callable[Arguments, Any], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> None:
    """Begin on the second core what a later `remember` with the same arguments will ask for."""
    path = _path(function, args, kwargs)
    if not path.is_file() and path not in _started:
        quiet = {"PARAPHRASE_LAB_QUIET": "1", "PARAPHRASE_LAB_MEMO": str(path.parent)}
        worker = get_reusable_executor(1, timeout=30, env=quiet)
        _started[path] = worker.submit(_remember_quietly, function, args, kwargs)


def _remember_quietly(function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> None:
    with warnings.catch_warnings(action="ignore"):
        remember(function, *args, **kwargs)


def _path(function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> Path:
    if not function.__module__.startswith("paraphrase_lab"):
        raise TypeError(f"remember takes a function of paraphrase_lab, not {function.__qualname__}.")
    called = (function.__module__, function.__qualname__, getattr(function, "__self__", None))
    folder = Path(os.environ.get("PARAPHRASE_LAB_MEMO") or cache_folder() / "memo")
    key = joblib.hash((_code_digest(), versions(), called, _content(args), _content(kwargs)), "sha1")
    return folder / f"{key}.memo"


@cache
def _code_digest() -> str:
    files = sorted(PACKAGE.rglob("*.py")) + sorted(resource("data", "wordnet").glob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _content(value: Any) -> Any:
    """The value without what using it has cached, or how it happens to lie in memory."""
    if isinstance(value, pd.DataFrame):
        return table_checksum(value)
    if is_dataclass(value):
        return type(value).__name__, [_content(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, dict):
        return [(key, _content(item)) for key, item in value.items()]
    if isinstance(value, tuple):
        return [_content(item) for item in value]
    if isinstance(value, np.ndarray):
        return hashlib.sha256(repr((value.shape, value.dtype)).encode() + value.tobytes()).hexdigest()
    # A list's repr, unlike its pickle, does not depend on which equal items are one object.
    if isinstance(value, list) and all(isinstance(item, str | float | int | tuple) for item in value):
        return repr(value)
    return value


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
