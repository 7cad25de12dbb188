"""Pial and Skiena's aligned fables: a CSV file for each annotated pair of retellings."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product

import pandas as pd

from paraphrase_lab.corpora.catalogue import fetch
from paraphrase_lab.corpora.sources import list_files
from paraphrase_lab.corpora.tables import read_sheets
from paraphrase_lab.text.digest import sentence_digest

JUDGES = {
    "manual_alignments": "Pial and Skiena",
    "2nd_manual_alignments": "Pial and Skiena, second annotation",
}
LINK = re.compile(r"\((-?\d+), ?(-?\d+)\)")


def aesop_documents() -> list[tuple[str, str, str, list[str]]]:
    """Return each text's topic, side, name and sentences. A topic is texts that annotated pairs connect."""
    texts: dict[str, list[str]] = {}
    connected: dict[str, set[str]] = {}
    for columns in _files():
        pair = {_name(columns[side]): columns[side] for side in ("sent1", "sent2")}
        texts |= pair
        topic = set(pair).union(*(connected.get(name, ()) for name in pair))
        connected |= dict.fromkeys(topic, topic)
    return [(min(connected[name]).replace("text", "fable"), "", name, texts[name]) for name in sorted(texts)]


def aesop_labels() -> pd.DataFrame:
    """Return every annotated pair: a one-to-one link is a paraphrase, and one in a split or merge related."""
    rows = []
    for columns in _files():
        a, b = columns["sent1"], columns["sent2"]
        name_a, name_b = _name(a), _name(b)
        for heading, judge in JUDGES.items():
            if not columns.get(heading):
                continue
            # -1 means no link, and two cells of the corpus are not written as links at all.
            matches = [LINK.fullmatch(cell) for cell in columns[heading]]
            written = [(int(match[1]), int(match[2])) for match in matches if match]
            links = {(i, j) for i, j in written if 0 <= i < len(a) and 0 <= j < len(b)}
            from_a, from_b = Counter(i for i, _ in links), Counter(j for _, j in links)
            labels = {(i, j): "paraphrase" if from_a[i] == from_b[j] == 1 else "related" for i, j in links}
            rows += [
                (name_a, str(i + 1), name_b, str(j + 1), labels.get((i, j), "unrelated"), judge)
                for i, j in product(range(len(a)), range(len(b)))
            ]
    headings = ["document_a", "sentence_a", "document_b", "sentence_b", "label", "judge"]
    return pd.DataFrame(rows, columns=headings).assign(kind="person")


def _files() -> Iterator[dict[str, list[str]]]:
    """Yield each file's columns. Each is a list of its own: a row is not a pair."""
    for file in list_files(fetch("aesop") / "annotated_data.zip", "aesop"):
        headings, *rows = [cells for _, cells in read_sheets(file)[""]]
        yield {name: [row[n] for row in rows if row[n]] for n, name in enumerate(headings)}


def _name(sentences: list[str]) -> str:
    """Return a name for a text, which recurs in several files under no name of its own."""
    return "text-" + sentence_digest("|".join(sentences))[1:9]
