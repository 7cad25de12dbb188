"""The cluster threshold that shortens development sentences best, tried on small models."""

import math
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from paraphrase_lab.errors import InputWarning
from paraphrase_lab.shortening.clustering import Tree
from paraphrase_lab.shortening.measures import compression
from paraphrase_lab.shortening.pairs import candidate_thresholds, members, pair_up
from paraphrase_lab.shortening.shortener import Shortener
from paraphrase_lab.shortening.splits import shuffled, split_development, without_figure_1
from paraphrase_lab.shortening.tuning import SHARE_OF_REFERENCE
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import count_words

_TRAINING_SENTENCES, _DEVELOPMENT_SENTENCES = 6000, 150


def try_thresholds(
    trees: Mapping[str, Tree], language: str = "ja", seed: int = 0, schedule: str = SCHEDULE
) -> dict[float, float]:
    """For each candidate and for no clustering, how near Model 4's outputs come to what people wrote.

    That is an output's likeness in characters, 0 to 100, to the nearest shorter sentence of its source's
    group, at the paper's operating point. Groups are clustered whole and only then sampled, since a thinned
    group has other distances.
    """
    rows = [(group, text) for group, tree in trees.items() for text in tree.sentences]
    groups = without_figure_1(pd.DataFrame(rows, columns=["group", "text"]))
    training, development = split_development(groups, language, seed)
    sample = training[training["text"].isin(shuffled(training["text"], seed, "trial")[:_TRAINING_SENTENCES])]
    development = development.head(_DEVELOPMENT_SENTENCES)
    sources = development["source"].tolist()
    held = members(groups[groups["group"].isin(development["group"])])
    target = SHARE_OF_REFERENCE["ibm4"] * compression(sources, development["reference"].tolist(), language)
    shorter = [
        [text for text in held[group] if count_words([text], language) < count_words([source], language)]
        for group, source in zip(development["group"], sources, strict=True)
    ]
    likeness = {}
    for threshold in [*candidate_thresholds(trees), math.inf]:
        pairs = without_figure_1(pair_up(trees, threshold), "short")
        pairs = pairs.merge(sample, left_on=["group", "long"], right_on=["group", "text"])
        if len(pairs):
            with warnings.catch_warnings():  # They would be about the sample, not about the user's job.
                warnings.simplefilter("ignore", InputWarning)
                trial = Shortener.from_pairs(pairs, sample, language=language, schedule=schedule)
                outputs = zip(trial.aimed_at(sources, target).shorten(sources), shorter, strict=True)
            likeness[threshold] = float(
                np.mean([cdist([o], texts, scorer=ratio).max() for o, texts in outputs])
            )
    return likeness
