"""A filled sheet back into judgements. What cannot be counted is reported by row and left in the file."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.tables import read_rows
from paraphrase_lab.errors import InputError
from paraphrase_lab.judging.scales import Scale
from paraphrase_lab.judging.sheet_writing import ANSWER, CODE, NAME, checksum
from paraphrase_lab.judging.store import COLUMNS, as_table, judge_name

NO_ANSWER = "no answer; fill it in here or on the next sheet."


@dataclass(frozen=True)
class Sheet:
    judgements: pd.DataFrame  # key, judge, value
    problems: list[str]
    rows: pd.DataFrame  # every item's row: row, key, judge, value, counted, problem


def _plain(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading).split()).casefold()


def _entries(path: Path, scale: Scale) -> list[tuple[int, list[str]]]:
    """Each row's two texts, answer, name and code, wherever the columns and the heading row have moved."""
    headings = [*scale.headings, ANSWER, NAME, CODE]
    rows = read_rows(path)
    for heading_row, cells in rows:
        found = [_plain(cell) for cell in cells]
        if all(_plain(heading) in found for heading in headings):
            columns = [found.index(_plain(heading)) for heading in headings]
            entries = [(n, [row[i].strip() if i < len(row) else "" for i in columns]) for n, row in rows]
            # Above the headings, a row with a code was sorted there; one without is a title.
            return [(n, entry) for n, entry in entries if n > heading_row or (n < heading_row and entry[-1])]
    raise InputError(
        f"{path.name}: its first worksheet lacks some of the headings {', '.join(headings)}; "
        "restore them, or remove the file if it is not a judge's sheet."
    )


def off_scale(typed: str, scale: Scale) -> str:
    return f"{typed!r} is not on the scale; use one of {', '.join(scale.values)}."


def read_sheet(path: str | Path, scale: Scale) -> Sheet:
    """Read a sheet that `write_sheet` wrote, as xlsx, CSV or TSV and in any row order."""
    path = Path(path)
    entries = _entries(path, scale)
    names = {judge_name(name) for _, (*_, name, _) in entries if name}
    only_name = names.pop() if len(names) == 1 else ""
    rows = []
    for number, (*texts, typed, name, code) in entries:
        if not (typed or code):
            continue
        key, *checksums = code.split("-")
        judge, value, fault = judge_name(name) or only_name, scale.parse(typed), ""
        if not typed:
            fault = NO_ANSWER
        elif value is None:
            fault = off_scale(typed, scale)
        elif checksum(key, texts) not in checksums:
            fault = "the text or its code was edited; restore it, or judge the item on the next sheet."
        elif not judge:
            fault = f"no judge is named; fill in {NAME!r}, on every row if there are several judges."
        rows.append([number, key, judge, value or typed, fault])

    table = pd.DataFrame(rows, columns=["row", "key", "judge", "value", "fault"])
    begun = (table["value"] != "").any()  # until then, blanks are no problem
    notes = {row.row: row.fault for row in table.itertuples() if row.fault and begun}
    counted = table[table["fault"] == ""]
    for _, copies in counted[counted.duplicated(["key", "judge"], keep=False)].groupby(["key", "judge"]):
        note = f"duplicate of row {copies['row'].iloc[0]}; it counts once."
        if copies["value"].nunique() > 1:
            answers = ", ".join(f"{copy.value} in row {copy.row}" for copy in copies.itertuples())
            note = f"conflicting duplicates ({answers}); none counts until they agree."
            counted = counted.drop(copies.index)
        notes |= dict.fromkeys(copies["row"].iloc[1:], note)
    lines = {number: f"{path.name}, row {number}: {note}" for number, note in sorted(notes.items())}
    table = table.assign(
        counted=table.index.isin(counted.index), problem=[lines.get(n, "") for n in table["row"]]
    )
    judgements = as_table(counted[COLUMNS].to_numpy().tolist())
    return Sheet(judgements, list(lines.values()), table.drop(columns="fault"))
