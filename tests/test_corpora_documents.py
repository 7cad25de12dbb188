"""Documents."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import InputError, read_documents
from paraphrase_lab.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

INPUTS = Path(__file__).with_name("inputs")


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8-sig")
    return folder


def rows(table, columns):
    return [tuple(row) for row in table[columns.split()].to_numpy().tolist()]


@pytest.fixture(scope="module")
def essays():
    return read_documents(INPUTS / "essays")


def test_a_folder_or_its_zip(tmp_path):
    with pytest.warns(InputWarning, match=r"1 document with no text \(learner/empty\)"):
        documents = read_documents(INPUTS / "essays")
    assert documents.groupby("document").size().to_dict() == {"native/a": 4, "learner/a": 4, "learner/b": 3}
    assert rows(documents[documents["document"] == "learner/b"], "side sentence text position") == [
        ("learner", 1, "My father said “I’ll quit.”", 1 / 3),
        ("learner", 2, "He didn’t.", 2 / 3),
        ("learner", 3, "The café still allows it.", 1),
    ]
    assert read_documents(shutil.make_archive(tmp_path / "a", "zip", INPUTS, "essays")).equals(documents)


def test_folders_give_topics_and_sides(tmp_path):
    deep = written(tmp_path / "deep", {"cars/x/1.txt": "Go.", "jobs/y/1.txt": "Stop.", "README.txt": "Hi."})
    assert rows(read_documents(deep), "topic side text") == [("cars", "x", "Go."), ("jobs", "y", "Stop.")]
    flat = written(tmp_path / "flat", {"1.txt": "Go.", "2.txt": "Stop.", "3.png": ""})
    assert rows(read_documents(flat), "side document") == [("", "1"), ("", "2")]
    with pytest.raises(InputError, match="cannot tell the sides"):
        read_documents(written(flat, {"x/3.txt": "Wait."}))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "ID,Essay\n007,Go on. We stop.\nNA,Wait.\n"),
        ("a.csv", "document,sentence,text\nNA,1,Wait.\n007,2.0,We stop.\n007,1,Go on.\n"),
        ("a.csv", "document,sentence\n007,Go on.\n,We stop.\nNA,Wait.\n"),
        ("a.csv", "document,text\n007,Go on.\n007,We stop.\nNA,Wait.\n"),
        (
            "a.jsonl",
            '{"id": "007", "sentences": ["Go on.", "We stop."]}\n{"id": "NA", "sentences": ["Wait."]}',
        ),
    ],
)
def test_tables(tmp_path, name, text):
    documents = read_documents(written(tmp_path, {name: text}) / name)
    expected = [("007", 1, "Go on.", 0.5), ("007", 2, "We stop.", 1), ("NA", 1, "Wait.", 1)]
    assert rows(documents, "document sentence text position") == expected


def test_a_name_used_on_two_sides_is_two_documents():
    table = pd.DataFrame({"n": [1, 1], "class": ["x", "y"], "words": ["Go on.", "We stop."]})
    documents = read_documents(table, columns={"document": "n", "side": "class", "text": "words"})
    assert rows(documents, "document sentence") == [("x/1", 1), ("y/1", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("document,sentence,text\na,0,Go.\n", "row 2: '0' is no sentence number"),
        ("document,sentence,text\na,1,Go.\na,1,Stop.\n", "row 3: .* already has a sentence 1"),
        ("document,text\na,Go on. We stop.\na,Wait.\n", "row 2 holds several sentences"),
        ("document,side,text\na,Native,Go.\nb,native,Stop.\n", "row 3: .* spell it one way"),
        ("document,sentence,words\na,1,Go.\n", "known as the text"),
        ("document,text\na," + "go " * 7000, "MAX_DOCUMENT_SENTENCE_CHARACTERS"),
        ("document,text\na," + "go " * 400_000, "MAX_DOCUMENT_CHARACTERS"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_in_documents(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_documents(written(tmp_path, {"a.csv": text}) / "a.csv")


def test_icnale(tmp_path):
    files = {
        "A_Tagged/W_ENS_SMK0_004_XX_1.txt": "Ban_VV it_PP ._SENT\n",
        "Classified/W_ENS_SMK0_004_XX_1.txt": "Ban it.",
        "Unclassified/W_ENS_SMK0_004_XX_1.txt": "Ban it.",
        "Classified/WE_SIN_SMK0_001_B1_2.txt": "Allow it.",
        "Classified/WE_CHN_PTJ0_001_B1_1.txt": "Work.",
        "Merged/W_ENS_SMK_XX_1.txt": "Merged.",
        "Edited/W_SIN_SMK0_002_B1_2_EDIT.txt": "Edited.",
        "Plus/WEP_SIN_SMK0_003_B1_2.txt": "Plus.",
    }
    folder = written(tmp_path, files)
    assert rows(read_documents(folder), "side text") == [("ENS", "Ban it."), ("SIN", "Allow it.")]
    assert rows(read_documents(folder, topic="ptj", regions=["CHN"]), "side text") == [("", "Work.")]
    with pytest.raises(InputError, match="no SMK essays from .'JPN'"):
        read_documents(folder, regions=["ENS", "JPN"])
    with pytest.raises(InputError, match="part-of-speech tags"):
        read_documents(folder / "A_Tagged", regions="ENS")
    with pytest.raises(InputError, match="choose from ICNALE"):
        read_documents(INPUTS / "essays", topic="SMK")


@pytest.mark.filterwarnings("error")
@given(random=st.randoms())
def test_documents_are_read_back_in_any_order(essays, random):
    assert read_documents(essays.iloc[random.sample(range(len(essays)), len(essays))]).equals(essays)


@pytest.mark.parametrize(
    ("name", "sides"),
    [("essays", {"fluent": 200, "learner": 200}), ("argrewrite", {"native": 69, "non-native": 17})],
)
def test_named_essays(public, name, sides):
    public(name)
    assert read_documents(name).groupby("side")["document"].nunique().to_dict() == sides


@pytest.mark.filterwarnings("error")
def test_aesop(public):
    public("aesop")
    documents = read_documents("aesop")
    assert documents["document"].nunique() == 278
    # Two files have a cell more than their headings; read as an index column, it would give links as text.
    assert not documents["text"].str.match(r"\(\d").any()


def test_json_by_columns_and_a_lone_essay_are_refused(tmp_path):
    pd.DataFrame({"document": ["a", "b"], "text": ["It is bad.", "Stop it."]}).to_json(tmp_path / "a.json")
    with pytest.raises(InputError, match="orient='records'"):
        read_documents(tmp_path / "a.json")
    (tmp_path / "a.json").rename(tmp_path / "a.txt")
    with pytest.raises(InputError, match="one text file"):
        read_documents(tmp_path)


@pytest.mark.parametrize(
    ("name", "sizes"), [("paragraphs.csv", {"a": 4, "b": 3}), ("excel-marks.xlsx", {"a": 2, "b": 1})]
)
def test_essays_as_spreadsheets_save_them(name, sizes):
    documents = read_documents(INPUTS / f"essays-{name}")
    assert documents.groupby("document").size().to_dict() == sizes
    assert not documents["text"].str.contains("_x000D_|#N/A").any()


def test_a_run_on_sentence_is_read():
    assert len(read_documents(pd.DataFrame({"id": ["a"], "text": ["and then we go " * 400]}))) == 1


def test_a_row_that_was_one_sentence_still_is():
    table = pd.DataFrame({"id": "a", "text": ["We smoke .It is bad.", "Stop."]})
    assert len(read_documents(table)) == 2


def test_icnales_edited_essays_are_read_as_written(tmp_path):
    name = "W_{}_SMK0_001_B1_2_{}.txt".format
    folder = written(tmp_path, {name(region, "EDIT"): "It is bad." for region in ("ENS", "SIN")})
    with pytest.raises(InputError, match="Written Essays module"):
        read_documents(folder)
    written(folder, {name(region, "ORIG"): "It bad." for region in ("ENS", "SIN")})
    assert rows(read_documents(folder), "side text") == [("ENS", "It bad."), ("SIN", "It bad.")]


def test_an_unknown_splitting_is_refused():
    with pytest.raises(InputError, match="splitting is 3"):
        read_documents(INPUTS / "essays", splitting=3)
