"""The blind sheet. All but the items sits in the heading row, so sorting cannot disturb it."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import atomic
from paraphrase_lab.judging.scales import ADEQUACY, KINDS, NATURAL, Scale
from paraphrase_lab.judging.store import oriented_pairs
from paraphrase_lab.text.digest import pair_digest

ANSWER = "Answer"
NAME = "Your name (once)"
KIND = "Person or model? (once)"
CODE = "Code"
FORMAT = "v2"  # It ends each code, so that deleting a column cannot make a sheet pass for format 1.
TEXT_WIDTH = 44
LINE_HEIGHT = 15
TALLEST_ROW = 409
LONGEST_CELL = 32767
ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # A workbook reads _x0020_ as a space, unless its _ is escaped.
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()


def blind_items(items: pd.DataFrame, scale: Scale, seed: int = 0) -> list[tuple[str, str, str]]:
    """Return the key and texts of each distinct item, in an order that only the seed and the keys decide."""
    distinct = {pair_digest(*pair): pair for pair in sorted(oriented_pairs(items, scale))}
    return [(key, *distinct[key]) for key in sorted(distinct, key=lambda key: _digest(f"{seed} {key}"))]


def checksum(key: str, texts: Sequence[str]) -> str:
    """Return a checksum that shows an edit. It covers only the characters that a save in CP932 keeps."""
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    kept = ["".join(c for c in text if c.isalnum() or c in ".,!。、！？") for text in texts]
    return _digest([key, *(text.encode("cp932", "ignore") for text in kept)])[:4]


def _code(key: str, texts: Sequence[str]) -> str:
    # In CP932, "é" is saved as "?" by some programs and as "e" by others: allow both.
    unaccented = [re.sub("[À-ž]", lambda m: unicodedata.normalize("NFD", m[0])[0], text) for text in texts]
    return f"{key}-{checksum(key, texts)}-{checksum(key, unaccented)}-{FORMAT}"


def _contents(book: Workbook) -> str:
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return _digest(
        [(c.coordinate, c.value, c.comment) for c in cells if c.value not in (None, "") or c.comment]
    )


def is_untouched(path: Path) -> bool:
    """Return whether a sheet surely holds just what we wrote, and is not open in Excel or LibreOffice."""
    if any(path.with_name(marker).exists() for marker in (f"~${path.name}", f".~lock.{path.name}#")):
        return False
    try:
        book = load_workbook(path)
    except Exception:  # a damaged workbook can fail in any of the zip, XML and openpyxl layers
        return False
    # A stray cell far outside the table would make the grid too large to go through.
    if any(sheet.dimensions != sheet.auto_filter.ref for sheet in book):
        return False
    return book.properties.identifier == _contents(book)


def _height(texts: Sequence[str]) -> int:
    # Not every program fits rows to wrapped text. Bytes in CP932 count a Japanese character as two columns.
    wraps = [
        [len(line.encode("cp932", "replace")) // (TEXT_WIDTH - 6) + 1 for line in t.split("\n")]
        for t in texts
    ]
    return min(TALLEST_ROW, LINE_HEIGHT * max(map(sum, wraps)) + 6)


def write_sheet(
    path: str | Path, items: pd.DataFrame, scale: Scale, *, seed: int = 0, judge: str = ""
) -> Path:
    """Return the path of a new xlsx sheet of the items. A file that anyone has typed in is not replaced."""
    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path}: a sheet is written as a workbook; end its name with .xlsx.")
    if path.exists() and not is_untouched(path):
        raise InputError(f"{path} is open or has entries that would be lost; choose another name.")
    meanings = [f"{value}: {meaning}" for value, meaning in scale.choices]
    if scale.numbered:
        meanings = [f"{place} or {meaning}" for place, meaning in enumerate(meanings, 1)]
    choices = {ANSWER: scale.values, NAME: (), NATURAL.question: NATURAL.values, KIND: KINDS}
    if scale == ADEQUACY:
        meanings += ["", NATURAL.question, *(f"{value}: {meaning}" for value, meaning in NATURAL.choices)]
    else:
        del choices[NATURAL.question]
    rows = [[*scale.headings, *choices, "\n".join([scale.question, *meanings]), CODE]]
    for key, *pair in blind_items(items, scale, seed):
        texts = [NOT_IN_XML.sub(" ", text)[:LONGEST_CELL] for text in pair]
        entries = [NOT_IN_XML.sub(" ", judge) if each == NAME and len(rows) == 1 else "" for each in choices]
        rows.append([*texts, *entries, "", _code(key, texts)])

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = scale.name
    for number, row in enumerate(rows, 1):
        sheet.row_dimensions[number].height = _height(row[:-1])
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ESCAPE.sub("_x005F_", text) or None)
            cell.alignment = Alignment(wrap_text=column < len(row), vertical="top")
            if text:  # never a formula, even after the judge enters and leaves the cell
                cell.data_type, cell.quotePrefix = "s", True
            if rows[0][column - 1] == NAME:  # nor is a name that the judge types
                cell.number_format = "@"
    for cell, width in zip(
        sheet[1], (TEXT_WIDTH, TEXT_WIDTH, *[15] * len(choices), TEXT_WIDTH, 32), strict=True
    ):
        cell.font = Font(name="Calibri", size=11, bold=True)
        cell.fill = PatternFill("solid", fgColor="DDEBF7")
        sheet.column_dimensions[cell.column_letter].width = width
    # No error alert: it would refuse full-width digits and category numbers, which we understand.
    for column, values in enumerate(choices.values(), 3):
        if values:
            menu = DataValidation(type="list", formula1=f'"{",".join(values)}"', showErrorMessage=False)
            menu.add("{0}2:{0}{1}".format(get_column_letter(column), max(2, len(rows))))
            sheet.add_data_validation(menu)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
    book.properties.identifier = _contents(book)
    with atomic(path) as temporary:
        book.save(temporary)
    return path
