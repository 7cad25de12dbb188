"""The named corpora: what they are, whom to credit, and how to get them."""

import logging
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

import pooch

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.files import cache_folder, resource

CHECKSUMS = Path(__file__).with_name("SHA256SUMS")
RETRIES = 2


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


_ENTRIES = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
CATALOGUE = {name: Corpus(name, **fields) for name, fields in _ENTRIES.items()}
_ELSEWHERE = {  # files that are not in their corpus's remote folder
    "test.wa.nonullalign": "English-French/answers/test.wa.nonullalign",
    "LICENSE.htm": "../../dataset/msr-paraphrase-corpus/Microsoft%20Shared%20Source%20License.htm",
}


def checksums(name: str) -> dict[str, str]:
    """The sha256 of each file of a public corpus."""
    entries = (line.split() for line in CHECKSUMS.read_text(encoding="utf-8").splitlines())
    return {path.partition("/")[2]: sha256 for sha256, path in entries if path.startswith(f"{name}/")}


def is_at_hand(name: str) -> bool:
    """Whether `fetch` would succeed without the network."""
    return not _wanting(name)


def state(name: str) -> str:
    wanting = _wanting(name)
    if CATALOGUE[name].bundled:
        return "bundled"
    if any((_folder(name) / file).exists() for file in wanting):
        return "damaged"
    if _mirror():
        return "missing from PARAPHRASE_LAB_DATA" if wanting else "in PARAPHRASE_LAB_DATA"
    return "not downloaded" if wanting else "downloaded"


def fetch(name: str) -> Path:
    """The corpus's folder, every file verified. Downloads, unless PARAPHRASE_LAB_DATA is set."""
    wanting, folder = _wanting(name), _folder(name)
    addresses = {file: urljoin(CATALOGUE[name].address, _ELSEWHERE.get(file, file)) for file in wanting}
    downloads = pooch.Pooch(folder, "", checksums(name), addresses, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel(logging.WARNING)  # it would print the user's home folder into a notebook
    for file, address in addresses.items():
        if _mirror():
            fault = "has the wrong checksum" if (folder / file).exists() else "is missing"
            remedy = f"save {address} there, or unset PARAPHRASE_LAB_DATA to download it."
            raise InputError(f"{name}: {folder / file} {fault}; {remedy}")
        remedy = f"try again, or save it as {name}/{file} in a folder and set PARAPHRASE_LAB_DATA to that."
        try:
            downloads.fetch(file)
        except OSError as error:
            cause = getattr(getattr(error, "response", None), "reason", None) or error.strerror
            cause = cause or type(error).__name__
            raise InputError(f"{name}: could not download {address} ({cause}); {remedy}") from error
        except ValueError as error:
            raise InputError(f"{name}: {address} came with the wrong checksum; {remedy}") from error
    return folder


def _mirror() -> str:
    return os.environ.get("PARAPHRASE_LAB_DATA", "")


def _folder(name: str) -> Path:
    if CATALOGUE[name].bundled:
        return resource("data", name)
    return (Path(_mirror()).expanduser() if _mirror() else cache_folder() / "corpora") / name


def _wanting(name: str) -> list[str]:
    """The files that are absent or altered."""
    require_choice("The corpus", name, CATALOGUE)
    folder = _folder(name)
    return [
        file
        for file, sha256 in checksums(name).items()
        if not (folder / file).is_file() or pooch.file_hash(str(folder / file)) != sha256
    ]
