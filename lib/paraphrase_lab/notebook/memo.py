"""Slow stages, remembered under a digest of everything that could change them."""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from types import MethodType
from typing import Any, ParamSpec, TypeVar

import joblib
import pandas as pd

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.errors import InputWarning
from paraphrase_lab.extraction import minilm
from paraphrase_lab.files import PACKAGE, atomic, cache_folder, paths_behind, resource

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
KEPT_SECONDS = 14 * 24 * 3600


class _Unseen(Exception):
    """A call depends on something that no digest of its arguments can see."""


@cache
def versions() -> dict[str, str]:
    """Return Python's version, the project's and those of its direct dependencies."""
    required = [line for line in metadata.requires("paraphrase-lab") or [] if "extra ==" not in line]
    names = ["paraphrase-lab", *(re.split(r"[^\w-]", line)[0] for line in required)]
    return {"python": sys.version.split()[0], **{name: metadata.version(name) for name in names}}


def table_checksum(table: pd.DataFrame) -> str:
    """Return a digest of a table's headings and rows, in order."""
    return hashlib.sha256(table.to_csv(index=False, lineterminator="\n").encode(errors="replace")).hexdigest()


def remember(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    """Return `function(*arguments, **options)`, from disk if this library has already computed it.

    A call that involves a function of your own, or names a file, is simply made, since either may have
    changed. What is stored is readable by you alone, and expires after two weeks.
    """
    place = Path(os.environ.get("PARAPHRASE_LAB_MEMO") or cache_folder() / "memo").expanduser()
    try:
        path = _private_folder(place) / _key(function, arguments, options) / "output.pkl"
    except (_Unseen, OSError):  # A cache that cannot be used only costs time.
        path = None
    if path is None:
        return function(*arguments, **options)
    stored = _load(path)
    if stored is None:
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
            result = function(*arguments, **options)
        stored = result, [warning.message for warning in caught]
        with suppress(OSError, TypeError, AttributeError, pickle.PicklingError):
            _store(path, pickle.dumps(stored))
    result, messages = stored
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return result


@cache
def library_digest() -> str:
    """Return a digest of every file of the package and of its data, and of the dependencies' versions."""
    checksums = []
    for root in (PACKAGE, resource("data")):
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root)
            if path.is_file() and not {"__pycache__", "bundled"} & set(name.parts):
                checksums.append((name.as_posix(), file_checksum(path)))
    return joblib.hash((checksums, versions()))


def file_checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _key(function: Callable[..., Any], arguments: Iterable[Any], options: Mapping[str, Any]) -> str:
    if any(map(_names_file, [*arguments, *options.values()])):
        raise _Unseen
    return joblib.hash((_content([function, arguments, options]), minilm.identity()))


def _names_file(value: Any) -> bool:
    if not isinstance(value, str) or not value or value in CATALOGUE:
        return isinstance(value, Path)
    return bool(paths_behind(value))


def _content(value: Any) -> Any:
    """Return the value without what using it has cached, or how it happens to lie in memory."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return [(str(name), repr(column.tolist())) for name, column in value.reset_index().items()]
    if is_dataclass(value) and not isinstance(value, type):
        return _content(type(value)), [_content(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, MethodType):
        return _content(value.__func__), _content(value.__self__)
    if callable(value):
        module = getattr(value, "__module__", None) or ""
        name = getattr(value, "__qualname__", "<unnamed>")
        if module.partition(".")[0] != "paraphrase_lab" or "<" in name:  # A closure hides its variables.
            raise _Unseen
        return module, name
    if isinstance(value, dict):
        return [(key, _content(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        items = [item if isinstance(item, str | float | int) else _content(item) for item in value]
        # A repr, unlike a pickle, does not depend on which equal items are one object.
        return repr(items) if all(isinstance(item, str | float | int) for item in items) else items
    return value


def _load(path: Path) -> tuple[Any, list[Any]] | None:
    try:
        return None if _has_expired(path) else pickle.loads(path.read_bytes())
    except Exception:  # Not there yet, or damaged, which can raise anything.
        return None


def _store(path: Path, data: bytes) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with atomic(path) as temporary:
        temporary.touch(mode=0o600)
        temporary.write_bytes(data)


def _has_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > KEPT_SECONDS


def _private_folder(memo: Path) -> Path:
    """Return this library's part of the memo. It raises OSError if that is another account's."""
    own = memo / f"library-{library_digest()}"
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    own.chmod(0o700)
    _tidy(memo, hour=int(time.time() // 3600))
    return own


@cache
def _tidy(memo: Path, hour: int) -> None:
    """Delete the expired entries of every version of the library, and hide the rest, once an hour."""
    for library in memo.glob("library-" + "[0-9a-f]" * 32):
        with suppress(OSError):
            library.chmod(0o700)
            for entry in library.iterdir():
                if all(map(_has_expired, list(entry.iterdir()) or [entry])):
                    shutil.rmtree(entry, ignore_errors=True)
            if _has_expired(library):
                library.rmdir()
