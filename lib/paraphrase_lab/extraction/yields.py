"""All that an extractor lets through, summed up in one pass: on essays it is millions of pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from paraphrase_lab.extraction.candidates import Candidates, Leaders
from paraphrase_lab.extraction.extractor import Extractor
from paraphrase_lab.extraction.similarity import Measure
from paraphrase_lab.extraction.structure import StructureModel

MOST_LISTED = 500_000
SAMPLE = 20_000


@dataclass(frozen=True)
class Survey:
    count: int
    best: pd.DataFrame  # `Extractor.extract`'s table or, past MOST_LISTED pairs, its first SAMPLE rows
    random: pd.DataFrame  # at most SAMPLE of all the pairs, in random order
    partners: pd.Series  # how many pairs each sentence is in, by "document sentence"


def survey(
    documents: pd.DataFrame, measure: Measure, curve: StructureModel, threshold: float, *, seed: int = 0
) -> Survey:
    """The candidates whose similarity times ψ(RD) reaches the threshold."""
    candidates, random = Candidates(documents), np.random.default_rng(seed)
    extractor, sentences = Extractor(measure, "density", threshold, curve), candidates.sentences
    best, lottery, partners = Leaders(MOST_LISTED), Leaders(SAMPLE), np.zeros(len(sentences), int)
    for a, b, scores in extractor.scan(candidates, Leaders(None, threshold)):
        best.add(a, b, scores)
        lottery.add(a, b, random.random(len(a)))
        partners += np.bincount(np.r_[a, b], minlength=len(partners))
    count = int(partners.sum()) // 2
    best.top = SAMPLE if count > MOST_LISTED else MOST_LISTED
    drawn = candidates.scored(lottery.ranking())
    drawn["score"] = extractor.score(documents, drawn)
    by_name = pd.Series(partners, sentences.document + " " + sentences.sentence.astype(str))
    return Survey(count, candidates.scored(best.ranking()), drawn, by_name[partners > 0])
