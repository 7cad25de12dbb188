"""The paper's lemonade, counted: words of an output that no paraphrase of its source has."""

from collections.abc import Mapping, Sequence

import pandas as pd

from paraphrase_lab.text.words import normalise, tokenizer


def stray_words(
    tasks: pd.DataFrame, outputs: Sequence[str], groups: Mapping[str, list[str]], language: str = "ja"
) -> list[list[str]]:
    """Return each output's words that are nowhere in its source's group, whatever their case.

    `tasks` has each output's `group`, and `groups` is `finch.members(corpus)`. Marks do not count.
    """
    tokenize = tokenizer(language)
    names = set(tasks["group"])
    vocabulary = {
        name: {word.casefold() for text in groups[name] for word in tokenize(text)} for name in names
    }
    found = []
    for name, output in zip(tasks["group"], outputs, strict=True):
        words = [word for word in tokenize(output) if word[0].isalnum()]
        words = [word for word in words if word.casefold() not in vocabulary[name]]
        if language == "ja":  # The tagger may cut the same characters differently in a broken sentence.
            words = [word for word in words if not any(word in normalise(text) for text in groups[name])]
        found.append(words)
    return found
