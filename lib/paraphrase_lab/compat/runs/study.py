"""What the notebooks of Part 1 share: one split, the systems trained on it, their measures and grades."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.files import resource
from paraphrase_lab.judging.collect import Collected, collect, report
from paraphrase_lab.judging.scales import ADEQUACY
from paraphrase_lab.runs.memo import remember, start_ahead
from paraphrase_lab.runs.run import Run
from paraphrase_lab.shortening.guards import essentials
from paraphrase_lab.shortening.measures import measure, measure_each
from paraphrase_lab.shortening.pairs import members
from paraphrase_lab.shortening.shortener import Shortener
from paraphrase_lab.shortening.splits import Split, split_groups, without_figure_1
from paraphrase_lab.text.glosses import glossed_edits
from paraphrase_lab.text.words import analyse

METHOD_OF = {"SMT": "ibm4", "Baseline": "bigram", "Phrase": "phrase"}
GRADED_SOURCES = 100
_SHARES = ("compression", "recall", "known", "negation", "punctuation", "changed", "essentials")
MEASURE_FORMATS = {"chrf": "{:.1f}", **dict.fromkeys(_SHARES, "{:.1%}")}


class Study:
    def __init__(self, run: Run, groups: pd.DataFrame) -> None:
        self.run, self.language = run, run.parameters["language"]
        self.groups, self.members = groups, members(groups)
        self.glosses = dict(zip(groups["text"], groups["gloss"], strict=True)) if "gloss" in groups else {}
        self.human = "Reference (model-written)" if run.model_written else "Human"

    @cached_property
    def split(self) -> Split:
        return remember(split_groups, self.groups, language=self.language, seed=self.run.parameters["seed"])

    @property
    def training(self) -> pd.DataFrame:
        """A corpus too small to test on can still be learned from."""
        try:
            return self.split.training
        except TooSmall:
            return without_figure_1(self.groups)

    def train(self, system: str, *, meanwhile: Sequence[str] = ()) -> Shortener:
        """A system of `METHOD_OF` under the run's parameters. Those of `meanwhile` start on another core."""
        names = ("language", "cluster_threshold", "schedule", "seed")
        settings = {name: self.run.parameters[name] for name in names}
        for other in meanwhile:
            start_ahead(Shortener.train, self.training, method=METHOD_OF[other], **settings)
        return remember(Shortener.train, self.training, method=METHOD_OF[system], **settings)

    def outputs(self, tasks: pd.DataFrame, systems: Mapping[str, Shortener]) -> dict[str, list[str]]:
        """The references, and then each system's outputs."""
        shortened = {name: system.shorten(tasks["source"]) for name, system in systems.items()}
        return {self.human: tasks["reference"].tolist(), **shortened}

    def each(self, tasks: pd.DataFrame, outputs: Sequence[str]) -> pd.DataFrame:
        return measure_each(tasks, outputs, self.members, self.language)

    def table(self, tasks: pd.DataFrame, outputs: Mapping[str, Sequence[str]]) -> pd.DataFrame:
        """A row of measures for each system."""
        rows = {name: measure(tasks, texts, self.members, self.language) for name, texts in outputs.items()}
        return pd.DataFrame.from_dict(rows, orient="index")

    def essentials_kept(self, sources: Sequence[str], outputs: Sequence[str]) -> float:
        before, after = (
            [essentials(analyse(t, language=self.language)) for t in side] for side in (sources, outputs)
        )
        return float(np.mean([a == b for a, b in zip(before, after, strict=True)]))

    def grading_items(self, outputs: Mapping[str, Sequence[str]]) -> pd.DataFrame:
        """Each system's output for the first hundred unseen sources, whose order their text alone decides."""
        tasks = self.split.unseen[["reference", "source"]].set_axis(["group", "text_a"], axis=1)
        samples = [
            tasks.assign(system=name, text_b=texts).head(GRADED_SOURCES) for name, texts in outputs.items()
        ]
        return pd.concat(samples, ignore_index=True)

    @property
    def shipped_grades(self) -> list[Path]:
        grades = self.run.parameters["grades"]
        if grades == "auto":
            return [resource("data", "grades", f"earlier-{self.run.corpus}.csv")] if self.run.named else []
        return [] if grades == "none" else [Path(grades)]

    def grades(self, items: pd.DataFrame) -> Collected:
        """Every grade that applies to the items, and a blind sheet for the rest."""
        folder, parameters = self.run.judgement_folder("adequacy"), self.run.parameters
        found = collect(
            items,
            ADEQUACY,
            folder,
            shipped=self.shipped_grades,
            seed=parameters["seed"],
            judge=parameters["judge"],
            shared=True,
        )
        report(found.problems)
        self.run.awaits(found.sheet)
        self.run.depends_on("grades", found.judgements.sort_values(["key", "judge"]))
        return found


def graded_by(judgements: pd.DataFrame) -> str:
    """Who graded, for a heading. A model's grades go under a name with "model" in it."""
    judges = sorted(set(judgements["judge"]))
    people = [judge for judge in judges if "model" not in judge.casefold()]
    return (
        " and ".join(
            ["model-labelled"] * (people != judges) + [f"graded by {', '.join(people)}"] * bool(people)
        )
        or "not graded"
    )


def edits(shortener: Shortener, sentence: str) -> str:
    """What a shortener changes in a sentence, glossed for a reader without Japanese."""
    return "; ".join(glossed_edits(shortener.explain(sentence))) or "none"


def sheet_note(found: Collected) -> str:
    if found.sheet is None:
        return "Every output in the sample has a grade."
    return f"{len(found.pending):,} outputs await a grade. The blind sheet is {found.sheet.as_posix()}."


def adequacy_column(summary: pd.DataFrame) -> list[str]:
    """As Table 1 prints it, or why there is no number."""
    return [
        f"only {row.graded} of {row.total} graded" if np.isnan(row.mean) else f"{row.mean:.2f} ± {row.sd:.2f}"
        for row in summary.itertuples()
    ]


def shrinkage(source_words: np.ndarray, output_words: np.ndarray) -> float:
    """Compression from word counts, as a statistic to resample."""
    return float(1 - output_words.sum() / source_words.sum()) if source_words.sum() else np.nan
