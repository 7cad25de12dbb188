"""The rows of a CSV, TSV or xlsx file, as text. `NA`, `null` and `007` stay what they are."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.skipped import warn_skipped
from paraphrase_lab.corpora.sources import File, list_files, only_file, require_unpackable, unpacking
from paraphrase_lab.errors import InputError

Rows = list[tuple[int, list[str]]]

SEPARATORS = "\t;,|"  # in order of preference: the earlier are rarer inside sentences


def read_rows(path: str | Path) -> Rows:
    """The non-empty rows, each with the number that a spreadsheet shows. Cells are stripped.

    A text file's rows keep the length they were written with. A workbook gives its first sheet with any text.
    """
    sheets = read_sheets(only_file(list_files(path), str(path)))
    warn_skipped(str(path), "sheet", "after the first", list(sheets)[1:])
    return next(iter(sheets.values()), [])


def read_sheets(file: File) -> dict[str, Rows]:
    """A text file is one nameless sheet."""
    sheets = _workbook_sheets(file) if is_workbook(file) else {"": _delimited_rows(decode(file), file.shown)}
    return {name: rows for name, rows in sheets.items() if rows}


def is_workbook(file: File) -> bool:
    return file.data.startswith(b"PK\x03\x04")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def _delimited_rows(text: str, shown: str) -> Rows:
    csv.field_size_limit(2**31 - 1)  # a cell may be a whole document
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel obeys this line and hides it
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda separator: _regularity(text[:100_000], separator))
    records: list[list[str]] = []
    try:
        for record in csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True):
            records.append(record)
        # Many TSV files do not quote, so a quotation mark at a cell's start may be just that.
        unquoted = separator == "\t" and any("\n" in c and "\t" in c for cells in records for c in cells)
    except csv.Error as error:
        if separator != "\t":
            raise InputError(
                f"{shown}, row {len(records) + 1}: a quotation mark is not closed at the end of its cell; "
                'put the whole cell in quotes and double those inside it ("").'
            ) from error
        unquoted = True
    if unquoted:
        records = [line.split("\t") for line in text.split("\n")]
    stripped = ([cell.strip() for cell in record] for record in records)
    return [(number, cells) for number, cells in enumerate(stripped, 1) if any(cells)]


def _regularity(text: str, separator: str) -> int:
    """The rows that this separator divides, plus those that it divides in the commonest way."""
    records = islice(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 200)
    widths = Counter(len(record) for record in records if len(record) > 1)
    return widths.total() + max(widths.values(), default=0)


def _workbook_sheets(file: File) -> dict[str, Rows]:
    with unpacking(file.shown), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        require_unpackable(file.shown, sum(member.file_size for member in archive.infolist()))
        parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        merged = any(b"mergeCell " in archive.read(name) for name in parts)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles that it drops
            # The read-only mode is faster, but does not see merged cells.
            book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=not merged, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _sheet_rows(sheet, merged) for sheet in visible}
    except (KeyError, ValueError, OSError, SyntaxError) as error:
        raise InputError(f"{file.shown} is not a readable workbook; save it as xlsx or CSV.") from error


def _sheet_rows(sheet: Any, merged: bool) -> Rows:
    if not merged:
        sheet.reset_dimensions()  # some programs record too small a size
    grid = [[cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
    for span in sheet.merged_cells.ranges if merged else []:
        for row in grid[span.min_row : span.max_row]:
            row[span.min_col - 1] = grid[span.min_row - 1][span.min_col - 1]
    width = max(map(len, grid), default=0)
    return [(number, row + [""] * (width - len(row))) for number, row in enumerate(grid, 1) if any(row)]
