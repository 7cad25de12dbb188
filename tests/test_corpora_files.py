"""Encodings, tables and archives."""

import bz2
import csv
import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.corpora.sources import list_files, only_file
from paraphrase_lab.corpora.tables import read_sheets
from paraphrase_lab.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

JAPANESE = "窓を開けて。\nタクシーを呼んでください。\n"
WESTERN = "He didn’t say “café”.\n"


def read_rows(path):
    return next(iter(read_sheets(only_file(list_files(path), str(path))).values()))


def saved(folder, name, data):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(JAPANESE, e) for e in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "euc_jp"]]
    + [(JAPANESE, "iso2022_jp"), (WESTERN, "cp1252"), ("“I’ll go now,” he said.\n", "cp1252")]
    + [
        ("Откройте окно, пожалуйста.\n", "cp1251"),
        ("창문을 좀 열어 주시겠어요?\n택시를 불러 주세요.\n", "cp949"),
    ],
)
def test_encodings(tmp_path, text, encoding, ending):
    assert read_text(saved(tmp_path, "a.txt", text.replace("\n", ending).encode(encoding))) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [(WESTERN, "mac_roman"), ("Откройте окно.", "cp1251"), ("창문을 여세요.", "cp949")]
)
def test_rarer_encodings_are_read_when_named(tmp_path, text, encoding):
    assert read_text(saved(tmp_path, "a.txt", text.encode(encoding)), encoding) == text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cut.csv", JAPANESE.encode()[:-2], "line 2: is cut short"),
        ("stray.csv", "é,ã\nç,õ\n".encode() + b"caf\xe9", "line 3: .* mixes encodings"),
        ("old.xls", b"\xd0\xcf\x11\xe0" + bytes(100), "not a readable workbook"),
        ("nul.csv", b"group,text\n1,a\0\n1,bc\n2,d\n", "is not text"),
        ("quote.csv", 'a,b\n1,"open\n2,next\n', "row 2: a quotation mark"),
        ("cut.csv.gz", gzip.compress(b"a,b\n" * 99)[:-9], "damaged"),
        ("cut.zip", zipped({"a.csv": "a,b"})[:-9], "damaged"),
        ("word.docx", zipped({"word/document.xml": "<a/>"}), "is a Word document"),
        ("two.zip", zipped({"a.csv": "a", "b.csv": "b"}), r"2 files \(a.csv, b.csv\)"),
        ("out.zip", zipped({"../a.csv": "a"}), "outside the archive"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-5:] else "",
)
def test_faults_are_named(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_rows(saved(tmp_path, name, data))


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.csv.gz", gzip.compress),
        ("a.csv.bz2", bz2.compress),
        ("a.zip", lambda data: zipped({"x/a.csv": data, "__MACOSX/x/._a.csv": "\0"})),
    ],
)
def test_archives_are_read_up_to_the_limit(tmp_path, monkeypatch, name, pack):
    path = saved(tmp_path, name, pack(b"NA,007\n" * 20))
    assert read_rows(path)[-1] == (20, ["NA", "007"])
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="MAX_UNPACKED_BYTES"):
        read_rows(path)


def test_row_numbers_are_a_spreadsheets(tmp_path):
    path = saved(tmp_path, "a.csv", 'sep=;\na;b\n\n"two\nlines";x, y\n;\nnull;\n')
    assert read_rows(path) == [(1, ["a", "b"]), (3, ["two\nlines", "x, y"]), (5, ["null", ""])]


@pytest.mark.parametrize("cells", [['"Go," he said.', "Go."], ['"Go on', 'and stop."']])
def test_quotation_marks_in_unquoted_tsv_are_text(tmp_path, cells):
    path = saved(tmp_path, "a.tsv", f"1\t{cells[0]}\n2\t{cells[1]}\n")
    assert read_rows(path) == [(1, ["1", cells[0]]), (2, ["2", cells[1]])]


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "text"], [], [4.0, "007"], [None, "NA"], [None, 0]]:
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "a.xlsx")
    rows = read_rows(tmp_path / "a.xlsx")
    assert rows == [(1, ["id", "text"]), (3, ["4", "007"]), (4, ["4", "NA"]), (5, ["", "0"])]


@given(
    st.lists(st.lists(st.text('a窓0 ,;|"\n', min_size=1).map(lambda t: f"x{t}x"), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_csv_writes_is_read_back(tmp_path_factory, rows, separator, encoding):
    rows = [["group", "text"], *rows]
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read_rows(path) == list(enumerate(rows, 1))


def test_one_curly_quote_in_a_long_text(tmp_path):
    filler = "The owners of the restaurant asked their guests about the smoke. " * 40
    text = filler + "They didn’t like it. " + filler * 3
    assert read_text(saved(tmp_path, "a.txt", text.encode("cp1252"))) == text


@given(st.text('a窓0 ,;|"\né♨—’\ufffd'))
def test_utf8_is_never_read_as_anything_else(tmp_path_factory, text):
    assert read_text(saved(tmp_path_factory.mktemp("text"), "a.txt", text)) == text


def test_a_named_encoding_is_obeyed(tmp_path):
    path = saved(tmp_path, "a.txt", "Dobrý den.\nOtevřete okno.\n".encode("cp1250"))
    assert read_text(path, "cp1250") == "Dobrý den.\nOtevřete okno.\n"
    with pytest.raises(InputError, match="line 1: is not utf-8"):
        read_text(path, "utf-8")
    with pytest.raises(InputError, match="encoding is 'czech'"):
        read_text(path, "czech")


@pytest.mark.parametrize(
    "title", ["", "Essays, 2024\n", "Written in class, in May\nBy one group, in a week\n"]
)
@pytest.mark.parametrize("separator", ";\t|")
def test_commas_in_titles_and_essays_are_not_the_separator(tmp_path, title, separator):
    essay = "I agree.\n\nFirst, it hurts, badly.\n\nSecond, it smells, too.\n\nSo, yes, ban it."
    path = saved(tmp_path, "a.csv", f'{title}id{separator}text\na{separator}"{essay}"\n')
    assert [cells for _, cells in read_rows(path)[-2:]] == [["id", "text"], ["a", essay]]


def test_a_workbooks_marks_are_not_text_in_its_csv_either(tmp_path):
    path = saved(tmp_path, "a.csv", 'a,"Go._x000D_\nStop."\nb,#N/A\n')
    assert read_rows(path) == [(1, ["a", "Go.\nStop."]), (2, ["b", ""])]


def test_a_workbook_in_strict_xml(tmp_path):
    path = Path(__file__).with_name("inputs") / "groups-merged-cells.xlsx"
    with zipfile.ZipFile(path) as book:
        parts = {
            name: book.read(name)
            .replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
            .replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")
            for name in book.namelist()
        }
    assert read_rows(saved(tmp_path, "a.xlsx", zipped(parts))) == read_rows(path)
