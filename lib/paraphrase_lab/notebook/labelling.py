"""From a run's `labels` parameter to its gold standard: stored labels, the user's sheets, or both."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from paraphrase_lab import wang
from paraphrase_lab.corpora.columns import bare
from paraphrase_lab.corpora.labels import COLUMNS, read_labels
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.folds import assign_folds
from paraphrase_lab.extraction.gold import draw_gold, settled_pairs, with_similarities
from paraphrase_lab.judging import CATEGORY, by_people, collect, conflicts, credit, gather, keys, report
from paraphrase_lab.judging.collect import judged_keys
from paraphrase_lab.judging.verdicts import LEAST_GRADED
from paraphrase_lab.notebook.drawn import keep_places, kept_places, search, to_pairs, to_places
from paraphrase_lab.notebook.inputs import judgement_places
from paraphrase_lab.notebook.memo import remember
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.recorder import Recorder


@dataclass(frozen=True)
class Gold:
    """A run's gold standard: the pairs that judges are asked about, and the labels that they have given."""

    documents: pd.DataFrame
    items: pd.DataFrame
    labels: pd.DataFrame  # a row per pair and judge. Two sentences can recur, so `key` is their place.
    unlisted: pd.DataFrame  # the items that were drawn to complete a list of links
    folder: Path
    parameters: Parameters

    @property
    def by_people(self) -> bool:
        """Whether every label that counts is a declared person's."""
        return by_people(self.labels)

    @property
    def credit(self) -> str:
        """Who labelled, for a caption. A file that names no judge is named itself."""
        judges = self.labels.judge.str.removesuffix(", second annotation")
        file = Path(self.parameters.labels)
        judges = judges.mask((judges == file.stem) & (self.labels.kind == ""), file.name)
        return credit(self.labels.assign(judge=judges))

    def pairs(self) -> pd.DataFrame:
        """Return a row per labelled pair: its texts, `distance`, settled `label`, `fold` and similarities."""
        if self.labels.empty:
            raise TooSmall(
                "No pair is labelled; fill in the sheet that notebook 06 writes, or give `labels`."
            )
        pairs = settled_pairs(Candidates(self.documents), self.labels[[*COLUMNS, "kind"]]).drop(
            columns="kind"
        )
        if pairs.empty:
            raise TooSmall("The judges disagree on every pair; settle the conflicts in notebook 06.")
        language = self.parameters.documents_language
        scored = remember(with_similarities, self.documents, pairs, language=language)
        return scored.assign(fold=assign_folds(pairs))

    def require_unlisted_labels(self) -> None:
        """Raise `TooSmall` while the pairs that complete a list of links are still to be labelled."""
        asked = _readable(self.unlisted)
        waiting = len(self._unlabelled(asked, self.labels))
        if len(asked) - waiting < LEAST_GRADED * len(asked):
            raise TooSmall(
                f"The labels are a list of links, and a pair that is not listed may still be a match. This "
                f"step waits for the {waiting:,} unlisted pairs on notebook 06's blind sheet. If the list is "
                'complete for each pair of documents that it links, set unlisted to "unrelated".'
            )

    def to_label(self) -> pd.DataFrame:
        """Return the items for the labelling box: the unlisted pairs if there are any, or else all."""
        return _readable(self.unlisted if len(self.unlisted) else self.items)

    def ask(self) -> Path | None:
        """Return a new blind sheet of what nobody has labelled, or None if there is nothing to ask.

        The parameter `judge` asks for all that this judge has not labelled, and "settled" for the conflicts.
        """
        judge = self.parameters.judge or ""
        done = self.labels[self.labels.judge.str.casefold() == judge.casefold()] if judge else self.labels
        wanted = self.in_conflict() if judge.casefold().startswith("settled") else _readable(self.items)
        wanted = self._unlabelled(wanted, done)
        return collect(wanted, CATEGORY, self.folder, seed=self.parameters.seed, judge=judge).sheet

    def in_conflict(self) -> pd.DataFrame:
        """Return the items on which judges differ, with each one's label and the outcome."""
        differing = conflicts(self.labels).reset_index()
        return self.items_by_key().reset_index().merge(differing, on="key", suffixes=("", " (judge)"))

    def items_by_key(self) -> pd.DataFrame:
        """Return the labelled items, indexed as the tables of `judging` are."""
        return self.items.merge(self.labels[[*PAIR, "key"]].drop_duplicates()).set_index("key")

    def _unlabelled(self, items: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
        labelled = keys(self.items.merge(labels[PAIR]), CATEGORY)
        return items[~keys(items, CATEGORY).isin(labelled)]


def _readable(items: pd.DataFrame) -> pd.DataFrame:
    """Return the items without those where a "sentence" is only marks, which nobody need judge."""
    has_words = items[["text_a", "text_b"]].map(bare) != ""
    return items[has_words.all(axis="columns")]


def read_gold(run: Recorder, documents: pd.DataFrame) -> Gold:
    """Return the gold standard: the stored pairs or a fresh sample, and any others that the user labelled.

    Labels with no unrelated pair are a list of links. The sample is then drawn from the unlisted pairs.
    """
    parameters, candidates = run.parameters, Candidates(documents)
    folder, elsewhere = judgement_places(parameters, run.corpus, "gold")
    stored = _stored_labels(run, documents)
    items = stored.drop_duplicates(PAIR).drop(columns=["label", "judge", "kind"], errors="ignore")
    known = set(keys(items, CATEGORY))
    are_links = len(stored) > 0 and "unrelated" not in set(stored.label) and parameters.unlisted == "unknown"

    drawn = items[:0]
    if stored.empty or are_links or parameters.sample_size > max(wang.SIZE, len(items)):
        drawn = remember(
            draw_gold,
            documents,
            seed=parameters.seed,
            each=(parameters.sample_size - wang.EACH) // len(wang.SYSTEMS),
            language=parameters.documents_language,
            without=items[["text_a", "text_b"]] if are_links else None,
        )
        drawn = drawn[~keys(drawn, CATEGORY).isin(known)]
    judged = judged_keys(CATEGORY, [*elsewhere, folder]) - known
    if judged or len(drawn):
        more = _further_pairs(documents, folder, drawn, judged)
        if len(stored) and "test" not in set(stored.half):  # One marked pair would move all the others.
            more["half"] = ""
        items = candidates.describe(pd.concat([items, more]))

    answers, problems = gather(items, CATEGORY, folder, shipped=elsewhere)
    report(problems)
    if unused := len(judged - set(keys(items, CATEGORY))):
        warnings.warn(
            f"{unused:,} labelled pairs in {folder.as_posix()} are not in these documents, so do not count. "
            "Their sentences were edited, or cut by another `splitting`.",
            InputWarning,
            stacklevel=2,
        )
    answered = items.assign(key=keys(items, CATEGORY)).merge(answers.rename(columns={"value": "label"}))
    labels = pd.concat([stored, answered]).reindex(columns=[*COLUMNS, "kind"])
    labels = labels.drop_duplicates([*PAIR, "judge"], keep="last").fillna("")
    labels = run.depends_on("labels", labels.sort_values([*PAIR, "judge"], ignore_index=True))
    places = [" ".join(map(str, pair)) for pair in labels[PAIR].to_numpy()]
    labels = labels.assign(key=places, value=labels.label)
    unlisted = drawn if are_links else drawn[:0]
    return Gold(documents, items.reset_index(drop=True), labels, unlisted, folder, parameters)


def _stored_labels(run: Recorder, documents: pd.DataFrame) -> pd.DataFrame:
    given = run.parameters
    if given.labels == "none" or (given.labels == "auto" and not run.named):
        table = pd.DataFrame(columns=COLUMNS)
    elif given.labels == "auto":
        table = read_labels(given.documents, documents, unlisted=given.unlisted)
    else:
        table = read_labels(
            given.labels,
            documents,
            columns=given.labels_columns,
            encoding=given.encoding,
            unlisted=given.unlisted,
        )
    return Candidates(documents).describe(table)


def _further_pairs(
    documents: pd.DataFrame, folder: Path, drawn: pd.DataFrame, judged: set[str]
) -> pd.DataFrame:
    """Return the pairs just drawn and those already judged, each in the place and half that it first had."""
    kept = kept_places(folder)
    wanted = judged | set(keys(drawn, CATEGORY))
    places = pd.concat([kept, to_places(drawn)], ignore_index=True)
    places = places[places.key.isin(wanted)]
    if lost := wanted - set(to_pairs(places, documents).key):
        places = pd.concat([places, to_places(remember(search, documents, sorted(lost)))], ignore_index=True)
    places[["half", "origin"]] = places.groupby("key")[["half", "origin"]].transform("first")
    pairs = to_pairs(places, documents)
    keep_places(folder, pd.concat([to_places(pairs), kept]))
    return pairs.drop(columns="key")
