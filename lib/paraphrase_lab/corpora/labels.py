"""Judgements of sentence pairs, tied to the sentences of a table of documents."""

import difflib
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Container
from functools import partial
from itertools import accumulate, pairwise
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
from paraphrase_lab.corpora.skipped import listing, refuse_rows, skip_rows, warn, warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.files import resource
from paraphrase_lab.text.digest import sentence_digest
from paraphrase_lab.text.sentences import split_sentences

LABELS = ("paraphrase", "related", "unrelated")  # the paper's categories 1, 2 and 3
HALVES = {"": "", "development": "development", "dev": "development", "test": "test"}
KINDS = ("person", "model")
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
        "kind": r"kind",
    },
    required=["document_a", "document_b", "label"],
    example='{"document_a": "left", "sentence_a": "i", "document_b": "right", "sentence_b": "j", ...}',
)
Renumbering = dict[str, dict[int, int | None]]  # document → old number → today's, or None if cut anew


class _Unplaced(Exception):
    """A row is sound but fits no sentence of these documents. The argument is the reason."""


def read_labels(
    source: Source, documents: Source, *, columns: Columns | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """A row per pair and judge, with `document_a` < `document_b`. A pair with no row is unknown.

    The columns are `document_a`, `sentence_a`, `document_b`, `sentence_b`, `label`, `judge`, `half`,
    `origin`, and `kind` if the source has it. A file names its sentences by number or by digest; where it
    has both, the digest decides. Unless `documents` were read with `splitting`, numbers count version 0.1's
    sentences, and are changed, with a warning, to those that the same sentences have in `documents`.
    """
    if not isinstance(documents, pd.DataFrame) or not {"document", "sentence", "text"} <= set(documents):
        documents = read_documents(documents, encoding=encoding)
    shown, table = _read_source(source, columns, encoding)
    if renumbering := _renumbering(shown, table, documents):
        outcome = "Each label stays with its sentence, under today's number"
        _warn_recut(shown, list(renumbering), outcome, "Give read_documents")
    return _place(shown, table, documents, renumbering, stored=bool(catalogue_name(source, 2)))


def read_labelled(
    documents_source: Source,
    labels_source: Source,
    *,
    documents_columns: Columns | None = None,
    labels_columns: Columns | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Documents and their labels. Where today's cuts would move a typed number, version 0.1's are used.

    `options` are those of `read_documents`; its `encoding` holds for the labels too.
    """
    read = partial(read_documents, documents_source, columns=documents_columns, **options)
    documents = read()
    shown, table = _read_source(labels_source, labels_columns, options.get("encoding"))
    if recut := list(_renumbering(shown, table, documents)):
        _warn_recut(shown, recut, "So all documents are cut as they were then", "Set")
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # given once already
            documents = read(splitting=1)
    return documents, _place(shown, table, documents, {}, stored=bool(catalogue_name(labels_source, 2)))


def _renumbering(shown: str, table: pd.DataFrame, documents: pd.DataFrame) -> Renumbering:
    """For the documents that are labelled by number, and whose two cuts differ."""
    texts = json.loads(documents.attrs.get("running_texts", "{}"))
    names = set(documents["document"])
    numbered = {
        _document(row[f"document_{side}"], names)
        for row in table[table["label"] != ""].to_dict("records")
        for side in "ab"
        if not row[f"digest_{side}"]
    }
    ours = "position" in documents and (texts or "running_texts" not in documents.attrs)
    if ours and (untraced := sorted((numbered & names) - texts.keys())):
        warn(
            f"{shown} numbers sentences of saved, joined or renamed documents ({listing(untraced)}). "
            "If the numbers are from version 0.1, read the documents with splitting=1, or labels may move.",
            untraced,
        )
    renumbering = {}
    for name in sorted(numbered & texts.keys()):
        old, new = (_spans(split_sentences(texts[name], splitting)) for splitting in (1, 2))
        if old != new:
            renumbering[name] = {number: new.get(span) for span, number in old.items()}
    return renumbering


def _spans(sentences: list[str]) -> dict[tuple[int, int], int]:
    """Each sentence's number by its place in the text, which also tells repeated sentences apart."""
    ends = accumulate((len("".join(sentence.split())) for sentence in sentences), initial=0)
    return {span: number for number, span in enumerate(pairwise(ends), 1)}


def _warn_recut(shown: str, names: list[str], outcome: str, verb: str) -> None:
    warn(
        f"{shown} numbers sentences, and version 0.1 cut {len(names):,} of its documents differently "
        f"({listing(names)}). {outcome}. {verb} splitting=1 if the numbers are from then, or else 2.",
        names,
    )


def _place(
    shown: str, table: pd.DataFrame, documents: pd.DataFrame, renumbering: Renumbering, stored: bool
) -> pd.DataFrame:
    digests: dict[str, dict[int, str]] = defaultdict(dict)
    for document, number, text in documents[["document", "sentence", "text"]].itertuples(index=False):
        digests[document][number] = sentence_digest(text)
    rows, skipped = {}, defaultdict(list)
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        where = f"{shown}, row {number}"
        try:
            if not row["label"]:
                raise _Unplaced("with no label")
            label, half = _label(row["label"], where), _half(row["half"], where)
            a, b = sorted(_sentence(row, side, digests, renumbering, where, stored) for side in "ab")
            rows[number] = (*a, *b, label, row["judge"], half, row["origin"])
        except _Unplaced as reason:
            skipped[str(reason)].append(number)
    for why, numbers in skipped.items():
        warn_skipped(shown, "row", why, numbers)
    if not rows:
        raise InputError(
            f"{shown}: every row is one {' or '.join(skipped)}; give labels for these documents."
        )
    labels = pd.DataFrame(rows.values(), list(rows), COLUMNS)
    within = labels.query("document_a == document_b")
    refuse_rows(shown, within, "both sentences are from {document_a}; a pair joins two documents.")
    key = [*COLUMNS[:4], "judge"]
    first = labels.assign(row=labels.index).groupby(key)["row"].transform("first")
    for number in labels.index[labels.duplicated(key) & ~labels.duplicated([*key, "label", "half"])]:
        raise InputError(
            f"{shown}, row {number} contradicts row {first[number]} on the same pair; "
            "keep one, or name the judges."
        )
    labels = skip_rows(shown, labels, labels.duplicated(key), "repeating an earlier one")
    if kinds := _kinds(table[table["kind"] != ""], shown):
        labels = labels.assign(kind=[kinds.get(judge, "") for judge in labels["judge"]])
    return labels.sort_values(key, ignore_index=True)


def _kinds(declared: pd.DataFrame, shown: str) -> dict[str, str]:
    """Whether each judge is a person or a model. A column that says neither is about something else."""
    kinds = declared["kind"].map(bare)
    if not kinds.isin(KINDS).any():
        warn_skipped(shown, "column", "that says neither person nor model", ["kind"] * (len(kinds) > 0))
        return {}
    wrong = ~kinds.isin(KINDS) | (kinds != kinds.groupby(declared["judge"]).transform("first"))
    refuse_rows(shown, declared[wrong], f"the kind is {{kind!r:.42}}; give each judge one of {KINDS}.")
    return dict(zip(declared["judge"], kinds, strict=True))


def _read_source(source: Source, columns: Columns | None, encoding: str | None) -> tuple[str, pd.DataFrame]:
    """What messages call the source, and its rows, each with a judge and all of our columns."""
    name = catalogue_name(source, 2, columns)
    if name == "aesop":
        return name, aesop_labels().reindex(columns=list(LAYOUT.headings), fill_value="")
    opened: File | pd.DataFrame
    if isinstance(source, pd.DataFrame):
        opened = source
    elif name:
        opened = list_files(resource("data", "labels", f"{name}.csv"), f"data/labels/{name}.csv")[0]
    else:
        opened = only_file(list_files(source, encoding=encoding), str(source))
    shown = source_name(opened)
    if isinstance(opened, File) and re.fullmatch(r"category-\d+", opened.name.stem):
        raise InputError(
            f"{shown} is a blind sheet; leave it in the judgements folder, where it always counts."
        )
    table = read_table(opened, LAYOUT, columns)
    if "judge" in table and (table["judge"] != "").any():
        table["judge"] = fill_down(table, "judge", shown)
    else:
        table["judge"] = opened.name.stem if isinstance(opened, File) else "unnamed"
    for side in "ab":
        if f"sentence_{side}" not in table and f"digest_{side}" not in table:
            raise InputError(
                f"{shown}: none of {table.attrs['unused']} is known as sentence_{side} or digest_{side}; "
                f"use columns={LAYOUT.example}."
            )
    return shown, table.reindex(columns=list(LAYOUT.headings), fill_value="")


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


def _document(written: str, names: Container[str]) -> str:
    return written if written in names else written.replace("\\", "/").removesuffix(".txt")


def _sentence(
    row: dict[Any, str],
    side: str,
    digests: dict[str, dict[int, str]],
    renumbering: Renumbering,
    where: str,
    stored: bool,
) -> tuple[str, int]:
    """Stored labels may cover more documents than were given. In a typed file, an unknown name is a slip."""
    document, digest = _document(row[f"document_{side}"], digests), row[f"digest_{side}"].lower()
    if document not in digests:
        if stored or digest:
            raise _Unplaced("on a document that was not given")
        near = difflib.get_close_matches(document, digests, n=1, cutoff=0)
        raise InputError(f"{where}: no document is named {document[:80]!r}; the nearest name is {near}.")
    sentences, written = digests[document], row[f"sentence_{side}"]
    if not digest:
        number = whole_number(written, where)
        if document in renumbering:
            if number not in renumbering[document]:
                raise InputError(
                    f"{where}: {document} had no sentence {number} in version 0.1; set splitting=2."
                )
            if (today := renumbering[document][number]) is None:
                raise _Unplaced("on a sentence that only splitting=1 gives")
            number = today
        if number in sentences:
            return document, number
        if stored:
            raise _Unplaced("on a sentence that was not given")
        raise InputError(f"{where}: {document} has no sentence {number}; its last is {max(sentences)}.")
    matches = [number for number, its_digest in sentences.items() if its_digest == digest]
    if len(matches) > 1 and written and whole_number(written, where) in matches:
        return document, whole_number(written, where)
    if not matches:
        raise _Unplaced(
            "whose digest matches no sentence of its document, edited or cut anew (try splitting=1)"
        )
    if len(matches) > 1:
        raise _Unplaced("whose digest matches several sentences of its document")
    return document, matches[0]
