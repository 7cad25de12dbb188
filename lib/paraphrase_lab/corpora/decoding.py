"""Bytes to text. Japanese and Western encodings are told by rule, as detectors misjudge short files."""

import codecs
import re
import warnings
from pathlib import Path

import charset_normalizer

from paraphrase_lab.corpora.sources import File, list_files, only_file
from paraphrase_lab.errors import InputError, InputWarning

MARKS = {  # UTF-32's little-endian mark begins with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
KANA = re.compile(r"[ぁ-ヿ]")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
# What a wrong Western code page leaves: "didnÕt", "cafŽ", "donít", long runs of accents, rare signs.
UNLIKE_WESTERN = re.compile(
    r"[a-z][À-ÞŽŠŒ]|[a-z]í(?:[stdm]|ll|re|ve)\b|\b[ÒÓÔìî]|[À-ÿ]{3}"
    r"|[^\x00-\x7fÀ-ÿœŒ‘’“”„«»–—…•€£¥¢§©®™°±·½¼¾¿¡\xa0\xad]"
)


def read_text(path: str | Path) -> str:
    """A file's text in any ordinary encoding, with no byte-order mark and with \\n ending its lines."""
    return decode(only_file(list_files(path), str(path)))


def decode(file: File) -> str:
    text = _decode(file.data, file.shown)
    # Real text has the odd control character (MSRP does); other data has many.
    if text is None or "\0" in text or len(CONTROL.findall(text, 0, 10_000)) > 0.02 * len(text[:10_000]):
        raise InputError(
            f"{file.shown} is damaged or is not text; save it as UTF-8 text or xlsx, or unpack it."
        )
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _decode(data: bytes, shown: str) -> str | None:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return _attempt(data, encoding)
    if b"\0" in data:
        return _unmarked_utf16(data)
    if b"\x1b$B" in data or b"\x1b$@" in data:
        return _attempt(data, "iso2022_jp_ext")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    lenient = data.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    sound = len(NOT_ASCII.findall(lenient)) - broken
    japanese = [text for encoding in ("cp932", "euc_jp") if (text := _attempt(data, encoding))]
    for text in japanese if sound < 3 * broken else []:
        if len(KANA.findall(text)) >= 0.1 * len(NOT_ASCII.findall(text)):
            return text
    if sound >= broken or re.search("[ぁ-ん]{3}|[a-z]’[a-z]", lenient):
        raise InputError(f"{shown}, line {line}: is cut short or mixes encodings; save it again as UTF-8.")
    western = [text for encoding in ("cp1252", "mac_roman") if (text := _attempt(data, encoding))]
    text = min(western, key=lambda text: len(UNLIKE_WESTERN.findall(text)))
    if len(UNLIKE_WESTERN.findall(text)) <= 0.1 * broken:
        return text
    return _guess(data, shown)


def _unmarked_utf16(data: bytes) -> str | None:
    """The right byte order is the one that shows spaces and line ends."""
    texts = [text for encoding in ("utf-16-le", "utf-16-be") if (text := _attempt(data, encoding))]
    spaces = {text: sum(map(text.count, " \t\n\r")) for text in texts}
    if max(spaces.values(), default=0) <= data.count(b"\n") / 2:  # other text, with a stray NUL
        return None
    return max(texts, key=spaces.__getitem__)


def _guess(data: bytes, shown: str) -> str | None:
    best = charset_normalizer.from_bytes(data).best()
    if best is None:
        return None
    message = f"{shown}: guessed the encoding {best.encoding}; if the text looks wrong, save it as UTF-8."
    warnings.warn(message, InputWarning, stacklevel=2)
    return str(best)
