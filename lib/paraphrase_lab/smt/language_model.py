"""An interpolated Kneser-Ney model of order 2 or 3 (Chen and Goodman 1999).

P(w | h) = (count(h w) − D) / count(h) + D · words seen after h / count(h) · P(w | shorter h), where every
order but the highest counts the different words that an n-gram follows, not its occurrences.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from paraphrase_lab.smt.search import END, START, UNKNOWN, Ngrams, read_words

_RESERVED = ["<unknown word>", "<sentence start>", "<sentence end>"]


@dataclass(frozen=True)
class LanguageModel:
    """An n-gram model of P(sentence)."""

    words: list[str]
    ngrams: Ngrams

    @cached_property
    def number(self) -> dict[str, int]:
        return {word: k for k, word in enumerate(self.words)}

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the words' numbers. All unknown words share one."""
        return [self.number.get(word, UNKNOWN) for word in words]

    def log_probability(self, words: Sequence[str]) -> float:
        """Return log P(the whole sentence, with its end)."""
        return read_words(self.ngrams, START, np.array([*self.encode(words), END], np.int32))[0]

    def probability(self, word: str, after: Sequence[str] = ()) -> float:
        """Return P(word | the sentence so far)."""
        _, state = read_words(self.ngrams, START, np.array(self.encode(after), np.int32))
        log_probability, _ = read_words(self.ngrams, state, np.array(self.encode([word]), np.int32))
        return float(np.exp(log_probability))


def train_language_model(
    sentences: Sequence[Sequence[str]], *, order: int = 3, groups: Sequence[str] | None = None
) -> LanguageModel:
    """Return the Kneser-Ney model of these word lists.

    With `groups`, which names each sentence's group, an n-gram counts once in each: a seed's 200 paraphrases
    are not 200 independent observations.
    """
    words = _RESERVED + sorted(set(chain.from_iterable(sentences)))
    size = len(words)
    number = {word: k for k, word in enumerate(words)}.__getitem__

    # Every word of the corpus, the word before it, and the unit within which a repeat does not count.
    text = np.fromiter(map(number, chain.from_iterable(sentences)), np.int32)
    lengths = np.fromiter(map(len, sentences), np.int64)
    word = np.insert(text, lengths.cumsum(), END)
    before = np.insert(text, lengths.cumsum() - lengths, START)
    unit = np.arange(len(word), dtype=np.int32)
    if groups is not None:
        group_of, _ = pd.factorize(np.array(list(map(str, groups)), object))
        unit = np.repeat(group_of.astype(np.int32), lengths + 1)

    # Count bigrams, and then trigrams, whose context is the bigram that ends one word earlier.
    bigrams, bigram_at, counts2 = _count(before, word, size, unit)
    before2, word2 = np.divmod(bigrams, size)
    third = before != START if order == 3 else np.zeros(len(word), bool)
    trigrams, trigram_at, counts3 = _count(np.roll(bigram_at, 1)[third], word[third], size, unit[third])
    before3, word3 = np.divmod(trigrams, size)
    suffix = np.zeros(len(trigrams), np.int64)  # The bigram that each trigram ends in
    suffix[trigram_at] = bigram_at[third]

    # The lower orders count the different words that an n-gram follows.
    counts1 = np.bincount(word2, minlength=size)
    if order == 3:
        counts2 = np.where(before2 == START, counts2, np.bincount(suffix, minlength=len(bigrams)))

    # Interpolate each order with the one below. The lowest is uniform over every word but the start.
    discounted, backoff0 = _discount(counts1, np.zeros(size, np.int64), 1)
    p1 = discounted + backoff0 / (size - 1)
    discounted, backoff1 = _discount(counts2, before2, size)
    p2 = discounted + backoff1[before2] * p1[word2]
    discounted, backoff2 = _discount(counts3, before3, len(bigrams))
    p3 = discounted + backoff2[before3] * p2[suffix]

    parents = np.concatenate([before2, size + before3])
    children = size + np.searchsorted(parents, np.arange(size + len(bigrams) + 1))
    has_trigrams = np.diff(children[size:]) > 0
    state2 = np.where(has_trigrams, size + np.arange(len(bigrams)), word2)
    ngrams = Ngrams(
        word=np.concatenate([np.arange(size), word2, word3]),
        log_probability=np.log(np.concatenate([p1, p2, p3])),
        log_backoff=np.log(np.concatenate([backoff1, backoff2])),
        children=children,
        next_state=np.concatenate([np.arange(size), state2, state2[suffix]]),
    )
    return LanguageModel(words, ngrams)


def _count(context: np.ndarray, word: np.ndarray, size: int, unit: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the distinct n-grams as context × size + word, which each occurrence is, and their counts."""
    which, distinct = pd.factorize(context * np.int64(size) + word, sort=True)
    units = int(unit.max(initial=0)) + 1
    once_in_each_unit = pd.unique(which * units + unit) // units
    return distinct, which.astype(np.int32), np.bincount(once_in_each_unit)


def _discount(counts: np.ndarray, context: np.ndarray, contexts: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each n-gram's discounted frequency, and the mass that each context leaves to the order below."""
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    discount = once / (once + 2 * twice) if once and twice else 0.75
    total = np.bincount(context, counts, contexts)
    different_words = np.bincount(context[counts > 0], minlength=contexts)
    discounted = np.maximum(counts - discount, 0) / total[context]
    return discounted, np.where(total > 0, discount * different_words / np.maximum(total, 1), 1.0)
