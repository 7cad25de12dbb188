"""From a run's `labels` parameter to its gold standard: stored labels, the user's sheets, or both."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.labels import COLUMNS, read_labels
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.gold import draw_gold, settled_pairs, with_similarities
from paraphrase_lab.judging import CATEGORY, by_people, collect, conflicts, credit, gather, keys, report
from paraphrase_lab.judging.collect import judged_keys
from paraphrase_lab.judging.store import kind_by_name
from paraphrase_lab.notebook.drawn import keep_places, kept_places, search, to_pairs, to_places
from paraphrase_lab.notebook.inputs import judgement_places
from paraphrase_lab.notebook.memo import remember
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.wang import EACH, SIZE, SYSTEMS, assign_folds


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
    """The stored pairs or a fresh sample, and any other pair that the user has labelled, with all labels."""
    parameters, candidates = run.parameters, Candidates(documents)
    folder, elsewhere = judgement_places(parameters, run.corpus, "gold")
    stored = _stored_labels(run, documents)
    items = stored.drop_duplicates(PAIR).drop(columns=["label", "judge", "kind"], errors="ignore")
    drawn, known = items[:0], set(keys(items, CATEGORY))
    if stored.empty or parameters.sample_size > max(SIZE, len(items)):
        each = (parameters.sample_size - EACH) // len(SYSTEMS)
        drawn = remember(draw_gold, documents, seed=parameters.seed, each=each)
    folders = {folder, *(path.parent for path in elsewhere)}
    judged = set().union(*(judged_keys(CATEGORY, each) for each in folders)) - known
    drawn = drawn[~keys(drawn, CATEGORY).isin(known)]
    if judged or len(drawn):
        more = _further_pairs(run, documents, folder, drawn, judged)
        if len(stored) and "test" not in set(stored.half):  # One marked pair would move all the others.
            more["half"] = ""
        items = candidates.describe(pd.concat([items, more]))
    answers, problems = gather(items, CATEGORY, folder, shipped=elsewhere)
    report(problems)
    if unused := len(judged - set(answers.key)):
        message = (
            f"{unused:,} labelled pairs in {folder.as_posix()} are not in these documents, so do not count."
        )
        warnings.warn(f"{message} If version 0.1 cut them, try splitting=1.", InputWarning, stacklevel=2)
    answered = items.assign(key=keys(items, CATEGORY)).merge(answers.rename(columns={"value": "label"}))
    labels = pd.concat([stored, answered]).reindex(columns=[*COLUMNS, "kind"])
    labels = labels.drop_duplicates([*PAIR, "judge"], keep="last").fillna("")
    labels = run.depends_on("labels", labels.sort_values([*PAIR, "judge"], ignore_index=True))
    places = [" ".join(map(str, pair)) for pair in labels[PAIR].to_numpy()]
    return Gold(
        documents, items.reset_index(drop=True), labels.assign(key=places, value=labels.label), folder
    )


def _stored_labels(run: Recorder, documents: pd.DataFrame) -> pd.DataFrame:
    source, columns, encoding = run.parameters.labels, run.parameters.labels_columns, run.parameters.encoding
    if source == "none" or (source == "auto" and not run.named):
        table = pd.DataFrame(columns=COLUMNS)
    elif source == "auto":
        table = read_labels(run.corpus, documents)
        table["kind"] = table.judge.map(kind_by_name)  # Our own labels say so in their judges' names.
    else:
        table = read_labels(source, documents, columns=columns, encoding=encoding)
    return Candidates(documents).describe(table)


def _further_pairs(
    run: Recorder, documents: pd.DataFrame, folder: Path, drawn: pd.DataFrame, judged: set[str]
) -> pd.DataFrame:
    """The pairs just drawn and those already judged, each with the place and half that it was first given."""
    kept = kept_places(folder)
    sources, wanted = [kept, to_places(drawn)], judged | set(keys(drawn, CATEGORY))
    places = pd.concat(sources, ignore_index=True)
    places = places[places.key.isin(wanted)]
    if lost := wanted - set(to_pairs(places, documents).key):
        places = pd.concat([places, to_places(remember(search, documents, sorted(lost)))], ignore_index=True)
    places[["half", "origin"]] = places.groupby("key")[["half", "origin"]].transform("first")
    pairs = to_pairs(places, documents)
    keep_places(folder, pd.concat([to_places(pairs), kept]))
    return pairs.drop(columns="key")
