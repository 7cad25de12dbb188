"""Our model judge against people, on the 100 system outputs that ASSET's makers had rated."""

import numpy as np
import pandas as pd

from paraphrase_lab.corpora.groups import read_asset_ratings
from paraphrase_lab.estimates import Bootstrap, Estimate, estimate
from paraphrase_lab.files import resource
from paraphrase_lab.judging.store import load
from paraphrase_lab.judging.verdicts import grades

QUESTIONS = {"meaning": "adequacy", "fluency": "natural"}  # ASSET's aspect → the question on our sheet
LEAST_RATED = 20  # A correlation over fewer outputs says little about a rater.
OUTPUT = ["text_a", "text_b"]


def agreement_with_people() -> pd.DataFrame:
    """Return Spearman's correlation with people's mean rating, in the rows `meaning` and `fluency`.

    The column `model` is that of our stored grades, as an estimate that resamples the source sentences.
    `person` is that of the median rater, each compared with the mean of the others. It needs `asset`.
    """
    ratings = read_asset_ratings().rename(columns={"original": "text_a", "simplification": "text_b"})
    outputs = ratings[OUTPUT].drop_duplicates()
    graded = grades(outputs, load(resource("data", "labels", "rated-asset.csv")))
    rows = {}
    for aspect, question in QUESTIONS.items():
        own = ratings[ratings["aspect"] == aspect]
        both = graded.merge(own.groupby(OUTPUT, as_index=False)["rating"].mean())
        rows[aspect] = {"model": _correlation(both, question), "person": median_rater(own)}
    return pd.DataFrame(rows.values(), list(rows))


def median_rater(ratings: pd.DataFrame) -> float:
    """Return the median, over raters, of a rater's rank correlation with the mean of the other raters."""
    by_output = ratings.groupby(OUTPUT)["rating"]
    others = (by_output.transform("sum") - ratings["rating"]) / (by_output.transform("size") - 1)
    correlations = [
        own.corr(others[own.index], method="spearman")
        for _, own in ratings.groupby("worker_id")["rating"]
        if len(own) >= LEAST_RATED and own.nunique() > 1
    ]
    return float(np.median(correlations))


def _correlation(outputs: pd.DataFrame, question: str) -> Estimate:
    def of_resample(times: np.ndarray) -> float:
        drawn = outputs[[question, "rating"]].take(np.repeat(np.arange(len(outputs)), times))
        return float(drawn.corr(method="spearman").to_numpy()[0, 1])

    return estimate(Bootstrap(outputs["text_a"]).apply(of_resample))
