"""The blind sheet. All but the items sits in the heading row, so sorting cannot disturb it."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import atomic
from paraphrase_lab.judging.scales import Scale
from paraphrase_lab.judging.store import oriented_pairs
from paraphrase_lab.text.digest import pair_digest

ANSWER, NAME, CODE = "Answer", "Your name (once)", "Code"
TEXT_WIDTH, LINE_HEIGHT, TALLEST_ROW, LONGEST_CELL = 44, 15, 409, 32767
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()


def blind_items(items: pd.DataFrame, scale: Scale, seed: int = 0) -> list[tuple[str, str, str]]:
    """Key and texts of each distinct item, in an order that depends only on the seed and the keys."""
    distinct = {pair_digest(*pair): pair for pair in sorted(oriented_pairs(items, scale))}
    return [(key, *distinct[key]) for key in sorted(distinct, key=lambda key: _digest(f"{seed} {key}"))]


def checksum(key: str, texts: Sequence[str]) -> str:
    """Tells an edit from a save in CP932, by covering only the characters that such a save keeps."""
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    kept = ["".join(c for c in text if c.isalnum() or c in ".,!。、！？") for text in texts]
    return _digest([key, *(text.encode("cp932", "ignore") for text in kept)])[:4]


def _code(key: str, texts: Sequence[str]) -> str:
    # In CP932, "é" is saved as "?" by some programs and as "e" by others: allow both.
    unaccented = [re.sub("[À-ž]", lambda m: unicodedata.normalize("NFD", m[0])[0], text) for text in texts]
    return f"{key}-{checksum(key, texts)}-{checksum(key, unaccented)}"


def _contents(book: Workbook) -> str:
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return _digest(
        [(c.coordinate, c.value, c.comment) for c in cells if c.value not in (None, "") or c.comment]
    )


def is_untouched(path: Path) -> bool:
    """Whether a sheet holds just what we wrote and is not open in Excel or LibreOffice. In doubt, no."""
    if any(path.with_name(marker).exists() for marker in (f"~${path.name}", f".~lock.{path.name}#")):
        return False
    try:
        book = load_workbook(path)
    except Exception:  # a damaged workbook can fail in any of the zip, XML and openpyxl layers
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
    """Write the items as an xlsx sheet to fill in. Refuses to replace a file that anyone has typed in."""
    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path}: a sheet is written as a workbook; end its name with .xlsx.")
    if path.exists() and not is_untouched(path):
        raise InputError(f"{path} is open or has entries that would be lost; choose another name.")
    meanings = [
        f"{f'{place} or ' if scale.numbered else ''}{value}: {meaning}"
        for place, (value, meaning) in enumerate(scale.choices, 1)
    ]
    rows = [[*scale.headings, ANSWER, NAME, "\n".join([scale.question, *meanings]), CODE]]
    for key, *pair in blind_items(items, scale, seed):
        texts = [NOT_IN_XML.sub(" ", text)[:LONGEST_CELL] for text in pair]
        rows.append([*texts, "", NOT_IN_XML.sub(" ", judge) if len(rows) == 1 else "", "", _code(key, texts)])

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = scale.name
    for number, row in enumerate(rows, 1):
        sheet.row_dimensions[number].height = _height(row[:5])
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, text or None)
            cell.alignment = Alignment(wrap_text=column < len(row), vertical="top")
            if text:  # never a formula, even after the judge enters and leaves the cell
                cell.data_type, cell.quotePrefix = "s", True
    for cell, width in zip(sheet[1], (TEXT_WIDTH, TEXT_WIDTH, 12, 18, TEXT_WIDTH, 28), strict=True):
        cell.font = Font(name="Calibri", size=11, bold=True)
        cell.fill = PatternFill("solid", fgColor="DDEBF7")
        sheet.column_dimensions[cell.column_letter].width = width
    # No error alert: it would refuse full-width digits and category numbers, which we understand.
    choices = DataValidation(type="list", formula1=f'"{",".join(scale.values)}"', showErrorMessage=False)
    choices.add(f"C2:C{max(2, len(rows))}")
    sheet.add_data_validation(choices)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
    book.properties.identifier = _contents(book)
    with atomic(path) as temporary:
        book.save(temporary)
    return path
