"""Find a table's headings, and return the wanted columns under our names."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from paraphrase_lab.corpora import tables
from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.skipped import listing, refuse_rows, warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.tables import HEADINGS_WITHIN_ROWS, Rows, cell_text
from paraphrase_lab.corpora.workbooks import Failed, Uncalculated, is_workbook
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
    least: int = 0  # how many of our names a row must have to be the headings
    fallbacks: Mapping[str, str] = field(default_factory=dict)  # patterns to try where `headings` finds none


def bare(heading: object) -> str:
    """Return a heading without its case, width, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(heading)).casefold())


def as_flag(cell: object) -> bool | None:
    """Return what a cell such as 1, no or TRUE says, or None for any other. An empty cell says no."""
    word = str(cell).casefold()
    if word in ("1", "1.0", "true", "yes", "y", "x", "○", "〇"):
        return True
    return False if word in ("0", "0.0", "false", "no", "n", "×", "") else None


def source_name(source: File | pd.DataFrame) -> str:
    """Return what messages call a source."""
    return source.shown if isinstance(source, File) else "The DataFrame"


def read_table(source: File | pd.DataFrame, layout: Layout, columns: Columns | None) -> pd.DataFrame:
    """Return the rows of `read_tables` as one table, with the `attrs` of its first sheet."""
    tables = list(read_tables(source, layout, columns).values())
    if len(tables) == 1:
        return tables[0]
    joined = pd.concat(tables).fillna("")
    joined.attrs = tables[0].attrs
    return joined


def read_tables(
    source: File | pd.DataFrame, layout: Layout, columns: Columns | None
) -> dict[str, pd.DataFrame]:
    """Return a table of text for each sheet that has the layout's headings, by the sheet's title.

    The index is the row's number, with the sheet's title if there are several. A row with several texts is
    repeated for each. `attrs` holds the `headings` that each name was read from, the `unused` ones, and
    those of them that are `flags`: all yes or no, as 1 and 0 are, and some no.
    """
    shown, wanted = source_name(source), _checked(columns, layout)
    sheets = _read_sheets(source)
    if not any(sheets.values()):
        raise InputError(f"{shown} is empty; give a table with headings and rows.")
    numbered = any(isinstance(column, int) for chosen in wanted.values() for column in chosen)
    if numbered:
        sheets = {title: _with_numbers_as_headings(rows) for title, rows in sheets.items()}
    starts = _heading_rows(sheets, layout, wanted)
    if not starts:
        raise _no_headings(next(iter(sheets.values())), layout, wanted, shown)
    if numbered and len(starts) > 1:
        raise InputError(f"{shown} has several sheets and no headings to tell them by; give them headings.")
    warn_skipped(shown, "sheet", "without the headings", [title for title in sheets if title not in starts])

    found = {}
    for title, start in starts.items():
        rows = sheets[title]
        where = shown if len(starts) == 1 else f"{shown}, sheet {title!r}"
        headings, body = rows[start][1], rows[start + 1 :]
        warn_skipped(where, "row", "above the headings", [number for number, _ in rows[:start]])
        _require_headed(headings, body, _can_spill(source), where)
        table = _select(headings, body, _places(headings, layout, wanted), layout, where)
        if len(starts) > 1:
            table.index = pd.Index([f"{number} of sheet {title!r}" for number in table.index])
        found[title] = table
    return found


def fill_down(table: pd.DataFrame, name: str, shown: str) -> pd.Series:
    """Return a column of names with each blank filled from above, since people write a name only once.

    A blank is refused where it may be an omission: in a sheet's first row, or if names are also repeated.
    """
    blank = table[name] == ""
    failed = table[[isinstance(cell, Failed) for cell in table[name]]]
    refuse_rows(shown, failed, f"the {name} is a failed formula, such as #N/A; correct it or delete the row.")
    starts_sheet = ~pd.Index([str(row).partition(" of sheet ")[2] for row in table.index]).duplicated()
    if blank.any() and (
        blank[starts_sheet].any() or table[name][~blank & ~table.index.duplicated()].duplicated().any()
    ):
        refuse_rows(shown, table[blank], f"the {name} is empty; fill it in or delete the row.")
    return table[name].mask(blank).ffill()


def whole_number(text: str, where: str) -> int:
    """Return a sentence's number, which a spreadsheet may have written as 4.0 or 4,00."""
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,]0{0,2})?(?:[eE]\+0+)?", unicodedata.normalize("NFKC", text))
    if not match or int(match[1]) == 0:
        raise InputError(f"{where}: {text[:40]!r} is no sentence number; number the sentences from 1.")
    return int(match[1])


def _read_sheets(source: File | pd.DataFrame) -> dict[str, Rows]:
    if isinstance(source, pd.DataFrame):
        return {"": _record_rows(list(enumerate(source.to_dict("records"), 1)))}
    if source.suffix in JSON_SUFFIXES:
        return {"": _record_rows(_json_records(source))}
    return tables.read_sheets(source)


def _can_spill(source: File | pd.DataFrame) -> bool:
    """Return whether the cells are separated by a mark that sentences hold too."""
    if isinstance(source, pd.DataFrame) or source.suffix in JSON_SUFFIXES or is_workbook(source):
        return False
    return tables.find_separator(decode(source)) != "\t"


def _with_numbers_as_headings(rows: Rows) -> Rows:
    width = max(len(cells) for _, cells in rows)
    return [(0, [str(number) for number in range(1, width + 1)]), *rows]


def _heading_rows(sheets: dict[str, Rows], layout: Layout, wanted: dict[str, list[Any]]) -> dict[str, int]:
    """Return, for each sheet that holds data, which of its rows has the headings."""
    starts, known = {}, {}
    for title, rows in sheets.items():
        found = [_places(cells, layout, wanted) for _, cells in rows[:HEADINGS_WITHIN_ROWS]]
        fitting = [n for n, places in enumerate(found) if {*layout.required, *wanted} <= places.keys()]
        fitting = [n for n in fitting if len(found[n]) >= layout.least]
        if not fitting:
            continue
        # A title such as "Sentences" fits too, but the real headings fill more cells.
        start = next((n for n in fitting if _filled(rows[n][1]) > 1), fitting[0])
        if not _is_data_above(rows[:start], rows[start][1]):
            starts[title] = start
            known[title] = sum(map(len, found[start].values()))
    # A sheet of notes may have one such word, and a spare sheet the headings alone.
    full = {
        title: start for title, start in starts.items() if known[title] > 1 and sheets[title][start + 1 :]
    }
    return full or starts


def _no_headings(rows: Rows, layout: Layout, wanted: dict[str, list[Any]], shown: str) -> InputError:
    """Return the error that names what the likeliest row of headings lacks."""
    top = [cells for _, cells in rows[:HEADINGS_WITHIN_ROWS]]
    headings = max(top, key=lambda cells: (len(_places(cells, layout, wanted)), _filled(cells) > 1))
    present = _places(headings, layout, wanted)
    missing = [name for name in dict.fromkeys([*layout.required, *wanted]) if name not in present]
    sought = [f"{name} {wanted[name]}" if name in wanted else name for name in missing or layout.required]
    what = f"a column for {' and '.join(sought)}" if sought else "the headings"
    return InputError(
        f"{shown}: cannot find {what} among "
        f"{listing([repr(cell[:40]) for cell in headings], 20)}; "
        f"name them, as in columns={layout.example}, or number them from 1 if there are no headings."
    )


def _filled(cells: list[str]) -> int:
    return len([cell for cell in cells if cell])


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
    """Return where each of our names would be if these cells were the headings."""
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
    for name, pattern in [*layout.headings.items(), *layout.fallbacks.items()]:
        taken = {n for each in places.values() for n in each}
        matches = [
            n for n, heading in enumerate(headings) if n not in taken and re.fullmatch(pattern, heading)
        ]
        if matches and name not in wanted and name not in places:
            exact = [n for n in matches if headings[n] == bare(name) and name != layout.several]
            places[name] = exact or matches
    return places


def _is_data_above(above: Rows, headings: list[str]) -> bool:
    """Return whether many full rows stand above, so that a cell of data merely looks like a heading."""
    width = max(3, _filled(headings))
    return len([cells for _, cells in above if _filled(cells) >= width]) > 2


def _require_headed(headings: list[str], rows: Rows, can_spill: bool, shown: str) -> None:
    """Refuse text beyond the last heading, where an unquoted separator may have pushed it."""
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
    used = {n for found in places.values() for n in found}
    for number, cells in rows:
        cells.extend([""] * (width - len(cells)))
        if any(isinstance(cells[n], Uncalculated) for n in used):
            raise InputError(
                f"{shown}, row {number}: a formula has no saved value; open the workbook and save it again."
            )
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
    unused = {headings[n] or f"column {n + 1}": n for n in range(width) if n not in used}
    unused = {heading: n for heading, n in unused.items() if any(cells[n] for _, cells in rows)}
    table.attrs["headings"] = {name: [headings[n] for n in found] for name, found in places.items()}
    table.attrs["unused"] = list(unused)
    values = {
        heading: {cells[n] for _, cells in rows if cells[n] and isinstance(cells[n], str)}
        for heading, n in unused.items()
    }
    table.attrs["flags"] = [
        heading
        for heading in unused
        if {as_flag(value) for value in values[heading]} in ({False}, {True, False})
    ]
    return table


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | np.ndarray) else [value]


def _json_records(file: File) -> list[tuple[int, Any]]:
    """Return the numbered records of JSON Lines or a JSON array. A bare list is a record of texts."""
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
