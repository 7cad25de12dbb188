"""Comparable documents, the input of Part 2."""

import json
import unicodedata
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.aesop import aesop_documents
from paraphrase_lab.corpora.catalogue import checksums, fetch
from paraphrase_lab.corpora.columns import (
    TABLE_SUFFIXES,
    Columns,
    Layout,
    bare,
    fill_down,
    read_table,
    source_name,
    whole_number,
)
from paraphrase_lab.corpora.decoding import decode, read_text
from paraphrase_lab.corpora.icnale import icnale_essays, is_icnale
from paraphrase_lab.corpora.skipped import refuse_rows, skip_rows, warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.sentences import require_splitting, split_sentences

# Every format is read into these columns and `text`: a row per document, or with `sentence`, per sentence.
NAMES = ["topic", "side", "document"]
LAYOUT = Layout(
    headings={
        "document": r"(document|doc|file)(id|name|no|number)?|essay(id|name|no|number)|id|name|文書(id|名)?",
        "topic": r"(topic|prompt)(id)?|トピック|テーマ",
        "side": r"side|writergroup",
        "text": r"text|essay|body|content|fulltext|sentencetext|sentences|本文|テキスト",
        "sentence": r"(sentence|sent)(id|no|number|index)?|文番号",
    },
    required=["document"],
    example='{"document": "id", "text": "essay", "side": "class"}',
)
TEXT_SUFFIXES = (".txt", ".text", ".md", "")
# By the survey that comes with the corpus.
ARGREWRITE_NON_NATIVE = {2, 8, 14, 17, 21, 31, 34, 43, 46, 47, 58, 63, 64, 65, 66, 76, 78}


def read_documents(
    source: Source,
    *,
    columns: Columns | None = None,
    topic: str | None = None,
    regions: str | Sequence[str] | None = None,
    encoding: str | None = None,
    splitting: int | None = None,
) -> pd.DataFrame:
    """A row per sentence: `topic`, `side`, `document`, `sentence` (from 1), `text` and `position`.

    `position` is the sentence's number over its document's last. Topic and side are "" where there are none.
    `topic` and `regions` choose from an ICNALE download; by default, the paper's SMK by ENS and SIN.
    `splitting` is 1 for the sentence cuts of version 0.1, and 2 or None for today's.
    """
    require_splitting(splitting)
    if isinstance(source, pd.DataFrame):
        shown, documents = source_name(source), _read_table(source, columns, splitting)
    elif name := catalogue_name(source, 2, columns):
        shown, documents = name, _read_named(name)
    else:
        shown, files = str(source), list_files(source, encoding=encoding)
        if is_icnale(files):
            return _tidy(_as_table(icnale_essays(files, shown, topic, regions)), shown, splitting)
        texts = [file for file in files if file.suffix in TEXT_SUFFIXES]
        if len(files) == len(texts) == 1 and Path(source).is_dir() and not columns:
            raise InputError(
                f"{shown} holds one text file; add documents, or if it is a table, give its own path."
            )
        if len(files) == 1 or (not texts and any(file.suffix in TABLE_SUFFIXES for file in files)):
            documents = _read_table(only_file(files, shown), columns, splitting)
        elif columns:
            raise InputError(f"{shown} holds several files, so columns does not apply; leave it out.")
        else:
            warn_skipped(shown, "file", "not ending in .txt", [f.name for f in files if f not in texts])
            documents = _read_folder(texts, shown)
    if topic or regions:
        raise InputError(f"topic and regions choose from ICNALE, which {shown} is not; leave them out.")
    return _tidy(documents, shown, splitting)


def _as_table(documents: Sequence[tuple]) -> pd.DataFrame:
    return pd.DataFrame(documents, columns=[*NAMES, "text"])


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(sentence=table.groupby(NAMES).cumcount() + 1)


def _read_named(name: str) -> pd.DataFrame:
    if name == "aesop":
        return _numbered(_as_table(aesop_documents()).explode("text"))
    folder = fetch(name)
    if name == "essays":
        files = [file for file in list_files(folder, name) if file.suffix == ".txt"]
        return _read_folder(files, name).assign(topic="smoking")
    drafts = []
    for file in checksums(name):
        writer = int(file.removesuffix(".txt").rpartition("_")[2])
        side = "non-native" if writer in ARGREWRITE_NON_NATIVE else "native"
        drafts.append(("self-driving cars", side, f"{side}/{writer:03}", read_text(folder / file)))
    return _as_table(drafts)


def _read_folder(files: list[File], shown: str) -> pd.DataFrame:
    """Below any folders that all share, a file is at `name`, `side/name` or `topic/side/name`."""
    paths = [file.name.with_suffix("").parts for file in files]
    shared = len(commonprefix([path[:-1] for path in paths]))
    texts = []
    for file, path in zip(files, paths, strict=True):
        if len(path) != len(paths[0]) or len(path) > shared + 3:
            raise InputError(
                f"{shown}: cannot tell the sides from {files[0].name} and {file.name}; "
                "put every file at name.txt, or at side/name.txt, or at topic/side/name.txt."
            )
        topic, side = ("", "", *path[shared:])[-3:-1]
        texts.append((topic, side, "/".join(path[shared:]), decode(file)))
    return _as_table(texts)


def _read_table(source: File | pd.DataFrame, columns: Columns | None, splitting: int | None) -> pd.DataFrame:
    shown = source_name(source)
    table = read_table(source, LAYOUT, columns)
    headings, unused = table.attrs.pop("headings"), table.attrs.pop("unused")
    divided = "sentence" in table or not table.index.is_unique  # the index repeats for a list of sentences
    if "text" not in table:
        if (
            list(map(bare, headings.get("sentence", []))) != ["sentence"]
            or table["sentence"].str.isdigit().all()
        ):
            found = [heading for each in headings.values() for heading in each] + unused
            raise InputError(f"{shown}: none of {found} is known as the text; use columns={LAYOUT.example}.")
        table = table.rename(columns={"sentence": "text"})
    if not columns:
        warn_skipped(shown, "column", "not named in columns=", [h for h in unused if h != "position"])
    for name in NAMES:
        given = name == "document" or (name in table and (table[name] != "").any())
        table[name] = fill_down(table, name, shown) if given else ""
    table = skip_rows(shown, table, table["text"] == "", "with no text")
    _require_one_spelling(table, shown)
    keys = table[NAMES].drop_duplicates()
    if not keys["document"].is_unique:  # as when each side numbers its documents from 1
        table = table.assign(document=["/".join(filter(None, key)) for key in table[NAMES].to_numpy()])
    return _sentence_rows(table, divided, shown, splitting) if divided or len(keys) < len(table) else table


def _require_one_spelling(table: pd.DataFrame, shown: str) -> None:
    """`Native` beside `native` would be a side of its own, and change which pairs are candidates."""
    for name in ("topic", "side"):
        spellings: dict[str, str] = {}
        for row, value in table[name].drop_duplicates().items():
            first = spellings.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)
            if first != value:
                raise InputError(
                    f"{shown}, row {row}: the {name} {value!r} is also {first!r}; spell it one way."
                )


def _sentence_rows(table: pd.DataFrame, divided: bool, shown: str, splitting: int | None) -> pd.DataFrame:
    """The user's own division and numbers are kept, since their labels refer to them."""
    cuts = [splitting] if splitting else [2, 1]
    for row, text in [] if divided else table["text"].items():
        if all(len(split_sentences(text[: limits.MAX_SENTENCE_CHARACTERS], each)) > 1 for each in cuts):
            raise InputError(
                f"{shown}, row {row} holds several sentences, yet a document has several rows; "
                "give each document one row, or add a column of numbers headed sentence."
            )
    table = table.assign(text=[" ".join(text.split()) for text in table["text"]])
    if "sentence" not in table:
        return _numbered(table)
    table["sentence"] = [whole_number(text, f"{shown}, row {row}") for row, text in table["sentence"].items()]
    repeated = table[table.duplicated([*NAMES, "sentence"])]
    refuse_rows(shown, repeated, "its document already has a sentence {sentence}; number each once.")
    return table


def _tidy(table: pd.DataFrame, shown: str, splitting: int | None) -> pd.DataFrame:
    counts = (table.drop_duplicates(NAMES) if "sentence" in table else table)["document"].value_counts()
    for name, count in counts[counts > 1].items():
        raise InputError(f"{shown}: {count} documents are named {name}; rename or remove the others.")
    running = {}
    if "sentence" not in table:
        running = dict(zip(table["document"], table["text"], strict=True))
        for name, text in running.items():
            if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
                what = f"{shown}: {name} has {len(text):,} characters"
                raise limits.over_limit(what, "MAX_DOCUMENT_CHARACTERS", "divide it into documents")
        table = table.assign(text=[split_sentences(text, splitting) for text in table["text"]]).explode(
            "text"
        )
        warn_skipped(shown, "document", "with no text", list(table["document"][table["text"].isna()]))
        table = _numbered(table.dropna())
    if table.empty:
        raise InputError(f"{shown} holds no sentences; give .txt files or a table of documents.")
    for row in table[table["text"].str.len() > limits.MAX_DOCUMENT_SENTENCE_CHARACTERS].itertuples():
        what = f"{shown}: sentence {row.sentence} of {row.document} has {len(str(row.text)):,} characters"
        raise limits.over_limit(what, "MAX_DOCUMENT_SENTENCE_CHARACTERS", "check its punctuation")
    table = table[[*NAMES, "sentence", "text"]].astype(dict.fromkeys([*NAMES, "text"], str))
    table["position"] = table["sentence"] / table.groupby("document")["sentence"].transform("max")
    # For `read_labels` to compare the two cuts. As one string, since pandas copies attrs at every step.
    table.attrs["running_texts"] = json.dumps({} if splitting else running)
    return table.sort_values(["topic", "document", "sentence"], ignore_index=True)
