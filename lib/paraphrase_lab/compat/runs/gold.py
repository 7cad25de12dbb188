"""From a run's `labels` parameter to its gold standard: stored labels, the user's sheets, or both."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.labels import COLUMNS, read_labels
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.evaluation import assign_folds, learnable  # noqa: F401 (a released name)
from paraphrase_lab.extraction.labelled import settled_pairs, with_similarities
from paraphrase_lab.extraction.sampling import gold_sample
from paraphrase_lab.files import resource
from paraphrase_lab.judging.agreement import conflicts
from paraphrase_lab.judging.collect import collect, gather, judged_keys, report
from paraphrase_lab.judging.scales import CATEGORY
from paraphrase_lab.judging.store import keys, known_spelling
from paraphrase_lab.runs.memo import remember
from paraphrase_lab.runs.run import Run


@dataclass(frozen=True)
class Gold:
    documents: pd.DataFrame
    items: pd.DataFrame  # the pairs that judges are asked about
    labels: pd.DataFrame  # a row per pair and judge
    folder: Path

    @property
    def judges(self) -> list[str]:
        return sorted(set(self.labels.judge))

    @property
    def by_people(self) -> bool:
        """A model's labels go under a name with "model" in it."""
        return bool(self.judges) and not any("model" in judge.casefold() for judge in self.judges)

    @property
    def credit(self) -> str:
        """Who labelled, for a figure's title."""
        first = self.labels.judge.value_counts().sort_index().idxmax()
        return f"labelled by {first}" if self.by_people else "model-labelled"

    @property
    def judgements(self) -> pd.DataFrame:
        """The labels as `judging` takes them. Two sentences can recur, so the key is their place."""
        places = [" ".join(map(str, pair)) for pair in self.labels[PAIR].to_numpy()]
        return self.labels.assign(key=places, value=self.labels.label)

    def pairs(self) -> pd.DataFrame:
        """A row per labelled pair: its texts, RD, settled label, fold and four similarities."""
        if self.labels.empty:
            raise TooSmall(
                "No pair is labelled; fill in the sheet that notebook 06 writes, or give `labels`."
            )
        pairs = settled_pairs(Candidates(self.documents), self.labels)
        if pairs.empty:
            raise TooSmall("The judges disagree on every pair; settle the conflicts in notebook 06.")
        return remember(with_similarities, self.documents, pairs).assign(fold=assign_folds(pairs))

    def ask(self, judge: str | None, seed: int) -> Path | None:
        """Write a sheet of what `judge`, or else anyone, has yet to label; for "settled", conflicts."""
        judge = judge and known_spelling(judge, self.judges)
        done = self.labels[self.labels.judge == judge] if judge else self.labels
        wanted = self.items
        if judge and judge.casefold().startswith("settled"):
            wanted = self.in_conflict()
        wanted = wanted[~keys(wanted, CATEGORY).isin(keys(self.items.merge(done[PAIR]), CATEGORY))]
        return collect(wanted, CATEGORY, self.folder, seed=seed, judge=judge).sheet

    def in_conflict(self) -> pd.DataFrame:
        """The items on which judges differ, with each one's label and the outcome."""
        differing = conflicts(self.judgements).reset_index()
        return self.items.merge(self.judgements[[*PAIR, "key"]].drop_duplicates()).merge(differing, on="key")


def load_gold(run: Run, documents: pd.DataFrame) -> Gold:
    """The stored pairs, or a fresh sample if none are stored, with every label that they have been given."""
    source, folder = run.parameters["labels"], run.judgement_folder("gold")
    if source == "auto":
        source = run.corpus if run.named else "none"
        if source in ("essays", "argrewrite"):
            source = resource("data", "labels", f"earlier-{source}.csv")
    if source == "none":
        stored, items = [], remember(gold_sample, documents, seed=run.parameters["seed"])
    else:
        stored = [read_labels(source, documents, columns=run.parameters["labels_columns"])]
        items = Candidates(documents).describe(
            stored[0].drop_duplicates(PAIR).drop(columns=["label", "judge"])
        )
    answers, problems = gather(items, CATEGORY, folder)
    report(problems)
    if unused := len(judged_keys(CATEGORY, folder) - set(answers.key)):
        message = (
            f"{unused:,} labelled pairs in {folder.as_posix()} are not in this sample, so they do not count."
        )
        warnings.warn(
            f"{message} Other documents or another seed draw another sample.", InputWarning, stacklevel=2
        )
    answered = items.assign(key=keys(items, CATEGORY)).merge(answers.rename(columns={"value": "label"}))
    turned = [Candidates(documents).describe(table) for table in stored]
    labels = pd.concat([*turned, answered])[COLUMNS].drop_duplicates([*PAIR, "judge"], keep="last")
    labels = labels.sort_values([*PAIR, "judge"], ignore_index=True)
    return Gold(documents, items, run.depends_on("labels", labels), folder)
