"""Development and test pairs for labels of any origin. The paper's own sample comes with its two halves."""

import numpy as np
import pandas as pd

from paraphrase_lab.text.digest import sentence_digest
from paraphrase_lab.wang import DEVELOPMENT, MANY_TOPICS, TEST

FOLDS = MANY_TOPICS  # So each fold has a topic.


def assign_folds(pairs: pd.DataFrame) -> np.ndarray:
    """Return each pair's fold: DEVELOPMENT, or the number of the fold in which it is tested.

    The paper's sample has a development half and one test fold. Other labels may come with no halves.
    Over many topics they get five folds, each tested with what the other four taught. Else they are halved.
    """
    halves = pairs.get("half", pd.Series(dtype=str))
    if "test" in set(halves):
        return np.where(halves == "test", TEST, DEVELOPMENT)
    if "development" in set(halves):
        return np.where(halves == "development", DEVELOPMENT, TEST)
    if pairs.topic.nunique() >= FOLDS:
        return deal(pairs.topic, FOLDS)
    texts = pairs.text_a + pairs.text_b
    half = texts.groupby(pairs.label).transform(deal, 2)
    return np.where(half == 1, TEST, DEVELOPMENT)


def deal(names: pd.Series, groups: int) -> np.ndarray:
    """Return a group number for each name, dealt like shuffled cards. Equal names stay together."""
    digests = names.astype(str).map(sentence_digest)
    order, _ = pd.factorize(digests, sort=True)
    return order % groups
