"""Where the project's own files are, and how any file is written."""

import glob
import json
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from paraphrase_lab.errors import InputError

PACKAGE = Path(__file__).resolve().parent


def resource(*parts: str) -> Path:
    """Return a path under `data`, `notebooks` or `figures`: the checkout's, or else the wheel's."""
    checkout = PACKAGE.parents[1]
    in_checkout = PACKAGE.parent.name == "lib" and (checkout / "pyproject.toml").is_file()
    return (checkout if in_checkout else PACKAGE / "bundled").joinpath(*parts)


def cache_folder() -> Path:
    """Return `PARAPHRASE_LAB_CACHE`, or the user's cache folder."""
    import pooch

    return Path(os.environ.get("PARAPHRASE_LAB_CACHE") or pooch.os_cache("paraphrase-lab")).expanduser()


def paths_behind(text: str) -> list[Path]:
    """Return what a text names on disk: a file or folder, an archive that it leads into, or its matches."""
    try:
        path = Path(text).expanduser()
        if path.exists():
            return [path]
        archives = [parent for parent in path.parents if parent.is_file()]
        return archives or sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207, as it may be absolute
    except (OSError, RuntimeError, ValueError):  # It is too long for a path, or the like.
        return []


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once written, so a kill never leaves half a file.

    A link stays a link, and the file keeps its permissions.
    """
    path = Path(os.path.realpath(Path(path).expanduser()))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield temporary
        with suppress(OSError):  # It may be new, or on a disk that has no permissions.
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def save_model(
    path: str | Path, kind: str, version: int, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Write a NumPy zip of a JSON header and the arrays, which runs no code when it is loaded.

    It replaces a saved model or an empty file, and refuses any other.
    """
    path = Path(path).expanduser()
    if path.exists() and not _holds_model_or_nothing(path):
        raise InputError(f"{path} is there already, and is not a saved model; give another name.")
    header = json.dumps({"kind": kind, "format": version, "settings": settings}).encode()
    members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
    with atomic(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, **members)


def _holds_model_or_nothing(path: Path) -> bool:
    """A zip starts with 30 bytes and its first member's name, so even a model that is cut short is known."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(40)
    return not start or (start.startswith(b"PK") and start[30:] == b"header.npy")


def load_model(path: str | Path, kind: str, newest: int) -> tuple[int, dict[str, Any], dict[str, np.ndarray]]:
    """Return the format version, settings and arrays that `save_model` wrote."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such file; give the path that {kind}.save wrote.")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        found, version, settings = header["kind"], header["format"], header["settings"]
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or is not a saved {kind}; train and save it again.") from error
    if found != kind:
        raise InputError(f"{path} holds a saved {found}; open it with {found}.load.")
    if version > newest:
        raise InputError(f"{path} has format {version}, newer than {newest}; upgrade paraphrase-lab.")
    return version, settings, arrays
