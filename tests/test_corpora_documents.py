"""Documents and their labels."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import InputError, read_documents, read_labels
from paraphrase_lab.corpora.labels import COLUMNS, read_labelled
from paraphrase_lab.errors import InputWarning
from paraphrase_lab.text.digest import sentence_digest

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

INPUTS = Path(__file__).with_name("inputs")
HEADINGS = "document_a,sentence_a,document_b,sentence_b,label\n"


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


def test_typed_labels(essays):
    labels = read_labels(INPUTS / "labels-typed.csv", essays)
    assert rows(labels, "document_a sentence_a document_b sentence_b label") == [
        ("learner/a", 2, "native/a", 1, "unrelated"),
        ("learner/a", 4, "native/a", 4, "paraphrase"),
        ("learner/b", 3, "native/a", 2, "related"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("native/a,1,learner/a,1,0", "the label is '0'"),
        ("native/a,5,learner/a,1,1", "native/a has no sentence 5"),
        ("native/a,1.5,learner/a,1,1", "no sentence number"),
        ("nativ/a,1,learner/a,1,1", "nearest name is .'native/a'"),
        ("native/a,1,native/a,2,1", "both sentences"),
        ("native/a,1,learner/a,2,1\nlearner/a,2,native/a,1,3", "row 3 contradicts row 2"),
        ("native/a,1,learner/a,2,", "no label"),
    ],
)
def test_faults_in_labels(tmp_path, essays, text, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(written(tmp_path, {"a.csv": HEADINGS + text}) / "a.csv", essays)


def test_a_digest_follows_its_sentence_or_is_skipped():
    documents = read_documents(pd.DataFrame({"id": ["a", "b"], "text": ["New. Go on. Yes. Yes.", "Gone."]}))
    table = pd.DataFrame({"document_a": "a", "digest_a": map(sentence_digest, ["Go on.", "Gone.", "Yes."])})
    table = table.assign(sentence_a=1, document_b="b", digest_b=sentence_digest("Gone."), label=2, half="Dev")
    with pytest.warns(InputWarning) as caught:
        labels = read_labels(table, documents)
    assert rows(labels, "sentence_a label half") == [(2, "related", "development")]
    assert "1 row whose digest matches no sentence" in str(caught[0].message)
    assert "1 row whose digest matches several" in str(caught[1].message)


@given(
    st.dictionaries(
        st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from(["first", "second"])),
        st.tuples(st.sampled_from(["paraphrase", "related", "unrelated"]), st.booleans()),
        min_size=1,
    )
)
def test_labels_have_one_order(essays, judged):
    typed, expected = [], []
    for (i, j, judge), (label, swap) in judged.items():
        a, b = ("learner/b", j), ("native/a", i)
        typed.append((*(b + a if swap else a + b), label.upper(), judge))
        expected.append((*a, *b, judge, label))
    labels = read_labels(pd.DataFrame(typed, columns=[*HEADINGS.strip().split(","), "judge"]), essays)
    assert rows(labels, "document_a sentence_a document_b sentence_b judge label") == sorted(expected)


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


def test_aesop(public):
    public("aesop")
    documents = read_documents("aesop")
    assert documents["document"].nunique() == 278
    # Two files have a cell more than their headings; read as an index column, it would give links as text.
    assert not documents["text"].str.match(r"\(\d").any()
    with pytest.warns(InputWarning, match="2 links not written as"):
        labels = read_labels("aesop", documents)
    first = labels.loc[labels["judge"] == "Pial and Skiena", "label"]
    assert first.value_counts().to_dict() == {"paraphrase": 441, "related": 331, "unrelated": 7736}
    annotated = labels.groupby(["judge", "document_a", "document_b"]).size()
    assert annotated.groupby("judge").size().tolist() == [153, 32]
    sizes, topics = documents.groupby("document").size(), documents.groupby("document")["topic"].first()
    assert all(n == sizes[a] * sizes[b] and topics[a] == topics[b] for (_, a, b), n in annotated.items())


def test_json_by_columns_and_a_lone_essay_are_refused(tmp_path):
    pd.DataFrame({"document": ["a", "b"], "text": ["It is bad.", "Stop it."]}).to_json(tmp_path / "a.json")
    with pytest.raises(InputError, match="orient='records'"):
        read_documents(tmp_path / "a.json")
    (tmp_path / "a.json").rename(tmp_path / "a.txt")
    with pytest.raises(InputError, match="one text file"):
        read_documents(tmp_path)


def test_labels_take_unsplit_documents_and_a_judge_named_once():
    documents = pd.DataFrame({"document": ["a", "b"], "text": ["It is bad. Ban it.", "Stop it."]})
    pairs = pd.DataFrame({"document_a": "a", "sentence_a": [1, 2, 1, 2], "document_b": "b", "sentence_b": 1})
    labels = read_labels(pairs.assign(label="related", judge=["x", None, "y", None]), documents)
    assert labels["judge"].tolist() == ["x", "y", "x", "y"]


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


RECUT = pd.DataFrame({"id": ["a", "b", "c"], "text": ["We smoke .It is bad. Ban it.", "Stop it.", "Go on."]})
NUMBERED = pd.DataFrame(
    {"document_a": "a", "sentence_a": [1, 2], "document_b": "b", "sentence_b": 1, "label": [3, 1]}
)


def labelled_texts(documents, labels):
    return rows(labels.merge(documents, left_on=COLUMNS[:2], right_on=["document", "sentence"]), "text label")


def test_typed_numbers_bring_back_the_first_cuts():
    with pytest.warns(InputWarning, match=r"cut 1 of its documents differently \(a\)"):
        read = read_labelled(RECUT, NUMBERED)
    assert labelled_texts(*read) == [("We smoke .It is bad.", "unrelated"), ("Ban it.", "paraphrase")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("splitting", "second"), [(1, "Ban it."), (2, "It is bad.")])
def test_chosen_cuts_are_used_in_silence(splitting, second):
    documents, labels = read_labelled(RECUT, NUMBERED, splitting=splitting)
    assert labelled_texts(documents, labels)[1] == (second, "paraphrase")
    assert read_labels(NUMBERED, documents).equals(labels)


@pytest.mark.filterwarnings("error")
def test_an_unlabelled_document_does_not_hold_the_cuts_back():
    documents, _ = read_labelled(RECUT, NUMBERED[:1].assign(document_a="c"))
    assert len(documents) == 5


def test_in_two_calls_a_number_follows_its_sentence():
    documents = read_documents(RECUT).query("document != 'c'")
    with pytest.warns(InputWarning) as caught:
        labels = read_labels(NUMBERED, documents)
    assert labelled_texts(documents, labels) == [("Ban it.", "paraphrase")]
    assert "splitting=1" in str(caught[0].message) and caught[1].message.places == ("1",)


def test_numbers_into_joined_documents_are_not_taken_in_silence():
    documents = pd.concat([read_documents(RECUT[:1]), read_documents(RECUT[1:])])
    with pytest.warns(InputWarning, match=r"joined or renamed documents \(a, b\)"):
        read_labels(NUMBERED, documents)


def test_a_digest_of_a_recut_sentence_is_counted_and_not_moved():
    table = NUMBERED.assign(digest_a=[sentence_digest("We smoke .It is bad."), sentence_digest("Ban it.")])
    with pytest.warns(InputWarning, match="1 row whose digest matches no sentence"):
        read = read_labelled(RECUT, table)
    assert labelled_texts(*read) == [("Ban it.", "paraphrase")]


def test_a_judges_kind():
    documents = read_documents(RECUT, splitting=2)
    assert list(read_labels(NUMBERED, documents)) == COLUMNS
    labels = read_labels(NUMBERED.assign(judge="x", kind=["Model", ""]), documents)
    assert (list(labels), list(labels["kind"])) == ([*COLUMNS, "kind"], ["model", "model"])
    with pytest.raises(InputError, match="row 2: the kind is 'person'"):
        read_labels(NUMBERED.assign(kind=["model", "person"]), documents)


def test_an_unknown_splitting_is_refused():
    with pytest.raises(InputError, match="splitting is 3"):
        read_documents(RECUT, splitting=3)
