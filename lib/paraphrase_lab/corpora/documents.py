"""Comparable documents, the input of Part 2."""

import json
import unicodedata
import warnings
from collections import defaultdict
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
    read_tables,
    source_name,
    whole_number,
)
from paraphrase_lab.corpora.decoding import decode_all, read_text
from paraphrase_lab.corpora.icnale import icnale_essays, is_icnale
from paraphrase_lab.corpora.skipped import listing, refuse_rows, skip_rows, warn_skipped
from paraphrase_lab.corpora.sources import File, Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.text.sentences import require_splitting, split_sentences
from paraphrase_lab.text.words import check_language, require_language, unspaced
from paraphrase_lab.wang import sentence_positions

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
# What may lie beside the documents without being one.
OTHER_SUFFIXES = (
    *TABLE_SUFFIXES,
    *".png .jpg .jpeg .gif .svg .py .ipynb .r .sh .yaml .yml .toml .log .bak".split(),
)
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
    language: str = "en",
) -> pd.DataFrame:
    """Return a corpus of documents, as a row per sentence.

    The columns are `topic`, `side`, `document`, `sentence` (from 1), `text` and `position`, which is the
    sentence's number over its document's last. Topic and side are "" where there are none. A document that
    is twice in one topic counts once.

    `source` is a catalogue name, a path or a DataFrame, and `columns` maps our column names to its own.
    `language` decides how running text is split; text that is plainly in another is an error. `topic` and
    `regions` choose from an ICNALE download: by default the paper's SMK, by ENS and SIN. `splitting` says
    which sentence splitter numbered your labels: 1 for version 0.1's, and 2 or None for today's.
    """
    require_splitting(splitting)
    language = check_language(language)
    if splitting == 1 and language != "en":
        raise InputError(
            f"splitting is 1, which splits only English, but language is {language!r}; leave it out."
        )
    name = catalogue_name(source, 2, columns)
    shown = name or (source_name(source) if isinstance(source, pd.DataFrame) else str(source))
    files = []
    if not name and not isinstance(source, pd.DataFrame):
        files = list_files(source, encoding=encoding, language=language)
    if (topic or regions) and not is_icnale(files):
        raise InputError(f"topic and regions choose from ICNALE, which {shown} is not; leave them out.")

    if name:
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # The user cannot mend ours.
            return _tidy(_read_named(name), shown, splitting, language)
    if isinstance(source, pd.DataFrame):
        documents = _read_table(source, columns, splitting, language)
    elif _is_table(files, source, columns):
        documents = _read_table(only_file(files, shown), columns, splitting, language)
    elif columns:
        raise InputError(f"{shown} holds several files, so columns does not apply; leave it out.")
    elif is_icnale(files):
        documents = _as_table(icnale_essays(files, shown, topic, regions))
    else:
        documents = _read_folder(_text_files(files, shown), shown)
    return _tidy(documents, shown, splitting, language)


def describe_documents(documents: pd.DataFrame) -> str:
    """Return a sentence or two on what was taken as topics and sides, and so on which pairs are compared."""
    count = documents["document"].nunique()
    topics = sorted(set(documents["topic"]) - {""})
    sides = sorted(set(documents["side"]) - {""})
    on_topics = f"{len(topics):,} topics ({listing(topics)})" if len(topics) > 1 else "one topic"
    if not sides:
        return (
            f"{count:,} documents on {on_topics}, with no sides: any two documents of a topic are compared."
        )
    description = (
        f"{count:,} documents on {on_topics}, with the sides {listing(sides, 6)}: "
        "only documents from different sides of a topic are compared."
    )
    if not topics:
        description += ' If those sides are topics, see "Topics without sides" in the manual.'
    return description


def _is_table(files: list[File], source: str | Path, columns: Columns | None) -> bool:
    if is_icnale(files):
        return False
    has_texts = any(file.suffix in TEXT_SUFFIXES for file in files)
    if len(files) > 1:
        return not has_texts and all(file.suffix in OTHER_SUFFIXES for file in files)
    if has_texts and Path(source).is_dir() and not columns:
        raise InputError(
            f"{source} holds one text file; add documents, or if it is a table, give its own path."
        )
    return True


def _text_files(files: list[File], shown: str) -> list[File]:
    """Return the plain-text files, or refuse if a document in another format would be left out."""
    texts = [file for file in files if file.suffix in TEXT_SUFFIXES]
    others = [file for file in files if file.suffix not in TEXT_SUFFIXES]
    converted = {file.name.with_suffix("") for file in texts}
    unread = [
        file.name
        for file in others
        if file.suffix not in OTHER_SUFFIXES and file.name.with_suffix("") not in converted
    ]
    if unread:
        raise InputError(
            f"{shown} holds documents that are not plain text ({listing(unread)}); "
            "save them as .txt, or move them out."
        )
    warn_skipped(shown, "file", "not ending in .txt", [file.name for file in others])
    return texts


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
    """Return a row per file. Below any shared folders, each is `name`, `side/name` or `topic/side/name`."""
    paths = [file.name.with_suffix("").parts for file in files]
    shared = len(commonprefix([path[:-1] for path in paths]))
    texts = []
    for file, path, text in zip(files, paths, decode_all(files, shown), strict=True):
        if len(path) != len(paths[0]) or len(path) > shared + 3:
            raise InputError(
                f"{shown}: cannot tell the sides from {files[0].name} and {file.name}; "
                "put every file at name.txt, or at side/name.txt, or at topic/side/name.txt."
            )
        topic, side = ("", "", *path[shared:])[-3:-1]
        texts.append((topic, side, "/".join(path[shared:]), text.replace("\r", "\n")))
    return _as_table(texts)


def _read_table(
    source: File | pd.DataFrame, columns: Columns | None, splitting: int | None, language: str
) -> pd.DataFrame:
    """Return the documents of every sheet. If sheets share names, each name starts with its sheet's."""
    shown = source_name(source)
    sheets = {
        title: _read_sheet(table, columns, shown, splitting, language)
        for title, table in read_tables(source, LAYOUT, columns).items()
    }
    if len({"sentence" in table for table in sheets.values()}) > 1:
        raise InputError(
            f"{shown} has a row per document in one sheet and per sentence in another; choose one."
        )
    names = pd.concat(table["document"].drop_duplicates() for table in sheets.values())
    if not names.is_unique:
        sheets = {
            title: table.assign(document=f"{title}/" + table["document"]) for title, table in sheets.items()
        }
    return pd.concat(sheets.values())


def _read_sheet(
    table: pd.DataFrame, columns: Columns | None, shown: str, splitting: int | None, language: str
) -> pd.DataFrame:
    headings, unused = table.attrs["headings"], table.attrs["unused"]
    table.attrs = {}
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
        table[name] = [unicodedata.normalize("NFC", value) for value in table[name]]
    table = skip_rows(shown, table, table["text"] == "", "with no text")
    _require_one_spelling(table, shown)
    keys = table[NAMES].drop_duplicates()
    if not keys["document"].is_unique:  # as when each side numbers its documents from 1
        table = table.assign(document=["/".join(filter(None, key)) for key in table[NAMES].to_numpy()])
    if not divided and len(keys) == len(table):
        return table
    if not divided:
        _require_single_sentences(table, shown, splitting, language)
    return _sentence_rows(table, shown)


def _require_one_spelling(table: pd.DataFrame, shown: str) -> None:
    """Refuse `Native` beside `native`, which would be a side of its own and change the candidates."""
    for name in ("topic", "side"):
        spellings: dict[str, str] = {}
        for row, value in table[name].drop_duplicates().items():
            first = spellings.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)
            if first != value:
                raise InputError(
                    f"{shown}, row {row}: the {name} {value!r} is also {first!r}; spell it one way."
                )


def _require_single_sentences(table: pd.DataFrame, shown: str, splitting: int | None, language: str) -> None:
    """Refuse a row that every splitter in question takes for several sentences."""
    splitters = [splitting] if splitting or language != "en" else [2, 1]
    for row, text in table["text"].items():
        start = text[: limits.MAX_SENTENCE_CHARACTERS]
        if all(len(split_sentences(start, splitter, language=language)) > 1 for splitter in splitters):
            raise InputError(
                f"{shown}, row {row} holds several sentences, yet a document has several rows; "
                "give each document one row, or add a column of numbers headed sentence."
            )


def _sentence_rows(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    """Return a row per sentence with the user's own division and numbers, to which their labels refer."""
    table = table.assign(text=[" ".join(text.split()) for text in table["text"]])
    if "sentence" not in table:
        return _numbered(table)
    table["sentence"] = [whole_number(text, f"{shown}, row {row}") for row, text in table["sentence"].items()]
    if table["sentence"].max() > limits.MAX_SENTENCE_NUMBER:
        what = (
            f"{shown}, row {table['sentence'].idxmax()}: a sentence is numbered {table['sentence'].max():,}"
        )
        raise limits.over_limit(what, "MAX_SENTENCE_NUMBER", "number each document's sentences from 1")
    repeated = table[table.duplicated([*NAMES, "sentence"])]
    refuse_rows(shown, repeated, "its document already has a sentence {sentence}; number each once.")
    return table


def _tidy(table: pd.DataFrame, shown: str, splitting: int | None, language: str) -> pd.DataFrame:
    """Return the table that `read_documents` gives, from a row per document or per sentence."""
    counts = (table.drop_duplicates(NAMES) if "sentence" in table else table)["document"].value_counts()
    for name, count in counts[counts > 1].items():
        raise InputError(f"{shown}: {count} documents are named {name}; rename or remove the others.")
    require_language(table["text"].tolist(), language, what=f"the documents of {shown}")
    running = {}
    if "sentence" not in table:
        running = dict(zip(table["document"], table["text"], strict=True))
        for name, text in running.items():
            if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
                what = f"{shown}: {name} has {len(text):,} characters"
                raise limits.over_limit(what, "MAX_DOCUMENT_CHARACTERS", "divide it into documents")
        sentences = [split_sentences(text, splitting, language=language) for text in table["text"]]
        table = table.assign(text=sentences).explode("text")
        warn_skipped(shown, "document", "with no text", list(table["document"][table["text"].isna()]))
        table = _numbered(table.dropna())
    if table.empty:
        raise InputError(f"{shown} holds no sentences; give .txt files or a table of documents.")
    for row in table[table["text"].str.len() > limits.MAX_DOCUMENT_SENTENCE_CHARACTERS].itertuples():
        what = f"{shown}: sentence {row.sentence} of {row.document} has {len(str(row.text)):,} characters"
        raise limits.over_limit(what, "MAX_DOCUMENT_SENTENCE_CHARACTERS", "check its punctuation")
    table = table[[*NAMES, "sentence", "text"]].astype(dict.fromkeys([*NAMES, "text"], str))
    table = table.sort_values(["topic", "document", "sentence"])
    copies = _copies(table)
    warn_skipped(
        shown, "document", "repeating another", [f"{copy} = {kept}" for copy, kept in copies.items()]
    )
    table = table[~table["document"].isin(copies)].reset_index(drop=True)
    table["position"] = sentence_positions(table)
    # Both are for `read_labels`. They are strings, since pandas copies attrs at every step.
    table.attrs["running_texts"] = json.dumps({} if splitting or language != "en" else running)
    table.attrs["copies"] = json.dumps(copies)
    return table


def _copies(table: pd.DataFrame) -> dict[str, str]:
    """Return, for each document that repeats another of its topic, the one with the shortest name.

    Two writers may well write the same single sentence, so a copy has at least two.
    """
    sentences = defaultdict(list)
    for topic, document, text in table[["topic", "document", "text"]].itertuples(index=False):
        sentences[topic, document].append(text)
    kept: dict[tuple[str, str], str] = {}
    copies = {}
    for topic, document in sorted(sentences, key=lambda key: (len(key[1]), key[1])):
        first = kept.setdefault((topic, unspaced("".join(sentences[topic, document]))), document)
        if first != document and len(sentences[topic, document]) > 1:
            copies[document] = first
    return copies
