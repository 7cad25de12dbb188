"""A run's gold standard, from stored labels and the user's judgements."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import paraphrase_lab as lab
from paraphrase_lab import judging
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.notebook.grading import judgements_for
from paraphrase_lab.notebook.labelling import read_gold

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(scope="module")
def essays():
    return lab.read_documents("essays").query("document.str.contains('/0[1-6]$')")


@pytest.fixture
def mine(essays, tmp_path, monkeypatch):
    """A user's twelve essays, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for name, texts in essays.groupby("document").text:
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / f"{name}.txt").write_text(" ".join(texts), encoding="utf-8")
    return tmp_path / "mine"


def gold_of(documents, **parameters):
    run = lab.Recorder("06", lab.Parameters(documents=str(documents), **parameters))
    return read_gold(run, run.documents())


def keys(pairs):
    return judging.keys(pairs, judging.CATEGORY)


def label(folder, pairs, value="related", judge="Me"):
    rows = pd.DataFrame({"key": keys(pairs), "judge": judge, "value": value, "kind": "person"})
    judging.save(folder / "judgements.csv", rows)


def halves(pairs):
    return dict(zip(keys(pairs), pairs.half, strict=True))


def asked(gold):
    return {row[-1][:16] for row in list(load_workbook(gold.ask()).active.values)[1:]}


def test_stored_labels_ask_for_nothing_and_a_person_replaces_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = gold_of("essays")
    assert gold.ask() is None and not (tmp_path / "judgements").exists()
    assert (len(gold.items), gold.by_people, gold.credit) == (400, False, "model-labelled")
    label(gold.folder, gold.items, "unrelated")
    gold = gold_of("essays")
    assert gold.pairs().label.tolist() == ["unrelated"] * 400
    assert (gold.by_people, gold.credit) == (True, "judged by Me")


def test_two_judges_label_a_new_sample_and_settle_their_conflict(mine):
    gold = gold_of(mine)
    with pytest.raises(lab.TooSmall, match="sheet"):
        gold.pairs()
    assert asked(gold) == set(keys(gold.items)) and len(gold.items) == 400
    label(gold.folder, gold.items, judge="first")
    label(gold.folder, gold.items, judge="second")
    label(gold.folder, gold.items[:1], "unrelated", "second")
    disputed = gold_of(mine, judge="settled")
    assert len(disputed.pairs()) == 399 and asked(disputed) == set(keys(gold.items[:1]))
    label(gold.folder, gold.items[:1], "paraphrase", "settled")
    assert gold_of(mine).pairs().label.value_counts().to_dict() == {"related": 399, "paraphrase": 1}
    (mine / f"{gold.items.document_a[0]}.txt").unlink()
    with pytest.warns(lab.InputWarning, match="not in these documents"):
        gold_of(mine)


def test_no_change_of_sample_loses_a_label_or_moves_it(mine):
    first = gold_of(mine)
    label(first.folder, first.items)
    (mine / "fluent/00.txt").write_text("Smoke in a restaurant harms the children who eat there. So ban it.")
    for parameters in ({}, {"seed": 1, "sample_size": 700}):
        gold = gold_of(mine, **parameters)
        assert halves(gold.pairs()) == halves(first.items)
        assert asked(gold) == set(halves(gold.items)) - set(halves(first.items))
    assert len(gold.items) > 600


def test_stored_places_open_and_a_label_without_one_is_still_found(mine):
    places = pd.read_csv(FORMATS / "drawn-pairs-1.csv")
    folder = mine.parent / "judgements/mine/gold"
    judging.save(folder / "judgements.csv", places.assign(judge="Me", value="related"))
    assert set(keys(gold_of(mine, seed=7).pairs())) == set(places.key)
    shutil.copy(FORMATS / "drawn-pairs-1.csv", folder / "drawn/pairs.csv")
    assert halves(gold_of(mine, seed=7).pairs()) == dict(zip(places.key, places.half, strict=True))


def test_a_half_in_the_users_file_is_kept_and_the_file_is_named(mine):
    items = gold_of(mine).items
    given = items.assign(half=items.half.map({"test": "development", "development": "test"}))
    given.assign(label=[2, 3] * 200)[[*PAIR, "label", "half"]].to_csv("all.csv", index=False)
    gold = gold_of(mine, labels="all.csv", splitting=2, sample_size=700)
    assert len(gold.items) > 600 and halves(gold.pairs()) == halves(given)
    assert gold.credit == "labels from all.csv"


def test_a_list_of_links_waits_for_its_best_unlisted_pairs(mine):
    links = gold_of(mine).items.query("origin == 'tfidf'")
    links[["text_a", "text_b"]].to_csv("links.csv", index=False)
    gold = gold_of(mine, labels="links.csv")
    assert len(asked(gold)) == 400 and not asked(gold) & set(keys(links))
    assert gold.unlisted.origin.value_counts().tolist() == [100] * 4
    with pytest.raises(lab.TooSmall, match="400 unlisted pairs"):
        gold.require_unlisted_labels()
    label(gold.folder, gold.to_label(), "unrelated")
    gold = gold_of(mine, labels="links.csv")
    gold.require_unlisted_labels()
    assert (gold.pairs().label == "unrelated").sum() == 400


def test_a_complete_list_of_links_asks_for_nothing(mine):
    gold_of(mine).items[["text_a", "text_b"]].head(3).to_csv("links.csv", index=False)
    gold = gold_of(mine, labels="links.csv", unlisted="unrelated")
    gold.require_unlisted_labels()
    assert gold.ask() is None and "unlisted" in set(gold.pairs().origin)


def test_nobody_is_asked_about_a_sentence_of_marks_alone(mine):
    table = {"document": list("aabb"), "sentence": [1, 2, 1, 2], "text": ["Ban it.", "_", "Stop.", "Go."]}
    pd.DataFrame(table).to_csv("marks.csv", index=False)
    gold = gold_of("marks.csv")
    assert len(gold.items) == 4 and len(gold.to_label()) == len(asked(gold)) == 2


def test_a_list_gets_a_sheet_only_once_a_judge_is_named(mine):
    items = pd.DataFrame({"text_a": ["Ban it."], "text_b": ["Stop it."]})
    for judge, sheets in ((None, 0), ("Ann", 1)):
        run = lab.Recorder("09", lab.Parameters(documents=str(mine), judge=judge))
        assert judgements_for(run, items, judging.CATEGORY, "found").empty
        assert len(list(mine.parent.rglob("*.xlsx"))) == sheets
