"""English for the bundled Japanese, from model-written tables of glosses and literal renderings."""

from functools import cache

import pandas as pd

from paraphrase_lab.files import resource
from paraphrase_lab.text.words import Word, analyse, unspaced

PARTS_OF_SPEECH = {
    "名詞": "noun",
    "動詞": "verb",
    "形容詞": "adjective",
    "形状詞": "adjective",
    "副詞": "adverb",
    "助詞": "particle",
    "助動詞": "auxiliary",
    "代名詞": "pronoun",
    "接尾辞": "suffix",
    "接頭辞": "prefix",
}


def gloss(word: Word | str) -> str:
    """Return the English of a Japanese word, or "" if the table has none.

    A `Word` from `analyse` gets the sense of its part of speech. A bare word gets all its senses.
    """
    surface = word if isinstance(word, str) else word.surface
    senses = _senses().get(surface, {})
    if isinstance(word, Word) and word.pos in senses:
        return senses[word.pos]
    alternatives = [each for sense in senses.values() for each in sense.split("/")]
    return "/".join(dict.fromkeys(alternatives))


def glossed(word: Word | str) -> str:
    """Return the word with its gloss, as "窓 [window]". A word with no gloss comes back as it is."""
    surface = word if isinstance(word, str) else word.surface
    english = gloss(word)
    return f"{surface} [{english}]" if english else surface


def glossed_text(text: str, *, language: str = "ja") -> str:
    """Return a Japanese sentence or phrase as glossed words. Text in another language comes back as it is."""
    if language != "ja":
        return text
    return " ".join(map(glossed, analyse(text)))


def literal_rendering(text: str) -> str:
    """Return literal English for a Japanese sentence, with its faults kept, or "" if the tables have none."""
    return _renderings().get(unspaced(text), "")


@cache
def _senses() -> dict[str, dict[str, str]]:
    """Return each word's gloss for each of its parts of speech."""
    table = pd.read_csv(resource("data", "glosses.csv"), dtype=str, keep_default_na=False)
    senses: dict[str, dict[str, str]] = {}
    for word, pos, english in table.itertuples(index=False):
        if english != word:  # Digits explain themselves.
            senses.setdefault(word, {})[pos] = english
    return senses


@cache
def _renderings() -> dict[str, str]:
    files = sorted(resource("data").glob("renderings*.csv"))
    table = pd.concat(pd.read_csv(file, dtype=str, keep_default_na=False) for file in files)
    return dict(zip(map(unspaced, table["text"]), table["english"], strict=True))
