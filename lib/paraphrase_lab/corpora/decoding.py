"""Bytes to text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import chardet

from paraphrase_lab.corpora.skipped import warn
from paraphrase_lab.corpora.sources import File, list_files, only_file
from paraphrase_lab.errors import InputError

UNICODE = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()
# Each further encoding is mistaken for another now and then, so a known language gets a short list.
LEGACY = {"ja": ["cp932", "euc_jis_2004", "iso2022_jp_2"], "en": ["cp1252", "cp932"]}
ALL_LEGACY = [*LEGACY["ja"], "cp1252", "cp949", "gb18030", "big5hkscs", "cp1251"]
REMEDY = "save it as UTF-8 text, or name its encoding, as in encoding='cp1251'"


def read_text(path: str | Path, encoding: str | None = None, *, language: str | None = None) -> str:
    """Return a file's text, with no byte-order mark and with a line feed ending each line."""
    return decode(only_file(list_files(path, encoding=encoding, language=language), str(path)))


def read_lines(path: str | Path, encoding: str | None = None, *, language: str | None = None) -> list[str]:
    """Return a file's lines, empty ones too."""
    file = only_file(list_files(path, encoding=encoding, language=language), str(path))
    return split_lines(decode_as_typed(file))


def split_lines(text: str) -> list[str]:
    """Return the lines of a text. A carriage return ends one only in a file that mostly ends them so."""
    text = text.replace("\r", "\n" if text.count("\r") > text.count("\n") else " ")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def decode(file: File) -> str:
    """Return a file's text, with a line feed for every kind of line ending."""
    return decode_as_typed(file).replace("\r", "\n")


@lru_cache(maxsize=1)  # A reader looks at a file once to tell its format, and again to read it.
def decode_as_typed(file: File) -> str:
    """Return a file's text, keeping any carriage return that stands alone."""
    return decode_all([file], file.shown)[0]


def decode_all(files: Sequence[File], shown: str) -> list[str]:
    """Return the files' texts, with one note if a legacy encoding had to be guessed for any of them."""
    texts, guessed, examples = [], [], {}
    for file in files:
        file.refuse_other_formats()
        encoding = file.encoding or _detect(file)
        text = _decode_strictly(file, encoding)
        texts.append(text)
        if not file.encoding and encoding not in UNICODE:
            guessed.append(file.name)
            if encoding not in examples:
                word = re.search(r"[A-Za-z]{0,12}[^\0-\x7f]\S{0,8}", text)
                examples[encoding] = f"{encoding}, as in {word[0]!r}" if word else encoding
    if guessed:
        which = "it" if len(files) == 1 else f"{len(guessed):,} of its files"
        warn(
            f"{shown}: read {which} as {' and as '.join(examples.values())}. If that is wrong, {REMEDY}.",
            guessed,
        )
    return texts


def _detect(file: File) -> str:
    encoding = chardet.detect(
        file.data,
        max_bytes=len(file.data) or 1,
        include_encodings=UNICODE + LEGACY.get(file.language or "", ALL_LEGACY),
        compat_names=False,
        no_match_encoding="cp932",
    )["encoding"]
    if encoding is None:
        raise InputError(f"{file.shown} is damaged or is not text; {REMEDY}.")
    return encoding


def _decode_strictly(file: File, encoding: str) -> str:
    try:
        text = file.data.decode(encoding)
    except (LookupError, TypeError) as error:
        raise InputError(f"encoding is {encoding!r}; use a name such as 'utf-8' or 'cp932'.") from error
    except UnicodeError as error:
        line = file.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"is not {encoding}" if file.encoding else "is cut short, mixes encodings or has a rare one"
        raise InputError(f"{file.shown}, line {line}: {cause}; {REMEDY}.") from error
    if "\0" in text:
        raise InputError(f"{file.shown} is damaged or is not text; {REMEDY}.")
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n")
