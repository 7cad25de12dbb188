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
    words: list[str]
    ngrams: Ngrams

    @cached_property
    def number(self) -> dict[str, int]:
        return {word: k for k, word in enumerate(self.words)}

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.number.get(word, UNKNOWN) for word in words]

    def log_probability(self, words: Sequence[str]) -> float:
        """log P(the whole sentence, with its end)."""
        return read_words(self.ngrams, START, np.array([*self.encode(words), END], np.int32))[0]

    def probability(self, word: str, after: Sequence[str] = ()) -> float:
        """P(word | the sentence so far)."""
        state = read_words(self.ngrams, START, np.array(self.encode(after), np.int32))[1]
        return float(np.exp(read_words(self.ngrams, state, np.array(self.encode([word]), np.int32))[0]))


def train_language_model(
    sentences: Sequence[Sequence[str]], *, order: int = 3, groups: Sequence[str] | None = None
) -> LanguageModel:
    """With `groups`, an n-gram counts once in each: a seed's 200 paraphrases are not 200 witnesses."""
    words = _RESERVED + sorted(set(chain.from_iterable(sentences)))
    number, size = {word: k for k, word in enumerate(words)}.__getitem__, len(words)
    text = np.fromiter(map(number, chain.from_iterable(sentences)), np.int32)
    lengths = np.fromiter(map(len, sentences), np.int64)
    word, before = np.insert(text, lengths.cumsum(), END), np.insert(text, lengths.cumsum() - lengths, START)
    witness = np.arange(len(word), dtype=np.int32)
    if groups is not None:
        group_of = pd.factorize(np.array(list(map(str, groups)), object))[0].astype(np.int32)
        witness = np.repeat(group_of, lengths + 1)

    bigrams, bigram_at, counts2 = _count(before, word, size, witness)
    before2, word2 = np.divmod(bigrams, size)
    inner = (before != START) & (order == 3)
    trigrams, trigram_at, counts3 = _count(np.roll(bigram_at, 1)[inner], word[inner], size, witness[inner])
    before3, word3 = np.divmod(trigrams, size)
    suffix = np.zeros(len(trigrams), np.int64)
    suffix[trigram_at] = bigram_at[inner]
    if order == 3:
        counts2 = np.where(before2 == START, counts2, np.bincount(suffix, minlength=len(bigrams)))

    own, spare = _discount(np.bincount(word2, minlength=size), np.zeros(size, np.int64), 1)
    p1 = own + spare / (size - 1)
    own, backoff1 = _discount(counts2, before2, size)
    p2 = own + backoff1[before2] * p1[word2]
    own, backoff2 = _discount(counts3, before3, len(bigrams))
    p3 = own + backoff2[before3] * p2[suffix]

    parents = np.concatenate([before2, size + before3])
    children = size + np.searchsorted(parents, np.arange(size + len(bigrams) + 1))
    state2 = np.where(np.diff(children[size:]) > 0, size + np.arange(len(bigrams)), word2)
    ngrams = Ngrams(
        word=np.concatenate([np.arange(size), word2, word3]),
        log_probability=np.log(np.concatenate([p1, p2, p3])),
        log_backoff=np.log(np.concatenate([backoff1, backoff2])),
        children=children,
        next_state=np.concatenate([np.arange(size), state2, state2[suffix]]),
    )
    return LanguageModel(words, ngrams)


def _count(context: np.ndarray, word: np.ndarray, size: int, witness: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct n-grams as context × size + word, which each occurrence is, and each one's witnesses."""
    which, distinct = pd.factorize(context * np.int64(size) + word, sort=True)
    span = int(witness.max(initial=0)) + 1
    return distinct, which.astype(np.int32), np.bincount(pd.unique(which * span + witness) // span)


def _discount(counts: np.ndarray, context: np.ndarray, contexts: int) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's discounted frequency, and the mass that each context leaves to the order below."""
    once, twice = (counts == 1).sum(), (counts == 2).sum()
    discount = once / (once + 2 * twice) if once and twice else 0.75
    total, kinds = np.bincount(context, counts, contexts), np.bincount(context, counts > 0, contexts)
    own = np.maximum(counts - discount, 0) / total[context]
    return own, np.where(total > 0, discount * kinds / np.maximum(total, 1), 1.0)
