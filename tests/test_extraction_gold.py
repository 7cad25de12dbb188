from types import SimpleNamespace

import pytest
from paraphrase_lab.runs.gold import load_gold

from paraphrase_lab import StructureModel, read_documents
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.judging import store
from paraphrase_lab.judging.collect import read_sheet
from paraphrase_lab.judging.scales import CATEGORY
from paraphrase_lab.plots.structure import curve_figure
from paraphrase_lab.plots.widgets import figure_slider


def run_on(labels, folder):
    return SimpleNamespace(
        corpus="essays",
        named=True,
        parameters={"labels": labels, "labels_columns": None, "seed": 0},
        judgement_folder=lambda task: folder / task,
        depends_on=lambda name, table: table,
    )


def test_stored_labels_ask_for_nothing_and_write_nothing(tmp_path):
    gold = load_gold(run_on("auto", tmp_path), read_documents("essays"))
    assert gold.ask(None, 0) is None
    assert (len(gold.pairs()), gold.by_people, gold.credit) == (400, False, "model-labelled")
    assert not list(tmp_path.iterdir())


def test_two_judges_label_a_new_sample_and_settle_their_conflict(tmp_path):
    documents = read_documents("essays").query("sentence < 3")
    run = run_on("none", tmp_path)
    gold = load_gold(run, documents)
    with pytest.raises(TooSmall, match="sheet"):
        gold.pairs()
    asked = list(read_sheet(gold.ask(None, 0), CATEGORY).rows.key)
    assert len(asked) == 400

    def answer(judge, keys, value):
        store.save(gold.folder / store.STORE_NAME, store.as_table([[key, judge, value] for key in keys]))
        return load_gold(run, documents)

    answer("first", asked, "related")
    answer("second", asked[1:], "related")
    disputed = answer("second", asked[:1], "unrelated")
    assert len(disputed.pairs()) == 399
    assert list(read_sheet(disputed.ask("settled", 0), CATEGORY).rows.key) == asked[:1]
    settled = answer("settled", asked[:1], "paraphrase")
    assert settled.pairs().label.value_counts().to_dict() == {"related": 399, "paraphrase": 1}
    assert settled.by_people
    with pytest.warns(InputWarning, match="not in this sample"):
        load_gold(run, documents.query("sentence < 2"))


def test_the_bandwidth_slider_redraws_the_curve():
    def draw(h):
        return curve_figure(StructureModel([0.1, 0.5], bandwidth=h), "A title")

    slider, picture = figure_slider("Bandwidth", [0.02, 0.1], 0.12, draw).children
    before = bytes(picture.value)
    slider.value = 0.02
    assert before.startswith(b"\x89PNG") and bytes(picture.value) != before
