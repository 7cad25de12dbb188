"""The cells of a workbook. calamine reads the values, after one pass for what it cannot report."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.sources import File, require_unpackable, unpacking
from paraphrase_lab.errors import InputError

Place = tuple[int, int]  # row and column, from 0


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
        failed = _inspect(file) if file.data.startswith(b"PK") else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return {name: _grid(book.get_sheet_by_name(name), failed.get(name, {})) for name in visible}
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
        if "content.xml" in names and b"<text:ruby-text" in archive.read("content.xml"):
            raise InputError(f"{file.shown} has furigana, which ods mixes into the text; save it as xlsx.")
        if "xl/workbook.xml" in names:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            recalculates = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
            for title, part in _visible_sheets(archive, book):
                with archive.open(part) as stream:
                    failed[title] = _inspect_sheet(stream, recalculates, f"{file.shown}, sheet {title!r}")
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


def _inspect_sheet(stream: IO[bytes], recalculates: bool, shown: str) -> dict[Place, Failed]:
    failed: dict[Place, Failed] = {}
    filled, height, width, farthest = 0, 0, 0, ""
    for (row, column), cell in _filled_cells(stream):
        filled += 1
        if row >= height or column >= width:
            height, width = max(height, row + 1), max(width, column + 1)
            if (height * width > limits.MAX_EMPTY_CELLS + filled) and not farthest:
                farthest = cell.get("r", f"row {row + 1}")
        if cell.get("t") == "e":
            failed[row, column] = Failed()
        elif cell[0].tag.endswith("}f"):
            value = cell.findtext("{*}v")
            is_empty_text = value == "" and cell.get("t") == "str"
            # Some programs save 0 for every formula, and ask the spreadsheet to calculate on opening.
            if (not value and not is_empty_text) or (value == "0" and recalculates):
                failed[row, column] = Uncalculated()
    empty = height * width - filled
    if empty > limits.MAX_EMPTY_CELLS:  # calamine would build them all.
        what = f"{shown}: cell {farthest or 'in the last row'} stretches the table over {empty:,} empty cells"
        raise limits.over_limit(what, "MAX_EMPTY_CELLS", "delete it")
    return failed


def _filled_cells(stream: IO[bytes]) -> Iterator[tuple[Place, ElementTree.Element]]:
    """Yield the cells that hold something. A row or cell with no address follows the one before it."""
    row = -1
    for _, element in ElementTree.iterparse(stream):
        if not element.tag.endswith("}row"):
            continue
        row = int(element.attrib["r"]) - 1 if element.get("r", "").isdecimal() else row + 1
        column = -1
        for cell in element:
            column += 1
            if address := re.fullmatch(r"([A-Za-z]+)(\d+)", cell.get("r", "")):
                row, column = int(address[2]) - 1, _column_number(address[1].upper()) - 1
            if len(cell):
                yield (row, column), cell
        element.clear()


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
