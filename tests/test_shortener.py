import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from paraphrase_lab import InputError, Shortener, make_pairs, read_groups, tokenize
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.files import save_model
from paraphrase_lab.finch import auto_threshold, build_trees, compression, members
from paraphrase_lab.shortening.measures import (
    changed,
    chrf,
    delete_at_random,
    measure,
    measure_each,
    sentence_chrf,
    sentence_measures,
)
from paraphrase_lab.shortening.pairs import try_thresholds
from paraphrase_lab.shortening.splits import split_development, split_groups, without_held_out

METHODS = ("ibm4", "bigram", "phrase")
FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(scope="module")
def split(small_groups):
    return split_groups(small_groups)


@pytest.fixture(scope="module", params=METHODS)
def shortener(request, split):
    return Shortener.train(split.training, method=request.param)


def test_compression_steers_the_length(shortener, split):
    sources = split.unseen["source"].tolist()
    reached = [compression(sources, shortener.shorten(sources, compression=c)) for c in (0, 0.05, 0.15)]
    assert reached[0] == 0 < reached[1] < reached[2]
    assert reached[2] == pytest.approx(0.15, abs=0.08)


def test_the_default_is_reached_by_shortening_most_sentences(shortener, split):
    development = split_development(split.training, "ja", 0)[1]["source"].tolist()
    outputs = shortener.shorten(development)
    reachable = min(shortener.compression, max(shortener.calibration.compressions))
    assert compression(development, outputs) == pytest.approx(reachable, abs=0.025)  # It moves in steps.
    assert np.mean([output != source for output, source in zip(outputs, development, strict=True)]) > 0.7


def test_sentences_are_independent(shortener, split):
    sources = split.unseen["source"].tolist()[:10]
    assert shortener.shorten(sources) == [shortener.shorten([source])[0] for source in sources]


def test_the_n_best_list_adds_up_and_starts_with_the_output(shortener, split):
    for source in split.unseen["source"][:15]:
        best = shortener.nbest(source, n=4)
        assert best["text"][0] == shortener.shorten([source])[0]
        assert shortener.nbest(source, n=1, compression=0)["text"].tolist() == [source]
        assert best["text"].is_unique and (best["score"].diff().dropna() <= 1e-6).all()
        assert np.allclose(best["score"], best.iloc[:, 2:].sum(axis=1))
        assert "".join(shortener.explain(source)["output"]).replace(" ", "") == best["text"][0]


def test_what_is_not_japanese_survives(shortener):
    lines = ["", " \u3000", "  Ｗｉ－Ｆｉ 3.5 GB を使わせていただけないでしょうか👨‍👩‍👧？ ", "Hello, world!"]
    outputs = shortener.shorten(lines)
    assert outputs[:2] + outputs[3:] == lines[:2] + lines[3:]
    assert outputs[2].startswith("  Ｗｉ－Ｆｉ 3.5 GB") and outputs[2].endswith("👨‍👩‍👧？ ")


@settings(max_examples=60)
@given(st.text("窓を開けてくださいますか。、 　aZ1ｶﾞ㈱…é\u0301😀\0", max_size=25))
def test_any_text_gives_text_with_its_digits(shortener, text):
    (output,) = shortener.shorten([text])
    assert output.count("1") >= text.count("1") and bool(output.strip()) == bool(text.strip())


def test_an_unseen_noun_is_copied(shortener):
    (output,) = shortener.shorten(["すみませんが、カピバラを見せていただけますか。"], compression=0.1)
    assert "カピバラ" in output or shortener.method == "bigram"  # The baseline deletes whatever is rare.


def test_the_longest_sentence_allowed_is_shortened(shortener):
    text = "すみませんが、窓を開けていただけますか。" * 100
    assert 0 < len(shortener.shorten([text])[0]) < len(text)
    with pytest.raises(InputError, match="Sentence 2 .*MAX_SENTENCE_CHARACTERS"):
        shortener.shorten(["窓", text + "。"])


def test_bad_arguments_are_named(shortener):
    for call, cause in [
        (lambda: shortener.shorten("窓"), "list of sentences"),
        (lambda: shortener.shorten([None]), "Sentence 1"),
        (lambda: shortener.shorten(["窓"], compression=20), "compression is 20"),
        (lambda: shortener.nbest("窓", n=0), "n is 0"),
        (lambda: shortener.shorten(["窓"], style="plain"), "needs method 'edits'"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    with pytest.warns(InputWarning, match="can drop about"):
        shortener.shorten(["窓"], compression=0.99)


def test_a_saved_model_gives_the_same_output_in_a_new_process(shortener, split, tmp_path):
    sources = split.unseen["source"].tolist()[:20]
    shortener.save(tmp_path / "model")
    code = (
        "import json, sys, paraphrase_lab as p;"
        "print(json.dumps(p.Shortener.load(sys.argv[1]).shorten(json.load(sys.stdin))))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "model"], input=json.dumps(sources), text=True
    )
    assert json.loads(output) == shortener.shorten(sources)


@pytest.mark.parametrize("method", METHODS)
def test_a_committed_file_of_format_1_opens(method):
    expected = json.loads((FORMATS / "shortener-1.json").read_text(encoding="utf-8"))
    outputs = Shortener.load(FORMATS / f"shortener-1-{method}.npz").shorten(expected["sources"])
    assert outputs == expected[method] != expected["sources"]


def test_a_bad_model_file_is_named(tmp_path):
    (tmp_path / "cut").write_bytes((FORMATS / "shortener-1-ibm4.npz").read_bytes()[:900])
    save_model(tmp_path / "newer", "Shortener", 99, {}, {})
    save_model(tmp_path / "other", "Extractor", 1, {}, {})
    for name, cause in {
        "cut": "damaged",
        "newer": "upgrade",
        "other": "Extractor.load",
        "absent": "no such",
    }.items():
        with pytest.raises(InputError, match=cause):
            Shortener.load(tmp_path / name)


@pytest.mark.parametrize("method", METHODS)
def test_english_and_a_lone_group(method):
    things = ["tea", "rice", "milk", "soup", "fish", "bread", "salt", "water"]
    rows = [(thing, f"Could I {extra}have some {thing}?") for thing in things for extra in ("", "possibly ")]
    groups = pd.DataFrame(rows, columns=["group", "text"])
    shortener = Shortener.train(groups, method=method, language="en")
    assert shortener.shorten(["Could  I possibly have some tea?"], compression=1 / 7)[0].endswith("some tea?")
    if method != "bigram":
        assert shortener.shorten(["Could  I possibly have some jam?"], compression=1 / 7) == [
            "Could  I have some jam?"
        ]
    assert Shortener.train(groups[:2], method=method, language="en").shorten(["Yes."]) == ["Yes."]
    with pytest.raises(TooSmall, match="nothing to learn"):
        Shortener.train(groups[::2], method=method, language="en")


def test_measures_without_a_tagger():
    group = ["eu não moro no rio.", "não moro no rio.", "eu não vivo no rio.", "eu não moro lá no rio."]
    tasks = pd.DataFrame({"group": "g", "source": [group[0]] * 5, "reference": group[1]})
    each = measure_each(tasks, [*group, "não  moro no rio ."], {"g": group}, "pt")
    assert each["shorter_member"].tolist() == [False, True, False, False, True]
    assert each[["recall", "negation", "added"]].isna().all(axis=None)


def test_a_system_from_pairs_can_be_aimed(split):
    sources = split.unseen["source"].tolist()
    plain = Shortener.from_pairs(make_pairs(split.training), split.training)
    assert plain.weights_at() == {"language": 0.5, "length": 0}
    assert compression(sources, plain.aimed_at(sources, 0.2).shorten(sources)) == pytest.approx(0.2, abs=0.02)


def test_a_tuned_threshold_may_be_automatic_or_none_and_is_saved(split, tmp_path, monkeypatch):
    few = split.training[split.training["group"].isin(sorted(set(split.training["group"]))[:30])]
    trees = build_trees(few)
    tried = try_thresholds(trees, schedule="1^1")
    assert {auto_threshold(trees), np.inf} < set(tried) and len(set(tried.values())) > 1
    monkeypatch.setattr("paraphrase_lab.shortening.pairs.try_thresholds", lambda *_: {3: 1, 7: 2, np.inf: 0})
    tuned = Shortener.train(few, method="ibm4", cluster_threshold="tuned", schedule="1^1")
    tuned.save(tmp_path / "model")
    assert Shortener.load(tmp_path / "model").cluster_threshold == 7


def test_further_text_is_read_without_the_held_out_groups(split):
    held = split_development(split.training, "ja", 0)[1]["source"][0]
    text = pd.DataFrame({"group": [1, 2, 2], "text": ["カピバラです。", f" {held}", "アルパカです。"]})
    words = Shortener.train(split.training, method="bigram", text=text).model.language_model.words
    assert "カピバラ" in words and "アルパカ" not in words
    assert without_held_out([held, "窓"], split.training, split.training[:0])["text"].tolist() == ["窓"]


def test_edits_are_explained_ranked_steered_and_saved(split, tmp_path):
    edits, sources = Shortener.train(split.training), split.unseen["source"].tolist()
    outputs = edits.shorten(sources)
    assert outputs == [edits.model.shorten(source) for source in sources] != sources
    for source, output in zip(sources[:20], outputs, strict=False):
        explained, best = edits.explain(source), edits.nbest(source, n=3)
        assert "".join(explained["output"]).replace(" ", "") == "".join(tokenize(output))
        assert ((explained["reason"] == "") == (explained["action"] == "kept")).all()
        assert best["text"][0] == output and best["score"].is_monotonic_decreasing
    assert compression(sources, edits.shorten(sources, style="plain")) > compression(sources, outputs)
    assert edits.shorten(sources, compression=0) == sources
    assert edits.weights_at(0)["bar"] > edits.weights_at(edits.compression)["bar"]
    aimed = edits.aimed_at(sources, 0)
    aimed.save(tmp_path / "model")
    assert Shortener.load(tmp_path / "model").shorten(sources) == aimed.shorten(sources) != outputs


def test_a_committed_file_of_format_2_opens():
    expected = json.loads((FORMATS / "shortener-2.json").read_text(encoding="utf-8"))
    outputs = Shortener.load(FORMATS / "shortener-2-edits.npz").shorten(expected["sources"])
    assert outputs == expected["edits"] != expected["sources"]


def test_a_missed_compression_is_reported_unless_the_text_is_short(shortener, recwarn):
    shortener.shorten(["123"], compression=0.1)
    assert not recwarn
    with pytest.warns(InputWarning, match="dropped 0% of the words, not 10%"):
        shortener.shorten(["123"] * 200, compression=0.1)


def test_measures_by_hand():
    measured = sentence_measures("窓とドアを開けないで。", "窓を開けて。")
    assert (measured["source_words"], measured["output_words"], measured["recall"]) == (8, 5, 2 / 3)
    assert (measured["negation"], measured["punctuation"], measured["added"]) == (False, True, False)
    assert delete_at_random(["Yes, it is.", ""], 0, "en") == ["Yes, it is.", ""]
    assert compression(["a b c d e"] * 4, delete_at_random(["a b c d e"] * 4, 0.25, "en"), "en") == 0.25


@pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
def test_tatoebas_unseen_groups(public):
    public("tatoeba")
    groups = read_groups("tatoeba")
    split = split_groups(groups)
    sources = split.unseen["source"].tolist()

    def measured(method, share):
        outputs = Shortener.train(split.training, method=method).shorten(sources, compression=share)
        return measure(split.unseen, outputs, members(groups))

    smt, phrase = measured("ibm4", 0.14), measured("phrase", 0.2)
    random = measure(split.unseen, delete_at_random(sources, smt["compression"]), members(groups))
    assert smt["compression"] >= 0.12 and smt["recall"] >= 0.9 and smt["punctuation"] >= 0.99
    assert smt["chrf"] >= 3 + max(measured("bigram", smt["compression"])["chrf"], random["chrf"])
    assert phrase["compression"] >= 0.18 and phrase["recall"] >= 0.95 and phrase["negation"] >= 0.99


@pytest.mark.parametrize("call", [Shortener.train, make_pairs])
def test_anything_but_groups_in_the_language_is_refused(call):
    with pytest.raises(InputError, match="language is 'ja'"):
        call(pd.DataFrame({"group": "g", "text": ["call a cab now", "call a cab"]}))
    for groups in ("phrasebook", pd.DataFrame({"group": ["g", None], "text": ["窓を", "窓"]})):
        with pytest.raises(InputError, match="read_groups"):
            call(groups)


@pytest.mark.parametrize(
    ("method", "argument"),
    [
        ("edits", {"cluster_threshold": "nonsense"}),
        ("edits", {"text": 42}),
        ("bigram", {"schedule": "1^2"}),
        ("phrase", {"text": pd.DataFrame({"group": ["g"], "text": ["窓"]})}),
        ("phrase", {"pair_cluster": lambda sentences: []}),
    ],
)
def test_an_argument_that_the_method_ignores_is_refused(split, method, argument):
    with pytest.raises(InputError, match=f"does not use {next(iter(argument))}; .*'ibm4'"):
        Shortener.train(split.training, method=method, **argument)


def test_chrf_takes_all_the_references_as_sacrebleu_does():
    outputs, first, second = ["a cab now", "the bill"], ["a taxi", "the bill please"], ["a cab", "bill"]
    expected = sacrebleu.corpus_chrf(outputs, [first, second]).score
    assert chrf(outputs, list(zip(first, second, strict=True))) == expected != chrf(outputs, first)
    assert sentence_chrf(outputs, [("x", "a cab now"), "the bill"]).tolist() == [100, 100]
    assert chrf(outputs, [("x", "a cab now"), "the bill"]) == 100
    with pytest.raises(InputError, match="1 outputs and 2 references"):
        chrf(outputs[:1], first)


def test_punctuation_alone_is_no_change():
    sources, outputs = ["はい、どうぞ。", "Olá, mundo!", "Olá, mundo!"], ["はいどうぞ", "Olá mundo.", "Olá!"]
    assert changed(sources, outputs).tolist() == [False, False, True]
    assert not sentence_measures(sources[0], outputs[0])["changed"]
