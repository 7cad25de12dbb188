import numpy as np
import pandas as pd
import pytest
from scipy import stats

from paraphrase_lab import judging
from paraphrase_lab.corpora.groups import read_asset_ratings
from paraphrase_lab.files import resource
from paraphrase_lab.judging.ratings import agreement_with_people, median_rater


def test_a_rater_is_compared_with_the_others_alone():
    given = np.random.default_rng(0).integers(100, size=(3, 20))
    rows = [("source", n, rater, value) for (rater, n), value in np.ndenumerate(given)]
    rows += [("other", 0, "brief", 1), ("other", 0, "briefer", 2)]
    expected = [stats.spearmanr(given[r], np.delete(given, r, 0).mean(0)).statistic for r in range(3)]
    ratings = pd.DataFrame(rows, columns=["text_a", "text_b", "worker_id", "rating"])
    assert median_rater(ratings.astype({"worker_id": str})) == pytest.approx(np.median(expected))


def test_every_rated_output_of_asset_has_its_grade(public):
    public("asset")
    ratings = read_asset_ratings().query("aspect == 'meaning'")
    means = ratings.groupby(["original", "simplification"], as_index=False)["rating"].mean()
    items = means.set_axis(["text_a", "text_b", "rating"], axis="columns")
    graded = judging.grades(items, judging.load(resource("data", "labels", "rated-asset.csv")))
    expected = stats.spearmanr(graded["adequacy"], graded["rating"]).statistic
    assert agreement_with_people().loc["meaning", "model"].value == pytest.approx(expected)
