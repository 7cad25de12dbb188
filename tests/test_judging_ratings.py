import numpy as np
import pandas as pd
import pytest
from scipy import stats

from paraphrase_lab.judging.ratings import median_rater


def test_a_rater_is_compared_with_the_others_alone():
    given = np.random.default_rng(0).integers(100, size=(3, 20))
    rows = [("source", n, rater, value) for (rater, n), value in np.ndenumerate(given)]
    rows += [("other", 0, "brief", 1), ("other", 0, "briefer", 2)]
    expected = [stats.spearmanr(given[r], np.delete(given, r, 0).mean(0)).statistic for r in range(3)]
    ratings = pd.DataFrame(rows, columns=["text_a", "text_b", "worker_id", "rating"])
    assert median_rater(ratings.astype({"worker_id": str})) == pytest.approx(np.median(expected))
