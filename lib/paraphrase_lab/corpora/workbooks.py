"""The cells of a workbook. calamine reads the values, after one pass for what it cannot report."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import IO, Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.sources import File, require_unpackable, unpacking
from paraphrase_lab.errors import InputError

Place = tuple[int, int]  # row and column, from 0

ADDRESS = re.compile(r"([A-Za-z]+)(\d+)")
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# The two records in which xls stores an error, from a formula or as a constant. Each starts with its place.
XLS_ERROR = re.compile(rb"(?s)\x06\0..(..)(..)..\x02.{5}\xff\xff|\x05\x02\x08\0(..)(..)...\x01")


class Failed(str):
    """A cell whose formula gave no value. It reads as empty, but nobody meant it to be."""


class Uncalculated(Failed):
    """A formula that a program wrote, and that no spreadsheet has calculated yet."""


def is_workbook(file: File) -> bool:
    return file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # xlsx or ods; xls


def read_workbook(file: File) -> dict[str, list[list[Any]]]:
    """Return the grid of each visible sheet. A cell that is merged downwards fills all its rows."""
    file.refuse_other_formats()
    try:
        is_xls = not file.data.startswith(b"PK")
        failed = {} if is_xls else _inspect(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name) for name in visible}
        if is_xls:
            failed = {name: _xls_errors(file.data, sheet) for name, sheet in sheets.items()}
        return {name: _grid(sheet, failed.get(name, {})) for name, sheet in sheets.items()}
    except OverflowError as error:
        raise InputError(
            f"{file.shown} has a number too large for its cell's date or time format; format it as text."
        ) from error
    except (CalamineError, ElementTree.ParseError, KeyError) as error:
        raise InputError(
            f"{file.shown} is not a readable workbook; save it as xlsx or CSV, with no password."
        ) from error


def _grid(sheet: CalamineSheet, failed: dict[Place, Failed]) -> list[list[Any]]:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (row, column), mark in failed.items():
        grid.extend([] for _ in range(len(grid), row + 1))
        grid[row].extend("" for _ in range(len(grid[row]), column + 1))
        grid[row][column] = mark
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for cells in grid[top + 1 : bottom + 1]:
            cells[left : left + 1] = grid[top][left : left + 1]
    return grid


def _inspect(file: File) -> dict[str, dict[Place, Failed]]:
    """Return each sheet's failed formulas, which calamine gives as blanks. Refuse what it would misread."""
    failed = {}
    with unpacking(file.shown), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        require_unpackable(file.shown, sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "content.xml" in names:
            content = ElementTree.fromstring(archive.read("content.xml"))
            if content.find(".//{*}ruby-text") is not None:
                raise InputError(
                    f"{file.shown} has furigana, which ods mixes into the text; save it as xlsx."
                )
            for table in content.iter(f"{ODS_TABLE}table"):
                title = table.get(f"{ODS_TABLE}name", "")
                failed[title] = _inspect_sheet(_ods_cells(table), f"{file.shown}, sheet {title!r}")
        if "xl/workbook.xml" in names:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            recalculates = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
            for title, part in _visible_sheets(archive, book):
                with archive.open(part) as stream:
                    failed[title] = _inspect_sheet(
                        _xlsx_cells(stream, recalculates), f"{file.shown}, sheet {title!r}"
                    )
    return failed


def _visible_sheets(archive: zipfile.ZipFile, book: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """Yield each visible sheet's title, and the member of the archive that holds it."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    members = {name.lower(): name for name in archive.namelist()}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        attributes = {name.rpartition("}")[2]: value for name, value in sheet.items()}
        if attributes.get("state", "visible") == "visible":
            part = posixpath.normpath(posixpath.join("/xl", targets[attributes["id"]]))
            yield attributes["name"], members[part.lstrip("/").lower()]


def _inspect_sheet(cells: Iterator[tuple[Place, Failed | None]], shown: str) -> dict[Place, Failed]:
    """Return a sheet's failed formulas. Refuse a stray cell, for which calamine would build a vast grid."""
    failed = {}
    filled, height, width = 0, 0, 0
    stray, largest_step = (0, 0), 0
    for (row, column), mark in cells:
        filled += 1
        if mark is not None:
            failed[row, column] = mark
        if row >= height or column >= width:
            before = height * width
            height, width = max(height, row + 1), max(width, column + 1)
            if height * width - before > largest_step:
                stray, largest_step = (row, column), height * width - before
    empty = height * width - filled
    if empty > limits.MAX_EMPTY_CELLS:
        address = f"{_column_letters(stray[1])}{stray[0] + 1}"
        what = f"{shown}: cell {address} stretches the table over {empty:,} empty cells"
        raise limits.over_limit(what, "MAX_EMPTY_CELLS", "delete it")
    return failed


def _xlsx_cells(stream: IO[bytes], recalculates: bool) -> Iterator[tuple[Place, Failed | None]]:
    """Yield the cells that hold something. A row or cell with no address follows the one before it."""
    row = -1
    for _, element in ElementTree.iterparse(stream):
        if not element.tag.endswith("}row"):
            continue
        row = int(element.attrib["r"]) - 1 if element.get("r", "").isdecimal() else row + 1
        column = -1
        for cell in element:
            column += 1
            if address := ADDRESS.fullmatch(cell.get("r", "")):
                row, column = int(address[2]) - 1, _column_index(address[1])
            if len(cell):
                yield (row, column), _xlsx_failure(cell, recalculates)
        element.clear()


def _xlsx_failure(cell: ElementTree.Element, recalculates: bool) -> Failed | None:
    if cell.get("t") == "e":
        return Failed()
    if not cell[0].tag.endswith("}f"):
        return None
    value = cell.findtext("{*}v")
    is_empty_text = value == "" and cell.get("t") == "str"
    # Some programs save 0 for every formula, and ask the spreadsheet to calculate on opening.
    is_placeholder = value == "0" and recalculates
    return Uncalculated() if is_placeholder or not (value or is_empty_text) else None


def _ods_cells(table: ElementTree.Element) -> Iterator[tuple[Place, Failed | None]]:
    """Yield the cells that hold something. Of a run of equal cells, yield the first and the last."""

    def repeats(element: ElementTree.Element, kind: str) -> int:
        count = element.get(f"{ODS_TABLE}number-{kind}-repeated", "")
        return int(count) if count.isdecimal() else 1

    top = 0
    for row in table.iter(f"{ODS_TABLE}table-row"):
        left, bottom = 0, top + repeats(row, "rows")
        for cell in row:
            right = left + repeats(cell, "columns")
            types = [value for name, value in cell.items() if name.endswith("}value-type")]
            mark = Failed() if "error" in types else None
            if cell.get(f"{ODS_TABLE}formula") and not types and not len(cell):
                mark = Uncalculated()
            if types or mark is not None:
                yield from ((place, mark) for place in {(top, left), (bottom - 1, right - 1)})
            left = right
        top = bottom


def _xls_errors(data: bytes, sheet: CalamineSheet) -> dict[Place, Failed]:
    """Return the sheet's blank cells at whose place the workbook stores an error."""
    grid = sheet.to_python(skip_empty_area=False)
    failed = {}
    for match in XLS_ERROR.finditer(data):
        row, column = (int.from_bytes(part, "little") for part in match.groups() if part)
        if row < len(grid) and grid[row][column : column + 1] == [""]:
            failed[row, column] = Failed()
    return failed


@cache
def _column_index(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _column_letters(index: int) -> str:
    earlier, last = divmod(index, 26)
    return (_column_letters(earlier - 1) if earlier else "") + chr(ord("A") + last)
