"""Find paraphrases without labels, and group them into the points that recur."""

import pandas as pd

from paraphrase_lab.extraction.candidates import Candidates, check_top
from paraphrase_lab.extraction.filters import filtered_pairs
from paraphrase_lab.extraction.similarity import Measure, encode


def find_paraphrases(
    documents: pd.DataFrame, *, top: int = 200, measure: Measure = "lexical"
) -> pd.DataFrame:
    """The best `top` candidates that pass the filters, in `Extractor.extract`'s columns.

    `attrs["left_out"]` counts sentences ("fragments", "quoted prompt", "copies"), and pairs that would have
    been listed ("near-copies", and "repeats" of a wording that is listed often enough).
    """
    check_top(top)
    candidates = Candidates(documents)
    ranking, left_out = filtered_pairs(candidates, encode(candidates.sentences.text, measure), top)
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
    ends = pd.DataFrame({name: [*pairs[f"{name}_a"], *pairs[f"{name}_b"]] for name in ("document", "text")})
    vectors = letter_tfidf([words(text) for text in ends.text]).left
    groups = np.zeros(len(pairs))
    if len(pairs) > 1:
        middles = (vectors[: len(pairs)] + vectors[len(pairs) :]) / 2
        distances = 1 - squareform((middles @ middles.T).toarray(), checks=False).clip(max=1)
        groups = fcluster(linkage(distances, "average"), 1 - likeness, "distance")
    ends["group"] = np.tile(groups, 2)
    # A sentence stays with the group of its best pair.
    ends["group"] = (
        ends.iloc[np.argsort(ends.index % max(len(pairs), 1), kind="stable")]
        .groupby("text")
        .group.transform("first")
    )
    points = []
    for _, group in ends.drop_duplicates().groupby("group"):
        own = vectors[group.index.to_numpy()]
        wordings = group.text.iloc[np.argsort(-(own @ own.sum(axis=0)).round(9), kind="stable")].unique()
        points.append((wordings[0], group.document.nunique(), list(wordings)))
    table = pd.DataFrame(points, columns=["point", "documents", "wordings"])
    return table[table.documents > 1].sort_values(
        ["documents", "point"], ascending=[False, True], ignore_index=True
    )
