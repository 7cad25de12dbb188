"""Stored judgements: a UTF-8 CSV of key, judge and value. It quotes no sentence, so it can be published."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import write_text
from paraphrase_lab.judging.scales import Scale
from paraphrase_lab.text.digest import pair_digest, sentence_digest

COLUMNS = ["key", "judge", "value"]
STORE_NAME = "judgements.csv"
KEY = re.compile(r"p[0-9a-f]{15}")


def judge_name(typed: str) -> str:
    """One spelling of a name, so that a stray space does not make a second judge."""
    return " ".join(unicodedata.normalize("NFKC", typed).split())


def known_spelling(judge: str, judges: Iterable[str]) -> str:
    """Nor does a capital letter."""
    return next((name for name in judges if name.casefold() == judge.casefold()), judge)


def oriented_pairs(items: pd.DataFrame, scale: Scale) -> list[tuple[str, str]]:
    """Each item's two texts. On a symmetric scale their digests order them, which also hides their sides."""
    pairs = list(zip(items["text_a"], items["text_b"], strict=True))
    if scale.symmetric:
        return [(a, b) if sentence_digest(a) <= sentence_digest(b) else (b, a) for a, b in pairs]
    return pairs


def keys(items: pd.DataFrame, scale: Scale) -> pd.Series:
    """The key of each row of a table with `text_a` and `text_b`."""
    digests = [pair_digest(*pair) for pair in oriented_pairs(items, scale)]
    return pd.Series(digests, index=items.index, name="key", dtype=str)


def as_table(rows: list[list[str]]) -> pd.DataFrame:
    """Sorted judgements. Of several rows with one key and judge, the last wins."""
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=str).drop_duplicates(["key", "judge"], keep="last")
    return table.sort_values(["key", "judge"], ignore_index=True)


def is_settlement(judgements: pd.DataFrame) -> pd.Series:
    """Which rows are the judges' joint decisions: those under a name that starts with "settled"."""
    return judgements["judge"].astype(str).str.casefold().str.startswith("settled")


def without_overruled(judgements: pd.DataFrame) -> pd.DataFrame:
    """Drop the judges' own answers wherever there is a settlement."""
    final = is_settlement(judgements)
    return judgements[final | ~judgements["key"].isin(judgements.loc[final, "key"])]


def _check(row: list[str], place: str, remedy: str) -> None:
    if len(row) != len(COLUMNS) or not all(row) or not KEY.fullmatch(row[0]):
        raise InputError(f"{place} is not a key, a judge and a value; {remedy}.")


def stored_rows(path: Path) -> list[tuple[int, list[str]]]:
    """A store's rows with their numbers. It is read strictly, because `save` writes back what was read."""
    remedy = "correct the file or restore it from a copy"
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [(number, row) for number, row in enumerate(csv.reader(file, strict=True), 1) if any(row)]
    except FileNotFoundError:
        return []
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as UTF-8 CSV ({error}); {remedy}.") from error
    if not rows or rows[0][1] != COLUMNS:
        raise InputError(f"{path} does not start with the line {','.join(COLUMNS)}; {remedy}.")
    for number, row in rows[1:]:
        _check(row, f"{path}, row {number}", remedy)
    return rows[1:]


def load(*paths: str | Path) -> pd.DataFrame:
    """The judgements in these stores, later files winning. A missing file holds none."""
    return as_table([row for path in paths for _, row in stored_rows(Path(path))])


def lock(path: Path) -> FileLock:
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"))


def save(path: str | Path, judgements: pd.DataFrame) -> None:
    """Merge judgements into a store. A judge's new value for a key replaces their old one."""
    path = Path(path)
    typed = judgements[COLUMNS].astype("string").fillna("").to_numpy()
    new = [[key, judge_name(judge), value] for key, judge, value in typed]
    for row in new:
        _check(row, f"The judgement {row}", "fill it in or leave it out")
    with lock(path):
        merged = as_table([row for _, row in stored_rows(path)] + new)
        write_text(path, merged.to_csv(index=False, lineterminator="\n"))
