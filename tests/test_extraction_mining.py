import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from paraphrase_lab import InputError, read_documents, similarity
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.mining import find_paraphrases, recurring_points

PROMPTS = [
    "Every student should have a part-time job during college.",
    "I agree that every student should have a part-time job during college.",
    "I think every students should have part-time job during collage.",
    "So every student should have a part-time job during the college in Japan.",
    "Every student should have a part-time job in college, I believe.",
    "I disagree that every studnet should have a part-time job during college.",
]
MONEY = [
    "Earning wages teaches young people the value of money.",
    "The true value of money is learned by earning some wages.",
    "Nobody knows what money is worth before earning their own wages.",
]
SLEEP = [
    "Late shifts leave workers too tired for morning lectures.",
    "In lectures we feel tired after a late shift.",
]


def essays(*documents):
    rows = [(f"d{d}", i + 1, text) for d, texts in enumerate(documents) for i, text in enumerate(texts)]
    return read_documents(pd.DataFrame(rows, columns=["document", "sentence", "text"]))


def test_the_paraphrase_outranks_copies_the_prompt_formulas_and_fragments():
    copied = "My uncle sells fresh fish at the harbour market."
    own = [
        [SLEEP[0], "I agree."],
        [SLEEP[1], "I agree."],
        [copied, "I have two reasons to support my opinion."],
        [copied.upper(), "There are three reasons for my opinion."],
        ["Our neighbour repairs old bicycles in his small garage."],
        ["Our neihgbour repairs old bicycle in a small garage."],
    ]
    found = find_paraphrases(
        essays(*([prompt, *rest] for prompt, rest in zip(PROMPTS, own, strict=True))), top=1
    )
    assert list(found) == [*PAIR, "score", "text_a", "text_b"]
    assert found[["text_a", "text_b"]].to_numpy().tolist() == [SLEEP]
    counts = {"fragments": 2, "quoted prompt": 6, "formulas": 2, "copies": 1, "near-copies": 1, "repeats": 0}
    assert found.attrs["left_out"] == counts


def test_one_wording_with_its_variants_stands_in_three_pairs_at_most():
    variants = [[f"{opener}, {MONEY[0]}"] for opener in ("Also", "Surely", "Next", "Besides")]
    found = find_paraphrases(essays(*variants, *([text] for text in MONEY[1:] + SLEEP)))
    assert (found.text_a + found.text_b).str.contains(MONEY[0]).sum() == 3
    assert found.attrs["left_out"]["repeats"] > 0 and found.score.is_monotonic_decreasing


def test_a_function_ranks_the_pairs():
    def shortest(a, b):
        return -np.add.outer([len(text) for text in a], [len(text) for text in b])

    found = find_paraphrases(essays(MONEY, SLEEP), top=1, measure=shortest)
    assert (found.text_a[0], found.text_b[0]) == (MONEY[0], SLEEP[1])


def test_one_stray_pair_does_not_chain_two_points():
    found = find_paraphrases(essays(*([text] for text in MONEY + SLEEP)), top=5)
    assert ((found.text_a.isin(MONEY)) != (found.text_b.isin(MONEY))).any()
    points = recurring_points(found)
    assert points.documents.tolist() == [3, 2]
    assert [set(wordings) for wordings in points.wordings] == [set(MONEY), set(SLEEP)]


@pytest.mark.parametrize(
    "changes", [{"document": "one", "sentence": [1, 2]}, {"text": "Yes."}, {"text": "…"}]
)
def test_nothing_to_find_gives_empty_tables(changes):
    found = find_paraphrases(essays(SLEEP[:1], SLEEP[1:]).assign(**changes))
    assert found.empty and recurring_points(found).empty


def test_bad_arguments_are_named():
    for message, arguments in {"top is 2.5": {"top": 2.5}, "'lexical'": {"measure": "words"}}.items():
        with pytest.raises(InputError, match=message):
            find_paraphrases(essays(MONEY, SLEEP), **arguments)


def test_lexical_is_the_mean_of_scikit_learns_two_cosines():
    a, b = ([text.lower().rstrip(".") for text in texts] for texts in (MONEY, SLEEP + MONEY[:1]))
    peers = TfidfVectorizer(token_pattern=r"\w+"), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
    expected = sum((peer.fit(a + b).transform(a) @ peer.transform(b).T).toarray() for peer in peers) / 2
    assert np.allclose(similarity(a, b, measure="lexical"), expected)
    assert np.allclose(similarity(a[:1], b, measure="lexical", background=a + b), expected[:1])
