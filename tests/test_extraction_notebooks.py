"""Notebooks 09 and 11 on a user's own small corpora."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_part2_notebooks import run_notebook

import paraphrase_lab as lab
from paraphrase_lab import judging
from paraphrase_lab.extraction.candidates import PAIR

HARD = ["昨夜、{}で大きな地震が発生した。", "住民は学校へ避難した。", "電車は運転を見合わせている。"]
EASY = ["昨日の夜、{}で大きな地震があった。", "住民は学校へ逃げた。", "電車は運転を止めている。"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def essays():
    documents = lab.read_documents("catalogue:essays")
    few = documents[documents.document.isin(documents.document.unique()[::40])]
    few[["side", "document", "sentence", "text"]].to_csv("mine.csv", index=False)
    return lab.read_documents("mine.csv")


@pytest.fixture
def news():
    """Japanese articles and their easy versions, with a complete list of links."""
    places = ["東京", "大阪", "京都", "奈良", "神戸", "横浜"]
    rows = [
        (place, f"{name}{place}", "".join(version).format(place))
        for place in places
        for name, version in (("easy", EASY), ("hard", HARD))
    ]
    pd.DataFrame(rows, columns=["topic", "document", "text"]).to_csv("news.csv", index=False)
    links = [
        (f"easy{place}", i, f"hard{place}", j, "paraphrase" if i == j else "unrelated")
        for place in places
        for i in (1, 2, 3)
        for j in (1, 2, 3)
    ]
    pd.DataFrame(links, columns=[*PAIR, "label"]).to_csv("links.csv", index=False)
    return {"documents": "news.csv", "labels": "links.csv", "documents_language": "ja"}


def test_with_no_labels_09_lists_candidates_and_nothing_else(essays):
    values = run_notebook("09", documents="mine.csv", out="out")["run"].values
    assert values["found"] == len(pd.read_csv("out/tables/09_found.csv")) > 0
    assert not [*Path().rglob("*.npz"), *Path().rglob("*.xlsx"), *Path().rglob("09_paraphrases*")]
    assert "extracted_at_paper_share" not in values


def test_09_measures_the_bands_once_they_are_judged(essays):
    sample = lab.Extractor("tfidf", "none", 0).extract(essays, top=60)
    sample.assign(label=np.where(sample.index < 30, "related", "unrelated")).to_csv("labels.csv", index=False)
    given = {"documents": "mine.csv", "labels": "labels.csv", "out": "out"}
    first = run_notebook("09", judge="Ann", **given)
    assert not first["run"].values["precision_at_paper_share"]
    assert len(pd.read_csv("out/tables/09_paraphrases.csv")) == round(0.01125 * first["candidates"])

    # Ann accepts exactly the pairs of the paper's system.
    keys = judging.keys(first["drawn"], judging.CATEGORY)
    accepted = keys.isin(keys[first["drawn"].system == "matrix_jcn_ds"])
    answers = pd.DataFrame({"key": keys, "judge": "Ann", "value": np.where(accepted, "related", "unrelated")})
    [sheet] = Path("judgements").rglob("bands/*.xlsx")
    judging.save(sheet.with_name("judgements.csv"), answers)
    second = run_notebook("09", answers=True, **given)
    values = second["run"].values
    assert second["passed"]
    assert values["precision_at_paper_share"]["matrix_jcn_ds"]["value"] == 1
    assert values["precision_at_paper_share"]["matrix_jcn_ds"]["low"] < 1
    assert values["ds_gain_at_paper_share"]["matrix_jcn"]["value"] > 0


def test_both_notebooks_read_japanese_versions(news):
    values = run_notebook("09", **news)["run"].values
    assert values["parallel"] and values["recall_of_links"]["value"] == 1
    assert values["precision_at_paper_share"]["tfidf_ds"]["value"] == 1
    assert run_notebook("11", **news)["run"].values["combined"]["all"]["f1"]["value"] == 1
