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
