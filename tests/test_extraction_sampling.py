import numpy as np
import pandas as pd
import pytest

from paraphrase_lab import InputError, read_documents, similarity
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.gold import covers_whole_documents, draw_gold, simulated_gold
from paraphrase_lab.wang import SYSTEMS, words


@pytest.fixture(scope="module")
def essays():
    documents = read_documents("essays")
    return documents[documents.document.isin(documents.groupby("side").document.unique().str[:30].explode())]


@pytest.fixture(scope="module")
def gold(essays):
    return draw_gold(essays)


def test_the_sample_is_stratified_and_filtered_whatever_the_row_order(essays, gold):
    assert gold.groupby(["origin", "half"]).size().tolist() == [50] * 8
    assert not gold.duplicated(["text_a", "text_b"]).any()
    assert gold.equals(draw_gold(essays.sample(frac=1, random_state=1)))
    a, b = (rows.text for _, rows in essays.groupby("side"))
    for system in SYSTEMS:
        own = gold[gold.origin == system]
        texts = pd.concat([own.text_a, own.text_b])
        assert texts.value_counts().max() <= 3 and min(len(words(text)) for text in texts) >= 6
        scores = np.diag(similarity(own.text_a, own.text_b, measure=system, background=essays.text))
        assert scores.min() > np.quantile(similarity(a, b, measure=system), 0.99)


def test_going_further_down_keeps_every_pair_in_its_half(essays, gold):
    deeper = draw_gold(essays, each=200)
    assert deeper.origin.value_counts().to_dict() == dict.fromkeys(SYSTEMS, 200) | {"random": 100}
    assert len(gold.merge(deeper)) == 400
    with pytest.raises(InputError, match="each is 367"):
        draw_gold(essays, each=367)


def test_another_seed_changes_only_the_random_pairs(essays, gold):
    assert gold.merge(draw_gold(essays, seed=1)).origin.value_counts().to_dict() == dict.fromkeys(
        SYSTEMS, 100
    )


def test_one_document_more_displaces_few_pairs(essays, gold):
    kept = gold.merge(draw_gold(essays[essays.document != essays.document.min()]), on=[*PAIR, "half"])
    assert len(kept) > 340 and (kept.origin_x == "random").sum() > 85


def test_a_simulated_sample_takes_each_systems_best():
    random = np.random.default_rng(0)
    pairs = pd.DataFrame(random.random((5000, 3)), columns=list(SYSTEMS))
    sample = simulated_gold(pairs, random)
    assert sample.index.is_unique and sample.groupby(["origin", "half"]).size().tolist() == [50] * 8
    assert all(set(pairs.nlargest(100, system).index) <= set(sample.index) for system in SYSTEMS)


def test_listed_pairs_give_way_to_the_next_best(essays, gold):
    swapped = gold.rename(columns={"text_a": "text_b", "text_b": "text_a"})
    others = draw_gold(essays, without=swapped)
    assert len(others) == 400 and others.merge(gold, on=["text_a", "text_b"]).empty


def test_a_sample_is_told_from_whole_documents(essays, gold):
    sentences = essays[["document", "sentence"]]
    first, last = (sentences[sentences.document == name] for name in essays.document.iloc[[0, -1]])
    every = first.add_suffix("_a").merge(last.add_suffix("_b"), how="cross")
    assert covers_whole_documents(essays, every)
    assert not covers_whole_documents(essays, every[::2])
    assert not covers_whole_documents(essays, gold)
