"""Words that were hyphenated at a line's end, as in text copied from a PDF: "fami- lies"."""

import re

from paraphrase_lab.text.wordnet import wordnet
from paraphrase_lab.text.words import analyse, normalise

_BREAK = re.compile(r"\b([^\W\d_]+)[-‐] +([^\W\d_]+)")
_SOFT_HYPHEN = re.compile("\u00ad *")
_AFTER_A_HANGING_HYPHEN = ("and", "or", "to", "nor")  # "pre- and post-war"
_ENDINGS_THAT_ARE_WORDS = "able age ally ant fully hood ion less ness ship some ward wise".split()


def join_broken_words(text: str, *, language: str = "en") -> str:
    """Return the text with each word that a line's end had broken made whole."""
    if isinstance(text, str) and text.isascii() and "-" not in text:  # Most sentences; `normalise` is slower.
        return text
    text = _SOFT_HYPHEN.sub("", normalise(text))
    if "- " not in text and "‐ " not in text:
        return text

    def joined(found: re.Match[str]) -> str:
        start, end = found.groups()
        is_break = end.islower() and not (language == "en" and _is_dash(start.lower(), end))
        return start + end if is_break else found[0]

    return _BREAK.sub(joined, text)


def _is_dash(before: str, after: str) -> bool:
    """Return whether a hyphen stands between two words. Writers type one for a dash: "cars- human error"."""
    if _is_word(before + after) or after in _ENDINGS_THAT_ARE_WORDS:
        return False
    if after in _AFTER_A_HANGING_HYPHEN:
        return True
    is_syllable = len(before) < 4  # WordNet has an entry for most runs of two or three letters.
    return not is_syllable and _is_word(before) and _is_word(after.removesuffix("ly"))


def _is_word(word: str) -> bool:
    if not word:
        return False
    is_function_word = not analyse(word, language="en")[0].is_content
    return is_function_word or any(wordnet().senses(word, part) for part in "nv")
