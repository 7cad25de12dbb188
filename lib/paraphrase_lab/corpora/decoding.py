"""Bytes to text."""

import re
from functools import lru_cache
from pathlib import Path

import charset_normalizer

from paraphrase_lab.corpora.skipped import warn
from paraphrase_lab.corpora.sources import File, list_files, only_file
from paraphrase_lab.errors import InputError

GUESSED = ["cp1251", "cp949", "gb18030"]  # rarer code pages pass for these, so the user is told
# Of encodings that fit equally well, the first wins.
ENCODINGS = "utf_8 utf_16 utf_32 iso2022_jp iso2022_jp_ext cp1252 cp932 euc_jp mac_roman".split() + GUESSED
WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]  # for text with NULs; any bytes would pass for these
SURELY_UTF8 = re.compile(r"^\ufeff|[ぁ-ん]{3}|[a-z]’[a-z]")
LONG_ASCII = re.compile(rb"([\0-\x7f]{20})[\0-\x7f]+([\0-\x7f]{20})")
CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
REMEDY = "save it as UTF-8 text or xlsx, or name its encoding, as in encoding='cp1250'"


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """A file's text in any ordinary encoding, with no byte-order mark and with \\n ending its lines."""
    return decode(only_file(list_files(path, encoding=encoding), str(path)))


@lru_cache(maxsize=1)  # a reader looks at a file once to tell its format, and again to read it
def decode(file: File) -> str:
    encoding = file.encoding or _detect(file)
    try:
        text = file.data.decode(encoding)
    except (LookupError, TypeError) as error:
        raise InputError(f"encoding is {encoding!r}; use a name such as 'utf-8' or 'cp932'.") from error
    except UnicodeError as error:
        line = file.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"is not {encoding}" if file.encoding else "is cut short or mixes encodings"
        raise InputError(f"{file.shown}, line {line}: {cause}; {REMEDY}.") from error
    # Real text has the odd control character (MSRP does); other data has many.
    if "\0" in text or len(CONTROL.findall(text, 0, 10_000)) > 0.02 * len(text[:10_000]):
        raise InputError(f"{file.shown} is damaged or is not text; {REMEDY}.")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _detect(file: File) -> str:
    data, names = file.data, WIDE if b"\0" in file.data else ENCODINGS
    if names is ENCODINGS and b"\x1b$" not in data:  # which starts ISO-2022-JP
        # The detector would read UTF-8 that is damaged, or full of symbols, as something else.
        text = data.decode("utf-8", "replace")
        broken = text.count("\ufffd") - data.count("\ufffd".encode())
        not_ascii = len(text) - len(text.encode("ascii", "ignore"))
        if broken <= not_ascii / 4 or SURELY_UTF8.search(text):
            return "utf-8"
        data = LONG_ASCII.sub(rb"\1 \2", data)  # or it would overlook an essay's one curly quote
    matches = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=len(data), threshold=0.5, cp_isolation=names
    )
    fits = [(match.chaos, names.index(name)) for match in matches for name in match.could_be_from_charset]
    encoding = names[min(fits)[1]] if fits else "utf-8"
    if encoding in GUESSED:
        warn(f"{file.shown}: guessed the encoding {encoding}; if the text looks wrong, set encoding.")
    return encoding
