"""Training, development and test data. A digest of the text places each group, never its row or name."""

import hashlib
from collections.abc import Iterable, Mapping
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
    training: pd.DataFrame  # group, text
    unseen: pd.DataFrame  # group, source, reference: sentences of groups that training never sees
    seen: pd.DataFrame  # The same, of groups whose other sentences are trained on


def shuffled(texts: Iterable[str], seed: int, purpose: str) -> list[str]:
    """A random order in which two texts stand the same way whatever others there are."""
    return sorted(texts, key=lambda text: hashlib.sha256(f"{purpose}/{seed}/{text}".encode()).digest())


def without_figure_1(groups: pd.DataFrame, column: str = "text") -> pd.DataFrame:
    """The paper's three examples are a test, whatever the corpus."""
    return groups[~groups[column].isin(FIGURE_1["source"])]


def without_held_out(
    text: Iterable[str] | pd.DataFrame, groups: pd.DataFrame, training: pd.DataFrame
) -> pd.DataFrame:
    """Further sentences or groups, less each that has a sentence of `groups` which `training` lacks."""
    if isinstance(text, str | PathLike):
        raise InputError("text takes a list of sentences or a table of groups; read a file first.")
    table = (
        text if isinstance(text, pd.DataFrame) else pd.DataFrame(enumerate(text), columns=["group", "text"])
    )
    check_groups(table, "text")
    held = {*groups["text"].tolist(), *FIGURE_1["source"]} - set(training["text"].tolist())
    leaks = table["text"].map(unspaced).isin(set(map(unspaced, held)))
    return table.loc[~table["group"].isin(table["group"][leaks]), ["group", "text"]]


def split_groups(groups: pd.DataFrame, *, language: str = "ja", seed: int = 0) -> Split:
    """Set aside both test sets at once, so that one trained model can be tested on each."""
    groups = without_figure_1(groups)
    tasks = _tasks(members(groups), language)
    if tasks["group"].nunique() < 3:
        raise TooSmall(
            f"Training and testing need three groups that each hold a longer and a shorter sentence, "
            f"and this corpus has {tasks['group'].nunique()}; add groups."
        )
    unseen = _whole_groups(tasks, seed, "test")
    rest = tasks[~tasks["group"].isin(unseen["group"])]
    trained = rest[~rest["group"].isin(_whole_groups(rest, seed, "development")["group"])]
    spare = trained[trained.duplicated("group")]  # Each group keeps a pair to be trained on.
    seen = _sample(spare, min(TEST_SENTENCES, len(trained) // 20), seed)
    training = groups[~groups["group"].isin(unseen["group"]) & ~groups["text"].isin(seen["source"])]
    return Split(
        training[["group", "text"]].reset_index(drop=True), _sample(unseen, TEST_SENTENCES, seed), seen
    )


def split_development(groups: pd.DataFrame, language: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The groups to train on, and sentences of the others to set weights on. A lone group serves as both."""
    tasks = _tasks(members(groups), language)
    if tasks.empty:
        raise TooSmall(
            "No group holds both a longer and a shorter sentence, so there is nothing to learn; add some."
        )
    held = _whole_groups(tasks, seed, "development")
    training = groups if len(held) == len(tasks) else groups[~groups["group"].isin(held["group"])]
    return training, _sample(held, DEVELOPMENT_SENTENCES, seed)


@without_collecting()
def _tasks(groups: Mapping[str, list[str]], language: str) -> pd.DataFrame:
    """Each sentence that is strictly longer than its group's shortest, with that one as its reference."""
    rows, words = [], tokenizer(language)
    for group, texts in groups.items():
        if len(texts) > 1:
            size = {text: len(words(text)) for text in texts}
            shortest, *others = sorted(texts, key=size.__getitem__)
            rows += [(group, text, shortest) for text in others if size[text] > size[shortest]]
    return pd.DataFrame(rows, columns=["group", "source", "reference"])


def _whole_groups(tasks: pd.DataFrame, seed: int, purpose: str) -> pd.DataFrame:
    references = shuffled(tasks["reference"].unique(), seed, purpose)
    return tasks[tasks["reference"].isin(references[: max(1, round(HELD_OUT_SHARE * len(references)))])]


def _sample(tasks: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    chosen = shuffled(set(tasks["source"].tolist()), seed, "sample")[:size]
    return tasks.drop_duplicates("source").set_index("source").loc[chosen].reset_index()[list(tasks.columns)]
