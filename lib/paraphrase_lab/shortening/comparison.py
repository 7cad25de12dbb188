"""Several systems' outputs for one test set, side by side: `outputs` maps each name to a text per source."""

from collections.abc import Mapping, Sequence

import pandas as pd

from paraphrase_lab import finch
from paraphrase_lab.estimates import Bootstrap, estimate
from paraphrase_lab.judging import ADEQUACY, keys
from paraphrase_lab.shortening.measures import changed, measure
from paraphrase_lab.shortening.splits import shuffled
from paraphrase_lab.text.words import count_words

Outputs = Mapping[str, Sequence[str]]


def compare(
    test: pd.DataFrame, outputs: Outputs, groups: Mapping[str, list[str]], language: str = "ja"
) -> pd.DataFrame:
    """Return a row for each system, of what a program can count. `groups` is `finch.members(corpus)`."""
    rows = {name: measure(test, list(texts), groups, language) for name, texts in outputs.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def grading_sample(test: pd.DataFrame, outputs: Outputs, size: int = 100, *, seed: int = 0) -> pd.DataFrame:
    """Return what judges are asked about: each system's output for the same random sources.

    The columns are `group`, `text_a` (the source), `system` and `text_b` (its output).
    """
    sources = test["source"].tolist()
    row_of = {source: row for row, source in enumerate(sources)}
    rows = [row_of[source] for source in shuffled(row_of, seed, "sample")[:size]]
    tasks = pd.DataFrame({"group": test["reference"].tolist(), "text_a": sources})
    samples = [tasks.assign(system=name, text_b=list(texts)).iloc[rows] for name, texts in outputs.items()]
    return pd.concat(samples, ignore_index=True)


def reader_table(
    test: pd.DataFrame, outputs: Outputs, graded: pd.DataFrame, language: str = "ja", seed: int = 0
) -> pd.DataFrame:
    """Return a row of estimates for each system.

    `compression` and `changed` are counted on all of `test`. `natural`, `good` (natural, with an adequacy
    of 4 or 5) and `good_among_changed` come from the system's rows of `graded`.
    """
    sources = test["source"].tolist()
    source_words = [count_words([text], language) for text in sources]
    whole = Bootstrap(test["reference"], seed)
    rows = {}
    for name, texts in outputs.items():
        output_words = [count_words([text], language) for text in texts]
        own = graded[graded["system"] == name]
        sample = Bootstrap(own["group"], seed)
        is_changed = changed(own["text_a"].tolist(), own["text_b"].tolist())
        rows[name] = {
            "compression": estimate(1 - whole.ratio(output_words, source_words)),
            "changed": whole.share(changed(sources, texts)),
            "natural": sample.share(own["natural"]),
            "good": sample.share(own["good"]),
            "good_among_changed": sample.share(own["good"], among=is_changed),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def adequacy_summary(graded: pd.DataFrame, judgements: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Return for each system its items in `total` and `graded`, and their `mean`, `sd`, `low` and `high`."""
    rows = {}
    for name, own in graded.groupby("system", sort=False):
        mean = estimate(Bootstrap(own["group"], seed).mean(own["adequacy"]))
        rows[name] = {
            "total": len(own),
            "mean": mean.value,
            "sd": own["adequacy"].std(),
            "graded": keys(own, ADEQUACY).isin(judgements["key"]).sum(),
            "low": mean.low,
            "high": mean.high,
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def why_clustering_is_untestable(trees: Mapping[str, finch.Tree]) -> str:
    """Return why these groups cannot show whether clustering helps, or nothing if they can."""
    sizes = [len(tree.sentences) for tree in trees.values()]
    in_tiny_groups = sum(size for size in sizes if size <= 3)
    if in_tiny_groups >= sum(sizes) / 2:
        return "most sentences are in groups of two or three, where a threshold can only discard pairs"
    return ""


def thinned(groups: pd.DataFrame, size: int, seed: int = 0) -> pd.DataFrame:
    """Return at most `size` random sentences of each group, for training several models in a short time."""
    kept = [
        text for texts in finch.members(groups).values() for text in shuffled(texts, seed, "thinning")[:size]
    ]
    return groups[groups["text"].isin(kept)]
