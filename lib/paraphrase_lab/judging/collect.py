"""Gather the judgements that apply to some items, and write a sheet that asks for the rest."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.sources import list_files
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.judging import store
from paraphrase_lab.judging.scales import ADEQUACY, NATURAL, Scale
from paraphrase_lab.judging.sheet_reading import (
    NO_ANSWER,
    Answer,
    differ,
    off_scale,
    read_answers,
    stored_answers,
)
from paraphrase_lab.judging.sheet_writing import blind_items, is_untouched, write_sheet

# The last two cannot be read, but a judge who returned one must be told so.
SHEET_SUFFIXES = {".xlsx", ".xlsm", ".csv", ".tsv", ".txt", ".xls", ".ods", ".zip", ".numbers", ".pdf"}
DRAWN = "drawn/pairs.csv"  # The gold standard's own file, which is no sheet


@dataclass(frozen=True)
class Collected:
    """The `judgements` of some items, the items still `pending`, a `sheet` of those, and any `problems`."""

    judgements: pd.DataFrame
    pending: pd.DataFrame
    problems: list[str]
    sheet: Path | None


def _read(path: Path, shown: str, scale: Scale) -> tuple[list[Answer], list[str]]:
    """Return the answers in a sheet, a store or a zip of them. An unreadable file hides no other."""
    try:
        files = list_files(path, shown)
    except InputError as error:
        return [], [str(error)]
    answers, problems = [], []
    for file in files:
        if file.name.match(DRAWN):
            continue
        try:
            own, unread = read_answers(file, scale)
        except InputError as error:
            own, unread = [], [str(error)]
        answers += own
        problems += unread
    return answers, problems


def _sheets_in(folder: Path) -> list[Path]:
    """Return the files in a folder and below it that may hold answers, other than its own store."""
    sheets = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        # Spreadsheets' lock files, macOS's shadows and our own half-written files start with these.
        if any(part.startswith((".", "~")) for part in name.parts) or name.match(DRAWN):
            continue
        if path.suffix.lower() in SHEET_SUFFIXES and path.is_file() and name != Path(store.STORE_NAME):
            sheets.append(path)
    return sheets


def _answers_by_rank(sources: Iterable[Path], scale: Scale) -> tuple[list[list[Answer]], list[str]]:
    """Return lists of answers, each outranking those before it, and the problems of unreadable files.

    A source is a file or a folder. In a folder the sheets rank alike, and the store outranks them.
    """
    ranks, problems = [], []
    for source in sources:
        if source.is_dir():
            returned = []
            for path in _sheets_in(source):
                answers, unread = _read(path, path.relative_to(source).as_posix(), scale)
                returned += answers
                problems += unread
            ranks.append(returned)
            ranks.append(stored_answers(store.read_store(source / store.STORE_NAME), store.STORE_NAME))
        elif source.exists():
            answers, unread = _read(source, source.name, scale)
            if unread and not answers:  # This file was asked for by name.
                raise InputError(unread[0])
            ranks.append(answers)
            problems += unread
    return ranks, problems


def complete(judgements: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Return the judgements that answer all that the scale asks."""
    return judgements[judgements["natural"] != ""] if scale == ADEQUACY else judgements


def gather(
    items: pd.DataFrame, scale: Scale, folder: str | Path, *, shipped: Iterable[str | Path] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return the judgements of these items and the problems met, without writing anything.

    Every sheet in the folder counts, also in a subfolder, a zip or a second tab. `shipped` names further
    files or folders. Where a judge answered twice, the folder's store outranks its sheets, and those outrank
    the shipped files. Where two of a judge's sheets differ, neither answer counts.
    """
    wanted = set(store.keys(items, scale))
    ranks, problems = _answers_by_rank([Path(each).expanduser() for each in (*shipped, folder)], scale)
    answers = [answer for rank in ranks for answer in rank]
    spellings: dict[str, str] = {}
    for answer in answers:
        answer.judge = spellings.setdefault(answer.judge.casefold(), answer.judge)
        if answer.key not in wanted:
            answer.counts = False
        elif answer.counts and scale.parse(answer.value) is None:  # A store may hold another scale's value.
            answer.counts, answer.problem = False, off_scale(answer.value, scale)
    _mark_changed_answers(ranks, scale)

    rows = []
    for answer in answers:
        if answer.counts:
            value, natural = scale.parse(answer.value), NATURAL.parse(answer.natural)
            rows.append([answer.key, answer.judge, value or "", answer.kind, natural or ""])
    judgements = store.as_table(rows)

    done = set(complete(judgements, scale)[["key", "judge"]].itertuples(index=False))
    for answer in answers:
        # A blank stops being a problem once its judge has answered elsewhere, or its item is no longer asked.
        is_moot = answer.key not in wanted or (answer.key, answer.judge) in done
        if answer.problem and not (answer.problem.endswith(NO_ANSWER) and is_moot):
            problems.append(f"{answer.place}: {answer.problem}")
    return judgements, problems


def _mark_changed_answers(ranks: list[list[Answer]], scale: Scale) -> None:
    """Note each answer that replaces its judge's earlier one, and void those of one rank that differ."""
    outranked: dict[tuple[str, str], Answer] = {}
    for rank in ranks:
        copies = defaultdict(list)
        for answer in rank:
            if answer.counts:
                copies[answer.key, answer.judge].append(answer)
        for item, own in copies.items():
            first, last = own[0], own[-1]
            if first.file != last.file and differ(own, scale):
                for answer in own:
                    answer.counts = False
                last.problem = (
                    f"{last.judge} answered otherwise in {first.place}; "
                    "neither answer counts until you remove one of the two."
                )
                continue
            if (earlier := outranked.get(item)) and differ([earlier, last], scale):
                now, then = (f"{answer.value} {answer.natural}".strip() for answer in (last, earlier))
                last.problem = f"{last.judge}'s {now} replaces their {then} in {earlier.place}."
            outranked[item] = last


def judged_keys(scale: Scale, sources: Iterable[Path]) -> set[str]:
    """Return every key that has an answer in these files and folders, whether or not it is still asked."""
    ranks, _ = _answers_by_rank(sources, scale)
    return {answer.key for rank in ranks for answer in rank if answer.counts and scale.parse(answer.value)}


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
    """Return an unanswered sheet of these items: one already there, one rewritten, or a new one."""
    asked = [key for key, _, _ in blind_items(pending, scale, seed)]
    for path in sorted(folder.glob(f"{scale.name}-[0-9][0-9][0-9].xlsx")):
        rows, _ = _read(path, path.name, scale)
        if any(row.value or row.natural for row in rows):
            continue
        if {row.judge.casefold() for row in rows} != {judge.casefold()}:
            continue
        # Format 1 lacks some of today's questions, so such a sheet is never offered again.
        offered = [row.key for row in rows if not row.is_format_1]
        if offered == asked or (keep_larger and set(offered) > set(asked)):
            return path
        if is_untouched(path):
            return write_sheet(path, pending, scale, seed=seed, judge=judge)
        if set(offered) == set(asked):
            return path
    paths = (folder / f"{scale.name}-{number:03}.xlsx" for number in count(1))
    free = next(path for path in paths if not path.exists())
    return write_sheet(free, pending, scale, seed=seed, judge=judge)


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
    """Return the judgements of the items, with a blind sheet of those that nobody, or `judge`, has judged.

    With `shared`, another notebook asks for these items and more: until judging begins, its sheet is kept.
    """
    folder = Path(folder).expanduser()
    judgements, problems = gather(items, scale, folder, shipped=shipped)
    judge = store.known_spelling(store.judge_name(judge or ""), judgements["judge"])
    done = complete(judgements[judgements["judge"] == judge] if judge else judgements, scale)
    pending = items[~store.keys(items, scale).isin(done["key"]).to_numpy()]
    if pending.empty:
        return Collected(judgements, pending, problems, None)
    with store.lock(folder / store.STORE_NAME):
        sheet = _sheet_for(pending, scale, folder, seed, judge, shared and done.empty)
    return Collected(judgements, pending, problems, sheet)
