"""Sentence similarity by name: `wang`'s measures, ours, or a user's function."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.extraction.minilm import embed
from paraphrase_lab.text.broken_words import join_broken_words
from paraphrase_lab.text.vectors import Vectors, best_of_rows, both_directions, count_terms, shares
from paraphrase_lab.text.wordnet import word_similarities
from paraphrase_lab.text.words import check_language, require_language

MEASURES = (*wang.SYSTEMS, "matched_jcn")  # Those that the paper describes
ALL_MEASURES = (*MEASURES, "lexical", "minilm", "hybrid")  # The last two need the extra `embeddings`.
Function = Callable[[list[str], list[str]], ArrayLike]
Measure = str | Function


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
    a: Iterable[str],
    b: Iterable[str],
    *,
    measure: Measure = "tfidf",
    background: Iterable[str] | None = None,
    language: str = "en",
) -> np.ndarray:
    """Return a matrix with the similarity of each sentence of `a` to each of `b`.

    `measure` is a name, or a function from two lists of sentences to such a matrix. IDF comes from
    `background`, or else from `a` and `b`. `language` says how to cut the sentences into words. WordNet is
    English, so in another language the Jcn measures match identical words and no synonyms.
    """
    if any(isinstance(sentences, str) for sentences in (a, b, background)):
        raise InputError("similarity takes lists of sentences; put a single sentence in [brackets].")
    a, b = list(a), list(b)
    vectors = encode(a + b, measure, background, language=language)
    return vectors[: len(a)].against(vectors[len(a) :])


def encode(
    texts: Iterable[str], measure: Measure, background: Iterable[str] | None = None, *, language: str = "en"
) -> Encoded:
    """Return the sentences made ready for one measure, to be compared by `against` or `paired`."""
    texts = list(texts)
    if callable(measure):
        return Texts(np.array(texts, dtype=object), measure)
    require_choice("measure", measure, ALL_MEASURES)
    language = check_language(language)
    if measure in ("minilm", "hybrid") and language != "en":
        raise InputError(f"MiniLM reads only English, not {language!r}; use the measure 'lexical'.")
    sentences = [wang.words(text, language=language) for text in texts]
    require_language(texts[:: 1 + len(texts) // 100], language)  # A hundred are enough to tell.
    others = None if background is None else list(background)
    known = None if others is None else [wang.words(text, language=language) for text in others]
    if measure == "tfidf":
        return wang.tfidf(sentences, known)
    if measure == "bleu":
        return wang.bleu(sentences)
    if measure == "matrix_jcn":
        return wang.matrix_jcn(sentences)
    if measure == "matched_jcn":
        return matched_jcn(sentences)
    if measure == "lexical" and language in ("ja", "zh"):  # Their words are too short for runs of letters.
        pieces = None if known is None else _characters(known)
        return Mean((wang.tfidf(sentences, known), wang.tfidf(_characters(sentences), pieces)))
    if measure == "lexical":
        return Mean((wang.tfidf(sentences, known), letter_tfidf(sentences, known)))
    vectors = embed([join_broken_words(text) for text in texts])
    if measure == "minilm":
        return cosines(vectors)
    corpus = embed([join_broken_words(text) for text in others]) if others else vectors
    meaning = Mean((cosines(vectors), cosines(centred(vectors, corpus))))
    return Mean((meaning, letter_tfidf(sentences, known)))


def matched_jcn(sentences: Sequence[list[str]]) -> Vectors:
    """Return vectors for the third system as Wang et al. word it, "the maximum matched score of the matrix".

    Each distinct word takes its best match in the other sentence. We average the words and both directions.
    """
    counts, vocabulary = count_terms(sentences)
    has = counts.sign()
    best_match = best_of_rows(has, word_similarities(vocabulary))
    return both_directions(shares(has), best_match)


def _characters(sentences: Sequence[list[str]]) -> list[list[str]]:
    """Return each sentence's characters and pairs of neighbouring characters, across its words."""
    spelled = [list("".join(sentence)) for sentence in sentences]
    return [wang.ngrams(characters, 2) + characters for characters in spelled]


def cosines(vectors: np.ndarray) -> Embeddings:
    """Return the vectors at unit length, so that their product is their cosine."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return Embeddings(np.round(unit * 2**24) / 2**24)  # With so few bits, no sum depends on its order.


def centred(vectors: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the vectors minus the mean of `among`. On one topic, every sentence is near every other."""
    return vectors - among.sum(axis=0) / (len(among) + 1)  # The 1 leaves something of a lone sentence.


def letter_tfidf(sentences: Sequence[list[str]], background: Sequence[list[str]] | None = None) -> Vectors:
    """Return TF-IDF vectors of each word's runs of 3 to 5 letters, which see through endings and slips."""
    counts = letter_runs([*sentences, *(background or [])], (3, 4, 5))
    if background is None:
        return wang.weigh_by_idf(counts, counts)
    return wang.weigh_by_idf(counts[: len(sentences)], counts[len(sentences) :])


def letter_runs(sentences: Sequence[list[str]], sizes: Sequence[int]) -> sparse.csr_array:
    """Return how often each sentence has each run of letters. A space stands at both ends of a word."""
    counts, vocabulary = count_terms(sentences)
    runs = [[f" {w} "[i : i + n] for n in sizes for i in range(len(w) + 3 - n)] for w in vocabulary]
    runs_of_words, _ = count_terms(runs)
    return (counts @ runs_of_words).sorted_indices()
