"""The released way to the features, one pair of documents at a time."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from paraphrase_lab.extraction.features import FEATURES, Documents, block_features


def document_pairs(a: Documents, b: Documents) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """For each document of `a` with each of `b`: their rows, and an array (a's, b's, FEATURES)."""
    for rows, columns in product(a.spans(), b.spans()):
        features = dict(block_features(a[rows], b[columns]))
        yield rows, columns, np.stack([features[name] for name in FEATURES], axis=-1)


def overlap(lengths_a: np.ndarray, lengths_b: np.ndarray) -> np.ndarray:
    """Stretch both documents' words over 0 to 1: how far two sentences then overlap, or minus their gap."""
    a, b = (np.r_[0, np.cumsum(lengths)] / np.sum(lengths) for lengths in (lengths_a, lengths_b))
    return np.minimum.outer(a[1:], b[1:]) - np.maximum.outer(a[:-1], b[:-1])
