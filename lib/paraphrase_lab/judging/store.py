"""Stored judgements: a UTF-8 CSV, a row per key and judge. It quotes no sentence, so it can be published."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import write_text
from paraphrase_lab.judging.scales import KINDS, NATURAL, Scale
from paraphrase_lab.text.digest import pair_digest, sentence_digest

COLUMNS = ["key", "judge", "value"]  # all that format 1 has
ALL_COLUMNS = [*COLUMNS, "kind", "natural"]
STORE_NAME = "judgements.csv"
RESTORE = "correct the file or restore it from a copy"
KEY = re.compile(r"p[0-9a-f]{15}")
FORMULA_START = r"[=+\-@']"  # A spreadsheet would run such a cell, so the file has an apostrophe before it.


def judge_name(typed: str) -> str:
    """Return a name without stray spaces or wide letters, which would make a second judge."""
    return " ".join(unicodedata.normalize("NFKC", typed).split())


def known_spelling(judge: str, judges: Iterable[str]) -> str:
    """Return the name among `judges` that differs from this one in case alone, or else this one."""
    return next((name for name in judges if name.casefold() == judge.casefold()), judge)


def first_spellings(names: pd.Series) -> pd.Series:
    """Return each name as it was first spelled, whatever its case and spaces."""
    return names.groupby(names.map(lambda name: judge_name(name).casefold())).transform("first")


def one_spelling(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the judgements with each judge under their first spelling.

    Where a judge answered a key under several spellings, the last one's answer stands.
    """
    table = judgements.reset_index(drop=True)
    names = table["judge"].fillna("").astype(str)
    judges = first_spellings(names)
    return table.assign(judge=judges)[names == names.groupby([table["key"], judges]).transform("last")]


def kind_by_name(judge: str) -> str:
    """Return the kind of a judge in a file of format 1, where a model's name had to say so."""
    return "model" if "model" in judge.casefold() else "person"


def oriented_pairs(items: pd.DataFrame, scale: Scale) -> list[tuple[str, str]]:
    """Return each item's two texts. On a symmetric scale their digests order them, which hides the sides."""
    pairs = list(zip(items["text_a"], items["text_b"], strict=True))
    if scale.symmetric:
        return [(a, b) if sentence_digest(a) <= sentence_digest(b) else (b, a) for a, b in pairs]
    return pairs


def keys(items: pd.DataFrame, scale: Scale) -> pd.Series:
    """Return the key of each row of a table with `text_a` and `text_b`."""
    digests = [pair_digest(*pair) for pair in oriented_pairs(items, scale)]
    return pd.Series(digests, index=items.index, name="key", dtype=str)


def as_table(rows: list[list[str]]) -> pd.DataFrame:
    """Return sorted judgements from rows of three or five cells. A judge's last answer wins."""
    table = pd.DataFrame([[*row, "", ""][:5] for row in rows], columns=ALL_COLUMNS, dtype=str)
    table["value"] = table["value"].str.replace(r"^(\d)\.0+$", r"\1", regex=True)  # The grade 4.0 is 4.
    table = table.mask(table == "").assign(judge=first_spellings(table["judge"]))
    merged = table.groupby(["key", "judge"], as_index=False).last()
    declared = merged["judge"].map(table.groupby("judge")["kind"].last())  # Declaring once is enough.
    return merged.fillna({"kind": declared}).fillna("").astype(str)


def is_settlement(judgements: pd.DataFrame) -> pd.Series:
    """Return which rows are the judges' joint decisions: those under a name that starts with "settled"."""
    return judgements["judge"].astype(str).str.casefold().str.startswith("settled")


def without_replaced(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the judgements without the declared models' answers to keys that anyone else has answered."""
    if "kind" not in judgements:
        return judgements
    is_model = judgements["kind"] == "model"
    return judgements[~is_model | ~judgements["key"].isin(judgements.loc[~is_model, "key"])]


def without_overruled(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the answers that stand: a person's replace a model's, and a settlement overrules the rest."""
    judgements = without_replaced(judgements)
    final = is_settlement(judgements)
    return judgements[final | ~judgements["key"].isin(judgements.loc[final, "key"])]


def _checked(row: list[str], place: str, remedy: str) -> list[str]:
    if len(row) != len(ALL_COLUMNS) or not all(row[:3]) or not KEY.fullmatch(row[0]):
        raise InputError(f"{place} is not a key, a judge and a value; {remedy}.")
    if row[3] not in ("", *KINDS) or row[4] not in ("", *NATURAL.values):
        raise InputError(f"{place}: kind is person, model or empty, and natural yes, no or empty; {remedy}.")
    return row


def read_store(path: Path) -> list[tuple[int, list[str]]]:
    """Return a store's rows with their numbers. It is read strictly, because `save` writes them back."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [(number, row) for number, row in enumerate(csv.reader(file, strict=True), 1) if any(row)]
    except FileNotFoundError:
        return []
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as UTF-8 CSV ({error}); {RESTORE}.") from error
    return store_rows(rows, str(path))


def store_rows(rows: list[tuple[int, list[str]]], shown: str) -> list[tuple[int, list[str]]]:
    """Return the numbered rows under a store's headings, checked and in today's format."""
    if not rows or rows[0][1] not in (COLUMNS, ALL_COLUMNS):
        raise InputError(f"{shown} does not start with the line {','.join(ALL_COLUMNS)}; {RESTORE}.")
    for _, row in rows[1:]:
        if rows[0][1] == COLUMNS:
            row += [kind_by_name("".join(row[1:2])), ""]
        else:
            row[:] = [re.sub(f"^'(?={FORMULA_START})", "", cell) for cell in row]
    return [(number, _checked(row, f"{shown}, row {number}", RESTORE)) for number, row in rows[1:]]


def load(*paths: str | Path) -> pd.DataFrame:
    """Return the judgements in these stores, later files winning. A missing file holds none."""
    return as_table([row for path in paths for _, row in read_store(Path(path).expanduser())])


def lock(path: Path) -> FileLock:
    """Return the lock of a store. It holds nothing, and every account that shares the folder may take it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"), mode=0o666)


def save(path: str | Path, judgements: pd.DataFrame) -> None:
    """Merge judgements into a store. A judge's new value for a key replaces their old one."""
    path = Path(path).expanduser().resolve()  # A link stays a link, and the file behind it is written.
    typed = judgements.reindex(columns=ALL_COLUMNS).astype("string").fillna("").to_numpy()
    new = [[key, judge_name(judge), *answers] for key, judge, *answers in typed]
    for row in new:
        _checked(row, f"The judgement {row}", "correct it or leave it out")
    with lock(path):
        merged = as_table([row for _, row in read_store(path)] + new)
        inert = merged.replace(f"^({FORMULA_START})", r"'\1", regex=True)
        write_text(path, inert.to_csv(index=False, lineterminator="\n"))
