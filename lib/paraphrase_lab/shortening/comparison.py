"""Several systems' outputs for one test set, side by side: `outputs` maps each name to a text per source."""

from collections.abc import Mapping, Sequence

import pandas as pd

from paraphrase_lab.shortening.measures import measure
from paraphrase_lab.shortening.pairs import members
from paraphrase_lab.shortening.splits import shuffled

Outputs = Mapping[str, Sequence[str]]


def compare(
    test: pd.DataFrame, outputs: Outputs, groups: Mapping[str, list[str]], language: str = "ja"
) -> pd.DataFrame:
    """A row for each system, of what a program can count. `groups` is `members(corpus)`."""
    rows = {name: measure(test, list(texts), groups, language) for name, texts in outputs.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def grading_sample(test: pd.DataFrame, outputs: Outputs, size: int = 100) -> pd.DataFrame:
    """What judges are asked about: each system's output for the first sources, whose order is random."""
    tasks = test[["reference", "source"]].set_axis(["group", "text_a"], axis=1)
    samples = [tasks.assign(system=name, text_b=list(texts)).head(size) for name, texts in outputs.items()]
    return pd.concat(samples, ignore_index=True)


def thinned(groups: pd.DataFrame, size: int, seed: int = 0) -> pd.DataFrame:
    """At most `size` random sentences of each group, where several models must train in a short time."""
    kept = [text for texts in members(groups).values() for text in shuffled(texts, seed, "thinning")[:size]]
    return groups[groups["text"].isin(kept)]
