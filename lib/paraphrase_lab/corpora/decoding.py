"""Bytes to text."""

from functools import lru_cache
from pathlib import Path

import charset_normalizer

from paraphrase_lab.corpora.sources import File, list_files, only_file
from paraphrase_lab.errors import InputError

# Of encodings that fit equally well, the first is taken.
ENCODINGS = "utf_8 utf_16 utf_32 iso2022_jp iso2022_jp_ext cp1252 cp932 euc_jp mac_roman cp1251 cp949".split()
ENCODINGS += ["utf_16_le", "utf_16_be"]
HANDICAPS = {"cp1251": 0.05, "cp949": 0.11}  # A few lines of Japanese can pass for these.
REMEDY = "save it as UTF-8 text or xlsx, or name its encoding, as in encoding='cp1251'"


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """A file's text in any ordinary encoding, with no byte-order mark and with \\n ending its lines."""
    return decode(only_file(list_files(path, encoding=encoding), str(path)))


@lru_cache(maxsize=1)  # a reader looks at a file once to tell its format, and again to read it
def decode(file: File) -> str:
    encoding = file.encoding or _detect(file.data)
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
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _detect(data: bytes) -> str:
    # Whatever its arguments, the detector misreads either UTF-8 with emoji or Windows-1252 prose.
    sound = data.decode("utf-8", "ignore")
    if len(sound) - len(sound.encode("ascii", "ignore")) > 3 * (len(data) - len(sound.encode())):
        return "utf-8"  # Nearly all that is not ASCII is UTF-8.
    # All of the file in one chunk, since samples would miss an essay's one curly quote.
    matches = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=len(data), threshold=0.5, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    # Its own `best` would read most essays in Windows-1252 as Mac Roman.
    fits = [
        (match.chaos + HANDICAPS.get(name, 0), ENCODINGS.index(name))
        for match in matches
        for name in match.could_be_from_charset
    ]
    return ENCODINGS[min(fits)[1]] if fits else "utf-8"  # which then fails, and tells the line
