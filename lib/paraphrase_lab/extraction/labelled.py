"""From several judges' labels to one table of pairs, each with one label."""

import pandas as pd

from paraphrase_lab.errors import require_choice
from paraphrase_lab.extraction.candidates import PAIR, Candidates, require_columns
from paraphrase_lab.extraction.evaluation import LABELS
from paraphrase_lab.extraction.similarity import MEASURES, encode
from paraphrase_lab.judging.store import without_overruled


def settled_pairs(candidates: Candidates, labels: pd.DataFrame) -> pd.DataFrame:
    """A settlement stands, else the most votes, else a main judge's over a checker's. Other ties drop out."""
    require_columns("labels", labels, [*PAIR, "label"], "get it from read_labels")
    for label in labels.label.unique():
        require_choice("A label", label, LABELS)
    table = candidates.describe(labels if "judge" in labels else labels.assign(judge=""))
    table["key"] = table.groupby(PAIR).ngroup()
    is_main = table.groupby("judge", dropna=False).key.transform("size") > table.key.nunique() / 2
    table["vote"] = len(table) + is_main
    votes = without_overruled(table)
    support = votes.groupby(["key", "label"]).vote.transform("sum")
    best = votes[support == support.groupby(votes.key).transform("max")].sort_values(["key", "judge"])
    best = best[best.groupby("key").label.transform("nunique") == 1].drop_duplicates("key")
    return best.drop(columns=["key", "vote", "judge"]).reset_index(drop=True)


def with_similarities(documents: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs with a column for each measure."""
    candidates = Candidates(documents)
    a, b = candidates.locate(pairs)
    return pairs.assign(**{name: encode(candidates.sentences.text, name).paired(a, b) for name in MEASURES})
