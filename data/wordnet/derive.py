"""Derive `wordnet.npz` and `LICENSE` from Debian's wordnet-base and wordnet-sense-index (WordNet 3.0).

python data/wordnet/derive.py FOLDER, where FOLDER holds data.noun, index.sense and the rest.
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

PARTS = {"n": "noun", "v": "verb"}
SENSE_KEY_PARTS = {"1": "n", "2": "v"}
Synset = tuple[str, str]  # part of speech, offset
VERB_ROOT = ("v", "root")  # WordNet's verbs have many tops; like NLTK, we join them under one.


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def read_synsets(folder: Path) -> tuple[dict[Synset, str], dict[Synset, list[Synset]]]:
    """Each synset's first word, and its hypernyms."""
    names, hypernyms = {VERB_ROOT: "(any verb)"}, {VERB_ROOT: list[Synset]()}
    for part, name in PARTS.items():
        for line in lines(folder / f"data.{name}"):
            if not line.startswith(" "):
                fields = line.split("|")[0].split()
                above = [(part, fields[i + 1]) for i, field in enumerate(fields) if field in ("@", "@i")]
                names[part, fields[0]] = fields[4].replace("_", " ")
                hypernyms[part, fields[0]] = above or ([VERB_ROOT] if part == "v" else [])
    return names, hypernyms


def derive(folder: Path) -> dict[str, np.ndarray]:
    names, hypernyms = read_synsets(folder)
    number = {synset: i for i, synset in enumerate(names)}

    @cache
    def lineage(synset: Synset) -> frozenset[Synset]:
        found, todo = {synset}, [synset]
        while todo:
            new = set(hypernyms[todo.pop()]) - found
            found |= new
            todo += new
        return frozenset(found)

    counts: Counter[Synset] = Counter()
    totals: Counter[str] = Counter()
    first_senses: dict[str, dict[str, int]] = {part: {} for part in PARTS}
    for key, offset, rank, tags in map(str.split, lines(folder / "index.sense")):
        word, code = key.split("%")
        if part := SENSE_KEY_PARTS.get(code[0]):
            totals[part] += int(tags)
            counts.update(dict.fromkeys(lineage((part, offset)), int(tags)))
            if rank == "1" and "_" not in word:  # No word of a sentence has a space in it.
                first_senses[part][word] = number[part, offset]

    def text(items: Iterable[str]) -> np.ndarray:
        return np.frombuffer("\n".join(items).encode(), np.uint8)

    table = {
        "names": text(names.values()),
        "counts": np.array([counts[synset] for synset in names], np.int32),
        "is_verb": np.array([part == "v" for part, _ in names]),
        "totals": np.array([totals["n"], totals["v"]]),
        "hypernym_counts": np.array([len(hypernyms[synset]) for synset in names], np.int8),
        "hypernyms": np.array([number[above] for synset in names for above in hypernyms[synset]], np.int32),
    }
    for part, name in PARTS.items():
        table[f"{part}_words"] = text(first_senses[part])
        table[f"{part}_senses"] = np.array(list(first_senses[part].values()), np.int32)
        table[f"{part}_irregular"] = text(lines(folder / f"{name}.exc"))
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    source, here = parser.parse_args().folder, Path(__file__).parent
    np.savez_compressed(here / "wordnet.npz", **derive(source))
    licence = [line.strip().partition(" ")[2] for line in lines(source / "data.noun") if line.startswith(" ")]
    (here / "LICENSE").write_text("\n".join(licence) + "\n", encoding="utf-8", newline="")
