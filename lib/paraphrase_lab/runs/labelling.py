"""From a run's `labels` parameter to its gold standard: stored labels, the user's sheets, or both."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.labels import COLUMNS, read_labels
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.evaluation import assign_folds
from paraphrase_lab.extraction.labelled import settled_pairs, with_similarities
from paraphrase_lab.extraction.sampling import gold_sample
from paraphrase_lab.judging import CATEGORY, by_people, collect, conflicts, credit, gather, keys, report
from paraphrase_lab.judging.collect import judged_keys
from paraphrase_lab.judging.store import kind_by_name
from paraphrase_lab.runs.inputs import judgement_places
from paraphrase_lab.runs.memo import remember
from paraphrase_lab.runs.recorder import Recorder


@dataclass(frozen=True)
class Gold:
    documents: pd.DataFrame
    items: pd.DataFrame  # the pairs that judges are asked about
    labels: pd.DataFrame  # a row per pair and judge. Two sentences can recur, so `key` is their place.
    folder: Path

    @property
    def by_people(self) -> bool:
        return by_people(self.labels)

    @property
    def credit(self) -> str:
        """Who labelled, for a figure's title."""
        return credit(self.labels.replace({"judge": ", second annotation$"}, "", regex=True))

    def pairs(self) -> pd.DataFrame:
        """A row per labelled pair: its texts, `distance`, settled `label`, `fold` and four similarities."""
        if self.labels.empty:
            raise TooSmall(
                "No pair is labelled; fill in the sheet that notebook 06 writes, or give `labels`."
            )
        pairs = settled_pairs(Candidates(self.documents), self.labels[COLUMNS])
        if pairs.empty:
            raise TooSmall("The judges disagree on every pair; settle the conflicts in notebook 06.")
        return remember(with_similarities, self.documents, pairs).assign(fold=assign_folds(pairs))

    def ask(self, judge: str | None, seed: int) -> Path | None:
        """Write a sheet of what `judge`, or else anyone, has yet to label; for "settled", conflicts."""
        name = (judge or "").casefold()
        done = self.labels[self.labels.judge.str.casefold() == name] if judge else self.labels
        wanted = self.in_conflict() if name.startswith("settled") else self.items
        wanted = wanted[~keys(wanted, CATEGORY).isin(keys(self.items.merge(done[PAIR]), CATEGORY))]
        return collect(wanted, CATEGORY, self.folder, seed=seed, judge=judge).sheet

    def in_conflict(self) -> pd.DataFrame:
        """The items on which judges differ, with each one's label and the outcome."""
        differing = conflicts(self.labels).reset_index()
        return self.items.merge(self.labels[[*PAIR, "key"]].drop_duplicates()).merge(differing, on="key")


def read_gold(run: Recorder, documents: pd.DataFrame) -> Gold:
    """The stored pairs, or a fresh sample if none are stored, with every label that they have been given."""
    parameters, candidates = run.parameters, Candidates(documents)
    folder, elsewhere = judgement_places(parameters, run.corpus, "gold")
    if parameters.labels == "none" or (parameters.labels == "auto" and not run.named):
        stored, items = [], remember(gold_sample, documents, seed=parameters.seed)
    else:
        if parameters.labels == "auto":
            table = read_labels(run.corpus, documents)
            table["kind"] = table.judge.map(kind_by_name)  # Our own labels say so in their judges' names.
        else:
            columns, encoding = parameters.labels_columns, parameters.encoding
            table = read_labels(parameters.labels, documents, columns=columns, encoding=encoding)
        stored = [candidates.describe(table)]
        items = stored[0].drop_duplicates(PAIR).drop(columns=["label", "judge", "kind"], errors="ignore")
    answers, problems = gather(items, CATEGORY, folder, shipped=elsewhere)
    report(problems)
    if unused := len(judged_keys(CATEGORY, folder) - set(answers.key)):
        message = f"{unused:,} labelled pairs in {folder.as_posix()} are not in this sample, so do not count."
        warnings.warn(message, InputWarning, stacklevel=2)
    answered = items.assign(key=keys(items, CATEGORY)).merge(answers.rename(columns={"value": "label"}))
    labels = pd.concat([*stored, answered])[[*COLUMNS, "kind"]].drop_duplicates([*PAIR, "judge"], keep="last")
    labels = run.depends_on("labels", labels.fillna("").sort_values([*PAIR, "judge"], ignore_index=True))
    places = [" ".join(map(str, pair)) for pair in labels[PAIR].to_numpy()]
    return Gold(
        documents, items.reset_index(drop=True), labels.assign(key=places, value=labels.label), folder
    )
