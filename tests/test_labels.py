"""Tables of labels, and lists of links."""

import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraphrase_lab import InputError, InputWarning, read_documents, read_labels
from paraphrase_lab.corpora import labels as reader
from paraphrase_lab.corpora.labels import COLUMNS, PAIR
from paraphrase_lab.judging import CATEGORY, collect
from paraphrase_lab.text.digest import sentence_digest

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

INPUTS = Path(__file__).with_name("inputs")
HEADINGS = "document_a,sentence_a,document_b,sentence_b,label\n"
PLACED = "document_a sentence_a document_b sentence_b label"


def rows(table, columns=PLACED):
    return [tuple(row) for row in table[columns.split()].to_numpy().tolist()]


def documents_of(splitting=None, **texts):
    return read_documents(pd.DataFrame(texts.items(), columns=["id", "text"]), splitting=splitting)


def links(*pairs):
    return pd.DataFrame(pairs, columns=["text_a", "text_b"])


@pytest.fixture(scope="module")
def essays():
    return read_documents(INPUTS / "essays")


def test_typed_labels(essays):
    assert rows(read_labels(INPUTS / "labels-typed.csv", essays)) == [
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
    (tmp_path / "a.csv").write_text(HEADINGS + text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "a.csv", essays)


@pytest.mark.parametrize("column", [*PAIR, "label"])
def test_a_missing_column_is_named(essays, column):
    table = pd.DataFrame([("native/a", 1, "learner/a", 1, 1)], columns=[*PAIR, "label"])
    with pytest.raises(InputError, match=f"has no column for {column}"):
        read_labels(table.drop(columns=column), essays)


def test_a_title_above_the_headings_is_passed_over(tmp_path, essays):
    (tmp_path / "a.csv").write_text(f"Labels,week 3,,,\n{HEADINGS}native/a,1,learner/a,2,1")
    assert rows(read_labels(tmp_path / "a.csv", essays)) == [("learner/a", 2, "native/a", 1, "paraphrase")]


def test_a_blind_sheet_is_no_table_of_labels(tmp_path, essays):
    with pytest.raises(InputError, match="blind sheet"):
        read_labels(collect(links(("Ban it.", "Stop it.")), CATEGORY, tmp_path).sheet, essays)


def test_a_digest_follows_its_sentence_or_is_skipped():
    table = pd.DataFrame({"document_a": "a", "digest_a": map(sentence_digest, ["Go on.", "Gone.", "Yes."])})
    table = table.assign(sentence_a=1, document_b="b", digest_b=sentence_digest("Gone."), label=2, half="Dev")
    with pytest.warns(InputWarning) as caught:
        labels = read_labels(table, documents_of(a="New. Go on. Yes. Yes.", b="Gone."))
    assert rows(labels, "sentence_a label half") == [(2, "related", "development")]
    assert "1 row whose digest matches no sentence" in str(caught[0].message)
    assert "1 row whose digest matches several" in str(caught[1].message)


@settings(max_examples=15)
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
        expected.append((*a, *b, label, judge))
    labels = read_labels(pd.DataFrame(typed, columns=[*PAIR, "label", "judge"]), essays)
    assert rows(labels, f"{PLACED} judge") == sorted(expected, key=lambda row: (row[:4], row[5]))


def test_labels_take_unsplit_documents_and_a_judge_named_once():
    documents = pd.DataFrame({"document": ["a", "b"], "text": ["It is bad. Ban it.", "Stop it."]})
    pairs = pd.DataFrame({"document_a": "a", "sentence_a": [1, 2, 1, 2], "document_b": "b", "sentence_b": 1})
    labels = read_labels(pairs.assign(label="related", judge=["x", None, "y", None]), documents)
    assert labels["judge"].tolist() == ["x", "y", "x", "y"]
    respelled = read_labels(pairs.assign(label="related", judge=["x", "X.", "y", "ｙ"]), documents)
    assert respelled.equals(labels)


RECUT = {"a": "Go on. We smoke .It is bad. Ban it.", "b": "Stop it."}
NUMBERED = pd.DataFrame(
    {"document_a": "a", "sentence_a": [1, 3], "document_b": "b", "sentence_b": 1, "label": [3, 1]}
)


def labelled_texts(table, documents):
    labels = read_labels(table, documents)
    return list(labels.merge(documents, left_on=PAIR[:2], right_on=["document", "sentence"])["text"])


def test_a_number_that_depends_on_the_splitter_is_refused():
    with pytest.raises(InputError, match="row 2: .*sentence 3 of a.*splitting"):
        read_labels(NUMBERED, documents_of(**RECUT))


@pytest.mark.filterwarnings("error")
def test_other_numbers_are_those_of_the_documents():
    assert labelled_texts(NUMBERED[:1], documents_of(**RECUT)) == ["Go on."]
    assert labelled_texts(NUMBERED, documents_of(1, **RECUT)) == ["Go on.", "Ban it."]
    assert labelled_texts(NUMBERED, documents_of(2, **RECUT)) == ["Go on.", "It is bad."]


def test_a_text_outranks_its_number():
    table = NUMBERED.assign(text_a=["Go on.", "ban it"])
    assert labelled_texts(table, documents_of(**RECUT)) == ["Go on.", "Ban it."]


def test_a_run_of_citations_does_not_hold_up_the_numbers():
    cited = f"Go on. Lee et al.[{', '.join(map(str, range(10, 40)))}] found it."
    assert labelled_texts(NUMBERED[:1], documents_of(a=cited, b="Stop it.")) == ["Go on."]


def test_a_label_on_a_copy_follows_the_document_that_counts():
    documents = documents_of(a="Go on. Ban it.", b="Stop it.", c="Go on. Ban it.")
    table = pd.DataFrame([("c", 2, "b", 1, 1), ("a", 1, "c", 1, 1)], columns=[*PAIR, "label"])
    assert rows(read_labels(table, documents)) == [("a", 2, "b", 1, "paraphrase")]


def test_a_judges_kind():
    documents = documents_of(2, **RECUT)
    assert list(read_labels(NUMBERED, documents)) == COLUMNS
    labels = read_labels(NUMBERED.assign(judge="x", kind=["Model", ""]), documents)
    assert (list(labels), list(labels["kind"])) == ([*COLUMNS, "kind"], ["model", "model"])
    with pytest.raises(InputError, match="row 2: the kind is 'person'"):
        read_labels(NUMBERED.assign(kind=["model", "person"]), documents)


VERSIONS = {
    "a": "Smoke isn't good. We must ban it. The end.",
    "b": "Smoke is bad. Forbid it! The end.",
    "c": "Smoke is bad. Nobody likes it.",
}
LINKS = links(("smoke isnt good", "SMOKE IS BAD"), ("Forbid it", "We must ban  it."))
LINKED = [("a", 1, "b", 1, "paraphrase"), ("a", 2, "b", 2, "paraphrase")]


@pytest.mark.parametrize("headings", [["text_a", "text_b"], ["sentence1", "sentence2"]])
def test_links_match_loosely_and_stay_in_the_documents_that_they_are_about(headings):
    assert rows(read_labels(LINKS.set_axis(headings, axis=1), documents_of(**VERSIONS))) == LINKED


def test_a_complete_list_makes_the_rest_unrelated_but_never_identical_sentences():
    labels = read_labels(LINKS, documents_of(**VERSIONS), unlisted="unrelated")
    assert len(labels) == 9 and set(labels["document_b"]) == {"b"}
    assert rows(labels[labels["origin"] != "unlisted"]) == [*LINKED, ("a", 3, "b", 3, "paraphrase")]
    assert set(labels.loc[labels["origin"] == "unlisted", "label"]) == {"unrelated"}


def test_a_complete_list_has_limits(monkeypatch):
    documents = documents_of(**VERSIONS)
    with pytest.raises(InputError, match="row 2: the label is empty"):
        read_labels(LINKS.assign(label=["related", ""]), documents, unlisted="unrelated")
    with pytest.raises(InputError, match="a sample"):
        read_labels("essays", documents, unlisted="unrelated")
    monkeypatch.setattr(reader, "MOST_UNLISTED", 8)
    with pytest.raises(InputError, match="9 pairs"):
        read_labels(LINKS, documents, unlisted="unrelated")


def test_more_than_a_tenth_of_links_unmatched_shows_three():
    documents, strays = documents_of(**VERSIONS), links(*((f"Stray {n}", "The end") for n in range(4)))
    with pytest.raises(InputError, match="4 of 6 rows.*Stray 0.*Stray 1.*Stray 2'\\)"):
        read_labels(pd.concat([LINKS, strays]), documents)
    with pytest.warns(InputWarning) as caught:
        assert rows(read_labels(pd.concat([LINKS] * 5 + [strays[:1]]), documents)) == LINKED
    assert caught[0].message.places == ("11",)


def test_links_with_a_column_of_zeros_and_ones_are_not_all_paraphrases():
    documents, scored = documents_of(**VERSIONS), LINKS.assign(quality=[1, 0])
    with pytest.raises(InputError, match="'quality'"):
        read_labels(scored, documents)
    with pytest.raises(InputError, match="'score'"):
        read_labels(LINKS.assign(score=[4.5, 0]), documents)
    assert rows(read_labels(scored, documents, columns={"text_a": "text_a"})) == LINKED
    assert rows(read_labels(LINKS.assign(score=[0.9, 0.4]), documents)) == LINKED


@pytest.mark.filterwarnings("error")
def test_aesop(public):
    public("aesop")
    documents = read_documents("aesop")
    labels = read_labels("aesop", documents)
    first = labels.loc[labels["judge"] == "Pial and Skiena", "label"]
    assert first.value_counts().to_dict() == {"paraphrase": 441, "related": 331, "unrelated": 7736}
    annotated = labels.groupby(["judge", "document_a", "document_b"]).size()
    assert annotated.groupby("judge").size().tolist() == [153, 32]
    sizes, topics = documents.groupby("document").size(), documents.groupby("document")["topic"].first()
    assert all(n == sizes[a] * sizes[b] and topics[a] == topics[b] for (_, a, b), n in annotated.items())


def test_aesops_links_are_found_from_their_bare_texts(public):
    public("aesop")
    documents = read_documents("aesop")
    linked = read_labels("aesop", documents).query("judge == 'Pial and Skiena' and label != 'unrelated'")
    texts = documents.set_index(["document", "sentence"])["text"].map(lambda t: re.sub(r"[^\w ]", "", t))
    bare = links(*((texts[a, i], texts[b, j]) for a, i, b, j, _ in rows(linked)))
    found = read_labels(bare, documents, unlisted="unrelated").query("origin == ''")
    expected, found = (set(rows(table, " ".join(PAIR))) for table in (linked, found))
    assert expected <= found and len(found) < 1.02 * len(expected)
