"""Groups of paraphrases, the input of Part 1."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.catalogue import checksums, fetch
from paraphrase_lab.corpora.cells import read_cells
from paraphrase_lab.corpora.columns import Columns, source_name
from paraphrase_lab.corpora.group_formats import as_table, read_file, read_group_table
from paraphrase_lab.corpora.skipped import skip_rows, warn_skipped
from paraphrase_lab.corpora.sources import Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError

INVISIBLE = re.compile(r"[\x00-\x08\u200b\ufeff]")
LINE_BREAK = re.compile(r"\s*[\n\r\t\u2028]\s*")


def read_groups(
    source: Source, *, columns: Columns | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """A row per sentence: `group`, `text`, and `gloss` where the source has English glosses.

    Text is in NFKC. Groups that share a sentence are merged, so every sentence appears once.
    `source` is a catalogue name, a path or a DataFrame; `columns` maps our column names to its own.
    """
    if isinstance(source, pd.DataFrame):
        return _tidy(read_group_table(source, columns), source_name(source))
    if name := catalogue_name(source, 1, columns):
        return _tidy(_read_named(name), name)
    files = list_files(source, encoding=encoding)
    if patterns := [file for file in files if file.suffix == ".cells"]:
        warn_skipped(
            str(source), "file", "not ending in .cells", [f.name for f in files if f not in patterns]
        )
        return _tidy(as_table(read_cells(patterns)), str(source))
    file = only_file(files, str(source))
    return _tidy(read_file(file, columns), file.shown)


def _read_named(name: str) -> pd.DataFrame:
    folder = fetch(name)
    if name == "phrasebook":
        return as_table(read_cells([f for f in list_files(folder, name) if f.suffix == ".cells"]))
    if name == "tatoeba":
        return read_file(list_files(folder / "jpn-eng.zip" / "jpn.txt", name)[0], None)
    tables = {
        Path(file).stem: read_file(list_files(folder / file, name)[0], None) for file in checksums(name)
    }
    # SNOW's groups are its rows, so those of its two workbooks need telling apart.
    return pd.concat(table.replace({"group": {"^row": stem}}, regex=True) for stem, table in tables.items())


def _normalize(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return (text if text.isprintable() else LINE_BREAK.sub(" ", INVISIBLE.sub("", text))).strip()


def _tidy(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    table = table.assign(group=table["group"].map(cache(_normalize)), text=table["text"].map(_normalize))
    table = skip_rows(shown, table, table["text"] == "", "with no text")
    if table.empty:
        raise InputError(f"{shown} holds no sentences; check the file.")
    lengths = table["text"].str.len()
    if lengths.max() > limits.MAX_SENTENCE_CHARACTERS:
        what = f"{shown}, row {lengths.idxmax()}: a sentence has {lengths.max():,} characters"
        raise limits.over_limit(what, "MAX_SENTENCE_CHARACTERS", "give one sentence at a time")

    table = table.assign(group=_merged_names(table))
    repeated = table["text"].duplicated()
    if "gloss" in table:
        # A sentence with several glosses takes the least, whichever row came first.
        shared = table[table["text"].duplicated(keep=False) & (table["gloss"] != "")]
        least = dict(sorted(zip(shared["text"], shared["gloss"], strict=True), reverse=True))
        table["gloss"] = [least.get(t, gloss) for t, gloss in zip(table["text"], table["gloss"], strict=True)]
    reason = "already read, merging the groups that share one"
    warn_skipped(shown, "sentence", reason, [f"row {number}" for number in table.index[repeated]])
    table = table[~repeated]

    sizes = table["group"].value_counts()
    if sizes.max() > limits.MAX_GROUP_SENTENCES:
        what = f"{shown}: group {sizes.idxmax()!r} has {sizes.max():,} sentences"
        remedy = "check the group column, and remove placeholder sentences that join unrelated groups"
        raise limits.over_limit(what, "MAX_GROUP_SENTENCES", remedy)
    return table.filter(["group", "text", "gloss"]).astype(str).reset_index(drop=True)


def _merged_names(table: pd.DataFrame) -> np.ndarray:
    """Groups joined by shared sentences, directly or not, all take the least of their names."""
    from scipy.sparse import coo_array  # Slow to import, and groups are seldom read twice.
    from scipy.sparse.csgraph import connected_components

    groups, names = pd.factorize(table["group"].to_numpy(), sort=True)
    texts, distinct = pd.factorize(table["text"].to_numpy())
    nodes = len(names) + len(distinct)
    memberships = coo_array((np.ones(len(table)), (groups, len(names) + texts)), shape=(nodes, nodes))
    components = connected_components(memberships, directed=False)[1][: len(names)]
    least = np.unique(components, return_index=True)[1]
    return names[least[components[groups]]]
