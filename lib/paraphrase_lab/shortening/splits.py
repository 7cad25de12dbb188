"""Training, development and test data. A digest of the text places each group, never its row or name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.errors import InputError, TooSmall
from paraphrase_lab.finch import FIGURE_1, members
from paraphrase_lab.shortening.checks import check_groups
from paraphrase_lab.text.words import tokenizer, unspaced

HELD_OUT_SHARE = 0.1
TEST_SENTENCES = 1000
DEVELOPMENT_SENTENCES = 500


@dataclass(frozen=True)
class Split:
    """Groups to train on, and two tables of test sentences.

    A test table has `group`, `source`, and the group's shortest other sentence as `reference`. Where the
    corpus marks its sources, it also has `references`, which are all the other sentences.
    """

    training: pd.DataFrame
    unseen: pd.DataFrame  # Sentences of groups that training never sees
    seen: pd.DataFrame  # Sentences of groups whose other sentences are trained on
    like_seen: pd.DataFrame  # The unseen sentences that the rule for choosing seen ones would admit


def shuffled(texts: Iterable[str], seed: int, purpose: str) -> list[str]:
    """Return the texts in a random order, in which two stand the same way whatever others there are."""
    return sorted(texts, key=lambda text: hashlib.sha256(f"{purpose}/{seed}/{text}".encode()).digest())


def without_figure_1(groups: pd.DataFrame, column: str = "text") -> pd.DataFrame:
    """Return the rows that are none of the paper's three examples, which are a test on any corpus."""
    return groups[~groups[column].isin(FIGURE_1["source"])]


def without_held_out(
    text: Iterable[str] | pd.DataFrame, groups: pd.DataFrame, training: pd.DataFrame
) -> pd.DataFrame:
    """Return the further sentences or groups that have no sentence of `groups` which `training` lacks."""
    if isinstance(text, str | PathLike) or not isinstance(text, Iterable):
        raise InputError("text takes a list of sentences or a table of groups; read a file first.")
    table = (
        text if isinstance(text, pd.DataFrame) else pd.DataFrame(enumerate(text), columns=["group", "text"])
    )
    check_groups(table, "text")
    held = {*groups["text"].tolist(), *FIGURE_1["source"]} - set(training["text"].tolist())
    leaks = table["text"].map(_bare).isin(set(map(_bare, held)))
    return table.loc[~table["group"].isin(table["group"][leaks]), ["group", "text"]]


def split_groups(
    groups: pd.DataFrame, *, test_groups: pd.DataFrame | None = None, language: str = "ja", seed: int = 0
) -> Split:
    """Return the groups split for training and testing, so that one model can be tested on both test sets.

    With `test_groups`, their sources are the unseen sentences, in their own order. None is seen.
    """
    groups = without_figure_1(groups).filter(["group", "text", "source"])
    if test_groups is not None:
        return _split_by_benchmark(groups, test_groups, language)
    tasks = _tasks(groups, language)
    if tasks["group"].nunique() < 3:
        raise TooSmall(
            f"Training and testing need three groups that each hold a longer and a shorter sentence, "
            f"and this corpus has {tasks['group'].nunique()}; add groups."
        )
    held = _whole_groups(tasks, seed, "test")
    training = _apart_from(groups, groups[groups["group"].isin(held["group"])])
    rest = tasks[tasks["group"].isin(training["group"])]
    trained = rest[~rest["group"].isin(_whole_groups(rest, seed, "development")["group"])]
    seen = _sample(_spare(trained), min(TEST_SENTENCES, len(trained) // 20), seed)
    training = training[~training["text"].isin(seen["source"])].reset_index(drop=True)
    unseen = _sample(held, TEST_SENTENCES, seed)
    like_seen = unseen[unseen["source"].isin(_spare(held)["source"])].reset_index(drop=True)
    return Split(training, unseen, seen, like_seen)


def split_development(groups: pd.DataFrame, language: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the groups to train on, and sentences of the others to set weights on.

    A lone group serves as both.
    """
    tasks = _tasks(groups, language)
    if tasks.empty:
        raise TooSmall(
            "No group holds both a longer and a shorter sentence, so there is nothing to learn; add some."
        )
    held = _whole_groups(tasks, seed, "development")
    training = _apart_from(groups, groups[groups["group"].isin(held["group"])])
    if not tasks["group"].isin(training["group"]).any():
        training = groups
    return training, _sample(held, DEVELOPMENT_SENTENCES, seed)


def _split_by_benchmark(groups: pd.DataFrame, test_groups: pd.DataFrame, language: str) -> Split:
    tasks = _tasks(test_groups, language)
    if tasks.empty:
        raise InputError(
            "test_groups has nothing to shorten; give each group a source and a reference, "
            "or a longer and a shorter sentence."
        )
    place = {group: number for number, group in enumerate(test_groups["group"].unique())}
    tasks = tasks.sort_values("group", key=lambda names: names.map(place), kind="stable", ignore_index=True)
    tested = set(map(_bare, test_groups["text"].tolist()))
    leaking = groups["group"][groups["text"].map(_bare).isin(tested)]
    training = groups[~groups["group"].isin(leaking)].reset_index(drop=True)
    if training.empty:
        raise InputError("Every group shares a sentence with test_groups; give other groups to train on.")
    return Split(training, tasks, tasks.head(0), tasks.head(0))


def _bare(text: str) -> str:
    """Return what two copies of a sentence share, though one is tokenised or in lower case."""
    return unspaced(text).casefold()


def _apart_from(groups: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    """Return the groups that have no sentence of the held-out ones."""
    sharing = groups["group"][groups["text"].isin(held["text"])]
    return groups[~groups["group"].isin(sharing)]


@without_collecting()
def _tasks(groups: pd.DataFrame, language: str) -> pd.DataFrame:
    """Return the sentences to shorten: a group's marked sources, or else all longer than its shortest."""
    tokenize = tokenizer(language)

    def length(text: str) -> int:
        return len(tokenize(text))

    marked = _marked_sources(groups)
    rows = []
    for group, texts in members(groups).items():
        if group in marked:
            for source, references in marked[group]:
                rows.append((group, source, min(sorted(references), key=length), references))
        elif len(texts) > 1:
            shortest, *others = sorted(texts, key=length)
            fewest = length(shortest)
            rows += [(group, text, shortest, (shortest,)) for text in others if length(text) > fewest]
    tasks = pd.DataFrame(rows, columns=["group", "source", "reference", "references"])
    return tasks if marked else tasks.drop(columns="references")


def _marked_sources(groups: pd.DataFrame) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
    """Return, for each group that marks any, its sources with their references, in the rows' order."""
    if "source" not in groups or groups["source"].dtype != bool:
        return {}
    sources, others = defaultdict(list), defaultdict(list)
    for group, text, is_source in groups[["group", "text", "source"]].itertuples(index=False):
        if is_source:
            sources[group].append(text)
        else:
            others[group].append(text)
    # A source with no reference is compared with itself, so that no line of a benchmark is lost.
    return {
        group: [(source, tuple(others[group]) or (source,)) for source in sorted(texts)]
        for group, texts in sources.items()
    }


def _spare(tasks: pd.DataFrame) -> pd.DataFrame:
    """Return all but each group's first task, which stays so that the group has a pair to train on."""
    return tasks[tasks.duplicated("group")]


def _whole_groups(tasks: pd.DataFrame, seed: int, purpose: str) -> pd.DataFrame:
    references = shuffled(tasks["reference"].unique(), seed, purpose)
    count = max(1, round(HELD_OUT_SHARE * len(references)))
    return tasks[tasks["reference"].isin(references[:count])]


def _sample(tasks: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    chosen = shuffled(set(tasks["source"].tolist()), seed, "sample")[:size]
    return tasks.drop_duplicates("source").set_index("source").loc[chosen].reset_index()[list(tasks.columns)]
