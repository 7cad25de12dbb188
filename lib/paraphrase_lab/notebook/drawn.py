"""Where each pair that was put to a judge stands, and in which half. A judgement holds only its key."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import Candidates
from paraphrase_lab.files import write_text
from paraphrase_lab.judging import CATEGORY, keys
from paraphrase_lab.judging.collect import DRAWN
from paraphrase_lab.progress import progress
from paraphrase_lab.text.digest import sentence_digest

PLACES = ["key", "document_a", "digest_a", "document_b", "digest_b", "half", "origin"]
HALVES = np.array(["development", "test"])


def kept_places(folder: Path) -> pd.DataFrame:
    """Return the places that a judgements folder has kept."""
    if not (folder / DRAWN).is_file():
        return pd.DataFrame(columns=PLACES)
    try:
        return pd.read_csv(folder / DRAWN, dtype=str, keep_default_na=False)[PLACES]
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{folder / DRAWN} is damaged; restore it, or delete it to deal new halves."
        ) from error


def keep_places(folder: Path, places: pd.DataFrame) -> None:
    """Write the first place of each key into the judgements folder."""
    path = folder / DRAWN
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copymode(folder, path.parent)  # Whoever may judge in the folder may also write here.
    write_text(path, places.drop_duplicates("key").sort_values("key").to_csv(index=False))


def to_places(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs by digests, which outlast a change in the numbering of sentences."""
    digests = {f"digest_{end}": pairs[f"text_{end}"].map(sentence_digest) for end in "ab"}
    return pairs.assign(key=keys(pairs, CATEGORY), **digests)[PLACES]


def to_pairs(places: pd.DataFrame, documents: pd.DataFrame) -> pd.DataFrame:
    """Return each key at the first of its places that these documents have."""
    sentences = documents[["document", "sentence"]].assign(digest=documents.text.map(sentence_digest))
    found = places.merge(sentences.add_suffix("_a")).merge(sentences.add_suffix("_b"))
    return Candidates(documents).describe(found.drop_duplicates("key").drop(columns=["digest_a", "digest_b"]))


def search(documents: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """Return the candidates with these keys, by working out every candidate's. A key decides its half."""
    candidates = Candidates(documents)
    digests = [sentence_digest(text).encode() for text in candidates.sentences.text]
    sought, rows, halves = {key[1:] for key in wanted}, [], []
    for a, one in enumerate(progress(digests, "Looking for labelled pairs")):
        if not sought:
            break
        for b in range(candidates.first[a], candidates.last[a]):
            other = digests[b]
            key = hashlib.sha256(one + other if one < other else other + one).hexdigest()[:15]
            if key in sought:
                sought.remove(key)
                rows.append((a, b))
                halves.append(HALVES[int(key, 16) % 2])
    return candidates.table(*np.array(rows, int).reshape(-1, 2).T).assign(half=halves, origin="earlier")
