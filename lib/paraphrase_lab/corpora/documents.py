"""Comparable documents, the input of Part 2."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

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
from paraphrase_lab.corpora.skipped import warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.sentences import require_splitting, split_sentences

# Topic, side, name, and running text or sentences by number.
Document = tuple[str, str, str, str | dict[int, str]]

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
            return _tidy(icnale_essays(files, shown, topic, regions), shown, splitting)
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


def _read_named(name: str) -> list[Document]:
    if name == "aesop":
        return [
            (topic, side, text, dict(enumerate(lines, 1))) for topic, side, text, lines in aesop_documents()
        ]
    folder = fetch(name)
    if name == "essays":
        essays = _read_folder([file for file in list_files(folder, name) if file.suffix == ".txt"], name)
        return [("smoking", side, essay, text) for _, side, essay, text in essays]
    drafts: list[Document] = []
    for file in checksums(name):
        writer = int(file.removesuffix(".txt").rpartition("_")[2])
        side = "non-native" if writer in ARGREWRITE_NON_NATIVE else "native"
        drafts.append(("self-driving cars", side, f"{side}/{writer:03}", read_text(folder / file)))
    return drafts


def _read_folder(files: list[File], shown: str) -> list[Document]:
    """Below any folders that all share, a file is at `name`, `side/name` or `topic/side/name`."""
    paths = [file.name.with_suffix("").parts for file in files]
    while paths and all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        paths = [path[1:] for path in paths]
    texts: list[Document] = []
    for file, path in zip(files, paths, strict=True):
        if len(path) != len(paths[0]) or len(path) > 3:
            raise InputError(
                f"{shown}: cannot tell the sides from {files[0].name} and {file.name}; "
                "put every file at name.txt, or at side/name.txt, or at topic/side/name.txt."
            )
        topic, side = ("", "", *path)[-3:-1]
        texts.append((topic, side, str(PurePosixPath(*path)), decode(file)))
    return texts


def _read_table(
    source: File | pd.DataFrame, columns: Columns | None, splitting: int | None
) -> list[Document]:
    shown = source_name(source)
    table = read_table(source, LAYOUT, columns)
    headings, unused = table.attrs["headings"], table.attrs["unused"]
    table.attrs = {}
    divided = "sentence" in table or not table.index.is_unique  # the index repeats for a list of sentences
    if "text" not in table:
        if [bare(heading) for heading in headings.get("sentence", [])] != ["sentence"] or (
            table["sentence"].str.isdigit().all()
        ):
            found = [heading for each in headings.values() for heading in each] + unused
            raise InputError(f"{shown}: none of {found} is known as the text; use columns={LAYOUT.example}.")
        table = table.rename(columns={"sentence": "text"})
    if not columns:
        warn_skipped(shown, "column", "not named in columns=", [h for h in unused if h != "position"])
    empty = table["text"] == ""
    warn_skipped(shown, "row", "with no text", list(table.index[empty]))
    for name in ("topic", "side", "document"):
        given = name == "document" or (name in table and (table[name] != "").any())
        table[name] = fill_down(table, name, shown).to_numpy() if given else ""
    table = table[~empty]
    _require_one_spelling(table, shown)

    keys = table[["topic", "side", "document"]].drop_duplicates()
    qualify = not keys["document"].is_unique  # as when each side numbers its documents from 1
    documents: list[Document] = []
    for key, rows in table.groupby(["topic", "side", "document"], sort=False):
        name = "/".join(filter(None, key)) if qualify else key[2]
        if not divided and len(keys) == len(table):
            documents.append((key[0], key[1], name, rows["text"].iloc[0]))
        else:
            documents.append((key[0], key[1], name, _sentence_rows(rows, divided, shown, splitting)))
    return documents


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


def _sentence_rows(rows: pd.DataFrame, divided: bool, shown: str, splitting: int | None) -> dict[int, str]:
    """The user's own division and numbers are kept, since their labels refer to them."""
    sentences: dict[int, str] = {}
    numbers = rows["sentence"] if "sentence" in rows else map(str, range(1, len(rows) + 1))
    for row, written, text in zip(rows.index, numbers, rows["text"], strict=True):
        where = f"{shown}, row {row}"
        number = whole_number(written, where)
        if number in sentences:
            raise InputError(f"{where}: its document already has a sentence {number}; number each once.")
        start, cuts = text[: limits.MAX_SENTENCE_CHARACTERS], [splitting] if splitting else [2, 1]
        if not divided and all(len(split_sentences(start, each)) > 1 for each in cuts):
            raise InputError(
                f"{where} holds several sentences, yet a document has several rows; "
                "give each document one row, or add a column of numbers headed sentence."
            )
        sentences[number] = " ".join(text.split())
    return sentences


def _tidy(documents: Sequence[Document], shown: str, splitting: int | None) -> pd.DataFrame:
    for name, count in Counter(name for _, _, name, _ in documents).items():
        if count > 1:
            raise InputError(f"{shown}: {count} documents are named {name}; rename or remove the others.")
    rows, empty, running = [], [], {}
    for topic, side, name, sentences in documents:
        if isinstance(sentences, str):
            if len(sentences) > limits.MAX_DOCUMENT_CHARACTERS:
                what = f"{shown}: {name} has {len(sentences):,} characters"
                raise limits.over_limit(what, "MAX_DOCUMENT_CHARACTERS", "divide it into documents")
            running[name] = sentences
            sentences = dict(enumerate(split_sentences(sentences, splitting), 1))
        if not sentences:
            empty.append(name)
        last = max(sentences, default=0)
        for number, text in sentences.items():
            if len(text) > limits.MAX_DOCUMENT_SENTENCE_CHARACTERS:
                what = f"{shown}: sentence {number} of {name} has {len(text):,} characters"
                raise limits.over_limit(what, "MAX_DOCUMENT_SENTENCE_CHARACTERS", "check its punctuation")
            rows.append((topic, side, name, number, text, number / last))
    warn_skipped(shown, "document", "with no text", empty)
    if not rows:
        raise InputError(f"{shown} holds no sentences; give .txt files or a table of documents.")
    table = pd.DataFrame(rows, columns=["topic", "side", "document", "sentence", "text", "position"])
    # For `read_labels` to compare the two cuts. As one string, since pandas copies attrs at every step.
    table.attrs["running_texts"] = json.dumps({} if splitting else running)
    return table.sort_values(["topic", "document", "sentence"], ignore_index=True)
