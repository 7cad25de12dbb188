import numpy as np
import pandas as pd
import pytest

from paraphrase_lab.estimates import Bootstrap
from paraphrase_lab.extraction.yields import PAPER_SHARE, SHARES, draw_bands, precision_by_yield, random_pairs

CANDIDATES = 200_000
RANKING = pd.DataFrame(
    {
        "document_a": "a",
        "document_b": "b",
        "text_a": [f"A {n // 50}" for n in range(2250)],
        "text_b": [f"B {n % 50}" for n in range(2250)],
        "rank": range(2250),
    }
)


def measured(drawn):
    return precision_by_yield(drawn, Bootstrap(drawn["rank"]))


def labelled(system, matches):
    drawn = draw_bands(RANKING, CANDIDATES)
    return drawn.assign(system=system, label=np.where(drawn["rank"] < matches, "related", "unrelated"))


def test_a_draw_survives_a_change_of_order_and_a_few_lost_pairs():
    drawn = set(random_pairs(RANKING, 40)["rank"])
    assert {rank for rank in drawn if rank >= 100} <= set(random_pairs(RANKING[:99:-1], 40)["rank"])
    assert 750 < np.mean(list(drawn)) < 1500


def test_each_band_counts_by_its_size():
    curves, gains = measured(pd.concat([labelled("x", 200), labelled("x_ds", 1000)], ignore_index=True))
    assert [point["pairs"] for point in curves["x"]] == [20, 200, 1000, 2250]
    assert [point["precision"].value for point in curves["x"]] == pytest.approx([1, 1, 0.2, 200 / 2250])
    assert curves["x"][0]["precision"].low < 0.9
    assert 0 < gains["x"].low < gains["x"].value == pytest.approx(800 / 2250)


def test_a_band_with_too_few_labels_ends_the_curve():
    drawn = labelled("x", 200)
    drawn.loc[drawn.index[drawn.share == SHARES[2]][:5], "label"] = None
    curves, gains = measured(drawn)
    assert [point["share"] for point in curves["x"]] == list(SHARES[:2]) and not gains


def test_a_tiny_corpus_has_one_band():
    assert draw_bands(RANKING, 30).share.tolist() == [PAPER_SHARE]
