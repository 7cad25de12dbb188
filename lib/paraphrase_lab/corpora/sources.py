"""The files behind a path: itself, a folder's, or a zip's. Archives are read in memory, never extracted."""

import bz2
import difflib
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
from paraphrase_lab.corpora.catalogue import CATALOGUE, PREFIX, corpus_folder, named_corpus
from paraphrase_lab.corpora.skipped import listing, warn_skipped
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.words import check_language

Source: TypeAlias = str | Path | pd.DataFrame

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SYSTEM_FILE = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Icon\r|Thumbs\.db|desktop\.ini", re.IGNORECASE)
NOTES_FILE = re.compile(
    r"(?i:(\d*[_-]?read[_ -]?me([\W_].*)?|licen[cs]e|copying|notes|_about|changelog|citation|makefile"
    r"|requirements|(md5|sha\d+)sums)(\.\w+)?)|(LICEN[CS]E|NOTES|NOTICE|AUTHORS|MANIFEST|TODO)([\W_].*)?"
)
# How a file starts if it is a document of another program, whatever its name ends in.
OTHER_FORMATS = {
    "an RTF document": re.compile(rb"(\xef\xbb\xbf)?\s*\{\\rtf"),
    "a PDF": re.compile(rb"%PDF-"),
    "an HTML page": re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[\s>])"),
    "a Word document (docx)": re.compile(rb"(?s)PK\x03\x04.*word/document\.xml"),
    "a Word document (doc)": re.compile(rb"(?s)\xd0\xcf\x11\xe0.*W\0o\0r\0d\0D\0o\0c\0u\0m\0e\0n\0t\0\0"),
    "a word processor's document (odt)": re.compile(rb"(?s)PK\x03\x04.{,99}opendocument\.text"),
}


@dataclass(frozen=True, eq=False)
class File:
    shown: str  # what messages call it
    stored_as: PurePosixPath  # within its folder or archive
    load: Callable[[], bytes]
    encoding: str | None = None  # where the user named one
    language: str | None = None  # narrows the encodings that are tried

    @property
    def name(self) -> PurePosixPath:
        """The name without a compressor's ending, such as .gz."""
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
                data = stream.read(limits.MAX_FILE_BYTES + 1)
        require_unpackable(self.shown, len(data))
        _require_size(self.shown, len(data))
        return data

    def refuse_other_formats(self) -> None:
        """Raise an InputError that names the format, if this is a PDF or a word processor's document."""
        for description, start in OTHER_FORMATS.items():
            if start.match(self.data):
                raise InputError(f"{self.shown} is {description}; save it as plain text (.txt, in UTF-8).")


@contextmanager
def unpacking(shown: str) -> Iterator[None]:
    """Turn any failure to read or unpack into an InputError."""
    try:
        yield
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "damaged, incomplete or locked with a password"
        raise InputError(f"{shown} cannot be read ({cause}); give a whole, readable copy.") from error


def require_unpackable(shown: str, size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise limits.over_limit(f"{shown} unpacks too large", "MAX_UNPACKED_BYTES", "unpack it yourself")


def catalogue_name(source: Source, part: int, columns: object = None) -> str | None:
    """Return the name of the corpus that `source` names, or None if it is a path. A `Path` always is."""
    corpus = named_corpus(source)
    if corpus is None:
        return None
    name = corpus.name
    if source == name and _is_users_own(name):
        raise InputError(
            f"{name} is both a corpus of ours and a file or folder of yours; "
            f"write ./{name} for yours, or {PREFIX}{name} for ours."
        )
    if corpus.part != part:
        names = [other.name for other in CATALOGUE.values() if other.part == part]
        raise InputError(f"{name} is not a corpus of Part {part}; use {', '.join(names)} or a path.")
    if columns:
        raise InputError(f"{name} is a named corpus, which takes no columns; write ./{name} for a path.")
    return name


def list_files(
    source: str | Path, shown: str | None = None, encoding: str | None = None, *, language: str | None = None
) -> list[File]:
    """Return the files that a path names, sorted by name, less the system's files and notes on the corpus.

    The path may continue into a zip, as `tapaco.zip/v1/ja.txt` does, or be a pattern, such as `asset.test.*`.
    """
    if not isinstance(source, str | Path) or not str(source).strip():
        raise InputError(f"{source!r} is no source; give a corpus's name, a path or a DataFrame.")
    shown = shown or str(source)
    with unpacking(shown):
        path = Path(source)
        with suppress(RuntimeError):  # ~nobody is a name like any other.
            path = path.expanduser()
        archive = next((p for p in (path, *path.parents) if p.suffix.lower() == ".zip" and p.is_file()), None)
        if archive:
            files = _zip_files(archive, PurePosixPath(path.relative_to(archive).as_posix()), shown)
        elif path.is_dir():
            files = [_file(found, path, shown) for found in _walk(path)]
        elif path.exists():
            files = [File(shown, _portable(path.name), partial(_read_file, path, shown))]
        else:
            files = _matching_files(path, shown)
    if [file.shown for file in files] != [shown]:  # A file that the user named is read whatever its name.
        files = [file for file in files if not any(map(SYSTEM_FILE.fullmatch, file.name.parts))]
        notes = {file.name for file in files if NOTES_FILE.fullmatch(file.name.name)}
        warn_skipped(shown, "file", "of notes on the corpus", sorted(notes))
        files = [file for file in files if file.name not in notes]
    if not files:
        raise InputError(f"{shown} holds no files to read; check the path.")
    language = None if language is None else check_language(language)
    files = [replace(file, encoding=encoding, language=language) for file in files]
    return sorted(files, key=lambda file: file.name.parts)


def only_file(files: list[File], shown: str) -> File:
    """Return the one file, or raise an InputError that asks which of several is meant."""
    if len(files) > 1:
        names = listing([file.name for file in files])
        raise InputError(f"{shown} holds {len(files)} files ({names}); name one, as in {files[0].shown}.")
    return files[0]


def _is_users_own(name: str) -> bool:
    """Return whether the working folder has something of this name, other than our copy or a run's output."""
    path = Path(name)
    if not path.exists() or path.resolve() == corpus_folder(name).resolve():
        return False
    if not path.is_dir():
        return True
    is_output = any(path.glob(".paraphrase-lab.json*")) or (path / "results.json").exists()
    return not is_output and any(path.iterdir())


def _require_size(shown: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise limits.over_limit(
            f"{shown} is too large", "MAX_FILE_BYTES", "check that it is the file you mean"
        )


def _read_file(path: Path, shown: str) -> bytes:
    _require_size(shown, path.stat().st_size)
    return path.read_bytes()


def _file(path: Path, folder: Path, shown_folder: str) -> File:
    name = path.relative_to(folder).as_posix()
    shown = f"{shown_folder.rstrip('/')}/{name}"
    return File(shown, _portable(name), partial(_read_file, path, shown))


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield every file below a folder. Links are followed, unless they lead back to a folder above."""
    above = (*above, folder.resolve())
    for path in folder.iterdir():
        if not path.is_dir():
            yield path
        elif not SYSTEM_FILE.fullmatch(path.name) and not any(
            up.is_relative_to(path.resolve()) for up in above
        ):
            yield from _walk(path, above)


def _matching_files(pattern: Path, shown: str) -> list[File]:
    """Return the files that a pattern picks, named from the deepest folder that exists."""
    folder = next(parent for parent in pattern.parents if parent.is_dir())
    wanted = pattern.relative_to(folder).as_posix()
    matches = list(folder.glob(re.sub(r"\*+", "*", wanted)))
    if not matches:
        raise _not_found(pattern, folder, shown)
    paths = [path for match in matches for path in (_walk(match) if match.is_dir() else [match])]
    return [_file(path, folder, folder.as_posix()) for path in paths]


def _not_found(path: Path, folder: Path, shown: str) -> InputError:
    """Return the error for a path that does not exist, of which `folder` is the part that does."""
    corpora = [corpus.name for corpus in CATALOGUE.values() if corpus.part]
    wrong, *rest = path.relative_to(folder).parts
    names = {entry.name: Path(entry, *rest) for entry in folder.iterdir()}
    if len(path.parts) == 1:
        names |= {name: Path(name) for name in corpora}
    names.pop(wrong, None)  # a link that leads nowhere
    near = difflib.get_close_matches(wrong.removeprefix(PREFIX).lower(), names, n=1, cutoff=0.7)
    advice = f"did you mean {names[near[0]].as_posix()}? Give" if near else "give"
    return InputError(f"{shown}: no such file or folder; {advice} a path or one of {', '.join(corpora)}.")


def _portable(name: str) -> PurePosixPath:
    """Return a name in one spelling: macOS decomposes accents, and Windows uses backslashes."""
    return PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))


def _zip_files(path: Path, inside: PurePosixPath, shown: str) -> list[File]:
    """Return the members at or below `inside`, or else those that it matches as a pattern."""
    archive = zipfile.ZipFile(path)
    names = {member: member_name(member) for member in archive.infolist()}
    members = {member: _portable(name) for member, name in names.items() if not name.endswith(("/", "\\"))}
    for name in members.values():
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{shown}: the entry {str(name)!r} points outside the archive; zip it again.")
    chosen = {member: name for member, name in members.items() if name.is_relative_to(inside)}
    if not chosen and inside.parts:
        chosen = {member: name for member, name in members.items() if ("/" / name).match(f"/{inside}")}
        inside, shown = inside.parent, Path(shown).parent.as_posix()
    require_unpackable(shown, sum(member.file_size for member in chosen))  # zipfile never reads more

    def read(member: zipfile.ZipInfo, member_shown: str) -> bytes:
        _require_size(member_shown, member.file_size)
        return archive.read(member)

    files = []
    for member, name in chosen.items():
        relative = (
            PurePosixPath(name.name) if name == inside else PurePosixPath(*name.parts[len(inside.parts) :])
        )
        member_shown = shown if name == inside else f"{shown}/{relative}"
        files.append(File(member_shown, relative, partial(read, member, member_shown)))
    return files


def member_name(member: zipfile.ZipInfo) -> str:
    """Return a member's name. With no UTF-8 flag, macOS means UTF-8 and Japanese Windows CP932."""
    # On Windows, `filename` has a slash for every backslash byte, also for the second byte of 表.
    has_unicode_field = member.filename.replace("\\", "/") != member.orig_filename.replace("\\", "/")
    if not member.flag_bits & 0x800 and not has_unicode_field:
        for encoding in ("utf-8", "cp932"):
            with suppress(UnicodeError):
                return member.orig_filename.encode("cp437").decode(encoding)
    return member.filename
