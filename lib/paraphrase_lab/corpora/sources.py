"""The files behind a path: itself, a folder's, or a zip's. Archives are read in memory, never extracted."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import pandas as pd

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.corpora.skipped import listing, warn_skipped
from paraphrase_lab.errors import InputError

Source: TypeAlias = str | Path | pd.DataFrame

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SYSTEM_FILE = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
NOTES_FILE = re.compile(r"readme|licen[cs]e|_about", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class File:
    shown: str  # what messages call it
    stored_as: PurePosixPath  # within its folder or archive
    load: Callable[[], bytes]
    encoding: str | None = None  # where the user named one

    @property
    def name(self) -> PurePosixPath:
        """Without a compressor's ending."""
        compressed = self.stored_as.suffix.lower() in COMPRESSORS
        return self.stored_as.with_suffix("") if compressed else self.stored_as

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @cached_property
    def data(self) -> bytes:
        with unpacking(self.shown):
            if self.name == self.stored_as:
                return self.load()
            with COMPRESSORS[self.stored_as.suffix.lower()](io.BytesIO(self.load())) as stream:
                data = stream.read(limits.MAX_UNPACKED_BYTES + 1)
        require_unpackable(self.shown, len(data))
        return data


@contextmanager
def unpacking(shown: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "damaged, incomplete or locked with a password"
        raise InputError(f"{shown} cannot be read ({cause}); give a whole, readable copy.") from error


def require_unpackable(shown: str, size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise limits.over_limit(f"{shown} unpacks too large", "MAX_UNPACKED_BYTES", "unpack it yourself")


def catalogue_name(source: Source, part: int, columns: object = None) -> str | None:
    """The corpus that `source` names, if any. A `Path` is always a path."""
    if not isinstance(source, str) or source not in CATALOGUE:
        return None
    if CATALOGUE[source].part != part:
        names = [corpus.name for corpus in CATALOGUE.values() if corpus.part == part]
        raise InputError(f"{source} is not a corpus of Part {part}; use {', '.join(names)} or a path.")
    if columns:
        raise InputError(f"{source} is a named corpus, which takes no columns; write ./{source} for a path.")
    return source


def list_files(source: str | Path, shown: str | None = None, encoding: str | None = None) -> list[File]:
    """Sorted by name. A path may continue into a zip: `tapaco.zip/tapaco_v1.0/ja.txt`."""
    if not isinstance(source, str | Path) or not str(source).strip():
        raise InputError(f"{source!r} is no source; give a corpus's name, a path or a DataFrame.")
    path, shown = Path(source).expanduser(), shown or str(source)
    archive = next((p for p in (path, *path.parents) if p.suffix.lower() == ".zip" and p.is_file()), None)
    if archive:
        files = _zip_files(archive, PurePosixPath(path.relative_to(archive).as_posix()), shown)
    elif path.is_dir():
        names = (p.relative_to(path).as_posix() for p in path.rglob("*") if p.is_file())
        files = [File(f"{shown}/{name}", _portable(name), (path / name).read_bytes) for name in names]
    elif path.exists():
        return [File(shown, _portable(path.name), path.read_bytes, encoding)]
    else:
        names_known = ", ".join(corpus.name for corpus in CATALOGUE.values() if corpus.part)
        raise InputError(f"{shown}: no such file or folder; give a path or one of {names_known}.")
    files = [file for file in files if not any(map(SYSTEM_FILE.fullmatch, file.name.parts))]
    notes = sorted(str(file.name) for file in files if NOTES_FILE.fullmatch(file.name.stem))
    warn_skipped(shown, "file", "of notes on the corpus", notes)
    files = [replace(file, encoding=encoding) for file in files if str(file.name) not in notes]
    if not files:
        raise InputError(f"{shown} holds no files to read; check the path.")
    return sorted(files, key=lambda file: file.name.parts)


def only_file(files: list[File], shown: str) -> File:
    if len(files) > 1:
        names = listing([file.name for file in files])
        raise InputError(f"{shown} holds {len(files)} files ({names}); name one, as in {files[0].shown}.")
    return files[0]


def _portable(name: str) -> PurePosixPath:
    """macOS decomposes accents in file names, and some Windows zips use backslashes."""
    return PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))


def _zip_files(path: Path, inside: PurePosixPath, shown: str) -> list[File]:
    with unpacking(shown):
        archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    files, size = [], 0
    for member in archive.infolist():
        name = _portable(_member_name(member))
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{shown}: the entry {str(name)!r} points outside the archive; zip it again.")
        if member.filename.endswith(("/", "\\")) or not name.is_relative_to(inside):
            continue
        size += member.file_size  # zipfile never reads more than this
        relative = PurePosixPath(name.name) if name == inside else name.relative_to(inside)
        member_shown = shown if name == inside else f"{shown}/{relative}"
        files.append(File(member_shown, relative, partial(archive.read, member)))
    require_unpackable(shown, size)
    return files


def _member_name(member: zipfile.ZipInfo) -> str:
    """zipfile reads a name with no UTF-8 flag as CP437, but macOS writes UTF-8 and Japanese Windows CP932."""
    if not member.flag_bits & 0x800:
        for encoding in ("utf-8", "cp932"):
            with suppress(UnicodeError):
                return member.filename.encode("cp437").decode(encoding)
    return member.filename
