"""Two public corpora with published scores, which check the similarity measures and the aligner."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from paraphrase_lab.corpora.catalogue import fetch
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.extraction.similarity import encode
from paraphrase_lab.smt.alignment import Links

HANSARDS_TEST_PAIRS = 447


def read_msrp() -> pd.DataFrame:
    """`split` ("train" or "test"), `label` (1 for a paraphrase, else 0), `text_a` and `text_b`."""
    folder, rows = fetch("msrp"), []
    for split in ("train", "test"):
        for line in read_text(folder / f"msr_paraphrase_{split}.txt").strip().split("\n")[1:]:
            label, _, _, text_a, text_b = line.split("\t")  # its quotation marks are text
            rows.append((split, int(label), text_a, text_b))
    return pd.DataFrame(rows, columns=["split", "label", "text_a", "text_b"])


def msrp() -> dict[str, float]:
    """matrix_jcn on the test pairs, in percent, at the threshold that is most accurate on the others."""

    def scored(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        vectors, rows = encode([*pairs.text_a, *pairs.text_b], "matrix_jcn"), np.arange(len(pairs))
        return vectors.paired(rows, rows + len(pairs)), pairs.label.to_numpy() == 1

    splits = read_msrp().groupby("split")
    (known, known_truth), (scores, truth) = (scored(splits.get_group(name)) for name in ("train", "test"))
    accepted = scores >= max(np.unique(known), key=lambda cut: np.mean((known >= cut) == known_truth))
    return {"accuracy": 100 * np.mean(accepted == truth), "f1": 100 * f1_score(truth, accepted)}


def read_hansards() -> tuple[list[list[str]], list[list[str]], list[Links], list[Links]]:
    """English and French tokens of every pair; then the sure and the possible links of the first 447.

    A link is (English, French), from 0. The possible links include the sure ones.
    """
    folder = fetch("hansards")
    pairs = [line.split("|||") for line in read_text(folder / "10k.fr-en").strip().split("\n")]
    sure: list[Links] = [set() for _ in range(HANSARDS_TEST_PAIRS)]
    possible: list[Links] = [set() for _ in range(HANSARDS_TEST_PAIRS)]
    for line in read_text(folder / "test.wa.nonullalign").strip().split("\n"):
        *numbers, kind = line.split()
        pair, english, french = (int(number) - 1 for number in numbers)
        possible[pair].add((english, french))
        if kind == "S":
            sure[pair].add((english, french))
    return [english.split() for _, english in pairs], [french.split() for french, _ in pairs], sure, possible


def alignment_error_rate(links: Sequence[Links], sure: Sequence[Links], possible: Sequence[Links]) -> float:
    """AER = 1 − (|A ∩ S| + |A ∩ P|) / (|A| + |S|), over the first pairs, which have gold links."""
    gold = list(zip(links[: len(sure)], sure, possible, strict=True))
    return 1 - sum(len(a & s) + len(a & p) for a, s, p in gold) / sum(len(a) + len(s) for a, s, _ in gold)
