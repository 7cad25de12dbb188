from types import SimpleNamespace

import pytest
from paraphrase_lab.runs.gold import load_gold

import paraphrase_lab as lab
import paraphrase_lab.extraction.candidates
import paraphrase_lab.notebook.inputs
import paraphrase_lab.notebook.labelling
from paraphrase_lab import StructureModel, read_documents
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.extraction.sampling import gold_sample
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


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A user's twelve essays, in the working folder."""
    monkeypatch.chdir(tmp_path)
    essays = read_documents("essays").query("document.str.contains('/0[1-6]$')")
    for name, texts in essays.groupby("document").text:
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / f"{name}.txt").write_text(" ".join(texts), encoding="utf-8")
    return tmp_path / "mine"


def gold_of(documents, **parameters):
    run = lab.Recorder("06", lab.Parameters(documents=str(documents), **parameters))
    return lab.notebook.labelling.read_gold(run, run.documents())


def label(folder, pairs):
    rows = [[key, "Me", "related"] for key in store.keys(pairs, CATEGORY)]
    store.save(folder / store.STORE_NAME, store.as_table(rows))


def halves(pairs):
    return dict(zip(store.keys(pairs, CATEGORY), pairs.half, strict=True))


def test_no_change_of_sample_loses_a_label_or_moves_it(mine):
    first = gold_of(mine)
    label(first.folder, first.items)
    (mine / "fluent/00.txt").write_text("Smoke in a restaurant harms the children who eat there. So ban it.")
    for parameters in ({}, {"seed": 1}, {"sample_size": 700}):
        gold = gold_of(mine, **parameters)
        assert halves(gold.pairs()) == halves(first.items)
        asked = set(read_sheet(gold.ask(None, 0), CATEGORY).rows.key)
        assert asked == set(halves(gold.items)) - set(halves(first.items))
    assert len(gold.items) > 600


@pytest.mark.parametrize("seed", [0, 5])
def test_labels_on_a_released_sample_count(mine, seed):
    released = gold_sample(read_documents(mine, splitting=1), seed=seed)
    label(mine.parent / "judgements/mine/gold", released)
    found = halves(gold_of(mine, splitting=1).pairs())
    assert found.keys() == halves(released).keys() and set(found.values()) == {"development", "test"}
    assert seed or found == halves(released)  # A sample drawn with another seed cannot be known.
    assert halves(gold_of(mine, splitting=1, seed=9).pairs()) == found


def test_labels_on_the_released_sample_of_essays_count(mine):
    documents = read_documents("essays")
    earlier = lab.read_labels(lab.notebook.inputs.shipped("labels", "earlier-essays.csv")[0], documents)
    chosen = lab.extraction.candidates.Candidates(documents).describe(
        earlier.drop_duplicates(lab.extraction.candidates.PAIR)[:5]
    )
    label(mine.parent / "judgements/essays/gold", chosen)
    pairs = gold_of("essays").pairs()
    assert len(pairs) == 405 and halves(chosen).items() <= halves(pairs).items()


def test_a_half_in_the_users_file_is_kept(mine):
    items = gold_of(mine).items
    given = items.assign(label="related", half=items.half.map({"test": "development", "development": "test"}))
    given[[*lab.extraction.candidates.PAIR, "label", "half"]].to_csv("given.csv", index=False)
    gold = gold_of(mine, labels="given.csv", splitting=2, sample_size=700)
    assert len(gold.items) > 600 and halves(gold.pairs()) == halves(given)
