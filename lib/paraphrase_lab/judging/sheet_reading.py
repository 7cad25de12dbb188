"""A filled sheet back into judgements. What cannot be counted is reported by row and left in the file."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.tables import read_rows
from paraphrase_lab.errors import InputError
from paraphrase_lab.judging.scales import ADEQUACY, KINDS, NATURAL, Scale
from paraphrase_lab.judging.sheet_writing import ANSWER, CODE, FORMAT, KIND, NAME, checksum
from paraphrase_lab.judging.store import ALL_COLUMNS, as_table, first_spellings, judge_name, kind_by_name

NO_ANSWER = "no answer; fill it in here or on the next sheet."


@dataclass(frozen=True)
class Sheet:
    judgements: pd.DataFrame  # key, judge, value, kind, natural
    problems: list[str]
    rows: pd.DataFrame  # every item's row: row, key, judge, value, counted, problem, kind, natural
    format: int = 2


def _plain(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading).split()).casefold()


def _entries(path: Path, scale: Scale) -> pd.DataFrame:
    """Each row's texts, answers, name, kind and code, wherever the columns and the heading row have moved."""
    headings = [*scale.headings, ANSWER, NAME, CODE]
    rows = read_rows(path)
    for heading_row, cells in rows:
        found = [_plain(cell) for cell in cells]
        if all(_plain(heading) in found for heading in headings):
            table = pd.DataFrame([row[: len(found)] for _, row in rows], [n for n, _ in rows], found)
            wanted = map(_plain, [*scale.headings, ANSWER, NATURAL.question, NAME, KIND, CODE])
            table = table.loc[:, ~table.columns.duplicated()].astype(object).fillna("")
            table = table.reindex(columns=list(wanted), fill_value="")
            table.columns = ["a", "b", "typed", "said", "name", "declared", "code"]
            # Above the headings, a row with a code was sorted there; one without is a title.
            return table[(table.index > heading_row) | (table["code"] != "")].drop(heading_row)
    raise InputError(
        f"{path.name}: its first worksheet lacks some of the headings {', '.join(headings)}; "
        "restore them, or remove the file if it is not a judge's sheet."
    )


def off_scale(typed: str, scale: Scale) -> str:
    return f"{typed[:40]!r} is not on the scale; use one of {', '.join(scale.values)}."


def read_sheet(path: str | Path, scale: Scale) -> Sheet:
    """Read a sheet that `write_sheet` wrote, as xlsx, CSV or TSV and in any row order."""
    path = Path(path)
    entries = _entries(path, scale)
    names = first_spellings(entries["name"].map(judge_name))
    entries["name"] = names.replace("", max(names)) if len(set(names) - {""}) == 1 else names
    kinds = {row.name: kind for row in entries.itertuples() if (kind := _plain(str(row.declared))) in KINDS}
    rows, has_format_1 = [], False
    for number, *texts, typed, said, judge, declared, code in entries.itertuples():
        if not (typed or said or code):
            continue
        key, *checksums = code.split("-")
        value, natural, fault = scale.parse(typed), NATURAL.parse(said), ""
        if not typed:
            fault = NO_ANSWER
        elif value is None:
            fault = off_scale(typed, scale)
        elif checksum(key, texts) not in checksums:
            fault = "the text or its code was edited; restore it, or judge the item on the next sheet."
        elif not judge:
            fault = f"no judge is named; fill in {NAME!r}, on every row if there are several judges."
        note, kind = fault, ""  # After a mere note, the value still counts.
        if FORMAT not in checksums:
            kind, has_format_1 = kind_by_name(judge), True
        elif declared and _plain(declared) not in KINDS:
            note = fault or f"{declared[:40]!r} declares nothing; under {KIND!r}, type person or model."
        elif scale == ADEQUACY and not natural:
            note = fault or (off_scale(said, NATURAL) if said else f"for naturalness, {NO_ANSWER}")
        rows.append(
            [number, key, judge, value or typed, kinds.get(judge, kind), natural or said, fault, note]
        )

    table = pd.DataFrame(rows, columns=["row", *ALL_COLUMNS, "fault", "note"])
    begun = table[["value", "natural"]].ne("").to_numpy().any()  # until then, blanks are no problem
    notes = {row.row: row.note for row in table.itertuples() if row.note and begun}
    counted = table[table["fault"] == ""]
    for _, copies in counted[counted.duplicated(["key", "judge"], keep=False)].groupby(["key", "judge"]):
        note = f"duplicate of row {copies['row'].iloc[0]}; it counts once."
        if copies["value"].nunique() > 1 or set(copies["natural"]) >= set(NATURAL.values):
            answers = ", ".join(
                f"{c.value} {c.natural}".strip() + f" in row {c.row}" for c in copies.itertuples()
            )
            note = f"conflicting duplicates ({answers}); none counts until they agree."
            counted = counted.drop(copies.index)
        notes |= dict.fromkeys(copies["row"].iloc[1:], note)
    lines = {number: f"{path.name}, row {number}: {note}" for number, note in sorted(notes.items())}
    table = table.assign(
        counted=table.index.isin(counted.index), problem=[lines.get(n, "") for n in table["row"]]
    )
    table["natural"] = table["natural"].where(table["natural"].isin(NATURAL.values), "")
    judgements = as_table(table.loc[counted.index, ALL_COLUMNS].to_numpy().tolist())
    layout = ["row", "key", "judge", "value", "counted", "problem", "kind", "natural"]
    return Sheet(judgements, list(lines.values()), table[layout], 1 if has_format_1 else 2)
