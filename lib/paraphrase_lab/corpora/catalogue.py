"""The named corpora: what they are, whom to credit, and how to get them."""

import logging
import os
import shutil
import tempfile
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

import pooch

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.files import cache_folder, resource

CHECKSUMS = Path(__file__).with_name("SHA256SUMS")
RETRIES = 2
PREFIX = "catalogue:"  # before a name, means our corpus even where a file has that name


@dataclass(frozen=True)
class Corpus:
    name: str
    part: int  # 0 for a check of one component, which no notebook runs on
    description: str
    credit: str
    licence: str
    model_written: bool = False
    bundled: bool = False
    address: str = ""  # of the folder that holds its files
    language: str = "en"
    test_set: bool = False  # whether its makers set test groups apart


_ENTRIES = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
CATALOGUE = {name: Corpus(name, **fields) for name, fields in _ENTRIES.items()}
_ELSEWHERE = {  # files that are not in their corpus's remote folder
    "test.wa.nonullalign": "English-French/answers/test.wa.nonullalign",
    "LICENSE.htm": "../../dataset/msr-paraphrase-corpus/Microsoft%20Shared%20Source%20License.htm",
    "LICENSE": "../LICENSE",
    "human_ratings.csv": "../human_ratings/human_ratings.csv",
}


def named_corpus(source: object) -> Corpus | None:
    """Return the corpus that a text such as "essays" or "catalogue:essays" names, or None for a path."""
    return CATALOGUE.get(source.removeprefix(PREFIX)) if isinstance(source, str) else None


def checksums(name: str) -> dict[str, str]:
    """Return the sha256 of each file of a public corpus."""
    entries = (line.split() for line in CHECKSUMS.read_text(encoding="utf-8").splitlines())
    return {path.partition("/")[2]: sha256 for sha256, path in entries if path.startswith(f"{name}/")}


def is_at_hand(name: str) -> bool:
    """Return whether `fetch` would succeed without the network."""
    return not _missing_files(name)


def state(name: str) -> str:
    """Return a word or two on where the corpus is, such as "bundled" or "not downloaded"."""
    missing = _missing_files(name)
    if CATALOGUE[name].bundled:
        return "bundled"
    if any(os.access(corpus_folder(name) / file, os.F_OK) for file in missing):
        return "damaged"
    if _mirror():
        return "missing from PARAPHRASE_LAB_DATA" if missing else "in PARAPHRASE_LAB_DATA"
    return "not downloaded" if missing else "downloaded"


def fetch(name: str) -> Path:
    """Return the corpus's folder, with every file verified. Download, unless PARAPHRASE_LAB_DATA is set."""
    missing, folder = _missing_files(name), corpus_folder(name)
    addresses = {file: urljoin(CATALOGUE[name].address, _ELSEWHERE.get(file, file)) for file in missing}
    downloads = pooch.Pooch(folder, "", checksums(name), addresses, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel(logging.WARNING)  # it would print the user's home folder into a notebook
    for file, address in addresses.items():
        if _mirror():
            fault = (
                "is unreadable or has the wrong checksum"
                if os.access(folder / file, os.F_OK)
                else "is missing"
            )
            remedy = f"save {address} there, or unset PARAPHRASE_LAB_DATA to download it."
            raise InputError(f"{name}: {folder / file} {fault}; {remedy}")
        _make_writable_folder(folder)
        remedy = f"try again, or save it as {name}/{file} in a folder and set PARAPHRASE_LAB_DATA to that."
        try:
            downloads.fetch(file)
        except OSError as error:
            cause = getattr(getattr(error, "response", None), "reason", None) or error.strerror
            cause = cause or type(error).__name__
            raise InputError(f"{name}: could not download {address} ({cause}); {remedy}") from error
        except ValueError as error:
            raise InputError(f"{name}: {address} came with the wrong checksum; {remedy}") from error
        # pooch's file is private. Whoever may read the folder should be able to read the corpus.
        with suppress(OSError):
            (folder / file).chmod(folder.stat().st_mode & 0o666)
    return folder


def _make_writable_folder(folder: Path) -> None:
    """Make a corpus's folder, as open to other accounts as the cache that holds it."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        for level in (folder.parent, folder):
            if not level.is_dir():
                level.mkdir(exist_ok=True)
                with suppress(OSError):  # Some shared drives have no modes.
                    shutil.copymode(level.parent, level)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder} ({error.strerror}); set PARAPHRASE_LAB_CACHE to a folder that you can."
        ) from error


def _mirror() -> str:
    return os.environ.get("PARAPHRASE_LAB_DATA", "")


def corpus_folder(name: str) -> Path:
    """Return where the corpus is kept, whether or not it is there yet."""
    if CATALOGUE[name].bundled:
        return resource("data", name)
    return (Path(_mirror()).expanduser() if _mirror() else cache_folder() / "corpora") / name


def _missing_files(name: str) -> list[str]:
    """Return the files that are absent, altered or unreadable."""
    require_choice("The corpus", name, CATALOGUE)
    return [
        file for file, sha256 in checksums(name).items() if _checksum(corpus_folder(name) / file) != sha256
    ]


def _checksum(path: Path) -> str | None:
    try:
        return pooch.file_hash(str(path))
    except OSError:
        return None
