"""From several judges' labels to one table of pairs, each with one label."""

import pandas as pd

from paraphrase_lab.errors import require_choice
from paraphrase_lab.extraction.candidates import PAIR, Candidates, require_columns
from paraphrase_lab.extraction.evaluation import LABELS
from paraphrase_lab.extraction.similarity import MEASURES, encode
from paraphrase_lab.judging.store import one_spelling, without_overruled
from paraphrase_lab.judging.verdicts import settle


def settled_pairs(candidates: Candidates, labels: pd.DataFrame) -> pd.DataFrame:
    """A row per pair, with the label that `settle` lets stand. Open ties drop out."""
    require_columns("labels", labels, [*PAIR, "label"], "get it from read_labels")
    for label in labels.label.unique():
        require_choice("A label", label, LABELS)
    table = candidates.describe(labels if "judge" in labels else labels.assign(judge=""))
    table = one_spelling(table.assign(key=table.groupby(PAIR).ngroup()))
    stands = table.key.map(settle(table.assign(value=table.label)))
    best = (
        without_overruled(table[table.label == stands]).sort_values(["key", "judge"]).drop_duplicates("key")
    )
    return best.drop(columns=["key", "judge"]).reset_index(drop=True)


def with_similarities(documents: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs with a column for each measure."""
    candidates = Candidates(documents)
    a, b = candidates.locate(pairs)
    return pairs.assign(**{name: encode(candidates.sentences.text, name).paired(a, b) for name in MEASURES})
