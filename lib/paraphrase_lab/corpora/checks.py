"""Two public corpora with published scores, which check the similarity measures and the aligner."""

import pandas as pd

from paraphrase_lab.corpora.catalogue import fetch
from paraphrase_lab.corpora.decoding import read_text

Links = set[tuple[int, int]]

HANSARDS_TEST_PAIRS = 447


def read_msrp() -> pd.DataFrame:
    """`split` ("train" or "test"), `label` (1 for a paraphrase, else 0), `text_a` and `text_b`."""
    folder, rows = fetch("msrp"), []
    for split in ("train", "test"):
        for line in read_text(folder / f"msr_paraphrase_{split}.txt").strip().split("\n")[1:]:
            label, _, _, text_a, text_b = line.split("\t")  # its quotation marks are text
            rows.append((split, int(label), text_a, text_b))
    return pd.DataFrame(rows, columns=["split", "label", "text_a", "text_b"])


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
