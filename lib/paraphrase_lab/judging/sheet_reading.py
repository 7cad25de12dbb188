"""A filled sheet back into judgements. What cannot be counted is reported by row and left in the file."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.tables import Rows, read_sheets
from paraphrase_lab.errors import InputError
from paraphrase_lab.judging.scales import ADEQUACY, KINDS, NATURAL, Scale
from paraphrase_lab.judging.sheet_writing import ANSWER, CODE, FORMAT, KIND, NAME, checksum
from paraphrase_lab.judging.store import COLUMNS, first_spellings, judge_name, kind_by_name, store_rows

NO_ANSWER = "no answer; fill it in here or on the next sheet."


@dataclass
class Answer:
    """One row of a sheet or a store."""

    file: str
    row: int
    key: str
    judge: str
    value: str  # as typed
    kind: str
    natural: str  # as typed
    counts: bool = True
    problem: str = ""  # A row can have a problem and still count, as when only naturalness is missing.
    is_format_1: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.row}"


def off_scale(typed: str, scale: Scale) -> str:
    return f"{typed[:40]!r} is not on the scale; use one of {', '.join(scale.values)}."


def stored_answers(rows: Rows, file: str) -> list[Answer]:
    """Return the answers in the checked rows of a store."""
    answers = []
    for number, (key, judge, value, kind, natural) in rows:
        answers.append(Answer(file, number, key, judge, value, kind, natural))
    return answers


def read_answers(file: File, scale: Scale) -> tuple[list[Answer], list[str]]:
    """Return the rows of every tab of a sheet or a store, and a problem for each tab that is neither."""
    tabs = read_sheets(file)
    if not tabs:
        return [], [f"{file.shown} is empty; save the sheet again, or remove it."]
    answers, problems = [], []
    for title, rows in tabs.items():
        shown = f"{file.shown}, tab {title!r}" if len(tabs) > 1 else file.shown
        try:
            if rows[0][1][:3] == COLUMNS:
                answers += stored_answers(store_rows(rows, shown), shown)
            else:
                answers += _sheet_answers(rows, shown, scale)
        except InputError as error:
            problems.append(str(error))
    return answers, problems


def _plain(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading).split()).casefold()


def _entries(rows: Rows, shown: str, scale: Scale) -> pd.DataFrame:
    """Return each row's cells under our names, wherever the columns and the heading row have moved."""
    required = {"text_a": scale.headings[0], "text_b": scale.headings[1]}
    required |= {"value": ANSWER, "judge": NAME, "code": CODE}
    headings = required | {"natural": NATURAL.question, "kind": KIND}
    for heading_row, heading_cells in rows:
        found = [_plain(cell) for cell in heading_cells]
        if all(_plain(heading) in found for heading in required.values()):
            places = {name: found.index(_plain(h)) for name, h in headings.items() if _plain(h) in found}
            records = {
                number: {name: cells[n] for name, n in places.items() if n < len(cells)}
                for number, cells in rows
            }
            table = pd.DataFrame(records.values(), list(records), list(headings), object).fillna("")
            # Above the headings, a row with a code was sorted there; one without is a title.
            return table[(table.index > heading_row) | (table["code"] != "")].drop(heading_row)
    raise InputError(
        f"{shown} lacks some of the headings {', '.join(required.values())}; "
        "restore them, or remove it if it is not a judge's sheet."
    )


def _sheet_answers(rows: Rows, shown: str, scale: Scale) -> list[Answer]:
    """Return the rows of a sheet that `write_sheet` wrote, in any order and as any program saved it."""
    entries = _entries(rows, shown, scale)
    entries["judge"] = first_spellings(entries["judge"].map(judge_name))
    if len(named := set(entries["judge"]) - {""}) == 1:  # A lone judge types their name once.
        entries["judge"] = named.pop()
    declared = zip(entries["judge"], entries["kind"].map(_plain), strict=True)
    kinds = {judge: kind for judge, kind in declared if kind in KINDS}

    answers = []
    for number, entry in zip(entries.index, entries.to_dict("records"), strict=True):
        if not (entry["value"] or entry["natural"] or entry["code"]):
            continue
        key, *checksums = entry["code"].split("-")
        judge, is_format_1 = entry["judge"], FORMAT not in checksums
        kind = kinds.get(judge, kind_by_name(judge) if is_format_1 else "")
        answer = Answer(shown, number, key, judge, entry["value"], kind, entry["natural"])
        answer.is_format_1 = is_format_1
        is_intact = checksum(key, [entry["text_a"], entry["text_b"]]) in checksums
        if fault := _fault(answer, is_intact, scale):
            answer.counts, answer.problem = False, fault
        elif not is_format_1:
            answer.problem = _omission(answer, entry["kind"], scale)
        answers.append(answer)

    if not any(answer.value or answer.natural for answer in answers):  # Nobody has begun, so none is late.
        for answer in answers:
            answer.problem = ""
    _mark_duplicates(answers, scale)
    return answers


def _fault(answer: Answer, is_intact: bool, scale: Scale) -> str:
    """Return why an answer does not count, or "" if it does."""
    if not answer.value:
        return NO_ANSWER
    if scale.parse(answer.value) is None:
        return off_scale(answer.value, scale)
    if not is_intact:
        return "the text or its code was edited; restore it, or judge the item on the next sheet."
    if not answer.judge:
        return f"no judge is named; fill in {NAME!r}, on every row if there are several judges."
    return ""


def _omission(answer: Answer, declared: str, scale: Scale) -> str:
    """Return what is lacking from an answer that counts, or "" if nothing is."""
    if declared and _plain(declared) not in KINDS:
        return f"{declared[:40]!r} declares nothing; under {KIND!r}, type person or model."
    if scale == ADEQUACY and not answer.natural:
        return f"for naturalness, {NO_ANSWER}"
    if scale == ADEQUACY and not NATURAL.parse(answer.natural):
        return off_scale(answer.natural, NATURAL)
    return ""


def differ(answers: list[Answer], scale: Scale) -> bool:
    """Return whether these answers to one item disagree on either question."""
    values = {scale.parse(answer.value) for answer in answers}
    naturals = {NATURAL.parse(answer.natural) for answer in answers} - {None}
    return len(values) > 1 or len(naturals) > 1


def _mark_duplicates(answers: list[Answer], scale: Scale) -> None:
    copies = defaultdict(list)
    for answer in answers:
        if answer.counts:
            copies[answer.key, answer.judge].append(answer)
    for first, *others in copies.values():
        problem = f"duplicate of row {first.row}; it counts once."
        if differ([first, *others], scale):
            problem = f"conflicting duplicate of row {first.row}; neither counts until they agree."
            for answer in (first, *others):
                answer.counts = False
        for answer in others:
            answer.problem = problem
