import math
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from accuracy import msrp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from paraphrase_lab import InputError, read_documents, similarity
from paraphrase_lab.extraction.similarity import MEASURES
from paraphrase_lab.files import resource
from paraphrase_lab.text.wordnet import word_similarities
from paraphrase_lab.wang import words

VOCABULARY = ["the", "car", "cars", "automobile", "buy", "purchase", "house", "building", "xyzzy", "."]
sentences = st.lists(st.lists(st.sampled_from(VOCABULARY), max_size=7).map(" ".join), min_size=1, max_size=4)
REFERENCE = pd.read_csv(Path(__file__).parent / "inputs" / "jcn-reference.tsv", sep="\t")


@pytest.mark.parametrize(("a", "b", "part", "expected"), REFERENCE.to_numpy().tolist())
def test_word_scores_match_nltk_on_wordnets_own_counts(a, b, part, expected):
    assert word_similarities([a, b], cut=0, parts=part)[0, 1] == pytest.approx(expected, abs=1e-4)
    kept = expected if expected >= 0.8 else 0
    assert word_similarities([a, b], parts=part)[0, 1] == pytest.approx(kept, abs=1e-4)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [("car", "automobile", 1), ("table", "go", 0), ("bought", "purchases", 1), ("xyzzy", "xyzzy", 1)],
)
def test_synonyms_inflections_and_mixed_parts_of_speech(a, b, expected):
    assert similarity([a], [b], measure="matrix_jcn")[0, 0] == expected


def test_the_wordnet_table_is_what_its_script_derives():
    source = Path("/usr/share/wordnet")
    if not (source / "index.sense").is_file():
        pytest.skip("wordnet-base and wordnet-sense-index are not installed")
    derived = runpy.run_path(str(resource("data", "wordnet", "derive.py")))["derive"](source)
    with np.load(resource("data", "wordnet", "wordnet.npz")) as stored:
        assert set(stored) == set(derived)
        assert all(np.array_equal(stored[name], derived[name]) for name in derived)


def bleu_of(a, b):
    shares = []
    for n in range(1, min(4, len(a), len(b)) + 1):
        x, y = (Counter(tuple(s[i : i + n]) for i in range(len(s) - n + 1)) for s in (a, b))
        shares += [(x & y).total() / x.total(), (x & y).total() / y.total()]
    return np.mean(shares)


def word_table(a, b):
    a, b = sorted(set(a)), sorted(set(b))
    every = sorted({*a, *b})
    return pd.DataFrame(word_similarities(every).toarray(), every, every).loc[a, b].to_numpy()


BY_DEFINITION = {
    "bleu": bleu_of,
    "matrix_jcn": lambda a, b: (w := word_table(a, b)).sum() / math.sqrt(w.size),
    "matched_jcn": lambda a, b: ((w := word_table(a, b)).max(0).mean() + w.max(1).mean()) / 2,
}


@pytest.mark.parametrize("measure", BY_DEFINITION)
@settings(max_examples=25)
@given(sentences, sentences)
def test_matrix_products_equal_the_definitions(measure, a, b):
    expected = [
        [BY_DEFINITION[measure](x, y) if x and y else 0 for y in map(words, b)] for x in map(words, a)
    ]
    assert np.allclose(similarity(a, b, measure=measure), expected)


@pytest.mark.parametrize("background", [None, ["the cat sat", "the dog ran on", "a mat", "the the"]])
def test_tfidf_equals_scikit_learn(background):
    a, b = ["The cat sat on the mat.", "A dog!"], ["the dog sat", "cat, cat", "ran"]
    peer = TfidfVectorizer(token_pattern=r"\w+").fit(background or a + b)
    expected = (peer.transform(a) @ peer.transform(b).T).toarray()
    assert np.allclose(similarity(a, b, background=background), expected)


@pytest.mark.parametrize("measure", MEASURES)
def test_identical_short_sentences_score_one_and_disjoint_or_empty_ones_zero(measure):
    scores = similarity(["Yes.", "No smoking", "", "?!"], ["yes", "No smoking."], measure=measure)
    assert scores.tolist() == [[1, 0], [0, 1], [0, 0], [0, 0]]
    assert similarity([], ["a"], measure=measure).shape == (0, 1)
    assert similarity(["."], [""], measure=measure).tolist() == [[0]]


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [("text", {}, "brackets"), ([None], {}, "must be text"), (["a"], {"measure": "jcn"}, "matrix_jcn")],
)
def test_bad_arguments_are_named(a, options, message):
    with pytest.raises(InputError, match=message):
        similarity(a, ["b"], **options)


def test_matrix_jcn_is_within_a_point_of_the_published_result_on_msrp(public):
    public("msrp")
    assert msrp() == pytest.approx({"accuracy": 74.1, "f1": 82.4}, abs=1)


@pytest.mark.parametrize("measure", [*MEASURES, "lexical"])
def test_a_word_broken_at_a_line_end_is_one_word(measure):
    texts = {
        "a": "Uniforms save fami-\nlies money, because care-\nfully dressed chil\u00ad\ndren need less.",
        "b": "Uniforms save families money, because carefully dressed children need less.",
    }
    broken, whole = read_documents(pd.DataFrame({"document": list(texts), "text": list(texts.values())})).text
    assert "fami- lies" in broken
    scores = similarity([broken, whole], [whole], measure=measure)
    assert scores[0, 0] == scores[1, 0]


@pytest.mark.parametrize("text", ["pre- and post-war", "cars- human error", "a risk- potentially", "Oh- No"])
def test_a_hyphen_for_a_dash_joins_nothing(text):
    assert len(words(text)) == len(text.split())


def test_japanese_is_cut_into_words_and_is_never_taken_for_english():
    a, b = ["窓を開けてください。"], ["窓を閉めてください。", "今日は晴れ。"]
    assert words(a[0], language="ja") == ["窓", "を", "開け", "て", "ください"]
    assert similarity(a, b, measure="matrix_jcn", language="ja").tolist() == [[0.8, 0]]
    with pytest.raises(InputError, match="language is 'en'"):
        similarity(a, b)
    with pytest.raises(InputError, match="only English"):
        similarity(a, b, measure="minilm", language="ja")
