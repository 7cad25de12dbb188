"""Part 1's experiment, as notebooks 04, 05 and 10 share it: one split, and one way to train on it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from paraphrase_lab import finch
from paraphrase_lab.errors import InputError, TooSmall
from paraphrase_lab.notebook.inputs import read_more_text
from paraphrase_lab.notebook.memo import remember
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.shortening.measures import references_of
from paraphrase_lab.shortening.shortener import Shortener, arguments_of
from paraphrase_lab.shortening.splits import Split, split_groups, without_figure_1, without_held_out


class Experiment:
    """A run's groups, split into training and test data by its parameters.

    `corpus` holds all the groups, those of `test_groups` too.
    """

    def __init__(self, run: Recorder) -> None:
        self._run = run
        self._parameters = run.parameters
        self._groups = self.corpus = run.groups()
        self._test_groups = run.test_groups()
        if self._test_groups is not None:
            names = self._groups["group"]
            taken = names.isin(self._test_groups["group"])  # Two files may both number their groups from 1.
            self._groups = self._groups.assign(group=names.mask(taken, names + " (training)"))
            self.corpus = pd.concat([self._groups, self._test_groups], ignore_index=True)
            self.corpus = self.corpus.drop(columns="source", errors="ignore")
            if "gloss" in self.corpus:
                self.corpus["gloss"] = self.corpus["gloss"].fillna("")

    @cached_property
    def split(self) -> Split:
        """Return the training groups and both test sets. It raises `TooSmall` if none can be spared."""
        given = self._parameters
        return remember(
            split_groups,
            self._groups,
            test_groups=self._test_groups,
            language=given.language,
            seed=given.seed,
        )

    @cached_property
    def training(self) -> pd.DataFrame:
        """Return the groups to train on, which are all of a corpus that is too small to test on."""
        try:
            return self.split.training
        except TooSmall:
            return without_figure_1(self.corpus)

    @property
    def test(self) -> pd.DataFrame:
        """Return the test sentences: `group`, `source`, and the group's shortest as `reference`."""
        return self.split.unseen

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """Return each group's sentences."""
        return finch.members(self.corpus)

    @cached_property
    def more_text(self) -> pd.DataFrame | None:
        """Return the parameter `more_text`, less any group that shares a sentence with the test data."""
        text = read_more_text(self._parameters)
        if text is None:
            return None
        return without_held_out(self._run.depends_on("more_text", text), self.corpus, self.training)

    def train(self, method: str, *, more_text: bool = False, **steps: Callable) -> Shortener:
        """Return a system trained on the training groups, and calibrated on a development tenth of them.

        With `more_text`, its language model reads that parameter's text too. `steps` replace the paper's.
        """
        given = self._parameters
        settings: dict[str, Any] = {"cluster_threshold": given.cluster_threshold, "schedule": given.schedule}
        arguments = {name: value for name, value in settings.items() if name in arguments_of(method)}
        arguments.update(steps)
        if more_text and self.more_text is not None:
            if "text" not in arguments_of(method):
                raise InputError(f"method {method!r} does not use more_text; use 'ibm4' or 'bigram'.")
            arguments["text"] = self.more_text
        return remember(
            Shortener.train,
            self.training,
            method=method,
            language=given.language,
            seed=given.seed,
            **arguments,
        )

    def save_test_set(self) -> None:
        """Write the test sources and their references as line-aligned files, for sacrebleu and EASSE.

        A source with fewer references than others repeats its last, which leaves its chrF and BLEU the same.
        """
        self._save_lines("test_sources", self.test["source"].tolist())
        references = [[each] if isinstance(each, str) else each for each in references_of(self.test)]
        for number in range(max(map(len, references))):
            lines = [texts[min(number, len(texts) - 1)] for texts in references]
            self._save_lines(f"test_references.{number}", lines)

    def save_outputs(self, outputs: Mapping[str, Sequence[str]]) -> None:
        """Write the systems' outputs as one table beside the sources, and each as a line-aligned file."""
        table = self.test[["group", "source", "reference"]].copy()
        stems: set[str] = set()
        for name, texts in outputs.items():
            column = name.removesuffix(" (yours)")
            if column in table or column in outputs:
                column = name
            table[column] = list(texts)
            stem = re.sub(r"[^\w-]+", "_", column).strip("_")[:60]
            while stem.casefold() in stems:
                stem += "_"
            stems.add(stem.casefold())
            self._save_lines(f"output_{stem}", texts)
        self._run.save_table(table, "outputs")

    def _save_lines(self, name: str, texts: Sequence[str]) -> None:
        lines = [" ".join(text.splitlines()) + "\n" for text in texts]
        self._run.save(f"tables/{self._run.name}_{name}.txt", "".join(lines))
