import math
from functools import cache
from itertools import combinations, islice, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraphrase_lab.finch import Deleter
from paraphrase_lab.smt.alignment import train_translation
from paraphrase_lab.smt.channel import build_channel
from paraphrase_lab.smt.decoder import best_path, ranked_paths, total_score
from paraphrase_lab.smt.language_model import train_language_model
from paraphrase_lab.smt.search import END, START, read_words
from paraphrase_lab.text.words import analyse

corpus = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5), min_size=1, max_size=8)


def options_of(model, words):
    return model.options(analyse(" ".join(words), language="en"), [False] * len(words))


@given(corpus, st.lists(st.sampled_from("abcdz"), max_size=3), st.sampled_from([2, 3]))
def test_the_language_model_sums_to_one_after_any_history(sentences, history, order):
    model = train_language_model(sentences, order=order)
    total = sum(model.probability(word, history) for k, word in enumerate(model.words) if k != START)
    assert total == pytest.approx(1)


def test_a_trigram_by_hand():
    model = train_language_model([["a", "b"], ["a", "b"], ["a", "c"]])
    # Trigrams: two seen twice and two once, so D = 1/3. Bigram counts are 3, 1, 1, 1, 1, so D takes 0.75.
    # Words follow 1, 1, 1 and 2 different words, so D = 3/5, and four of five words have been seen.
    unigram = (1 - 0.6 + 0.6 * 4 / 5) / 5
    bigram = (1 - 0.75 + 0.75 * 2 * unigram) / 2
    assert model.probability("b", ["a"]) == pytest.approx((2 - 1 / 3 + 2 / 3 * bigram) / 3)
    steps = model.probability("a") * model.probability("b", "a") * model.probability(model.words[END], "ab")
    assert model.log_probability("ab") == pytest.approx(math.log(steps))


def test_an_n_gram_counts_once_in_a_group():
    repeated = train_language_model([["a", "b"]] * 9 + [["a", "c"]], groups=["1"] * 9 + ["2"])
    assert repeated.probability("b", "a") == repeated.probability("c", "a")
    assert read_words(repeated.ngrams, START, np.array([-1], np.int32)) == (0, START)


@given(corpus, st.lists(st.sampled_from("abcdz"), min_size=1, max_size=7), st.floats(-1, 4))
def test_the_baseline_finds_the_best_subsequence(sentences, source, bonus):
    model = train_language_model(sentences, order=2)
    options = options_of(Deleter(model), source)
    output = options.words(best_path(options, {"length": bonus}, margin=99))
    subsequences = (words for size in range(len(source) + 1) for words in combinations(source, size))
    best = max(model.log_probability(words) + bonus * len(words) for words in subsequences)
    assert model.log_probability(output) + bonus * len(output) == pytest.approx(best)


@cache
def trained(seed):
    random = np.random.default_rng(seed)
    short = [random.choice(list("ab"), random.integers(1, 4)).tolist() for _ in range(30)]
    long = [random.choice(list("ab"), random.integers(1, 5)).tolist() for _ in range(30)]
    model = train_translation(short, long, schedule="1^1 H^1 3^1 4^1", copy_prior=2)
    return model, build_channel(model, train_language_model(short + long))


@cache
def every_output(seed, source):
    """Each output's best Model 4 score by the trainer's own formula, with no two inserted words in a row."""
    model, best = trained(seed)[0], {}
    for size in range(1, 2 * len(source) + 2):
        for sources in product(range(size + 1), repeat=len(source)):
            silent = [i not in sources for i in range(1, size + 1)]
            if sources.count(0) <= len(source) // 2 and not any(map(min, silent, silent[1:])):
                for output in product("ab", repeat=size):
                    score = model.log_probability(output, source, sources)
                    best[output] = max(score, best.get(output, score))
    return best


@settings(max_examples=40)
@given(
    st.sampled_from([(0, "a"), (0, "ab"), (1, "ba"), (1, "bb"), (1, "aab")]),
    st.floats(-4, 4),
    st.floats(0.2, 1),
)
def test_model_4_decoding_ranks_outputs_as_enumeration_does(case, length, language):
    seed, source = case
    channel, weights = trained(seed)[1], {"length": length, "language": language}
    scores = {
        output: score + language * channel.language_model.log_probability(output) + length * len(output)
        for output, score in every_output(seed, tuple(source)).items()
    }
    options, wide = options_of(channel, source), {"beam": 500, "margin": 99}
    for path in (best_path(options, weights), best_path(options, weights, **wide)):
        assert total_score(options.parts(path), weights) == pytest.approx(max(scores.values()))
    found = [
        total_score(options.parts(p), weights) for p in islice(ranked_paths(options, weights, **wide), 4)
    ]
    assert found == pytest.approx(sorted(scores.values(), reverse=True)[:4])


def test_the_decoder_deletes_substitutes_inserts_and_reorders():
    pairs = {"x a": "x", "y b": "y c", "z": "z d", "q p": "p q"}
    pairs |= {f"{w} {long}": f"{w} {short}" for long, short in pairs.items() for w in "uvw"}
    pairs |= {
        " ".join(words): " ".join(words) for words in [*permutations("uvw", 2), *"pqxyz"] if words != "z"
    }
    long, short = ([text.split() for text in side] * 40 for side in (pairs, pairs.values()))
    channel = build_channel(train_translation(short, long, copy_prior=2), train_language_model(short))
    for source in ("x a", "y b", "z", "q p"):
        options = options_of(channel, source.split())
        assert options.words(best_path(options, {})) == pairs[source].split()


@given(st.text("ab", min_size=1, max_size=8), st.floats(-4, 4), st.integers(1, 6))
def test_pruning_by_a_full_beam_loses_nothing(source, length, beam):
    # The search for ranked paths keeps every arc, so it does not prune that way.
    options, weights = options_of(trained(1)[1], source), {"length": length}
    if path := best_path(options, weights, beam=beam):
        unpruned = next(ranked_paths(options, weights, beam=beam))
        scores = [total_score(options.parts(each), weights) for each in (path, unpruned)]
        assert scores[0] == pytest.approx(scores[1])
