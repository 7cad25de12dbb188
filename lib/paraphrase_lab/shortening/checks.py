"""What a `Shortener` refuses to be given."""

from collections.abc import Iterable
from numbers import Real

import pandas as pd

from paraphrase_lab.corpora.limits import MAX_SENTENCE_CHARACTERS
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.words import Word, analyse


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
        _check_sentence(text, f"Sentence {number}")
    return texts


def checked_words(sentence: str, language: str) -> list[Word]:
    _check_sentence(sentence, "The sentence")
    if not (words := analyse(sentence, language=language)):
        raise InputError("The sentence has no words; give one that has.")
    return words


def _check_sentence(text: str, name: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} is {text!r}, not text; drop or fill the empty cells.")
    if len(text) > MAX_SENTENCE_CHARACTERS:
        limit = f"MAX_SENTENCE_CHARACTERS ({MAX_SENTENCE_CHARACTERS:,})"
        raise InputError(f"{name} has {len(text):,} characters, over {limit}; split it.")
