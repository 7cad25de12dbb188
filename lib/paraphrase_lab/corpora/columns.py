"""Find a table's headings, and return the wanted columns under our names."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from paraphrase_lab.corpora import tables
from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.skipped import listing, refuse_rows, warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.tables import HEADINGS_WITHIN_ROWS, Rows, cell_text
from paraphrase_lab.errors import InputError

Columns = Mapping[str, str | int | Sequence[str | int]]

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", *JSON_SUFFIXES)


@dataclass(frozen=True)
class Layout:
    """What a reader wants of a table."""

    headings: Mapping[str, str]  # our name → a pattern for the headings that mean it, as `bare` writes them
    required: Collection[str]
    example: str  # of `columns=`, for messages
    several: str = ""  # the name that may stand for several columns


def bare(heading: object) -> str:
    """A heading without its case, width, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(heading)).casefold())


def source_name(source: File | pd.DataFrame) -> str:
    return source.shown if isinstance(source, File) else "The DataFrame"


def read_table(source: File | pd.DataFrame, layout: Layout, columns: Columns | None) -> pd.DataFrame:
    """Text cells indexed by row number. Several texts in a row, or a list of them, repeat that row.

    `attrs` holds the `headings` that each name was read from, and the `unused` ones.
    """
    shown, wanted = source_name(source), _checked(columns, layout)
    can_spill = False
    if isinstance(source, pd.DataFrame):
        sheets = {"": _record_rows(list(enumerate(source.to_dict("records"), 1)))}
    elif source.suffix in JSON_SUFFIXES:
        sheets = {"": _record_rows(_json_records(source))}
    else:
        sheets = tables.read_sheets(source)
        can_spill = not tables.is_workbook(source) and tables.find_separator(decode(source)) != "\t"
    if not any(sheets.values()):
        raise InputError(f"{shown} is empty; give a table with headings and rows.")
    numbered = any(isinstance(column, int) for chosen in wanted.values() for column in chosen)
    for title, rows in sheets.items():
        if numbered:
            rows = [(0, [str(n + 1) for n in range(max(len(cells) for _, cells in rows))]), *rows]
        found = [_places(cells, layout, wanted) for _, cells in rows[:HEADINGS_WITHIN_ROWS]]
        fitting = [n for n, places in enumerate(found) if {*layout.required, *wanted} <= places.keys()]
        if fitting:
            # A title such as "Sentences" fits too, but the real headings fit better and fill more cells.
            start = next((n for n in fitting if sum(map(bool, rows[n][1])) > 1), fitting[0])
            if start and _is_data_above(rows[:start], rows[start][1]):
                continue
            warn_skipped(shown, "sheet", f"other than {title!r}", [name for name in sheets if name != title])
            warn_skipped(shown, "row", "above the headings", [number for number, _ in rows[:start]])
            _require_headed(rows[start][1], rows[start + 1 :], can_spill, shown)
            return _select(rows[start][1], rows[start + 1 :], found[start], layout, shown)
    top = next(iter(sheets.values()))[:HEADINGS_WITHIN_ROWS]
    headings = next((cells for _, cells in top if sum(map(bool, cells)) > 1), top[0][1])
    sought = f"the columns {dict(columns)}" if columns else f"a column for {' and '.join(layout.required)}"
    raise InputError(
        f"{shown}: cannot find {sought} among {listing([repr(cell[:40]) for cell in headings], 20)}; "
        f"name them, as in columns={layout.example}, or number them from 1 if there are no headings."
    )


def fill_down(table: pd.DataFrame, name: str, shown: str) -> pd.Series:
    """People write a name only on its first row. Where they also repeat names, a blank may be an omission."""
    blank = table[name] == ""
    if blank.any() and (blank.iloc[0] or table[name][~blank & ~table.index.duplicated()].duplicated().any()):
        refuse_rows(shown, table[blank], f"the {name} is empty; fill it in or delete the row.")
    return table[name].mask(blank).ffill()


def whole_number(text: str, where: str) -> int:
    """A sentence's number, which a spreadsheet may have written as 4.0 or 4,00."""
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,]0{0,2})?(?:[eE]\+0+)?", unicodedata.normalize("NFKC", text))
    if not match or int(match[1]) == 0:
        raise InputError(f"{where}: {text[:40]!r} is no sentence number; number the sentences from 1.")
    return int(match[1])


def _checked(columns: Columns | None, layout: Layout) -> dict[str, list[Any]]:
    if columns is not None and not isinstance(columns, Mapping):
        raise InputError(f"columns is {columns!r}; give a mapping, as in columns={layout.example}.")
    wanted = {}
    for name, chosen in (columns or {}).items():
        if name not in layout.headings:
            raise InputError(f"columns has the key {name!r}; its keys are {', '.join(layout.headings)}.")
        wanted[name] = list(chosen) if isinstance(chosen, list | tuple) else [chosen]
        if not wanted[name] or (len(wanted[name]) > 1 and name != layout.several):
            raise InputError(f"columns gives {name} {len(wanted[name])} columns; give it one.")
    return wanted


def _places(cells: list[str], layout: Layout, wanted: dict[str, list[Any]]) -> dict[str, list[int]]:
    """Where each of our names would be if these cells were the headings."""
    headings = [bare(cell) for cell in cells]
    places = {}
    for name, chosen in wanted.items():
        found = [
            [n for n, cell in enumerate(cells) if cell == column]
            or [n for n, heading in enumerate(headings) if heading and heading == bare(column)]
            for column in chosen
        ]
        if all(found):
            places[name] = [n for each in found for n in each]
    for name, pattern in layout.headings.items():
        taken = {n for each in places.values() for n in each}
        matches = [
            n for n, heading in enumerate(headings) if n not in taken and re.fullmatch(pattern, heading)
        ]
        if matches and name not in wanted:
            exact = [n for n in matches if headings[n] == bare(name) and name != layout.several]
            places[name] = exact or matches
    return places


def _is_data_above(above: Rows, headings: list[str]) -> bool:
    """Titles are few or narrow. Many full rows mean that a cell of data merely looks like a heading."""
    width = max(3, sum(map(bool, headings)))
    return sum(sum(map(bool, cells)) >= width for _, cells in above) > 2


def _require_headed(headings: list[str], rows: Rows, can_spill: bool, shown: str) -> None:
    """An unquoted separator pushes text into the next column, even where that has an empty heading."""
    width = max(n for n, heading in enumerate(headings, 1) if heading)
    for number, cells in rows:
        if any(cells[len(headings) :]) or (can_spill and any(cells[width : width + 1])):
            raise InputError(
                f"{shown}, row {number}: {len(cells)} cells under {width} headings; "
                "put quotes around text that holds the separator, or give the column a heading."
            )


def _select(
    headings: list[str], rows: Rows, places: dict[str, list[int]], layout: Layout, shown: str
) -> pd.DataFrame:
    for name, found in places.items():
        if len(found) > 1 and name != layout.several:
            rivals = " and ".join(repr(headings[n]) for n in found)
            raise InputError(f"{shown}: {rivals} could each be the {name}; rename one, or use columns=.")
    width = len(headings)
    for _, cells in rows:
        cells.extend([""] * (width - len(cells)))
    warn_skipped(shown, "row", "repeating the headings", [n for n, cells in rows if cells == headings])
    rows = [row for row in rows if row[1] != headings]
    if not rows:
        raise InputError(f"{shown} has headings but no rows; fill it in.")
    table = pd.DataFrame(index=[number for number, _ in rows])
    for name, found in places.items():
        if len(found) == 1:
            table[name] = pd.Series([cells[found[0]] for _, cells in rows], table.index, dtype=object)
        else:
            table[name] = [[text for n in found for text in _listed(cells[n]) if text] for _, cells in rows]
        if name != "text" and list in set(map(type, table[name])):
            raise InputError(f"{shown}: {headings[found[0]]!r} holds lists; give one {name} to a row.")
    if "text" in table:
        table = table.explode("text").fillna("")
    used = {n for found in places.values() for n in found}
    table.attrs["headings"] = {name: [headings[n] for n in found] for name, found in places.items()}
    table.attrs["unused"] = [
        headings[n] or f"column {n + 1}"
        for n in range(width)
        if n not in used and any(cells[n] for _, cells in rows)
    ]
    return table


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | np.ndarray) else [value]


def _json_records(file: File) -> list[tuple[int, Any]]:
    """JSON Lines, or one JSON array of records. A bare list of strings is a record of texts."""
    text = decode(file)
    records = []
    with suppress(json.JSONDecodeError):
        if isinstance(whole := json.loads(text), list) and all(isinstance(r, dict | list) for r in whole):
            records, text = list(enumerate(whole, 1)), ""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [(number, json.loads(line))] if line.strip() else []
        except json.JSONDecodeError as error:
            message = f"{file.shown}, line {number}: not JSON ({error.msg}); write one record on each line."
            raise InputError(message) from error
    for number, record in records:
        if isinstance(record, dict) and record and all(isinstance(value, dict) for value in record.values()):
            raise InputError(
                f"{file.shown}, line {number}: it holds columns, not a record; "
                "write one record on each line, as pandas does with orient='records', lines=True."
            )
    return [(number, record if isinstance(record, dict) else {"text": record}) for number, record in records]


def _record_rows(records: list[tuple[int, Any]]) -> Rows:
    def cell(value: Any) -> Any:
        is_list = isinstance(value, list | tuple | np.ndarray)
        return [cell_text(item) for item in value] if is_list else cell_text(value)

    keys = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(number, [cell(record.get(key)) for key in keys]) for number, record in records]
    return [(0, [str(key) for key in keys]), *rows] if rows else []
