import subprocess
import sys
from itertools import combinations
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import (
    Extractor,
    InputError,
    StructureModel,
    judging,
    read_documents,
    read_labels,
    similarity,
)
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.extractor import vouching_matches
from paraphrase_lab.extraction.similarity import MEASURES
from paraphrase_lab.extraction.yields import random_pairs
from paraphrase_lab.files import resource

SAVED = Path(__file__).parent / "formats"
TINY = pd.DataFrame(
    {"document": ["a", "b"], "text": ["Ban smoking now. It harms us.", "Ban smoking. It stinks."]}
)


def stories(ordered=True, topics=10):
    """Two tellings of each story. Every other event is reworded throughout, so only order can find it."""
    random, rows, labels = np.random.default_rng(0), [], []
    for topic in range(topics):
        order = range(6) if ordered else random.permutation(6)
        for i, event in enumerate(order):
            for side, told in (("a", i), ("b", event)):
                own = side if told % 2 else ""
                text = " ".join(
                    f"{own}{np.random.default_rng([topic, told, k, ord(own or 'c')]).integers(10**6)}"
                    for k in range(4)
                )
                rows.append((f"t{topic}", f"{side}{topic}", i + 1, f"the {text}"))
            labels += [
                (f"a{topic}", j + 1, f"b{topic}", i + 1, "related" if j == event else "unrelated")
                for j in range(6)
            ]
    documents = read_documents(pd.DataFrame(rows, columns=["topic", "document", "sentence", "text"]))
    return documents, pd.DataFrame(labels, columns=[*PAIR, "label"])


@pytest.fixture(scope="module")
def essays():
    documents = read_documents("essays")
    few = documents[documents.document.isin(documents.document.unique()[::10])]
    return documents, read_labels("essays", documents), few


layouts = st.lists(
    st.tuples(st.sampled_from("xy"), st.sampled_from(["", "p", "q"]), st.integers(1, 3)),
    min_size=1,
    max_size=6,
)


@given(layouts, st.integers(1, 5), st.booleans())
def test_blocks_cover_each_candidate_once(layout, size, whole):
    rows = [
        (topic, side, f"d{d}", i + 1, "", 1.0) for d, (topic, side, n) in enumerate(layout) for i in range(n)
    ]
    candidates = Candidates(
        pd.DataFrame(rows, columns=["topic", "side", "document", "sentence", "text", "position"])
    )
    expected = [
        (a.Index, b.Index)
        for a, b in combinations(candidates.sentences.itertuples(), 2)
        if a.topic == b.topic and a.document != b.document and (a.side != b.side or not a.side)
    ]
    blocks = candidates.blocks(size, whole_documents=whole)
    found = [(i + r.start, j + c.start) for r, c in blocks for i, j in np.argwhere(candidates.allowed(r, c))]
    assert sorted(found) == expected
    assert list(zip(*candidates.numbered(np.arange(len(candidates))), strict=True)) == expected


@pytest.mark.parametrize("structure", ["none", "density", "ratio"])
def test_a_score_is_equation_2(essays, structure):
    documents, labels, _ = essays
    labels = labels[(labels.judge == labels.judge.min()) & (labels.half != "test")]
    table = documents.set_index(["document", "sentence"])
    a, b = (table.loc[pd.MultiIndex.from_frame(labels[names])] for names in (PAIR[:2], PAIR[2:]))
    rd = np.abs(a.position.to_numpy() - b.position.to_numpy())
    psi = StructureModel(rd[labels.label != "unrelated"]).density(rd)
    weight = {"none": 1, "density": psi, "ratio": psi / np.maximum(2 * (1 - rd), 0.1)}[structure]
    expected = weight * np.diag(similarity(a.text, b.text, background=documents.text))
    assert np.allclose(
        Extractor.train(documents, labels, structure=structure).score(documents, labels), expected
    )


@pytest.mark.parametrize(
    ("measure", "structure"),
    [
        *((m, "density") for m in MEASURES),
        ("tfidf", "ratio"),
        ("lexical", "density"),
        ("combined", "density"),
    ],
)
def test_extraction_is_thresholded_scoring_in_any_blocks_and_row_order(essays, measure, structure, tmp_path):
    few = essays[2].assign(side="")
    model = Extractor.train(*stories(), measure=measure, structure=structure)
    candidates = Candidates(few)
    every = candidates.table(*candidates.numbered(np.arange(len(candidates))))
    every["score"] = model.score(few, every)
    cut = np.unique(every.score.round(6))[-50:-48].mean()
    found = model.extract(few, score_threshold=cut)
    expected = every[every.score >= cut].merge(found, on=PAIR, how="outer")
    assert len(expected) >= 49 and np.allclose(expected.score_x, expected.score_y)
    model.save(tmp_path / "model")
    again = Extractor.load(tmp_path / "model").extract(few.sample(frac=1), score_threshold=cut, block_size=23)
    pd.testing.assert_frame_equal(again, found, check_exact=True)
    best = model.extract(few, score_threshold=0, top=7, block_size=23)
    pd.testing.assert_frame_equal(best, found.head(7), check_exact=True)


def length_gap(a, b):
    return -np.abs(np.subtract.outer([len(text) for text in a], [len(text) for text in b]))


def test_a_function_is_a_measure_and_scores_only_the_labelled_pairs(tmp_path):
    (documents, labels), cells = stories(), []

    def counted(a, b):
        cells.append(len(a) * len(b))
        return similarity(a, b, measure="bleu")

    own, named = (Extractor.train(documents, labels, measure=measure) for measure in (counted, "bleu"))
    assert sum(cells) == len(labels)
    pd.testing.assert_frame_equal(own.extract(documents), named.extract(documents))
    with pytest.raises(InputError, match="cannot hold a function"):
        own.save(tmp_path / "model")


def test_negative_scores_meet_a_negative_threshold():
    documents, labels = stories()
    model = Extractor.train(documents, labels, measure=length_gap)
    assert len(model.extract(documents, score_threshold=-1)) == (model.score(documents, labels) >= -1).sum()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([[1], [2]], r"shape \(2, 1\); return a 1 × 2"),
        ([[0, np.nan]], "nan for 'a' and 'c'"),
        ("x", "no matrix"),
    ],
)
def test_a_functions_wrong_answer_is_named(answer, message):
    def mine(a, b):
        return answer

    with pytest.raises(InputError, match=f"mine gave .*{message}"):
        similarity(["a"], ["b", "c"], measure=mine)


@pytest.mark.parametrize("threshold", [0, 1e-6])
def test_too_many_pairs_are_refused_unless_the_best_are_asked_for(threshold, monkeypatch):
    documents, model = stories()[0], Extractor("tfidf", "none", threshold)
    monkeypatch.setattr("paraphrase_lab.extraction.extractor.MAX_PAIRS", 100)
    with pytest.raises(InputError, match="MAX_PAIRS.*top="):
        model.extract(documents)
    assert len(model.extract(documents, top=100)) == 100


@pytest.mark.parametrize("ordered", [True, False])
def test_combined_uses_order_only_where_it_tells(ordered):
    documents, labels = stories(ordered, topics=20)
    model = Extractor.train(documents, labels, measure="combined")
    recall = len(model.extract(documents).merge(labels[labels.label == "related"])) / 120
    assert model.combined.uses_order == ordered
    assert recall == (1 if ordered else pytest.approx(0.5, abs=0.1))
    assert not Extractor.train(documents, labels, measure="combined", structure="none").combined.uses_order


def test_combined_does_not_care_which_document_comes_first(essays):
    few, model = essays[2], Extractor.train(*stories(), measure="combined")
    pairs = model.extract(few, score_threshold=0)
    turned = few.assign(side=np.where(few.side == few.side.min(), "z", "a"))
    assert np.allclose(model.score(turned, pairs), pairs.score)


@pytest.mark.parametrize("measure", ["matched_jcn", "combined"])
def test_documents_with_no_candidates_or_no_words_give_an_empty_table(measure):
    model, documents = Extractor.train(*stories(), measure=measure), read_documents(TINY)
    for table in (documents[documents.document == "a"], documents.assign(text="…")):
        found = model.extract(table, score_threshold=1.5)
        assert found.empty and list(found) == [*PAIR, "score", "text_a", "text_b"]
    assert model.score(documents, found).shape == (0,)


def test_a_saved_extractor_gives_the_same_output_in_a_new_process(essays, tmp_path):
    model = Extractor.train(*essays[:2], measure="bleu")
    model.save(tmp_path / "model.npz")
    code = (
        "import sys, paraphrase_lab as p;"
        "print(p.Extractor.load(sys.argv[1]).extract(p.read_documents('essays')).score.sum())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model.npz"])
    assert float(printed) == model.extract(essays[0]).score.sum() > 0


def test_files_of_format_1_still_open():
    documents = read_documents(TINY)
    found = Extractor.load(SAVED / "extractor-1.npz").extract(documents)
    assert found[PAIR].to_numpy().tolist() == [["a", 1, "b", 1]]
    assert found.score[0] == pytest.approx(2 / np.sqrt(6) * (3.98942 + 2.41971) / 2)
    combined = Extractor.load(SAVED / "extractor-1-combined.npz")
    assert combined.score(documents, found)[0] == pytest.approx(1 / (1 + np.exp(1 - 3 * (5 / 6 + 3 / 4) / 2)))


@pytest.mark.parametrize("name", ["essays", "argrewrite"])
def test_a_sample_keeps_pairs_that_are_mostly_matches(name, public):
    public(name)
    documents = read_documents(name)
    labels = read_labels(name, documents)
    found = Extractor.train(documents, labels).extract(documents)
    matches = labels[(labels.half != "test") & (labels.label != "unrelated")].drop_duplicates(PAIR)
    assert 200 <= len(found) <= 4 * len(matches)
    verdicts = judging.settle(judging.load(resource("data", "labels", f"found-{name}.csv")))
    blind = judging.keys(random_pairs(found, 100), judging.CATEGORY).map(verdicts)
    assert blind.isin(["paraphrase", "related"]).sum() >= 50


def test_labels_vouch_only_beyond_luck():
    scores = np.linspace(1, 0, 40)
    # Five matches in a row could be luck, and six hardly: 0.5 ** 6 < 0.025.
    assert len(vouching_matches(scores, np.arange(40) < 5)) == 0
    assert len(vouching_matches(scores, np.arange(40) < 6)) == 6
    stray = np.isin(np.arange(40), [*range(10), 30])
    assert vouching_matches(scores, stray).tolist() == scores[:10].tolist()
    assert len(vouching_matches(np.ones(40), np.arange(40) < 20)) == 0


def test_labels_that_vouch_for_nothing_ask_for_top(tmp_path):
    documents, labels = stories()
    Extractor.train(documents, labels[:12]).save(tmp_path / "model")
    for model in (Extractor.load(tmp_path / "model"), Extractor.load(SAVED / "extractor-3.npz")):
        with pytest.raises(InputError, match="vouch for no threshold.*top="):
            model.extract(documents)
        assert len(model.extract(documents, top=7)) == 7


@pytest.mark.parametrize("measure", ["tfidf", "combined"])
def test_rows_marked_test_are_not_learned_from(measure):
    documents, labels = stories(ordered=False)
    is_test = labels.document_a < "a3"  # They come first, so the rows that are left have gaps before them.
    marked = labels.assign(half=np.where(is_test, "test", "development"))
    whole, rest = (Extractor.train(documents, each, measure=measure) for each in (marked, labels[~is_test]))
    assert whole.threshold == rest.threshold
    assert (whole.score(documents, labels) == rest.score(documents, labels)).all()


@pytest.mark.parametrize("measure", ["tfidf", "combined"])
def test_a_model_keeps_its_language(measure, tmp_path):
    texts = ["大きな地震が発生した。住民は学校へ避難した。", "大きな地震があった。住民は学校へ逃げた。"]
    documents = read_documents(pd.DataFrame({"document": ["a", "b"], "text": texts}), language="ja")
    rows = [("a", i, "b", j, "related" if i == j else "unrelated") for i in (1, 2) for j in (1, 2)]
    labels = pd.DataFrame(rows, columns=[*PAIR, "label"])
    Extractor.train(documents, labels, measure=measure, structure="none", language="ja").save(tmp_path / "ja")
    found = Extractor.load(tmp_path / "ja").extract(documents)
    assert len(found) == 2 and found.sentence_a.equals(found.sentence_b)
    with pytest.raises(InputError, match="language"):
        Extractor.train(documents, labels, measure=measure)


def test_bad_arguments_are_named():
    documents, labels = stories(topics=2)
    model = Extractor.train(documents, labels)
    for message, call in {
        "measure": lambda: Extractor.train(documents, labels, measure="jcn"),
        "structure": lambda: Extractor.train(documents, labels, structure="ds"),
        "accept": lambda: Extractor.train(documents, labels, accept=()),
        "'yes'": lambda: Extractor.train(documents, labels.assign(label="yes")),
        "label more": lambda: Extractor.train(documents, labels.assign(label="unrelated")),
        "labelled unrelated": lambda: Extractor.train(documents, labels[labels.label == "related"]),
        "read_documents": lambda: model.extract("essays"),
        "score_threshold": lambda: model.extract(documents, score_threshold="high"),
        "top is 0": lambda: model.extract(documents, top=0),
        "block_size": lambda: model.extract(documents, block_size=0),
        "no sentence 9": lambda: model.score(documents, labels.assign(sentence_a=9)),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


def test_a_dask_cluster_takes_the_blocks_and_gives_the_same_table(essays):
    distributed = pytest.importorskip("distributed")
    model, few = Extractor.train(*stories(), measure="matrix_jcn"), essays[2]
    expected = model.extract(few, score_threshold=0.3)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            found = model.extract(few, score_threshold=0.3, block_size=20)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 1 and len(found)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
