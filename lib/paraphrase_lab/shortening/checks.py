"""What `make_pairs` and a `Shortener` refuse to be given."""

from collections.abc import Iterable
from numbers import Real

import pandas as pd

from paraphrase_lab.corpora.limits import MAX_GROUP_SENTENCES, MAX_SENTENCE_CHARACTERS
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.words import count_words


def check_groups(groups: pd.DataFrame, name: str = "groups") -> None:
    """Refuse anything but a table of groups as `read_groups` gives it."""
    if not isinstance(groups, pd.DataFrame) or not {"group", "text"} <= set(groups.columns):
        raise InputError(f"{name} must be a table with the columns group and text; pass read_groups(...).")
    if groups[["group", "text"]].isna().any(axis=None):
        raise InputError(f"{name} has empty cells; pass read_groups({name}), which fills or skips them.")
    for number, text in enumerate(groups["text"].tolist(), 1):
        _check_sentence(text, "Row", number)
    sizes = groups["group"].value_counts()
    if sizes.max() > MAX_GROUP_SENTENCES:
        limit = f"MAX_GROUP_SENTENCES ({MAX_GROUP_SENTENCES:,})"
        raise InputError(f"Group {sizes.idxmax()!r} has {sizes.max():,} sentences, over {limit}; split it.")


def check_threshold(threshold: float | str) -> None:
    if threshold in ("auto", "tuned", "none"):
        return
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not float(threshold) > 0:
        raise InputError(
            f"cluster_threshold is {threshold!r}; give a number above 0, 'auto', 'tuned' or 'none'."
        )


def check_compression(share: float) -> None:
    if not (isinstance(share, Real) and 0 <= share < 1):
        raise InputError(f"compression is {share!r}; give a share from 0 to below 1, such as 0.2.")


def checked_sentences(sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str):
        raise InputError("shorten takes a list of sentences, not one string; pass [sentence].")
    if isinstance(sentences, pd.DataFrame):
        raise InputError("shorten takes a list of sentences, not a table; pass its column of text.")
    texts = list(sentences)
    for number, text in enumerate(texts, 1):
        _check_sentence(text, "Sentence", number)
    return texts


def check_has_words(sentence: str, language: str) -> None:
    _check_sentence(sentence, "Sentence", 1)
    if not count_words([sentence], language):
        raise InputError("The sentence has no words; give one that has.")


def _check_sentence(text: str, kind: str, number: int) -> None:
    if not isinstance(text, str):
        raise InputError(f"{kind} {number} is {text!r}, not text; drop or fill the empty cells.")
    if len(text) > MAX_SENTENCE_CHARACTERS:
        limit = f"MAX_SENTENCE_CHARACTERS ({MAX_SENTENCE_CHARACTERS:,})"
        raise InputError(f"{kind} {number} has {len(text):,} characters, over {limit}; split it.")
