"""Each checkable claim of the two papers, and the rule that gives its verdict from `results.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from paraphrase_lab.runs.results import lookup

HOLDS, FAILS, UNTESTABLE = "holds", "does not hold", "cannot be tested here"
FEWEST_MATCHES = 10  # With fewer in the test set, F1 is mostly luck.


@dataclass(frozen=True)
class Claim:
    text: str
    paper: str  # The paper's figure
    notebook: str
    path: str  # To an estimate with value, low and high
    pattern: str
    field: str = "low"  # The claim holds if this field of the estimate...
    sign: str = ">"  # ...stands so...
    bound: float = 0  # ...to this bound.
    matches: str = ""  # The path to the count that must reach FEWEST_MATCHES
    needs_people: bool = False
    never: str = ""  # Why no run can test it

    @property
    def rule(self) -> str:
        if self.never:
            return "none"
        if self.field == "p":
            return f"above 0, at p < {self.bound:g}"
        end = "lower" if self.field == "low" else "upper"
        return f"{end} end {self.sign} {self.pattern.replace('+', '').format(self.bound)}"

    def estimate(self, entries: Mapping[str, Any]) -> Mapping[str, Any]:
        return lookup(entries, f"{self.notebook}/values/{self.path}") or {}

    def verdict(self, entries: Mapping[str, Any]) -> tuple[str, str]:
        """The verdict on one corpus's entries, and the reason where there can be none."""
        found, entry = self.estimate(entries), entries.get(self.notebook, {})
        if found.get(self.field) is None or found.get("value") is None:
            return UNTESTABLE, "not measured"
        if self.never:
            return UNTESTABLE, self.never
        if entry["corpus"]["model_written"]:
            return UNTESTABLE, "model-written"
        if self.needs_people and not entry["values"].get("by_people"):
            return UNTESTABLE, "model-labelled"
        if self.matches and (lookup(entry["values"], self.matches) or 0) < FEWEST_MATCHES:
            return UNTESTABLE, "too few matches"
        met = found[self.field] > self.bound if self.sign == ">" else found[self.field] < self.bound
        return (HOLDS if met and (self.field != "p" or found["value"] > 0) else FAILS), ""


def _clustering(threshold: int) -> Claim:
    text = f"§4 Clustering helps, at threshold {threshold} (chrF)"
    return Claim(text, "assumed", "05", f"clustering_gain/{threshold}", "{:+.1f}")


def _structure(measure: str, test_set: str, metric: str) -> Claim:
    text = f"§3.4 DS raises {measure}'s {'F1' if metric == 'f1' else metric} on {test_set}"
    path = f"figure2/{test_set}/{measure}/{metric}/gain"
    return Claim(text, "a gain", "08", path, "{:+.3f}", matches=f"test_positives/{test_set}")


_OWN_CORPUS, _SET = "a fact about ATR's corpus", "its level is set by us"
FINCH = [
    Claim("§4 The pairs are about a third shorter", "32%", "02", "compression", "{:.0%}", never=_OWN_CORPUS),
    *map(_clustering, (4, 6, 8, 10)),
    Claim("§6 Nearly every sentence is changed", "99%", "04", "errors/changed", "{:.1%}", "high", ">", 0.985),
    Claim("§6 Lengthening is rare", "rare", "04", "errors/lengthened", "{:.1%}", "high", "<", 0.05),
    Claim("§6 Longer sentences shrink more", "+8.5%, 6 to 9 words", "04", "length_effect", "{:+.1%}"),
    Claim("§6 Compression at 6 words", "22%", "04", "by_length/6", "{:.1%}", never=_SET),
    Claim("§6 Compression at 9 words", "30.5%", "04", "by_length/9", "{:.1%}", never=_SET),
    Claim(
        "§7 SMT beats the baseline (grades)",
        "+1.41",
        "05",
        "tests/smt_over_baseline",
        "{:+.2f}",
        "p",
        "<",
        0.01,
    ),
    Claim("§7 Humans beat SMT (grades)", "+0.98", "05", "tests/human_over_smt", "{:+.2f}", "p", "<", 0.01),
    Claim("§8 SMT is nearer the humans than the baseline", "59%", "05", "gap_closed", "{:.0%}", bound=0.5),
    Claim("§8 Seen seeds flatter the system (chrF)", "feared", "05", "seen_advantage", "{:+.1f}"),
    Claim("§8 Tags help on unseen words (compression)", "expected", "10", "tags_gain", "{:+.1%}"),
]
WANG = [
    Claim(
        "§2 Matches stand closer than other pairs (RD)",
        "assumed",
        "07",
        "mean_rd/difference",
        "{:+.2f}",
        "high",
        "<",
        matches="samples",
    ),
    Claim(
        "§3.3 Annotators agree at least moderately",
        "0.49",
        "06",
        "kappa",
        "{:.2f}",
        bound=0.4,
        needs_people=True,
    ),
    Claim(
        "§3.3 Related pairs yield phrase paraphrases (precision)",
        "expected",
        "11",
        "fragment_precision",
        "{:.0%}",
        bound=0.5,
    ),
    *(
        _structure(m, t, metric)
        for metric in ("f1", "accuracy")
        for t in ("T1", "T2")
        for m in ("tfidf", "bleu", "matrix_jcn")
    ),
    *(
        Claim(
            f"§3.4 The best system gains least on {t}",
            "seen",
            "08",
            f"best_gains_least/{t}/margin",
            "{:+.3f}",
            "high",
            "<",
            matches=f"test_positives/{t}",
        )
        for t in ("T1", "T2")
    ),
    Claim(
        "§3.4 Estimation error limits DS (reflected curve, F1)",
        "suspected",
        "11",
        "repairs/Reflected/all/gain",
        "{:+.3f}",
        matches="test_positives",
    ),
    Claim(
        "§3.4 One dimension limits DS (two positions, F1)",
        "suspected",
        "11",
        "repairs/Two positions/all/gain",
        "{:+.3f}",
        matches="test_positives",
    ),
    Claim(
        "§3.4 The sample is biased (TF-IDF's F1 overstated)",
        "warned",
        "08",
        "sample_bias/tfidf/overstatement",
        "{:+.2f}",
    ),
]
