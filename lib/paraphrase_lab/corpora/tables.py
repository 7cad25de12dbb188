"""The rows of a CSV file, a TSV file or a workbook, as text. `NA`, `null` and `007` stay what they are."""

import csv
import datetime
import io
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

import pandas as pd

from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.workbooks import Failed, Uncalculated, is_workbook, read_workbook
from paraphrase_lab.errors import InputError

Rows = list[tuple[int, list[str]]]

SEPARATORS = "\t;,|"  # in order of preference: the earlier are rarer inside sentences
HEADINGS_WITHIN_ROWS = 30
DECLARED_SEPARATOR = re.compile(r'\A"?sep=(.)"?\n')  # Excel obeys this line and hides it
CODE_FENCE = re.compile(r"```\w*\s*")  # around a table that was copied from Markdown
FAILED_FORMULAS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
GUARDED_FORMULA = re.compile(
    r"\A'(?=[=+\-@\t\r\n])"
)  # Our CSV files have this apostrophe, so Excel runs no text.


def read_sheets(file: File) -> dict[str, Rows]:
    """Return the non-empty rows of each visible sheet that has any. A text file is one nameless sheet.

    Each row has the number that a spreadsheet shows, and its cells as stripped text.
    """
    grids = read_workbook(file) if is_workbook(file) else {"": _delimited_cells(decode(file), file.shown)}
    sheets = {}
    for title, grid in grids.items():
        texts = ([cell_text(value) for value in row] for row in grid)
        rows = [(number, cells) for number, cells in enumerate(texts, 1) if _holds_anything(cells)]
        if rows:
            sheets[title] = rows
    return sheets


def cell_text(value: Any) -> str:
    """Return a cell's value as stripped text. A failed formula gives an empty text of the class `Failed`."""
    if isinstance(value, Failed):
        return value
    if isinstance(value, str):
        text = value.replace("_x000D_", "\r").replace("\r\n", "\n").strip()
        return Failed() if text in FAILED_FORMULAS else text
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def find_separator(text: str) -> str:
    """Return the separator of the heading line: the first that shares one with the next and is not prose."""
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


def _holds_anything(cells: list[str]) -> bool:
    return any(cells) or any(isinstance(cell, Uncalculated) for cell in cells)


def _delimited_cells(text: str, shown: str) -> list[list[str]]:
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
    records = [[] if len(record) == 1 and CODE_FENCE.fullmatch(record[0]) else record for record in records]
    return [[GUARDED_FORMULA.sub("", cell) for cell in record] for record in records]
