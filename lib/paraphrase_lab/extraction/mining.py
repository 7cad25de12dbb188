"""Find paraphrases without labels, and group them into the points that recur."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import PAIR, Candidates, check_top, require_columns
from paraphrase_lab.extraction.filters import content_words, filtered_pairs
from paraphrase_lab.extraction.similarity import Measure, encode, letter_tfidf
from paraphrase_lab.wang import words

MAX_GROUPED = 5000  # Every pair is compared with every other.


def find_paraphrases(
    documents: pd.DataFrame, *, top: int = 200, measure: Measure = "lexical"
) -> pd.DataFrame:
    """The best `top` candidates that pass the filters, in `Extractor.extract`'s columns.

    `attrs["left_out"]` counts sentences ("fragments", "quoted prompt", "formulas", "copies"), and pairs that
    would have been listed ("near-copies", and "repeats" of a wording that is listed often enough).
    """
    check_top(top)
    candidates = Candidates(documents)
    encoded = encode(candidates.sentences.text, measure)
    ranking, left_out = filtered_pairs(candidates, encoded, top, least_content=3)
    pairs = candidates.scored(ranking)
    pairs.attrs["left_out"] = left_out
    return pairs


def recurring_points(pairs: pd.DataFrame, *, likeness: float = 0.25) -> pd.DataFrame:
    """A row per `point`, named by its most typical wording, with its `documents` and all its `wordings`.

    Groups of pairs join while their sentences have this `likeness` on average, so one link makes no chain.
    Only the documents in `pairs` are counted; others may make the point too.
    """
    require_columns("pairs", pairs, [*PAIR, "text_a", "text_b"], "get it from find_paraphrases")
    if len(pairs) > MAX_GROUPED:
        raise InputError(f"pairs has more than MAX_GROUPED ({MAX_GROUPED:,}) rows; give the best of them.")
    sides = {name: pairs[[f"{name}_a", f"{name}_b"]].to_numpy().ravel() for name in ("document", "text")}
    ends = pd.DataFrame(sides)
    vectors = letter_tfidf([content_words(words(text)) for text in ends.text]).left
    groups = np.zeros(len(pairs))
    if len(pairs) > 1:
        middles = (vectors[::2] + vectors[1::2]) / 2
        distances = 1 - squareform((middles @ middles.T).toarray(), checks=False).clip(max=1)
        groups = fcluster(linkage(distances, "average"), 1 - likeness, "distance")
    # A sentence stays with the group of its best pair.
    ends["group"] = pd.Series(groups.repeat(2)).groupby(ends.text).transform("first")
    points = []
    for _, group in ends.drop_duplicates().groupby("group"):
        own = vectors[group.index.to_numpy()]
        wordings = group.text.iloc[np.argsort(-(own @ own.sum(axis=0)).round(9), kind="stable")].unique()
        points.append((wordings[0], group.document.nunique(), list(wordings)))
    table = pd.DataFrame(points, columns=["point", "documents", "wordings"])
    return table[table.documents > 1].sort_values(
        ["documents", "point"], ascending=[False, True], ignore_index=True
    )
