"""Judgements of sentence pairs, tied to the sentences of a table of documents."""

import difflib
import re
from collections import defaultdict
from typing import Any

import pandas as pd

from paraphrase_lab.corpora.aesop import aesop_labels
from paraphrase_lab.corpora.columns import (
    Columns,
    Layout,
    bare,
    fill_down,
    read_table,
    source_name,
    whole_number,
)
from paraphrase_lab.corpora.documents import read_documents
from paraphrase_lab.corpora.skipped import warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource
from paraphrase_lab.text.digest import sentence_digest

LABELS = ("paraphrase", "related", "unrelated")  # the paper's categories 1, 2 and 3
HALVES = {"": "", "development": "development", "dev": "development", "test": "test"}
COLUMNS = ["document_a", "sentence_a", "document_b", "sentence_b", "label", "judge", "half", "origin"]
LAYOUT = Layout(
    headings={
        "document_a": r"(document|doc|file|essay)[a1]",
        "document_b": r"(document|doc|file|essay)[b2]",
        "sentence_a": r"(sentence|sent)[a1]",
        "sentence_b": r"(sentence|sent)[b2]",
        "digest_a": r"digest[a1]",
        "digest_b": r"digest[b2]",
        "label": r"label|category|judge?ment|ラベル",
        "judge": r"judge|annotator|rater",
        "half": r"half|split",
        "origin": r"origin",
    },
    required=["document_a", "document_b", "label"],
    example='{"document_a": "left", "sentence_a": "i", "document_b": "right", "sentence_b": "j", ...}',
)


class _Unplaced(Exception):
    """A row is sound but fits no sentence of these documents. The argument is the reason."""


def read_labels(source: Source, documents: Source, *, columns: Columns | None = None) -> pd.DataFrame:
    """A row per pair and judge, with `document_a` < `document_b`. A pair with no row is unknown.

    The columns are `document_a`, `sentence_a`, `document_b`, `sentence_b`, `label`, `judge`, `half` and
    `origin`. A file names its sentences by number or by digest; where it has both, the digest decides.
    """
    if not isinstance(documents, pd.DataFrame) or not {"document", "sentence", "text"} <= set(documents):
        documents = read_documents(documents)
    digests: dict[str, dict[int, str]] = defaultdict(dict)
    for document, number, text in documents[["document", "sentence", "text"]].itertuples(index=False):
        digests[document][number] = sentence_digest(text)

    name = catalogue_name(source, 2, columns)
    shown, judge, table = _read_source(source, name, columns)
    labelled: dict[tuple[str, int, str, int, str], tuple[Any, tuple[str, str, str]]] = {}
    skipped = defaultdict(list)
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        where = f"{shown}, row {number}"
        try:
            if not row["label"]:
                raise _Unplaced("with no label")
            verdict = (_label(row["label"], where), _half(row.get("half", ""), where), row.get("origin", ""))
            a, b = sorted(_sentence(row, side, digests, where, stored=bool(name)) for side in "ab")
        except _Unplaced as reason:
            skipped[str(reason)].append(number)
            continue
        if a[0] == b[0]:
            raise InputError(f"{where}: both sentences are from {a[0]}; a pair joins two documents.")
        first, earlier = labelled.setdefault((*a, *b, row.get("judge") or judge), (number, verdict))
        if earlier[:2] != verdict[:2]:
            raise InputError(
                f"{where} contradicts row {first} on the same pair; keep one, or name the judges."
            )
        if first != number:
            skipped["repeating an earlier one"].append(number)
    for why, numbers in skipped.items():
        warn_skipped(shown, "row", why, numbers)
    if not labelled:
        raise InputError(
            f"{shown}: every row is one {' or '.join(skipped)}; give labels for these documents."
        )
    rows = [(*key[:4], label, key[4], half, origin) for key, (_, (label, half, origin)) in labelled.items()]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values([*COLUMNS[:4], "judge"], ignore_index=True)


def _read_source(source: Source, name: str | None, columns: Columns | None) -> tuple[str, str, pd.DataFrame]:
    """What messages call the source, the judge of rows that name none, and its rows."""
    if name == "aesop":
        return name, "", aesop_labels()
    opened: File | pd.DataFrame
    if isinstance(source, pd.DataFrame):
        opened = source
    elif name:
        opened = list_files(resource("data", "labels", f"{name}.csv"), f"data/labels/{name}.csv")[0]
    else:
        opened = only_file(list_files(source), str(source))
    shown = source_name(opened)
    if isinstance(opened, File) and re.fullmatch(r"category-\d+", opened.name.stem):
        raise InputError(
            f"{shown} is a blind sheet; leave it in the judgements folder, where it always counts."
        )
    table = read_table(opened, LAYOUT, columns)
    if "judge" in table and (table["judge"] != "").any():
        table["judge"] = fill_down(table, "judge", shown).to_numpy()
    for side in "ab":
        if f"sentence_{side}" not in table and f"digest_{side}" not in table:
            raise InputError(
                f"{shown}: none of {table.attrs['unused']} is known as sentence_{side} or digest_{side}; "
                f"use columns={LAYOUT.example}."
            )
    return shown, opened.name.stem if isinstance(opened, File) else "unnamed", table


def _label(text: str, where: str) -> str:
    if number := re.fullmatch(r"([123１２３])([.,]0*)?", text):
        return LABELS[int(number[1]) - 1]
    if bare(text) not in LABELS or "?" in text:
        raise InputError(
            f"{where}: the label is {text[:40]!r}; use paraphrase (1), related (2) or unrelated (3)."
        )
    return bare(text)


def _half(text: str, where: str) -> str:
    if bare(text) not in HALVES:
        raise InputError(f"{where}: the half is {text[:40]!r}; use development or test, or leave it empty.")
    return HALVES[bare(text)]


def _sentence(
    row: dict[Any, str], side: str, digests: dict[str, dict[int, str]], where: str, stored: bool
) -> tuple[str, int]:
    """Stored labels may cover more documents than were given. In a typed file, an unknown name is a slip."""
    document, digest = row[f"document_{side}"], row.get(f"digest_{side}", "").lower()
    if document not in digests:
        document = document.replace("\\", "/").removesuffix(".txt")
    if document not in digests:
        if stored or digest:
            raise _Unplaced("on a document that was not given")
        near = difflib.get_close_matches(document, digests, n=1, cutoff=0)
        raise InputError(f"{where}: no document is named {document[:80]!r}; the nearest name is {near}.")
    sentences, written = digests[document], row.get(f"sentence_{side}", "")
    if not digest:
        number = whole_number(written, where)
        if number in sentences:
            return document, number
        if stored:
            raise _Unplaced("on a sentence that was not given")
        raise InputError(f"{where}: {document} has no sentence {number}; its last is {max(sentences)}.")
    matches = [number for number, its_digest in sentences.items() if its_digest == digest]
    if len(matches) > 1 and written and whole_number(written, where) in matches:
        return document, whole_number(written, where)
    if len(matches) != 1:
        raise _Unplaced(
            f"whose digest matches {'several sentences' if matches else 'no sentence'} of its document"
        )
    return document, matches[0]
