"""Sentences as rows of sparse matrices, so that one matrix product compares a million pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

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
        """Return the similarity of each of these sentences with each of the other's."""
        shared = np.flatnonzero(_terms_used(self.left) & _terms_used(other.right))
        if len(shared) * other.right.shape[0] <= _DENSE_CELLS:
            scores = self.left[:, shared] @ other.right[:, shared].T.toarray(order="C")
        else:
            scores = (self.left @ other.right.T).toarray()
        if self.orders is not None and other.orders is not None:
            scores /= np.minimum.outer(self.orders, other.orders)
        return scores.round(_DECIMALS, out=scores)

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return the similarity of sentence a[k] with sentence b[k], for each k."""
        scores = self.left[a].multiply(self.right[b]).sum(axis=1).astype(float)
        if self.orders is not None:
            scores /= np.minimum(self.orders[a], self.orders[b])
        return scores.round(_DECIMALS)


def count_terms(sentences: Sequence[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Return how often each sentence (a row) has each term (a column), and the terms."""
    # scikit-learn's CountVectorizer refuses an empty vocabulary.
    terms, vocabulary = pd.factorize(np.array(list(chain.from_iterable(sentences)), dtype=object))
    rows = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    cells = rows.astype(np.int32), terms.astype(np.int32)
    counts = sparse.csr_array((np.ones(len(terms)), cells), (len(sentences), len(vocabulary)))
    return counts, list(vocabulary)


def unit_length(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return each row divided by its Euclidean length."""
    return _divide_rows(matrix, np.sqrt(matrix.power(2).sum(axis=1)))


def shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return each row divided by its sum."""
    return _divide_rows(matrix, matrix.sum(axis=1))


def both_directions(x: sparse.csr_array, y: sparse.csr_array, *, orders: np.ndarray | None = None) -> Vectors:
    """Return vectors whose similarity(i, j) is the mean of x[i] · y[j] and x[j] · y[i]."""
    return Vectors(sparse.hstack([x, y], format="csr") / 2, sparse.hstack([y, x], format="csr"), orders)


def best_of_rows(chosen: sparse.csr_array, table: sparse.csr_array) -> sparse.csr_array:
    """Return, for each row of `chosen`, the maximum of those rows of `table` that it marks."""
    row, marked = chosen.nonzero()
    entries = table[marked].tocoo()
    best = pd.Series(entries.data).groupby([row[entries.row], entries.col]).max()
    cells = best.index.get_level_values(0), best.index.get_level_values(1)
    return sparse.csr_array((best.to_numpy(), cells), shape=(chosen.shape[0], table.shape[1]))


def once_for_each_value(function: Callable[[np.ndarray], np.ndarray], x: ArrayLike) -> np.ndarray:
    """Return `function(x)` for a function of single values, in less time and memory where x is large.

    Documents have few lengths, so a million pairs of sentences have only some thousands of distances.
    """
    values, value_of_x = np.unique(np.asarray(x, float), return_inverse=True)
    batches = np.array_split(values, 1 + len(values) // 400)
    return np.concatenate([function(batch) for batch in batches])[value_of_x]


def _divide_rows(matrix: sparse.csr_array, by: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1 / np.where(by > 0, by, 1)) @ matrix)


def _terms_used(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
