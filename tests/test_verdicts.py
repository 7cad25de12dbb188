from pathlib import Path

import pytest

from paraphrase_lab.notebook.report import gather_sources, of_part
from paraphrase_lab.notebook.results import records
from paraphrase_lab.notebook.verdicts import read_claims, weigh_claims


def between(low, high):
    return {"value": (low + high) / 2, "low": low, "high": high}


def entry(values, *, model_written=False, version="0.3.0"):
    corpus = {"model_written": model_written}
    return {"corpus": corpus, "versions": {"paraphrase-lab": version}, "values": values}


def weighed(gain, *, matches=10, over_refusing=None, same_task=False, **about):
    metrics = {"f1": {"gain": gain}, "accuracy": {"gain": gain, "over_refusing": over_refusing}}
    values = {
        "figure2": {"T1": {"bleu": metrics}, "T2": {"bleu": metrics}},
        "test_positives": {"T1": matches, "T2": matches},
        "best_gains_least": {"T1": {"margin": gain}},
        "same_task": same_task,
    }
    return weigh_claims({"mine": {"08": entry(values, **about)}}, "documents").set_index("id")


@pytest.mark.parametrize(
    ("gain", "above", "below"),
    [
        (between(0.01, 0.2), "supported", "contradicted"),
        (between(0.0, 0.2), "inconclusive", "inconclusive"),
        (between(-0.2, -0.01), "contradicted", "supported"),
        (None, "untested", "untested"),
    ],
)
def test_the_interval_decides(gain, above, below):
    assert weighed(gain).verdict[["f1_t1_bleu", "best_least_t1"]].tolist() == [above, below]


def test_weak_evidence_gives_no_verdict():
    gain = between(0.1, 0.2)
    assert weighed(gain, matches=9).why["f1_t1_bleu"] == "too few matches"
    assert weighed(gain, model_written=True).why["f1_t1_bleu"] == "model-written"
    assert weighed({"value": 0.1, "low": None, "high": None}).why["f1_t1_bleu"] == "it has no interval"


def test_one_task_counts_once():
    verdicts = weighed(between(0.1, 0.2), same_task=True).verdict
    assert verdicts[["f1_t1_bleu", "f1_t2_bleu"]].tolist() == ["supported", "untested"]


def test_a_claim_whose_test_has_changed_is_not_measured_in_an_old_run():
    assert weighed(between(0.1, 0.2), version="0.1.0").why["f1_t1_bleu"] == "not measured"
    old = {"05": entry({"clustering_helps": between(-6, -5), "tests": {"human_over_smt": between(1, 2)}})}
    claims = weigh_claims({"old": old}, "groups").set_index("id")
    assert claims.why["clustering_chrf"] == "not measured"
    assert claims.verdict["human_over_smt"] == "supported"


@pytest.mark.parametrize("stored", sorted(Path(__file__).with_name("formats").glob("results-*.json")))
def test_stored_results_open_in_the_report(stored):
    sources = of_part(gather_sources([stored]), "groups")
    assert any(", run 1: " in corpus for corpus in weigh_claims(sources, "groups").corpus)


def test_accuracy_must_beat_refusing_every_pair():
    gain = between(0.1, 0.2)
    assert weighed(gain, over_refusing=between(-0.01, 0.1)).verdict["accuracy_t1_bleu"] == "inconclusive"
    assert weighed(gain, over_refusing=between(0.01, 0.1)).verdict["accuracy_t1_bleu"] == "supported"


@pytest.mark.parametrize("part", ["groups", "documents"])
def test_every_claim_is_measured_somewhere_and_peoples_text_comes_first(part):
    claims = weigh_claims(of_part(records(), part), part)
    assert read_claims().id.is_unique
    assert claims.estimate.map(lambda found: found.value).notna().groupby(claims.id).any().all()
    assert claims.corpus.iloc[0] in ("tatoeba", "aesop")
    assert claims.corpus.iloc[-1].startswith(("phrasebook", "essays"))
