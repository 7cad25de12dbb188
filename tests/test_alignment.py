import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from accuracy import alignment_error_rate, read_hansards
from hypothesis import given, settings
from hypothesis import strategies as st

from paraphrase_lab import InputError, align
from paraphrase_lab.errors import InputWarning
from paraphrase_lab.smt.alignment import train_translation
from paraphrase_lab.smt.phrases import phrase_spans, symmetric_alignment, symmetrise

GIVEN = [["the", "house"], ["the", "book"], ["a", "book"], ["a", "house"]]
GENERATED = [["das", "Haus"], ["das", "Buch"], ["ein", "Buch"], ["ein", "kleines", "Haus"]]
words = st.lists(st.sampled_from("abcde"), min_size=1, max_size=6)


def test_model_1_by_hand():
    # At first, x has half of a's count in the first pair and a third in the second; y has a third.
    model = train_translation([["a"], ["a", "b"]], [["x"], ["x", "y"]], schedule="1^1")
    assert model.translations("a").to_dict() == pytest.approx({"x": 5 / 7, "y": 2 / 7})


def test_the_hmm_sums_over_every_path():
    before, after = (train_translation(GIVEN, GENERATED, schedule=f"1^2 H^{n}") for n in (1, 2))
    tables, counts, log_likelihood = before.tables, Counter(), 0.0
    for e, f in zip(GIVEN, GENERATED, strict=True):
        l, weights = len(e), {}
        for path in product(product(range(1, l + 1), (False, True)), repeat=len(f)):
            p = (0.8 * tables.first[l, path[0][0]] + 0.2 / l) * (0.8 * tables.last[l, path[-1][0]] + 0.2 / l)
            for j, (i, null) in enumerate(path):
                p *= before.translations("" if null else e[i - 1])[f[j]] * (0.286 if null else 0.714)
                if j:
                    jumps = tables.jump[101 - path[j - 1][0] :][:l]
                    p *= i == path[j - 1][0] if null else 0.8 * jumps[i - 1] / jumps.sum() + 0.2 / l
            weights[path] = p
        log_likelihood += math.log(sum(weights.values()))
        for path, p in weights.items():
            for j, (i, null) in enumerate(path):
                counts["" if null else e[i - 1], f[j]] += p / sum(weights.values())
    assert after.history["perplexity"].iloc[-1] == pytest.approx(math.exp(-log_likelihood / 9))
    total = sum(count for (e, _), count in counts.items() if e == "book")
    assert after.translations("book")["Buch"] == pytest.approx(counts["book", "Buch"] / total)


def test_the_toy_corpus_is_aligned():
    assert align(GIVEN * 5, GENERATED * 5)[:3] == [{(0, 0), (1, 1)}] * 3


@settings(max_examples=30)
@given(
    st.lists(st.tuples(words, words), min_size=1, max_size=6),
    st.sampled_from(["1^2", "H^2", "1^1 3^2", "1^2 H^2 3^2 4^2"]),
)
def test_rows_sum_to_one_and_links_are_legal(pairs, schedule):
    model = train_translation(*zip(*pairs, strict=True), schedule=schedule)
    assert np.isfinite(model.history["perplexity"]).all()
    for n, (e, f) in enumerate(pairs):
        assert model.translations(e[0]).sum() == pytest.approx(1, abs=1e-4)
        assert model.fertilities(e[0]).sum() == pytest.approx(1, abs=1e-4)
        links = model.links(n)
        assert all(0 <= i < len(e) and 0 <= j < len(f) for i, j in links)
        assert len({j for _, j in links}) == len(links)
        assert "3" not in schedule or len(links) >= len(f) / 2


@pytest.mark.parametrize(
    ("e", "f", "reason"),
    [([], ["x"], "an empty side"), (["a"] * 101, ["x"], "100 words"), (["a"], ["x"] * 10, "9 generated")],
)
def test_an_impossible_pair_is_skipped_and_reported(e, f, reason):
    with pytest.warns(InputWarning, match=f"skipped 1 of 5 .*{reason}"):
        links = align([e, *GIVEN], [f, *GENERATED])
    assert links == [set(), *align(GIVEN, GENERATED)]


def test_the_longest_pairs_do_not_underflow():
    long = [f"w{n}" for n in range(100)]
    model = train_translation([long, long[:12]], [long, long], copy_prior=2)
    assert np.isfinite(model.history["perplexity"]).all() and len(model.links(0)) >= 50


@pytest.mark.parametrize("schedule", ["", "2^5", "H^5 1^5", "1^0", "1^5 1^5", 5])
def test_a_bad_schedule_is_named(schedule):
    with pytest.raises(InputError, match="schedule"):
        align(GIVEN, GENERATED, schedule=schedule)


def test_strings_and_uneven_lists_are_refused():
    with pytest.raises(InputError, match="tokenize"):
        align(["the house"], ["das Haus"])
    with pytest.raises(InputError, match="one to one"):
        align(GIVEN, GENERATED[:1])


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=6), st.integers(1, 5))
def test_phrase_pairs_meet_their_definition(links, longest):
    spans = [(a, b) for a in range(5) for b in range(a + 1, min(a + longest, 5) + 1)]
    expected = [
        (i1, i2, j1, j2)
        for (i1, i2), (j1, j2) in product(spans, spans)
        if any(i1 <= i < i2 for i, _ in links) and all((i1 <= i < i2) == (j1 <= j < j2) for i, j in links)
    ]
    assert sorted(phrase_spans(links, 5, 5, longest)) == expected


def test_symmetrising_adds_neighbours_and_free_pairs_only():
    assert symmetrise({(0, 0), (1, 1), (5, 5)}, {(0, 0), (0, 3)}) == {(0, 0), (1, 1), (5, 5)}


def test_hansards_is_aligned_about_as_well_as_by_giza(public):
    folder = public("hansards")
    english, french, sure, possible = read_hansards()
    lines = (folder / "giza-model4.links").read_text().splitlines()
    giza = [{tuple(map(int, link.split("-"))) for link in line.split()} for line in lines]
    assert alignment_error_rate(giza, sure, possible) == pytest.approx(0.2077, abs=1e-4)
    assert alignment_error_rate(align(english, french), sure, possible) <= 0.215
    assert alignment_error_rate(symmetric_alignment(english, french), sure, possible) <= 0.18


@pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
def test_all_links_are_each_pairs_links():
    model = train_translation([[], *GIVEN, []], [["x"], *GENERATED, ["x"]])
    assert model.all_links() == [model.links(n) for n in range(6)] and any(model.all_links())


def test_a_sorted_column_is_aligned_by_position():
    table = pd.DataFrame({"given": GIVEN * 5, "generated": GENERATED * 5}).iloc[::-1]
    for rows in (table, table.iloc[:-3]):
        assert align(rows["given"], rows["generated"]) == align(list(rows["given"]), list(rows["generated"]))
    with pytest.raises(InputError, match="empty cells"):
        align(pd.Series([["a"], None]), [["x"], ["y"]])


def test_model_4_is_the_product_of_its_choices():
    short, long, sources = list("abc"), list("xyzabw"), [3, 3, 0, 1, 2, 2]
    model = train_translation([short, short[:2], short[2:]], [long, long[3:], long[:3]])
    tables, m = model.tables, len(long)
    factors = [math.comb(m - 1, 1), tables.null[0] ** (m - 2), tables.null[1], model.translations("")["z"]]
    centre = 0
    for i, word in enumerate(short, 1):
        tablet = [j for j, source in enumerate(sources, 1) if source == i]
        factors.append(model.fertilities(word)[len(tablet)])
        factors += [model.translations(word)[long[j - 1]] for j in tablet]
        factors.append(0.8 * tables.head[100 + tablet[0] - centre] + 0.2 / (2 * m - 1))
        factors += [0.8 * tables.tail[step] + 0.2 / (m - 1) for step in np.diff(tablet)]
        centre = math.ceil(np.mean(tablet))
    assert model.log_probability(short, long, sources) == pytest.approx(sum(map(math.log, factors)))
