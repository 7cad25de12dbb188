"""A corpus is read whole and as it is, or refused."""

import os
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from paraphrase_lab import InputError, read_documents, read_groups
from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.columns import Layout, read_table
from paraphrase_lab.corpora.decoding import read_lines, read_text
from paraphrase_lab.corpora.documents import describe_documents
from paraphrase_lab.corpora.sources import list_files
from paraphrase_lab.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

INPUTS = Path(__file__).with_name("inputs")
JAPANESE = (
    "窓を開けてください。\n窓を開けて。\n窓を開けてくれ。\n窓を閉めてください。\n窓を閉めて。\n窓を閉めろ。\n"
)


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def saved(folder, data, name="a.csv"):
    return written(folder, {name: data}) / name


def workbook(folder, sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def members(groups):
    return sorted(sorted(texts) for _, texts in groups.groupby("group")["text"])


def names(documents):
    return sorted(set(documents["document"]))


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        (JAPANESE, "cp932", "ja"),
        (JAPANESE, "cp932", None),
        ("Ａ：「駅はどこですか。」\n" * 30, "cp932", "ja"),
        ("Ａ：「駅はどこですか。」\n" * 30, "euc_jp", "ja"),
        ("It was déjà vu.\nIt cost €50m.\n", "cp1252", "en"),
        ("Chame um táxi, por favor.\n", "cp1252", "pt"),
    ],
    ids=range(6),
)
def test_short_files_in_legacy_encodings(tmp_path, text, encoding, language):
    assert read_text(saved(tmp_path, text.encode(encoding)), language=language) == text


def test_a_legacy_encoding_gets_one_note_with_a_word(tmp_path):
    written(tmp_path, {f"{n}.txt": f"The café has {n} rooms.".encode("cp1252") for n in range(3)})
    with pytest.warns(InputWarning, match="3 of its files as cp1252, as in 'café'") as caught:
        read_documents(tmp_path)
    assert len(caught) == 1


@pytest.mark.parametrize("data", ["a\rb\nc\n", "a b\r\r\nc\r\r\n", "a b\rc\r", "\ufeffa b\r\nc"])
def test_lines(tmp_path, data):
    assert read_lines(saved(tmp_path, data)) == ["a b", "c"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a.txt", r"{\rtf1\ansi It is.}", "RTF"), ("a.pdf", "%PDF-1.4\n", "a PDF"), ("a.txt", "<html>", "HTML")],
)
@pytest.mark.parametrize("read", [read_documents, read_groups])
def test_other_programs_documents_are_named(tmp_path, read, name, data, cause):
    with pytest.raises(InputError, match=f"{cause}.*plain text"):
        read(saved(tmp_path, data, name))


def test_every_sheet_is_read_and_kept_apart(tmp_path):
    sheets = {
        "Notes": [["text", "what was written"], ["group", "its number"]],
        "Class A": [["group", "text"], [1, "a"], [None, "b"]],
        "Class B": [["group", "text"], [1, "c"], [1, "d"]],
        "Spare": [["group", "text"]],
    }
    assert members(read_groups(workbook(tmp_path, sheets))) == [["a", "b"], ["c", "d"]]
    sheets["Class B"][1][0] = None
    with pytest.raises(InputError, match="row 2 of sheet 'Class B': the group is empty"):
        read_groups(workbook(tmp_path, sheets))
    essays = {"A": [["id", "text"], [1, "Go on."]], "B": [["id", "text"], [1, "Stop it."]]}
    assert names(read_documents(workbook(tmp_path, essays))) == ["A/1", "B/1"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("failed-formula.xls", "row 4: .* failed formula"),
        ("uncalculated.xlsx", r"row \d: a formula has no saved value"),
        ("failed-formula.xlsx", r"row \d: .* failed formula"),
    ],
)
def test_a_formula_without_a_value_joins_no_group(name, cause):
    with pytest.raises(InputError, match=cause):
        read_groups(INPUTS / f"groups-{name}")


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576"])
def test_a_stray_cell_is_named(tmp_path, cell):
    sheets = {"A": [["group", "text"], [1, "a"]], "B": []}
    with pytest.raises(InputError, match=f"sheet 'B': cell {cell}"):
        read_groups(workbook(tmp_path, sheets, lambda book: book["B"].__setitem__(cell, "x")))


def test_a_number_too_large_for_its_format(tmp_path):
    def as_hours(book):
        book["A"]["C2"].number_format = "[h]:mm:ss"

    with pytest.raises(InputError, match="too large"):
        read_groups(workbook(tmp_path, {"A": [["group", "text", "time"], [1, "a", 1e12]]}, as_hours))


CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
ROW = "<table:table-row>{}</table:table-row>".format


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROW(CELL(1) + CELL("<text:ruby-text>まど</text:ruby-text>")), "furigana.*xlsx"),
        (ROW('<table:table-cell calcext:value-type="error"/>' + CELL("b")), "row 3: .* failed formula"),
        (ROW('<table:table-cell table:formula="of:=1"/>' + CELL("b")), "row 3: .* no saved value"),
        (
            '<table:table-row table:number-rows-repeated="999997"/>' + ROW(CELL("x") * 27),
            "cell [A-Z]+1000000",
        ),
    ],
    ids=range(4),
)
def test_ods(tmp_path, rows, cause):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    rows = ROW(CELL("group") + CELL("text")) + ROW(CELL(1) + CELL("a")) + rows
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="A">{rows}</table:table>'
        book.writestr("content.xml", f"<office:document-content {names}>{table}</office:document-content>")
    with pytest.raises(InputError, match=cause):
        read_groups(tmp_path / "a.ods")


@pytest.mark.parametrize(
    ("text", "confirmed"),
    [
        ("sentence1,sentence2,score\na,b,0\nc,d,4.5\n", ["sentence1", "sentence2"]),
        ("group,text,label\n1,a,1\n1,b,0\n2,c,1\n2,d,1\n", "text"),
        ("text 1,text 2,same\na,b,no\nc,d,yes\n", ["text 1", "text 2"]),
    ],
)
def test_scored_rows_need_confirming(tmp_path, text, confirmed):
    with pytest.raises(InputError, match="not every row holds paraphrases"):
        read_groups(saved(tmp_path, text))
    assert members(read_groups(saved(tmp_path, text), columns={"text": confirmed})) == [
        ["a", "b"],
        ["c", "d"],
    ]


@pytest.mark.parametrize(
    ("texts", "filler"),
    [
        (["窓を開けて。", "駅はどこ?", "水をください。"], "なし"),
        (["Open a door.", "Call a cab.", "Wait."], "N/A"),
    ],
)
def test_a_filler_is_refused_by_name(texts, filler):
    with pytest.raises(InputError, match=f"row 1: '{filler}' is in 3 groups"):
        read_groups(pd.DataFrame({"text 1": texts, "text 2": filler}))


def test_pairs_may_repeat_a_sentence_but_many_groups_may_not():
    table = pd.DataFrame({"text 1": "Open it.", "text 2": [f"Open it {n}." for n in range(60)]})
    assert read_groups(table)["group"].nunique() == 1
    with pytest.raises(InputError, match="'Open it.' is in 60 groups.*MAX_GROUPS_OF_A_SENTENCE"):
        read_groups(table.assign(text3=[f"Shut {n}." for n in range(60)]))


def test_the_missing_column_is_the_one_named():
    layout = Layout({"left": "left", "right": "right", "label": "label"}, ["left", "right", "label"], "{}")
    with pytest.raises(InputError, match="a column for label among"):
        read_table(pd.DataFrame({"left": [1], "right": [2]}), layout, None)


def test_headings_may_need_several_known_names(tmp_path):
    layout = Layout({"left": "left", "right": "right"}, [], "{}", least=2)
    assert read_table(list_files(saved(tmp_path, "Left,2024\nleft,right\na,b\n"))[0], layout, None).shape == (
        1,
        2,
    )
    with pytest.raises(InputError, match="cannot find the headings among 'left', 'x'"):
        read_table(pd.DataFrame({"left": [1], "x": [2]}), layout, None)


def test_our_own_apostrophe_is_undone(tmp_path):
    path = saved(tmp_path, "group,text\n1,'- Go.\n1,'=)\n1,'Tis so.\n")
    assert members(read_groups(path)) == [["'Tis so.", "- Go.", "=)"]]


def test_a_users_folder_is_not_passed_over_for_our_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(
        written(tmp_path, {"essays/a.txt": "Go.", "essays/b.txt": "Stop.", "phrasebook-en": "x"})
    )
    with pytest.raises(InputError, match=r"\./essays for yours, or catalogue:essays for ours"):
        read_documents("essays")
    assert names(read_documents("./essays")) == ["a", "b"]
    assert len(read_groups("catalogue:phrasebook-en")) > 1000


@pytest.mark.parametrize(("typed", "meant"), [("Tatoba", "tatoeba"), ("mine/grups.csv", "mine/groups.csv")])
def test_did_you_mean(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(written(tmp_path, {"mine/groups.csv": ""}))
    with pytest.raises(InputError, match=f"did you mean {meant}") as error:
        read_groups(typed)
    assert error.value._render_traceback_() == [f"InputError: {error.value}"]


@pytest.mark.skipif(os.name == "nt", reason="Windows restricts links")
def test_linked_folders_are_followed_once(tmp_path):
    written(tmp_path, {"all/native/a.txt": "Go.", "elsewhere/b.txt": "Stop."})
    (tmp_path / "all/learner").symlink_to("../elsewhere")
    (tmp_path / "all/native/loop").symlink_to("..")
    assert names(read_documents(tmp_path / "all")) == ["learner/b", "native/a"]
    (tmp_path / "all/lost").symlink_to("../nowhere")
    with pytest.raises(InputError, match="lost"):
        read_documents(tmp_path / "all")


def test_notes_are_passed_over_and_other_documents_refused(tmp_path):
    files = ["a.txt", "a.docx", "license plates.txt", "README_en.txt", "NOTES.md", "Makefile", "marks.csv"]
    written(tmp_path, dict.fromkeys(files, "Go."))
    assert names(read_documents(tmp_path)) == ["a", "license plates"]
    with pytest.raises(InputError, match=r"not plain text \(c.docx\)"):
        read_documents(written(tmp_path, {"c.docx": "Go."}))


def test_a_zip_from_macos_with_a_folders_icon():
    assert names(read_documents(INPUTS / "essays-icon.zip")) == ["learner/b", "native/a"]


def test_shift_jis_names_in_a_zip_on_windows(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("@@@@.txt", "Go.")
    saved(tmp_path, (tmp_path / "a.zip").read_bytes().replace(b"@@@@", "表示".encode("cp932")), "a.zip")
    with monkeypatch.context() as windows:
        windows.setattr(zipfile.os, "sep", "\\")
        files = list_files(tmp_path / "a.zip")
    assert [str(file.name) for file in files] == ["表示.txt"]


def test_a_large_file_is_refused_but_not_its_small_neighbour(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 50)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("small.txt", "Go.")
        archive.writestr("large.txt", "Go." * 50)
    assert read_text(tmp_path / "a.zip" / "small.txt") == "Go."
    for path in (tmp_path / "a.zip" / "large.txt", saved(tmp_path, "Go." * 50)):
        with pytest.raises(InputError, match="MAX_FILE_BYTES"):
            read_text(path)


def test_a_copy_counts_once_and_a_near_copy_stays():
    texts = {"a copy": "Go on.\nWe stop.", "a": "Go on. We stop.", "b": "Go on. We stopped."}
    with pytest.warns(InputWarning, match=r"\(a copy = a\)"):
        documents = read_documents(pd.DataFrame(texts.items(), columns=["document", "text"]))
    assert names(documents) == ["a", "b"]


def test_a_decomposed_accent_makes_no_second_side():
    table = pd.DataFrame({"document": ["a", "b"], "side": ["é", "e\u0301"], "text": ["Go.", "Stop."]})
    assert set(read_documents(table)["side"]) == {"é"}


def test_folders_meant_as_topics_are_shown_as_sides(tmp_path):
    documents = read_documents(written(tmp_path, {"smoking/a.txt": "Go.", "jobs/b.txt": "Stop."}))
    assert "one topic, with the sides jobs, smoking" in describe_documents(documents)
    assert "2 topics (jobs, smoking), with no sides" in describe_documents(
        documents.assign(topic=documents["side"], side="")
    )


def test_documents_must_be_in_the_language_given():
    table = pd.DataFrame({"document": ["a"], "text": ["窓を開けた。風が入った。"]})
    assert read_documents(table, language="ja")["text"].tolist() == ["窓を開けた。", "風が入った。"]
    with pytest.raises(InputError, match="^language is 'en', .* set language to 'ja'"):
        read_documents(table)


def test_a_sentence_number_has_a_limit():
    with pytest.raises(InputError, match="MAX_SENTENCE_NUMBER"):
        read_documents(pd.DataFrame({"document": ["a"], "sentence": [999_999_999], "text": ["Go."]}))
