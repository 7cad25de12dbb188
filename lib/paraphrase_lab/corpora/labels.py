"""Judgements of sentence pairs, tied to the sentences of a table of documents."""

import difflib
import json
import re
from collections import Counter, defaultdict
from itertools import product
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
from paraphrase_lab.corpora.skipped import refuse_rows, warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.files import resource
from paraphrase_lab.text.digest import sentence_digest
from paraphrase_lab.text.sentences import moved_numbers

LABELS = ("paraphrase", "related", "unrelated")  # the paper's categories 1, 2 and 3
HALVES = {"": "", "development": "development", "dev": "development", "test": "test"}
KINDS = ("person", "model")
PAIR = ["document_a", "sentence_a", "document_b", "sentence_b"]
COLUMNS = [*PAIR, "label", "judge", "half", "origin"]
LAYOUT = Layout(
    headings={
        "document_a": r"(document|doc|file|essay)[a1]",
        "document_b": r"(document|doc|file|essay)[b2]",
        "sentence_a": r"(sentence|sent)[a1]",
        "sentence_b": r"(sentence|sent)[b2]",
        "digest_a": r"digest[a1]",
        "digest_b": r"digest[b2]",
        "text_a": r"text[a1]",
        "text_b": r"text[b2]",
        "label": r"label|category|judge?ment|ラベル",
        "judge": r"judge|annotator|rater",
        "half": r"half|split",
        "origin": r"origin",
        "kind": r"kind",
        "score": r"score",  # read only to tell a list of links from one of scored pairs
    },
    required=[],
    least=2,
    example='{"text_a": "left", "text_b": "right", "label": "verdict"}',
)
MOST_UNMATCHED = 0.1  # the share of the rows with texts that may match no sentence
MOST_UNLISTED = 500_000  # the pairs that unlisted="unrelated" may cover

Place = tuple[str, int]  # a document, and the number of one of its sentences
Pair = tuple[Place, Place]


class _Unplaced(Exception):
    """A row is sound but fits no sentence of these documents. The argument is the reason."""


class _Unmatched(_Unplaced):
    """A row's text is no sentence of these documents. The argument is the text."""


def read_labels(
    source: Source,
    documents: Source,
    *,
    columns: Columns | None = None,
    encoding: str | None = None,
    unlisted: str = "unknown",
) -> pd.DataFrame:
    """Return a row per labelled pair and judge, with `document_a` < `document_b`.

    The columns are `document_a`, `sentence_a`, `document_b`, `sentence_b`, `label`, `judge`, `half`,
    `origin`, and `kind` if the source has it. The source names each sentence by its digest, else by its
    text, else by its number in `documents`. Texts match regardless of case, spaces and punctuation. A table
    of `text_a` and `text_b` alone is a list of links, each a paraphrase.

    A pair with no row is unknown. `unlisted="unrelated"` says that the list is complete for each pair of
    documents that it links. Their other pairs are then unrelated, with the origin "unlisted", except that
    two identical sentences are a paraphrase, with the origin "identical".
    """
    require_choice("unlisted", unlisted, ("unknown", "unrelated"))
    if not isinstance(documents, pd.DataFrame) or not {"document", "sentence", "text"} <= set(documents):
        documents = read_documents(documents, encoding=encoding)
    name = catalogue_name(source, 2, columns)
    shown, table = _read_source(source, name, columns, encoding)
    if unlisted == "unrelated":
        if name and name != "aesop":
            raise InputError(f"The labels of {name} are a sample, not a complete list; leave unlisted out.")
        refuse_rows(shown, table[table["label"] == ""], "the label is empty; a complete list needs them all.")

    sentences = _Sentences(documents, is_named=bool(name))
    labels = _placed(shown, table, sentences)
    if unlisted == "unrelated":
        labels = _with_unlisted(shown, labels, sentences)
    if kinds := _kinds(table[table["kind"] != ""], shown):
        labels = labels.assign(kind=[kinds.get(judge, "") for judge in labels["judge"]])
    return labels.sort_values([*PAIR, "judge"], ignore_index=True)


def _read_source(
    source: Source, name: str | None, columns: Columns | None, encoding: str | None
) -> tuple[str, pd.DataFrame]:
    """Return what messages call the source, and its rows, each with a judge and all of our columns."""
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
    table = read_table(opened, LAYOUT, columns)
    attrs, unused = table.attrs, table.attrs["unused"]
    if "Code" in unused and attrs["headings"].get("sentence_a") == ["Sentence A"]:
        raise InputError(
            f"{shown} is a blind sheet; leave it in the judgements folder, where it always counts."
        )
    for side in "ab":
        table = _require_side(table, side, shown, unused)
    if "label" not in table:
        _require_links(table, shown, attrs, columns)
        table["label"] = "paraphrase"
    if "judge" in table and (table["judge"] != "").any():
        judges = fill_down(table, "judge", shown)
        # A capital, a wide letter or a final stop makes no second judge.
        plain = judges.str.normalize("NFKC").str.casefold().str.rstrip(".")
        table["judge"] = judges.groupby(plain).transform("first")
    else:
        table["judge"] = opened.name.stem if isinstance(opened, File) else "unnamed"
    return shown, table.reindex(columns=list(LAYOUT.headings), fill_value="")


def _missing(shown: str, column: str, unused: list[str]) -> InputError:
    others = f" Its other columns are {', '.join(map(repr, unused[:20]))}." if unused else ""
    return InputError(
        f"{shown} has no column for {column}; add it, or name it as in columns={LAYOUT.example}.{others}"
    )


def _require_side(table: pd.DataFrame, side: str, shown: str, unused: list[str]) -> pd.DataFrame:
    """Return the table, once it is known to name the sentences of this side."""
    document, sentence, digest, text = (
        f"{name}_{side}" for name in ("document", "sentence", "digest", "text")
    )
    if text in table:
        return table
    # Many link files head their texts sentence1 and sentence2.
    if sentence in table and table[sentence].str.contains(r"[^\W\d_]{2}").mean() > 0.5:
        return table.rename(columns={sentence: text})
    if sentence not in table and digest not in table:
        raise _missing(shown, f"{sentence}, {digest} or {text}" if document in table else text, unused)
    if document not in table:
        raise _missing(shown, document, unused)
    return table


def _require_links(table: pd.DataFrame, shown: str, attrs: dict[Any, Any], columns: Columns | None) -> None:
    """Refuse a table with no label, unless it is plainly a list of sentences that match."""
    if "text_a" not in table or "text_b" not in table:
        raise _missing(shown, "label", attrs["unused"])
    doubtful = list(attrs["flags"])
    if "score" in table and (pd.to_numeric(table["score"], errors="coerce") == 0).any():
        doubtful += attrs["headings"]["score"]
    if doubtful and not columns:  # With `columns`, the user has said which count.
        raise InputError(
            f"{shown}: its column {doubtful[0]!r} seems to mark some pairs as no paraphrases; add a label, "
            'or say that every row is a link with columns={"text_a": ..., "text_b": ...}.'
        )


class _Sentences:
    """Finds the sentences of the documents by digest, text or number."""

    def __init__(self, documents: pd.DataFrame, is_named: bool) -> None:
        self.is_named = is_named  # A named corpus's labels may cover more documents than were given.
        self.texts: dict[str, dict[int, str]] = defaultdict(dict)
        self.by_wording: dict[str, list[Place]] = defaultdict(list)
        for document, number, text in documents[["document", "sentence", "text"]].itertuples(index=False):
            self.texts[document][number] = text
            if wording := bare(text):
                self.by_wording[wording].append((document, number))
        described = documents.reindex(columns=["document", "topic", "side"]).fillna("")
        self.topics = dict(zip(described["document"], described["topic"], strict=True))
        self.sides = dict(zip(described["document"], described["side"], strict=True))
        # Present where the documents were cut into sentences with no `splitting` given.
        self._running_texts = json.loads(documents.attrs.get("running_texts", "{}"))
        self._moved: dict[str, set[int]] = {}
        # A document that is there twice counts once, and the labels on its copy follow.
        self._copies = json.loads(documents.attrs.get("copies", "{}"))

    def pairs(self, row: dict[Any, str], where: str) -> list[Pair]:
        """Return every pair of sentences that a row may mean. Only a text can mean several."""
        places = product(self._places(row, "a", where), self._places(row, "b", where))
        pairs = sorted({(min(a, b), max(a, b)) for a, b in places})
        across = [(a, b) for a, b in pairs if a[0] != b[0]]
        if not across and self.names_a_copy(row):
            raise _Unplaced("that joins a document to its own copy")
        if not across and row["document_a"] and row["document_b"]:
            document = pairs[0][0][0]
            raise InputError(f"{where}: both sentences are from {document}; a pair joins two documents.")
        if not across:
            raise _Unmatched(row["text_b"] or row["text_a"])
        return [(a, b) for a, b in across if self._are_comparable(a[0], b[0])] or across

    def _are_comparable(self, first: str, second: str) -> bool:
        if self.topics[first] != self.topics[second]:
            return False
        return not self.sides[first] or self.sides[first] != self.sides[second]

    def _places(self, row: dict[Any, str], side: str, where: str) -> list[Place]:
        digest, text, number = row[f"digest_{side}"].lower(), row[f"text_{side}"], row[f"sentence_{side}"]
        if not row[f"document_{side}"] and not digest and (text or not number):
            if bare(text) not in self.by_wording:
                raise _Unmatched(text)
            return self.by_wording[bare(text)]
        document = self._document(row[f"document_{side}"], bool(digest), where)
        if not digest and not text:
            return [(document, self._numbered(document, whole_number(number, where), where))]

        own = self.texts[document]
        wanted = digest or sentence_digest(text)
        numbers = [n for n, sentence in own.items() if sentence_digest(sentence) == wanted]
        if not numbers and digest:
            raise _Unplaced(
                "whose digest matches no sentence of its document, edited or cut by another splitting"
            )
        if not numbers:
            numbers = [n for name, n in self.by_wording.get(bare(text), []) if name == document]
        if not numbers:
            raise _Unmatched(text)
        if len(numbers) > 1 and number and whole_number(number, where) in numbers:
            numbers = [whole_number(number, where)]
        if len(numbers) > 1 and digest:
            raise _Unplaced("whose digest matches several sentences of its document")
        return [(document, n) for n in numbers]

    def _name(self, written: str) -> str:
        if written in self.texts or written in self._copies:
            return written
        return written.replace("\\", "/").removesuffix(".txt")

    def names_a_copy(self, row: dict[Any, str]) -> bool:
        """Return whether a row names a document that was left out as a copy of another."""
        return any(self._name(row[f"document_{side}"]) in self._copies for side in "ab")

    def _document(self, written: str, has_digest: bool, where: str) -> str:
        """Return the document that a row names. In a typed file, an unknown name is a slip."""
        name = self._name(written)
        name = self._copies.get(name, name)
        if name in self.texts:
            return name
        if self.is_named or has_digest:
            raise _Unplaced("on a document that was not given")
        near = difflib.get_close_matches(name, self.texts, n=1, cutoff=0)
        raise InputError(f"{where}: no document is named {name[:80]!r}; the nearest name is {near}.")

    def _numbered(self, document: str, number: int, where: str) -> int:
        """Return the number, unless it is no sentence's, or the two splitters give it to different ones."""
        if document in self._running_texts:
            if document not in self._moved:
                self._moved[document] = moved_numbers(self._running_texts[document])
            if number in self._moved[document]:
                raise InputError(
                    f"{where}: which is sentence {number} of {document} depends on the splitter; read the "
                    "documents with splitting=2 if you numbered the sentences that you see now, or else 1."
                )
        if number in self.texts[document]:
            return number
        if self.is_named:
            raise _Unplaced("on a sentence that was not given")
        last = max(self.texts[document])
        raise InputError(f"{where}: {document} has no sentence {number}; its last is {last}.")


def _placed(shown: str, table: pd.DataFrame, sentences: _Sentences) -> pd.DataFrame:
    """Return the labels on their sentences. A row that fits none is skipped, with a warning."""
    rows = dict(zip(table.index, table.to_dict("records"), strict=True))
    meant, unmatched, skipped = {}, {}, defaultdict(list)
    for number, row in rows.items():
        try:
            if not row["label"]:
                raise _Unplaced("with no label")
            meant[number] = sentences.pairs(row, f"{shown}, row {number}")
        except _Unmatched as text:
            unmatched[number] = str(text)
            skipped["whose texts are not sentences of two documents"].append(number)
        except _Unplaced as reason:
            skipped[str(reason)].append(number)
    if len(unmatched) > MOST_UNMATCHED * (len(meant) + len(unmatched)):
        examples = "; ".join(f"row {n}, {text[:80]!r}" for n, text in list(unmatched.items())[:3])
        raise InputError(
            f"{shown}: {len(unmatched):,} of {len(meant) + len(unmatched):,} rows do not match a sentence "
            f"in each of two documents ({examples}). Give the documents that they come from, with a row "
            "for each sentence if they were cut differently."
        )
    for why, numbers in skipped.items():
        warn_skipped(shown, "row", why, numbers)
    if not meant:
        raise InputError(
            f"{shown}: every row is one {' or '.join(skipped)}; give labels for these documents."
        )

    labels, first_rows, repeated = {}, {}, []
    for number, pairs in _in_linked_documents(meant).items():
        row, where = rows[number], f"{shown}, row {number}"
        label, half = _label(row["label"], where), _half(row["half"], where)
        for a, b in pairs:
            key = (*a, *b, row["judge"])
            if key not in labels:
                labels[key] = (label, half, row["origin"])
                first_rows[key] = number
            elif sentences.names_a_copy(row) or sentences.names_a_copy(rows[first_rows[key]]):
                repeated.append(number)
            elif labels[key][:2] != (label, half):
                raise InputError(
                    f"{where} contradicts row {first_rows[key]} on the same pair; "
                    "keep one, or name the judges."
                )
            elif len(pairs) == 1:
                repeated.append(number)
    warn_skipped(shown, "row", "repeating an earlier one", repeated)
    records = [(*key, *answer) for key, answer in labels.items()]
    return pd.DataFrame(records, columns=[*PAIR, "judge", "label", "half", "origin"])[COLUMNS]


def _in_linked_documents(meant: dict[int, list[Pair]]) -> dict[int, list[Pair]]:
    """Return each row's pairs, less those in two documents that the list is not about.

    A sentence can recur in many documents. A row is about those two of them that the most rows can join.
    """
    joined = {number: {(a[0], b[0]) for a, b in pairs} for number, pairs in meant.items()}
    support = Counter(both for options in joined.values() for both in options)
    linked: set[tuple[str, str]] = set()
    for options in joined.values():
        most = max(support[both] for both in options)
        linked.update(both for both in options if support[both] == most)
    return {number: [(a, b) for a, b in pairs if (a[0], b[0]) in linked] for number, pairs in meant.items()}


def _with_unlisted(shown: str, labels: pd.DataFrame, sentences: _Sentences) -> pd.DataFrame:
    """Return the labels with a row for every other pair of the documents that each judge linked."""
    linked = labels.drop_duplicates(["document_a", "document_b", "judge"])
    linked_rows = list(linked[["document_a", "document_b", "judge", "half"]].itertuples(index=False))
    total = sum(len(sentences.texts[a]) * len(sentences.texts[b]) for a, b, _, _ in linked_rows)
    if total > MOST_UNLISTED:
        raise InputError(
            f'{shown} links documents with {total:,} pairs, and unlisted="unrelated" covers at most '
            f"{MOST_UNLISTED:,}; give the links of fewer documents, or leave unlisted out."
        )
    rows = []
    for a, b, judge, half in linked_rows:
        wordings_a, wordings_b = ({n: bare(text) for n, text in sentences.texts[d].items()} for d in (a, b))
        for i, j in product(wordings_a, wordings_b):
            if wordings_a[i] and wordings_a[i] == wordings_b[j]:
                rows.append((a, i, b, j, "paraphrase", judge, half, "identical"))
            else:
                rows.append((a, i, b, j, "unrelated", judge, half, "unlisted"))
    return pd.concat([labels, pd.DataFrame(rows, columns=COLUMNS)]).drop_duplicates([*PAIR, "judge"])


def _kinds(declared: pd.DataFrame, shown: str) -> dict[str, str]:
    """Return whether each judge is a person or a model. A column that says neither is passed over."""
    kinds = declared["kind"].map(bare)
    if not kinds.isin(KINDS).any():
        if len(kinds):
            warn_skipped(shown, "column", "that says neither person nor model", ["kind"])
        return {}
    wrong = ~kinds.isin(KINDS) | (kinds != kinds.groupby(declared["judge"]).transform("first"))
    refuse_rows(shown, declared[wrong], f"the kind is {{kind!r:.42}}; give each judge one of {KINDS}.")
    return dict(zip(declared["judge"], kinds, strict=True))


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
