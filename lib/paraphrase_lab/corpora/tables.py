"""The rows of a CSV file, a TSV file or a workbook, as text. `NA`, `null` and `007` stay what they are."""

import csv
import datetime
import io
import re
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.skipped import warn_skipped
from paraphrase_lab.corpora.sources import File, list_files, only_file, require_unpackable, unpacking
from paraphrase_lab.errors import InputError

Rows = list[tuple[int, list[str]]]

SEPARATORS = "\t;,|"  # in order of preference: the earlier are rarer inside sentences
HEADINGS_WITHIN_ROWS = 30
DECLARED_SEPARATOR = re.compile(r'\A"?sep=(.)"?\n')  # Excel obeys this line and hides it
FAILED_FORMULAS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}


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
    return file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # xlsx or ods; xls


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        text = value.replace("_x000D_", "\r").replace("\r\n", "\n").strip()
        return "" if text in FAILED_FORMULAS else text
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def find_separator(text: str) -> str:
    """From the heading line: the first that shares a separator with the next, and is no title in prose."""
    if declared := DECLARED_SEPARATOR.match(text):
        return declared[1]
    unquoted = re.sub(r'"[^"]*"', "x", text[:100_000])
    lines = [line[:1000] for line in unquoted.split("\n") if line.strip()][:HEADINGS_WITHIN_ROWS]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    for line, following in pairwise([*lines, SEPARATORS]):
        shared = "".join(mark for mark in SEPARATORS if mark in line and mark in following)
        if shared and not (shared == "," and ", " in line and re.search(r"\w \w+ \w", line)):
            with suppress(csv.Error):
                return sniffer.sniff(line, shared).delimiter
    return ","


def _delimited_rows(text: str, shown: str) -> Rows:
    csv.field_size_limit(2**31 - 1)  # a cell may be a whole document
    separator, text = find_separator(text), DECLARED_SEPARATOR.sub("", text)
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
    stripped = ([cell_text(cell) for cell in record] for record in records)
    return [(number, cells) for number, cells in enumerate(stripped, 1) if any(cells)]


def _workbook_sheets(file: File) -> dict[str, Rows]:
    if file.data.startswith(b"PK"):
        with unpacking(file.shown), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            require_unpackable(file.shown, sum(member.file_size for member in archive.infolist()))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return {name: _sheet_rows(book.get_sheet_by_name(name)) for name in visible}
    except CalamineError as error:
        raise InputError(
            f"{file.shown} is not a readable workbook; save it as xlsx or CSV, with no password."
        ) from error


def _sheet_rows(sheet: CalamineSheet) -> Rows:
    grid = [[cell_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return [(number, row) for number, row in enumerate(grid, 1) if any(row)]
