"""All that an extractor lets through, summed up in one pass: on essays it is millions of pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from paraphrase_lab.extraction.candidates import Candidates, Leaders
from paraphrase_lab.extraction.similarity import Measure, encode
from paraphrase_lab.extraction.structure import StructureModel, relative_distance
from paraphrase_lab.progress import progress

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
    sentences = candidates.sentences
    encoded, partners = encode(sentences.text, measure), np.zeros(len(sentences), int)
    best, lottery = Leaders(MOST_LISTED), Leaders(SAMPLE)
    for rows, columns in progress(candidates.blocks(), "Blocks of pairs"):
        (x, i), (y, j) = (
            np.unique(candidates.positions[each], return_inverse=True) for each in (rows, columns)
        )
        weights = curve.density(relative_distance(x[:, None], y))[i][:, j]  # Positions repeat.
        scores = encoded[rows].against(encoded[columns]) * weights
        i, j = np.nonzero((scores >= threshold) & candidates.allowed(rows, columns))
        a, b = i + rows.start, j + columns.start
        best.add(a, b, scores[i, j])
        lottery.add(a, b, random.random(len(a)))
        partners += np.bincount(np.r_[a, b], minlength=len(partners))
    count = int(partners.sum()) // 2
    listed = slice(SAMPLE if count > MOST_LISTED else None)
    a, b, _ = lottery.ranking()
    weights = curve.density(relative_distance(candidates.positions[a], candidates.positions[b]))
    drawn = candidates.scored((a, b, encoded.paired(a, b) * weights))
    a, b, scores = best.ranking()
    by_name = pd.Series(partners, sentences.document + " " + sentences.sentence.astype(str))
    return Survey(
        count, candidates.scored((a[listed], b[listed], scores[listed])), drawn, by_name[partners > 0]
    )
