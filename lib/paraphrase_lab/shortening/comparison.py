"""Several systems' outputs for one test set, side by side: `outputs` maps each name to a text per source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from paraphrase_lab import finch
from paraphrase_lab.estimates import Bootstrap, estimate
from paraphrase_lab.judging import ADEQUACY, keys
from paraphrase_lab.shortening.measures import changed, measure
from paraphrase_lab.shortening.shortener import Shortener
from paraphrase_lab.shortening.splits import shuffled
from paraphrase_lab.smt.alignment_kernels import FLOOR
from paraphrase_lab.smt.channel import build_channel
from paraphrase_lab.text.words import count_words

Outputs = Mapping[str, Sequence[str]]


def compare(
    test: pd.DataFrame, outputs: Outputs, groups: Mapping[str, list[str]], language: str = "ja"
) -> pd.DataFrame:
    """A row for each system, of what a program can count. `groups` is `members(corpus)`."""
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
    """Estimates for each system: two counted on all of `test`, and three from its rows of `graded`."""
    sources, draws, rows = test["source"].tolist(), Bootstrap(test["reference"], seed), {}
    for name, texts in outputs.items():
        before, after = ([count_words([t], language) for t in side] for side in (sources, texts))
        own = graded[graded["system"] == name]
        sample, acted = Bootstrap(own["group"], seed), changed(list(own["text_a"]), list(own["text_b"]))
        rows[name] = {
            "compression": estimate(1 - draws.ratio(after, before)),
            "changed": estimate(draws.mean(changed(sources, texts))),
            "natural": estimate(sample.mean(own["natural"])),
            "good": estimate(sample.mean(own["good"])),
            "good_among_changed": estimate(sample.mean(own["good"], among=acted)),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def adequacy_summary(graded: pd.DataFrame, judgements: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """For each system: items in `total` and `graded`, and their `mean`, its `low` and `high`, and `sd`."""
    systems = graded.assign(answered=keys(graded, ADEQUACY).isin(judgements["key"])).groupby(
        "system", sort=False
    )
    summary = systems["adequacy"].agg(total="size", mean="mean", sd="std")
    summary["graded"] = systems["answered"].sum()
    means = (Bootstrap(rows["group"], seed).mean(rows["adequacy"]) for _, rows in systems)
    summary[["low", "high"]] = [estimate(each)[1:] for each in means]
    return summary


def shorten_at(system: Shortener, sources: Sequence[str], shares: Sequence[float]) -> dict[float, list[str]]:
    """The outputs at each compression within the system's reach, listing a sentence's options only once."""
    weights = {s: system.weights_at(s) for s in shares if s <= max(system.calibration.compressions)}
    if system.method == "edits":
        return {share: system.shorten(sources, compression=share) for share in weights}
    rows = [[system.decode(each, at)[0] for at in weights.values()] for each in map(system.prepare, sources)]
    return {share: [row[k] for row in rows] for k, share in enumerate(weights)}


def from_counts(
    counts: Mapping[tuple[str, str], float], pairs: pd.DataFrame, groups: pd.DataFrame, language: str = "ja"
) -> Shortener:
    """`Shortener.from_pairs`, with t(long | short) made from your own counts of (short, long). NULL is ""."""
    model = finch.train_translation(pairs, language)
    entries = zip(model.given, model.generated, strict=True)
    own = np.array([counts.get((model.words[e], model.words[f]), 0) for e, f in entries]).clip(FLOOR)
    tables = model.tables._replace(translation=own / np.bincount(model.given, own)[model.given])
    channel = build_channel(
        replace(model, tables=tables, counts=own), finch.train_language_model(groups, language)
    )
    return Shortener("ibm4", language, channel, finch.SMT_WEIGHTS)


def thinned(groups: pd.DataFrame, size: int, seed: int = 0) -> pd.DataFrame:
    """At most `size` random sentences of each group, where several models must train in a short time."""
    kept = [
        text for texts in finch.members(groups).values() for text in shuffled(texts, seed, "thinning")[:size]
    ]
    return groups[groups["text"].isin(kept)]
