"""The named corpora: what they are, whom to credit, and how to get them."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.files import cache_folder, resource

GITHUB = "https://raw.githubusercontent.com/"
CHECKSUMS = Path(__file__).with_name("SHA256SUMS")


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


_CORPORA = [
    Corpus(
        "phrasebook",
        1,
        "Japanese travel phrases: few seeds, each with many paraphrases",
        "Model-written for this project",
        "MIT",
        model_written=True,
        bundled=True,
        language="ja",
    ),
    Corpus(
        "tatoeba",
        1,
        "Japanese sentences that share an English translation",
        "Tatoeba's contributors, through manythings.org/anki",
        "CC BY 2.0 FR",
        address=GITHUB + "Lolzyhaxy/experiments/f1ebd74099392724e831732f89c6d87ef429b174/",
        language="ja",
    ),
    Corpus(
        "snow",
        1,
        "Japanese sentences and their rewrites in easy Japanese",
        "Maruyama and Yamamoto 2018; Katsuta and Yamamoto 2018",
        "CC BY 4.0",
        address=GITHUB + "mochiyam/simply-japanese/0ddf61772098b317bfb71dcf94e3c9ed6ecff46c/data/2_RawData/",
        language="ja",
    ),
    *(
        Corpus(
            f"staple-{code}",
            1,
            f"Every accepted {language} translation of an English prompt",
            "Duolingo's STAPLE 2020 data; Mayhew et al. 2020",
            "CC BY-NC 4.0 (non-commercial)",
            address=GITHUB
            + f"michellebao/staple2020/3d4d7401c9f4d873dc5689c340986a72b5831401/staple-2020-train/en_{code}/",
            language=code,
        )
        for code, language in (("pt", "Portuguese"), ("ko", "Korean"))
    ),
    Corpus(
        "essays",
        2,
        "Essays on smoking in restaurants, in a fluent and a learner's voice",
        "Model-written for this project",
        "MIT",
        model_written=True,
        bundled=True,
    ),
    Corpus(
        "aesop",
        2,
        "Retellings of fables, with their sentences aligned",
        "Pial and Skiena 2023",
        "CC BY-SA 4.0",
        address=GITHUB
        + "tanzir5/alignment_tool2.0/a8d9957e8e955be08fa078dbee30b08bb21a8ee7/data/aesops_fables_annotation/",
    ),
    Corpus(
        "argrewrite",
        2,
        "Native and non-native students' essays on self-driving cars",
        "Kashefi et al. 2022",
        "CC BY 4.0",
        address=GITHUB
        + "omidkashefi/ArgRewrite/a433be296c3d3566754106f64d16dbf48182bc00/dataset/essays/Draft1/",
    ),
    Corpus(
        "msrp",
        0,
        "The Microsoft Research Paraphrase Corpus, a check of the similarity measures",
        "Dolan et al. 2004",
        "Non-commercial; see its LICENSE.htm",
        address=GITHUB
        + "wasiahmad/paraphrase_identification/88b208d0d094ab945d2401d9393531be1fec0076/"
        + "source_code_in_theano/data/",
    ),
    Corpus(
        "hansards",
        0,
        "English and French sentences with word links, a check of the aligner",
        "The HLT-NAACL 2003 shared task; links by Och and Ney",
        "None stated",
        address=GITHUB
        + "ldmt-muri/alignment-with-openfst/465f8dbcd51a513430845a90c82f3f51f3a4b58e/example/aer/wpt03-05/",
    ),
]
CATALOGUE = {corpus.name: corpus for corpus in _CORPORA}
_REMOTE_SUBFOLDERS = {"test.wa.nonullalign": "English-French/answers/"}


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
    for file in _wanting(name):
        path = _folder(name) / file
        address = CATALOGUE[name].address + _REMOTE_SUBFOLDERS.get(file, "") + file
        if _mirror():
            fault = "has the wrong checksum" if path.exists() else "is missing"
            raise InputError(
                f"{name}: {path} {fault}; save {address} there, or unset PARAPHRASE_LAB_DATA to download it."
            )
        _download(name, address, path)
    return _folder(name)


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


def _download(name: str, address: str, path: Path) -> None:
    """pooch checks a temporary file before moving it into place, so a kill leaves nothing half written."""
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)  # it would print the user's home folder into a notebook
    remedy = f"try again, or save it as {name}/{path.name} in a folder and set PARAPHRASE_LAB_DATA to that."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(address, checksums(name)[path.name], fname=path.name, path=path.parent)
    except OSError as error:
        cause = getattr(getattr(error, "response", None), "reason", None) or error.strerror
        raise InputError(
            f"{name}: could not download {address} ({cause or type(error).__name__}); {remedy}"
        ) from error
    except ValueError as error:
        raise InputError(f"{name}: {address} came with the wrong checksum; {remedy}") from error
    finally:
        logger.setLevel(level)
