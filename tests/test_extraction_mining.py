import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from paraphrase_lab import InputError, read_documents, similarity
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.filters import in_reference_list
from paraphrase_lab.extraction.mining import FLOORS, find_paraphrases, recurring_points
from paraphrase_lab.extraction.similarity import ALL_MEASURES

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


def without_floor(a, b):
    return similarity(a, b, measure="lexical", background=MONEY + SLEEP)


def listed(found):
    return {frozenset(pair) for pair in zip(found.text_a, found.text_b, strict=True)}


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
    assert found.attrs["left_out"] == {"references": 0, **counts}


def test_one_wording_with_its_variants_stands_in_three_pairs_at_most():
    variants = [[f"{opener}, {MONEY[0]}"] for opener in ("Also", "Surely", "Next", "Besides")]
    found = find_paraphrases(
        essays(*variants, *([text] for text in MONEY[1:] + SLEEP)), measure=without_floor
    )
    assert (found.text_a + found.text_b).str.contains(MONEY[0]).sum() == 3
    assert found.attrs["left_out"]["repeats"] > 0 and found.score.is_monotonic_decreasing


def test_a_function_ranks_the_pairs():
    def shortest(a, b):
        return -np.add.outer([len(text) for text in a], [len(text) for text in b])

    found = find_paraphrases(essays(MONEY, SLEEP), top=1, measure=shortest)
    assert (found.text_a[0], found.text_b[0]) == (MONEY[0], SLEEP[1])


def test_one_stray_pair_does_not_chain_two_points():
    found = find_paraphrases(essays(*([text] for text in MONEY + SLEEP)), top=5, measure=without_floor)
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
    for message, arguments in {
        "top is 2.5": {"top": 2.5},
        "'lexical'": {"measure": "words"},
        "parallel is 'no'": {"parallel": "no"},
        "language is 'ja'": {"language": "ja"},
    }.items():
        with pytest.raises(InputError, match=message):
            find_paraphrases(essays(MONEY, SLEEP), **arguments)


def test_lexical_is_the_mean_of_scikit_learns_two_cosines():
    a, b = ([text.lower().rstrip(".") for text in texts] for texts in (MONEY, SLEEP + MONEY[:1]))
    peers = TfidfVectorizer(token_pattern=r"\w+"), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
    expected = sum((peer.fit(a + b).transform(a) @ peer.transform(b).T).toarray() for peer in peers) / 2
    assert np.allclose(similarity(a, b, measure="lexical"), expected)
    assert np.allclose(similarity(a[:1], b, measure="lexical", background=a + b), expected[:1])


def test_the_list_stops_at_the_floor():
    volcanoes, jazz = "The lava of most volcanoes cools into basalt.", "The roots of jazz lie in New Orleans."
    found = find_paraphrases(essays([SLEEP[0], volcanoes], [jazz, SLEEP[1]]), top=None)
    assert listed(found) == {frozenset(SLEEP)}
    assert set(FLOORS) == set(ALL_MEASURES)


HARD = [
    "The council approved the construction of a bridge on Monday.",
    "Residents had objected to the considerable expense.",
    "It rained.",
    "Work will commence in spring.",
    "The mayor declined to comment.",
]
EASY = [
    "The council approved the building of a bridge on Monday.",
    "Residents did not like the expense.",
    "It rained!",
    "Work will start in spring.",
    "The mayor did not want to comment.",
]
OTHER_HARD = [
    "Volcanoes eject molten rock.",
    "The rock cools into basalt.",
    "Farmers cultivate the fertile ash.",
]
OTHER_EASY = ["Volcanoes throw out hot rock.", "The rock turns into basalt.", "Farmers use the fertile ash."]


def rewritten(hard, easy):
    return {frozenset(pair) for pair in zip(hard, easy, strict=True) if pair[0] != "It rained."}


def test_versions_lose_only_their_identical_sentences():
    found = find_paraphrases(essays(HARD, EASY))
    assert found.attrs["parallel"] and listed(found) == rewritten(HARD, EASY)
    assert find_paraphrases(essays(HARD, EASY), top=2).equals(found.head(2))
    assert frozenset([HARD[0], EASY[0]]) not in listed(find_paraphrases(essays(HARD, EASY), parallel=False))


def test_with_no_topics_each_article_finds_its_own_rewrite():
    found = find_paraphrases(essays(HARD, OTHER_HARD, EASY, OTHER_EASY))
    assert listed(found) == rewritten(HARD, EASY) | rewritten(OTHER_HARD, OTHER_EASY)


@pytest.mark.parametrize("at_once", [2_000_000, 40])
def test_partners_are_the_mutual_best_in_each_other_document(at_once, monkeypatch):
    monkeypatch.setattr("paraphrase_lab.extraction.versions._SCORES_AT_ONCE", at_once)
    random = np.random.default_rng(0)
    texts = [[f"Sentence {d} {i}." for i in range(length)] for d, length in enumerate([7, 9, 4])]
    vectors = {text: random.normal(size=5) for document in texts for text in document}

    def product(a, b):
        return np.array([[vectors[x] @ vectors[y] for y in b] for x in a])

    expected = set()
    for one, other in [texts[:2], texts[1:], texts[::2]]:
        scores = product(one, other)
        for i, j in enumerate(scores.argmax(axis=1)):
            if scores[:, j].argmax() == i:
                expected.add(frozenset([one[i], other[j]]))
    found = find_paraphrases(essays(*texts).assign(topic="t"), measure=product, parallel=True)
    assert listed(found) == expected and len(found) == len(expected)


def test_a_refrain_is_paired_by_position():
    found = find_paraphrases(essays([HARD[3], HARD[0], HARD[3]], [EASY[3], EASY[0], EASY[3]]))
    assert sorted(zip(found.sentence_a, found.sentence_b, strict=True)) == [(1, 1), (2, 2), (3, 3)]


def test_doubtful_texts_ask_for_parallel():
    documents = essays([*HARD, *MONEY], [*EASY[:2], *OTHER_EASY, *SLEEP])
    with pytest.raises(InputError, match="set parallel"):
        find_paraphrases(documents)


def test_essays_on_one_prompt_are_no_versions_even_without_sides():
    documents = read_documents("catalogue:essays").assign(side="")
    for count in (8, 60):
        few = documents[documents.document.isin(documents.document.unique()[-count:])]
        assert not find_paraphrases(few, top=1).attrs["parallel"]


def test_japanese_versions():
    hard = ["昨夜、大きな地震が発生した。", "住民は学校へ避難した。", "電車は運転を見合わせている。"]
    easy = ["昨日の夜、大きな地震があった。", "住民は学校へ逃げた。", "電車は運転を止めている。"]
    table = pd.DataFrame({"document": ["hard", "easy"], "text": ["".join(hard), "".join(easy)]})
    documents = read_documents(table, language="ja")
    assert listed(find_paraphrases(documents, language="ja")) == rewritten(hard, easy)
    with pytest.raises(InputError, match="language"):
        find_paraphrases(documents)


@pytest.mark.parametrize("parallel", [True, False])
@pytest.mark.parametrize(
    "entry",
    [
        "References\n\nSmith, John. The {} of school uniforms in the towns of Europe. Penguin, 2019.",
        "Morgan, T. (2019). The {} of school uniforms in Europe. Journal of School Policy, 12(3), 45-67.",
        "1. Smith J, Lee K. The {} of school uniforms in the towns of Europe. Lancet. 2019;12(3):45-67.",
        "Retrieved March 3, 2021, from https://www.example.org/{}/reports/uniform-survey",
    ],
)
def test_no_entry_of_a_reference_list_is_listed(entry, parallel):
    subjects = ["rising cost and poor quality", "long and curious history"]
    texts = [f"{text}\n\n{entry.format(subject)}" for text, subject in zip(SLEEP, subjects, strict=True)]
    documents = read_documents(pd.DataFrame({"document": ["a", "b"], "text": texts}))
    assert listed(find_paraphrases(documents, parallel=parallel)) == {frozenset(SLEEP)}


def test_prose_that_cites_is_no_reference_list():
    prose = [
        "References to smoking are common in films.",
        "Morgan, T. (2019) argues that uniforms save money.",
        "Uniforms save money (Morgan, 2019, pp. 45-67).",
        "This was shown by Morgan (2019).",
        "The form is at https://www.example.org for all parents.",
    ]
    assert not in_reference_list(essays(prose)).any()
    parts = essays(["References", "A title.", "Appendix A", "More prose."])
    assert in_reference_list(parts).tolist() == [True, True, False, False]


def test_a_word_broken_at_a_line_end_makes_no_paraphrase():
    broken = "Late shifts leave work-\ners too tired for morn-\ning lec-\ntures."
    documents = read_documents(pd.DataFrame({"document": ["a", "b"], "text": [broken, SLEEP[0] + " Yes."]}))
    assert all(find_paraphrases(documents, parallel=kind).empty for kind in (True, False))
