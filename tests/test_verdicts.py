import pytest

import paraphrase_lab as lab
import paraphrase_lab.notebook.report
import paraphrase_lab.notebook.results
import paraphrase_lab.notebook.verdicts

F1, ACCURACY = (f"§3.4 DS raises bleu's {metric} on T1" for metric in ("F1", "accuracy"))


def between(low, high):
    return {"value": (low + high) / 2, "low": low, "high": high}


def verdicts(gain, *, matches=10, model_written=False, over_refusing=None):
    metrics = {"f1": {"gain": gain}, "accuracy": {"gain": gain, "over_refusing": over_refusing}}
    values = {"figure2": {"T1": {"bleu": metrics}}, "test_positives": {"T1": matches}}
    values["best_gains_least"] = {"T1": {"margin": gain}}
    entries = {"08": {"corpus": {"model_written": model_written}, "values": values}}
    return lab.notebook.verdicts.weigh_claims({"mine": entries}, "documents").set_index("text")["verdict"]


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
    assert verdicts(gain)[[F1, "§3.4 The best system gains least on T1"]].tolist() == [above, below]


def test_few_matches_and_model_written_text_give_no_verdict():
    gain = between(0.1, 0.2)
    assert verdicts(gain, matches=9)[F1] == verdicts(gain, model_written=True)[F1] == "untested"


def test_accuracy_must_beat_refusing_every_pair():
    gain = between(0.1, 0.2)
    assert verdicts(gain, over_refusing=between(-0.01, 0.1))[ACCURACY] == "inconclusive"
    assert verdicts(gain, over_refusing=between(0.01, 0.1))[ACCURACY] == "supported"


@pytest.mark.parametrize(("part", "first"), [("groups", "snow"), ("documents", "aesop")])
def test_every_claim_is_measured_somewhere_and_peoples_evidence_comes_first(part, first):
    claims = lab.notebook.verdicts.weigh_claims(
        lab.notebook.report.of_part(lab.notebook.results.records(), part), part
    )
    assert (claims["why"] != "not measured").groupby(claims["text"]).any().all()
    assert claims["corpus"][0] == first and "model-written" in claims["corpus"].iloc[-1]
