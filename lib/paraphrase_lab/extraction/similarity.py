"""Sentence similarity (Wang §3.2). Each named measure is one matrix product, or the mean of a few."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.extraction.minilm import embed
from paraphrase_lab.text.wordnet import word_similarities
from paraphrase_lab.text.words import tokenize

MEASURES = ("tfidf", "bleu", "matrix_jcn", "matched_jcn")
SYSTEMS = MEASURES[:3]  # The three of Wang's Figure 2.
ALL_MEASURES = (*MEASURES, "lexical", "minilm", "hybrid")  # The last two need the extra `embeddings`.
Function = Callable[[list[str], list[str]], ArrayLike]
Measure = str | Function
ORDERS = 4
_DENSE_CELLS = 4_000_000  # Up to here, the same product is faster with one side dense.
_DECIMALS = 12  # Rounding keeps equal scores equal, in whatever order their terms were added.


@dataclass(frozen=True)
class Vectors:
    """Sentences encoded so that similarity(i, j) = left[i] · right[j] / min(orders[i], orders[j])."""

    left: sparse.csr_array
    right: sparse.csr_array
    orders: np.ndarray | None = None  # Only BLEU divides.

    def __getitem__(self, rows: slice | np.ndarray) -> "Vectors":
        return Vectors(self.left[rows], self.right[rows], None if self.orders is None else self.orders[rows])

    def against(self, other: "Vectors") -> np.ndarray:
        """Each of these sentences against each of the other's."""
        shared = np.flatnonzero(_terms_used(self.left) & _terms_used(other.right))
        if len(shared) * other.right.shape[0] <= _DENSE_CELLS:
            scores = self.left[:, shared] @ other.right[:, shared].T.toarray(order="C")
        else:
            scores = (self.left @ other.right.T).toarray()
        if self.orders is not None and other.orders is not None:
            scores /= np.minimum.outer(self.orders, other.orders)
        return scores.round(_DECIMALS, out=scores)

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Sentence a[k] against sentence b[k], for each k."""
        scores = self.left[a].multiply(self.right[b]).sum(axis=1).astype(float)
        if self.orders is not None:
            scores /= np.minimum(self.orders[a], self.orders[b])
        return scores.round(_DECIMALS)


@dataclass(frozen=True)
class Embeddings:
    """Dense vectors whose product is the similarity."""

    vectors: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Embeddings":
        return Embeddings(self.vectors[rows])

    def against(self, other: "Embeddings") -> np.ndarray:
        return self.vectors @ other.vectors.T

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.array([self.vectors[i] @ self.vectors[j] for i, j in zip(a, b, strict=True)])


@dataclass(frozen=True)
class Mean:
    """The mean of several measures."""

    parts: tuple["Encoded", ...]

    def __getitem__(self, rows: slice | np.ndarray) -> "Mean":
        return Mean(tuple(part[rows] for part in self.parts))

    def against(self, other: "Mean") -> np.ndarray:
        return np.mean([a.against(b) for a, b in zip(self.parts, other.parts, strict=True)], axis=0)

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.mean([part.paired(a, b) for part in self.parts], axis=0)


@dataclass(frozen=True)
class Texts:
    """Sentences as they are, for a user's own function."""

    texts: np.ndarray
    function: Function

    def __getitem__(self, rows: slice | np.ndarray) -> "Texts":
        return Texts(self.texts[rows], self.function)

    def against(self, other: "Texts") -> np.ndarray:
        shape = len(self.texts), len(other.texts)
        answer = self.function(list(self.texts), list(other.texts)) if all(shape) else np.zeros(shape)
        name = f"The measure {getattr(self.function, '__name__', type(self.function).__name__)}"
        remedy = f"return a {shape[0]} × {shape[1]} matrix of numbers, with a row for each of the first list"
        try:
            scores = np.asarray(answer.toarray() if hasattr(answer, "toarray") else answer, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} gave no matrix of numbers; {remedy}.") from error
        if scores.shape != shape:
            raise InputError(f"{name} gave the shape {scores.shape}; {remedy}.")
        if not np.isfinite(scores).all():
            i, j = np.argwhere(~np.isfinite(scores))[0]
            pair = f"{self.texts[i][:60]!r} and {other.texts[j][:60]!r}"
            raise InputError(f"{name} gave {scores[i, j]} for {pair}; return finite numbers.")
        return scores

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Each sentence goes with its own partners only, so the function scores no other pair."""
        scores = np.zeros(len(a))
        for row, chosen in pd.Series(a).groupby(a).indices.items():
            scores[chosen] = self[row : row + 1].against(self[b[chosen]])[0]
        return scores


class Encoded(Protocol):
    """Sentences made ready for one measure."""

    def __getitem__(self, rows: slice | np.ndarray) -> "Encoded": ...
    def against(self, other: Any) -> np.ndarray: ...
    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray: ...


def similarity(
    a: Iterable[str], b: Iterable[str], *, measure: Measure = "tfidf", background: Iterable[str] | None = None
) -> np.ndarray:
    """Each sentence of `a` against each of `b`. IDF comes from `background`, or from a + b.

    `measure` is a name, or a function from two lists of sentences to such a matrix.
    """
    if any(isinstance(sentences, str) for sentences in (a, b, background)):
        raise InputError("similarity takes lists of sentences; put a single sentence in [brackets].")
    a, b = list(a), list(b)
    vectors = encode(a + b, measure, background)
    return vectors[: len(a)].against(vectors[len(a) :])


def words(text: str) -> list[str]:
    """The words that the measures see: in lower case, and without punctuation."""
    tokens = " ".join(tokenize(text, language="en")).lower().replace("’", "'").split()
    return [token for token in tokens if token[0].isalnum()]


def encode(texts: Iterable[str], measure: Measure, background: Iterable[str] | None = None) -> Encoded:
    texts = list(texts)
    if callable(measure):
        return Texts(np.array(texts, dtype=object), measure)
    require_choice("measure", measure, ALL_MEASURES)
    if measure == "minilm":
        return cosines(embed(texts))
    sentences, others = [words(text) for text in texts], None if background is None else list(background)
    known = None if others is None else [words(text) for text in others]
    if measure == "tfidf":
        return tfidf(sentences, known)
    if measure == "lexical":
        return Mean((tfidf(sentences, known), letter_tfidf(sentences, known)))
    if measure == "hybrid":
        vectors = embed(texts)
        meaning = Mean((cosines(vectors), cosines(centred(vectors, embed(others) if others else vectors))))
        return Mean((meaning, letter_tfidf(sentences, known)))
    return {"bleu": bleu, "matrix_jcn": matrix_jcn, "matched_jcn": matched_jcn}[measure](sentences)


def cosines(vectors: np.ndarray) -> Embeddings:
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return Embeddings(np.round(unit * 2**24) / 2**24)  # With so few bits, no sum depends on its order.


def centred(vectors: np.ndarray, among: np.ndarray) -> np.ndarray:
    """On one topic every sentence is near every other, until their mean is taken away."""
    return vectors - among.sum(axis=0) / (len(among) + 1)  # The 1 leaves something of a lone sentence.


def letter_tfidf(sentences: Sequence[list[str]], background: Sequence[list[str]] | None = None) -> Vectors:
    """TF-IDF of each word's runs of 3 to 5 letters, which sees through endings and misspellings."""
    return _cosine(letter_runs([*sentences, *(background or [])], (3, 4, 5)), len(sentences), background)


def letter_runs(sentences: Sequence[list[str]], sizes: Sequence[int]) -> sparse.csr_array:
    """How often each sentence has each run of letters. A space stands at both ends of a word."""
    counts, vocabulary = count(sentences)
    runs = [[f" {w} "[i : i + n] for n in sizes for i in range(len(w) + 3 - n)] for w in vocabulary]
    return (counts @ count(runs)[0]).sorted_indices()


def tfidf(sentences: Sequence[list[str]], background: Sequence[list[str]] | None = None) -> Vectors:
    """The cosine of word counts times IDF = 1 + ln((1 + sentences) / (1 + sentences with the word))."""
    return _cosine(count([*sentences, *(background or [])])[0], len(sentences), background)


def _cosine(counts: sparse.csr_array, own: int, background: Sequence[list[str]] | None) -> Vectors:
    """`counts` has `own` rows to encode, and then the background's."""
    known = counts if background is None else counts[own:]
    idf = 1 + np.log((1 + known.shape[0]) / (1 + (known > 0).sum(axis=0)))
    weighted = counts[:own] @ sparse.diags_array(idf)
    unit = divide_rows(weighted, np.sqrt(weighted.power(2).sum(axis=1)))
    return Vectors(unit, unit)


def bleu(sentences: Sequence[list[str]]) -> Vectors:
    """The share of n-grams that the other sentence has, averaged over n = 1 to 4 and both directions."""
    has, shares = [], []
    for n in range(1, ORDERS + 1):
        grams, _ = count([_numbered_ngrams(sentence, n) for sentence in sentences])
        has.append(grams)
        shares.append(divide_rows(grams, grams.sum(axis=1)))
    orders = np.clip([len(sentence) for sentence in sentences], 1, ORDERS)
    return Vectors(*_both_directions(sparse.hstack(shares), sparse.hstack(has)), orders)


def matrix_jcn(sentences: Sequence[list[str]], corrected: bool = True) -> Vectors:
    """Fernando and Stevenson's a·W·bᵀ / (|a| |b|), on binary word vectors. It can pass 1."""
    counts, vocabulary = count(sentences)
    has = counts.sign()
    unit = divide_rows(has, np.sqrt(has.sum(axis=1)))
    return Vectors(unit @ word_similarities(vocabulary, corrected=corrected), unit)


def matched_jcn(sentences: Sequence[list[str]]) -> Vectors:
    """Each distinct word's best match in the other sentence, averaged over the words and both directions."""
    counts, vocabulary = count(sentences)
    has = counts.sign()
    sentence, word = has.nonzero()
    offers = word_similarities(vocabulary)[word].tocoo()
    best = pd.Series(offers.data).groupby([sentence[offers.row], offers.col]).max()
    where = best.index.get_level_values(0), best.index.get_level_values(1)
    matches = sparse.csr_array((best.to_numpy(), where), shape=has.shape)
    return Vectors(*_both_directions(divide_rows(has, has.sum(axis=1)), matches))


def count(sentences: Sequence[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """How often each sentence has each term, and the terms. CountVectorizer refuses an empty vocabulary."""
    terms, vocabulary = pd.factorize(np.array(list(chain.from_iterable(sentences)), dtype=object))
    rows = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    where = rows.astype(np.int32), terms.astype(np.int32)
    return sparse.csr_array((np.ones(len(terms)), where), (len(sentences), len(vocabulary))), list(vocabulary)


def divide_rows(matrix: sparse.csr_array, by: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1 / np.where(by > 0, by, 1)) @ matrix)


def _terms_used(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0


def _numbered_ngrams(sentence: list[str], n: int) -> list[str]:
    """A repeat gets its own name, so a second "the" matches only a second "the": BLEU's clipping."""
    grams = list(map(" ".join, zip(*(sentence[i:] for i in range(n)), strict=False)))
    if len(set(grams)) == len(grams):
        return grams
    return [gram + "\t" * k for gram, times in Counter(grams).items() for k in range(times)]


def _both_directions(x: sparse.csr_array, y: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Matrices whose product is (x·yᵀ + y·xᵀ) / 2."""
    return sparse.hstack([x, y], format="csr") / 2, sparse.hstack([y, x], format="csr")
