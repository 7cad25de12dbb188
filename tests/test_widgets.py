import ipywidgets
import pytest

from paraphrase_lab import Shortener
from paraphrase_lab.plots.theme import new_figure
from paraphrase_lab.plots.widgets import choice_of_widgets, figure_slider, shortening_widget

LONG = "すみませんが、窓を開けていただけますか。"


@pytest.fixture(scope="module")
def smt(small_groups):
    return Shortener.train(small_groups, method="ibm4")


def test_it_opens_on_a_sentence_that_changes(smt):
    box, _, result = shortening_widget(smt, ["123", LONG]).children
    assert box.value == LONG and "<del" in result.value and "window" in result.value


def test_it_says_why_a_sentence_is_unchanged(smt):
    box, slider, result = shortening_widget(smt, "鸚鵡。").children
    assert "never saw in training: 鸚鵡." in result.value
    box.value = "窓を開けてください。"
    slider.value = 0
    assert "asks for no change" in result.value
    slider.value = 0.01
    assert "Move the slider right" in result.value
    box.value = " "
    assert "has no words" in result.value


def test_the_edit_model_gives_its_own_reasons(small_groups):
    editor = Shortener.train(small_groups, method="edits")
    box, _, result = shortening_widget(editor, "鸚鵡。").children
    assert editor.model.why_unchanged("鸚鵡。", bar=editor.weights_at()["bar"], style="keep") in result.value
    box.value = "窓を開けることができます。"
    assert max(editor.explain(box.value)["reason"], key=len).split('"')[0] in result.value


def test_typed_markup_stays_text(smt):
    box, _, result = shortening_widget(smt, LONG).children
    box.value = "<u>1</u>"
    assert "&lt;u&gt;" in result.value and "<u>" not in result.value


def test_enter_in_a_japanese_input_method_runs_nothing_and_keeps_the_typing(smt, monkeypatch):
    box, _, result = shortening_widget(smt, LONG).children
    before, sent = result.value, []
    monkeypatch.setattr(box, "_send", lambda message, buffers=None: sent.append(message))
    # While converting, a browser sends no text unless updates are continuous, and some report the Enter.
    assert not box.continuous_update
    box._handle_custom_msg({"event": "submit"}, [])
    assert result.value == before
    box.set_state({"value": "ﾀｸｼｰを呼んでください"})
    assert result.value != before
    assert box.value == "ﾀｸｼｰを呼んでください" and not [m for m in sent if m["method"] == "update"]


@pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
@pytest.mark.parametrize("compression", [0.5, 0.6, 0.9])
def test_the_full_stop_stays_last_at_any_compression(smt, small_groups, compression):
    sources = [text for text in small_groups["text"][::8] if text.endswith("。")]
    assert all(output.endswith("。") for output in smt.shorten(sources, compression=compression))


def test_a_choice_is_made_once_and_only_when_chosen():
    made = []
    makers = {name: lambda name=name: made.append(name) or ipywidgets.Label(name) for name in "ab"}
    both = choice_of_widgets("Corpus", makers, "b")
    assert made == ["b"]
    for name in "aba":
        both.children[0].value = name
        assert both.children[1].value == name
    assert made == ["b", "a"]


def test_a_slider_redraws_a_figure_that_fits_the_window():
    slider, picture = figure_slider("n", [1, 2], 1, lambda n: new_figure(f"Figure {n}")[0]).children
    before = bytes(picture.value)
    slider.value = 2
    assert bytes(picture.value) != before and picture.layout.max_height.endswith("vh")
