"""Groups of paraphrases, the input of Part 1."""

import re
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.aligned import read_aligned
from paraphrase_lab.corpora.catalogue import checksums, fetch
from paraphrase_lab.corpora.cells import read_cells
from paraphrase_lab.corpora.columns import Columns, source_name
from paraphrase_lab.corpora.group_formats import as_table, read_file, read_group_table
from paraphrase_lab.corpora.skipped import refuse_rows, skip_rows, warn_skipped
from paraphrase_lab.corpora.sources import Source, catalogue_name, list_files, only_file
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.text.words import check_language, nfkc

INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\xad\u200b\ufeff]")  # The first is a terminal's colour.
LINE_BREAK = re.compile(r"\s*[\n\r\t\u2028]\s*")
COLUMNS = ["group", "text", "gloss", "source"]
# For telling whether two sentences have anything in common: words, or pairs of Japanese or Chinese letters.
WORD_OR_LETTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))|([^\W\u3040-\u9fff]+(?:/\w+)?)")


def read_groups(
    source: Source,
    *,
    columns: Columns | None = None,
    encoding: str | None = None,
    language: str | None = None,
) -> pd.DataFrame:
    """Return a corpus of paraphrase groups, as a row per sentence with the columns `group` and `text`.

    There is also `gloss` if the corpus has English glosses, and `source`, true or false, if it says which
    sentences are to be shortened. Text is in NFKC. Groups that share a sentence are merged, so every sentence
    appears once and falls on one side of a split.

    `source` is a catalogue name, a path, a pattern such as `asset.valid.*`, or a DataFrame. `columns` maps
    our column names to its own. `language` only chooses the encodings to try, where `encoding` names none.
    """
    if name := catalogue_name(source, 1, columns):
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # The user cannot mend ours.
            return _merged(_cleaned(_read_named(name, test=False), name), name)
    table, shown = _read(source, columns, encoding, language)
    are_translations = table.attrs.pop("translations", False)
    table = _cleaned(table, shown)
    if not are_translations:
        _refuse_fillers(table, shown)
    return _merged(table, shown)


def read_test_groups(
    source: Source,
    *,
    columns: Columns | None = None,
    encoding: str | None = None,
    language: str | None = None,
) -> pd.DataFrame:
    """Return test groups as `read_groups` would, but unmerged and in their file's order.

    A group's source, if it has one, is its first row. Its references follow, repeats included, so outputs
    line up with the benchmark's files. The name of a corpus that has a test set gives that set.
    """
    if name := catalogue_name(source, 1, columns):
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return _in_file_order(_read_named(name, test=True), name)
    return _in_file_order(*_read(source, columns, encoding, language))


def read_asset_ratings() -> pd.DataFrame:
    """Return ASSET's human ratings of 100 system outputs, as a row per output, aspect and rater.

    The columns are `original`, `simplification`, `original_sentence_id`, `aspect` (meaning, fluency or
    simplicity), `worker_id` and `rating`, from 0 to 100.
    """
    return pd.read_csv(fetch("asset") / "human_ratings.csv", keep_default_na=False)


def _read(
    source: Source, columns: Columns | None, encoding: str | None, language: str | None
) -> tuple[pd.DataFrame, str]:
    """Return a user's groups as they were written, and what messages call them."""
    if language is not None:
        check_language(language)
    if isinstance(source, pd.DataFrame):
        return read_group_table(source, columns), source_name(source)
    shown, files = str(source), list_files(source, encoding=encoding, language=language)
    patterns = [file for file in files if file.suffix == ".cells"]
    if columns and patterns:
        raise InputError(f"{shown} holds patterns, so columns does not apply; leave it out.")
    if patterns:
        warn_skipped(shown, "file", "not ending in .cells", [f.name for f in files if f.suffix != ".cells"])
        return as_table(read_cells(patterns, shown)), shown
    if len(files) > 1 and not columns:
        return read_aligned(files, shown), shown
    file = only_file(files, shown)
    return read_file(file, columns), file.shown


def _read_named(name: str, test: bool) -> pd.DataFrame:
    folder = fetch(name)
    if name in ("phrasebook", "phrasebook-en"):
        return as_table(read_cells([f for f in list_files(folder, name) if f.suffix == ".cells"], name))
    if name == "asset":
        start = "asset.test." if test else "asset.valid."
        return read_aligned([list_files(folder / f)[0] for f in checksums(name) if f.startswith(start)], name)
    if name == "tatoeba":
        return read_file(list_files(folder / "jpn-eng.zip" / "jpn.txt", name)[0], None)
    tables = {
        Path(file).stem: read_file(list_files(folder / file, name)[0], None) for file in checksums(name)
    }
    # SNOW's groups are its rows, so those of its two workbooks need telling apart.
    return pd.concat(table.replace({"group": {"^row": stem}}, regex=True) for stem, table in tables.items())


def _normalize(text: str) -> str:
    text = nfkc(text)
    return (text if text.isprintable() else LINE_BREAK.sub(" ", INVISIBLE.sub("", text))).strip()


def _cleaned(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    """Return the rows that have text, normalised."""
    table = table.assign(group=table["group"].map(cache(_normalize)), text=table["text"].map(_normalize))
    table.attrs = {}
    table = skip_rows(shown, table, table["text"] == "", "with no text")
    if table.empty:
        raise InputError(f"{shown} holds no sentences; check the file.")
    lengths = table["text"].str.len()
    if lengths.max() > limits.MAX_SENTENCE_CHARACTERS:
        what = f"{shown}, row {lengths.idxmax()}: a sentence has {lengths.max():,} characters"
        raise limits.over_limit(what, "MAX_SENTENCE_CHARACTERS", "give one sentence at a time")
    return table


def _refuse_fillers(table: pd.DataFrame, shown: str) -> None:
    """Refuse a text such as "none" or なし, which would merge unrelated groups."""
    members = table[["group", "text"]].drop_duplicates()
    counts = members["text"].value_counts()
    shared = members[members["text"].isin(counts.index[counts >= 3])]
    texts_of, groups_of = defaultdict(list), defaultdict(list)
    for group, text in members[members["group"].isin(shared["group"])].itertuples(index=False):
        texts_of[group].append(text)
    for group, text in shared.itertuples(index=False):
        if len(texts_of[group]) > 1:
            groups_of[text].append(group)

    first_rows = dict(zip(shared["text"][::-1], shared.index[::-1], strict=True))
    pieces = cache(lambda text: set(WORD_OR_LETTER_PAIR.findall(text.lower())))
    for text, groups in groups_of.items():
        unlike = [
            group
            for group in groups
            if all(pieces(text).isdisjoint(pieces(other)) for other in texts_of[group] if other != text)
        ]
        what = f"{shown}, row {first_rows[text]}: {text[:40]!r} is in {len(groups):,} groups"
        remedy = "if it is a filler, empty those cells, and if not, give those groups one name"
        if len(unlike) >= 3 and len(unlike) > 0.6 * len(groups):
            raise InputError(f"{what} that it does not resemble, and would merge them; {remedy}.")
        # A table of pairs rightly repeats a sentence for each of its paraphrases.
        if len([group for group in groups if len(texts_of[group]) > 2]) > limits.MAX_GROUPS_OF_A_SENTENCE:
            raise limits.over_limit(what, "MAX_GROUPS_OF_A_SENTENCE", remedy)


def _merged(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    """Return each sentence once, with the groups that share one merged."""
    table = table.assign(group=_merged_names(table))
    repeated = table["text"].duplicated()
    if "gloss" in table:
        # A sentence with several glosses takes the least, whichever row came first.
        shared = table[table["text"].duplicated(keep=False) & (table["gloss"] != "")]
        least = dict(sorted(zip(shared["text"], shared["gloss"], strict=True), reverse=True))
        table["gloss"] = [least.get(t, gloss) for t, gloss in zip(table["text"], table["gloss"], strict=True)]
    if "source" in table:
        table["source"] = table["text"].isin(table["text"][table["source"].astype(bool)])
    reason = "already read, merging the groups that share one"
    warn_skipped(shown, "sentence", reason, [f"row {number}" for number in table.index[repeated]])
    table = table[~repeated]

    return _finished(table, shown)


def _in_file_order(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    """Return each group's rows together, its source first."""
    if "source" not in table:
        table = _cleaned(table, shown)
        return _finished(table.iloc[np.argsort(pd.factorize(table["group"])[0], kind="stable")], shown)
    sources = table[table["source"].astype(bool)]
    empty = sources[sources["text"].map(_normalize) == ""]
    refuse_rows(shown, empty, "the source is empty; fill it in, or delete it and its references.")
    refuse_rows(
        shown, sources[sources["group"].duplicated()], "its group has a second source; give each one."
    )
    table = _cleaned(table, shown)
    table = table.assign(place=pd.factorize(table["group"])[0])
    return _finished(table.sort_values(["place", "source"], ascending=[True, False], kind="stable"), shown)


def _finished(table: pd.DataFrame, shown: str) -> pd.DataFrame:
    sizes = table["group"].value_counts()
    if sizes.max() > limits.MAX_GROUP_SENTENCES:
        what = f"{shown}: group {sizes.idxmax()!r} has {sizes.max():,} sentences"
        remedy = "check the group column, and remove placeholder sentences that join unrelated groups"
        raise limits.over_limit(what, "MAX_GROUP_SENTENCES", remedy)
    types = {name: bool if name == "source" else str for name in COLUMNS if name in table}
    return table[list(types)].astype(types).reset_index(drop=True)


def _merged_names(table: pd.DataFrame) -> np.ndarray:
    """Return each row's group. Those joined by shared sentences, directly or not, take their first name."""
    from scipy.sparse import coo_array  # Slow to import, and groups are seldom read twice.
    from scipy.sparse.csgraph import connected_components

    groups, names = pd.factorize(table["group"].to_numpy(), sort=True)
    texts, distinct = pd.factorize(table["text"].to_numpy())
    nodes = len(names) + len(distinct)
    memberships = coo_array((np.ones(len(table)), (groups, len(names) + texts)), shape=(nodes, nodes))
    components = connected_components(memberships, directed=False)[1][: len(names)]
    least = np.unique(components, return_index=True)[1]
    return names[least[components[groups]]]
