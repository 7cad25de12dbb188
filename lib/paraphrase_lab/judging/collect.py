"""Gather the judgements that apply to some items, and write a sheet that asks for the rest."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.tables import read_rows
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.judging import store
from paraphrase_lab.judging.scales import ADEQUACY, Scale
from paraphrase_lab.judging.sheet_reading import NO_ANSWER, off_scale, read_sheet
from paraphrase_lab.judging.sheet_writing import blind_items, is_untouched, write_sheet

__all__ = ["Collected", "collect", "gather", "judged_keys", "read_sheet", "report", "write_sheet"]

# The last cannot be read, but a judge who saved one must be told so.
SHEET_SUFFIXES = {".xlsx", ".xlsm", ".csv", ".tsv", ".txt", ".xls", ".ods", ".numbers"}


@dataclass(frozen=True)
class Collected:
    judgements: pd.DataFrame  # key, judge, value, kind, natural
    pending: pd.DataFrame  # the rows of the items that are still to judge
    problems: list[str]
    sheet: Path | None


def _sheets_in(folder: Path) -> list[Path]:
    files = (path for path in folder.glob("*") if path.suffix.lower() in SHEET_SUFFIXES and path.is_file())
    # Spreadsheets' lock files and our own half-written ones start with these.
    return sorted(path for path in files if path.name != store.STORE_NAME and path.name[0] not in ".~")


def _read(path: Path, scale: Scale) -> list[tuple]:
    """The rows of a store or a sheet, laid out like `Sheet.rows`."""
    if not path.exists():
        return []
    if path.name == store.STORE_NAME or any(cells[:3] == store.COLUMNS for _, cells in read_rows(path)[:1]):
        return [(number, *row[:3], True, "", *row[3:]) for number, row in store.read_store(path)]
    return list(read_sheet(path, scale).rows.itertuples(index=False))


def complete(judgements: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """The judgements that answer all that the scale asks."""
    return judgements[judgements["natural"] != ""] if scale == ADEQUACY else judgements


def gather(
    items: pd.DataFrame, scale: Scale, folder: str | Path, *, shipped: Iterable[str | Path] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The judgements of these items and the problems met, without writing anything.

    Where one judge answered twice, the folder's store outranks its sheets, and those the shipped files.
    """
    wanted, sheets = set(store.keys(items, scale)), _sheets_in(Path(folder))
    answers: dict[tuple[str, str, str], tuple[str, str]] = {}
    spellings: dict[str, str] = {}
    found, problems, blanks = [], [], {}
    for path in [*map(Path, shipped), *sheets, Path(folder) / store.STORE_NAME]:
        try:
            rows = _read(path, scale)
        except InputError as error:
            if path not in sheets:
                raise
            problems.append(str(error))  # one stray file must not hide the other sheets
            continue
        for number, key, judge, typed, counted, problem, kind, natural in rows:
            judge = spellings.setdefault(judge.casefold(), judge)
            if problem:
                problems.append(problem)
                if problem.endswith(NO_ANSWER):
                    blanks[problem] = key, judge
            if not counted or key not in wanted:
                continue
            place, value = f"{path.name}, row {number}", scale.parse(typed)
            if value is None:
                problems.append(f"{place}: {off_scale(typed, scale)}")
                continue
            found.append([key, judge, value, kind, natural])
            for question, given in (("value", value), ("natural", natural)):
                earlier, earlier_place = answers.get((key, judge, question), (given, place))
                if given:
                    answers[key, judge, question] = given, place
                if given and earlier != given:
                    problems.append(
                        f"{place}: {judge}'s {given} replaces their {earlier} in {earlier_place}."
                    )
    judgements = store.as_table(found)
    # A blank stops being a problem once its judge has answered elsewhere, or its item is no longer asked.
    done = set(complete(judgements, scale)[["key", "judge"]].itertuples(index=False))
    moot = {line for line, (key, judge) in blanks.items() if key not in wanted or (key, judge) in done}
    return judgements, [line for line in problems if line not in moot]


def judged_keys(scale: Scale, folder: str | Path) -> set[str]:
    """Every key that has an answer in the folder, whether or not it is still asked for."""
    found: set[str] = set()
    for path in [*_sheets_in(Path(folder)), Path(folder) / store.STORE_NAME]:
        with suppress(InputError):  # `gather` reports it
            found |= {
                key for _, key, _, typed, counted, *_ in _read(path, scale) if counted and scale.parse(typed)
            }
    return found


def report(problems: Sequence[str]) -> None:
    """Warn of the problems. Those of one kind in one file make one note, with a count and three rows."""
    alike = defaultdict(list)
    for problem in problems:
        if parts := re.fullmatch(r"(?s)(.+?), row (\d+): (.+)", problem):
            alike[parts[1], re.sub(r"""['"(].*['")]|\d+""", "", parts[3])].append(parts)
        else:
            warnings.warn(problem, InputWarning, stacklevel=2)
    for (file, _), (first, *others) in alike.items():
        rows = ", ".join(parts[2] for parts in [first, *others[:2]])
        summary = f"{file}, {len(others) + 1:,} rows such as {rows}. Row {first[2]}: {first[3]}"
        warnings.warn(summary if others else first[0], InputWarning, stacklevel=2)


def _sheet_for(
    pending: pd.DataFrame, scale: Scale, folder: Path, seed: int, judge: str, keep_larger: bool
) -> Path:
    """An unanswered sheet that asks for these items: one already there, one rewritten, or a new one."""
    asked = [key for key, _, _ in blind_items(pending, scale, seed)]
    for path in sorted(folder.glob(f"{scale.name}-[0-9][0-9][0-9].xlsx")):
        with suppress(InputError):  # `gather` has reported it
            sheet = read_sheet(path, scale)
            rows, names = sheet.rows, {name.casefold() for name in sheet.rows["judge"]}
            if rows[["value", "natural"]].ne("").to_numpy().any() or names != {judge.casefold()}:
                continue
            current = sheet.format == 2  # Format 1 lacks some of today's questions.
            if current and keep_larger and set(rows["key"]) > set(asked):
                return path
            if not (current and list(rows["key"]) == asked) and is_untouched(path):
                break
            if current and set(rows["key"]) == set(asked):
                return path
    else:
        paths = (folder / f"{scale.name}-{number:03}.xlsx" for number in count(1))
        path = next(path for path in paths if not path.exists())
    return write_sheet(path, pending, scale, seed=seed, judge=judge)


def collect(
    items: pd.DataFrame,
    scale: Scale,
    folder: str | Path,
    *,
    shipped: Iterable[str | Path] = (),
    seed: int = 0,
    judge: str | None = None,
    shared: bool = False,
) -> Collected:
    """Read every judgement of `items`, and ask for those that nobody, or `judge` if named, has made.

    With `shared`, another notebook asks for these items and more: until judging begins, its sheet is kept.
    """
    folder, judge = Path(folder), store.judge_name(judge or "")
    judgements, problems = gather(items, scale, folder, shipped=shipped)
    judge = store.known_spelling(judge, judgements["judge"])
    done = complete(judgements[judgements["judge"] == judge] if judge else judgements, scale)
    pending = items[~store.keys(items, scale).isin(done["key"]).to_numpy()]
    if pending.empty:
        return Collected(judgements, pending, problems, None)
    with store.lock(folder / store.STORE_NAME):
        sheet = _sheet_for(pending, scale, folder, seed, judge, shared and done.empty)
    return Collected(judgements, pending, problems, sheet)
