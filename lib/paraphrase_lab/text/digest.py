"""Keys that let a judgement name its sentences without quoting them. Stored files depend on these."""

import hashlib
import unicodedata


def sentence_digest(text: str) -> str:
    """A digest that ignores width and whitespace. The letter keeps spreadsheets from seeing a number."""
    bare = "".join(unicodedata.normalize("NFKC", text).split())
    return "s" + hashlib.sha256(bare.encode()).hexdigest()[:15]


def pair_digest(first: str, second: str) -> str:
    """The key of an ordered pair of sentences."""
    both = sentence_digest(first) + sentence_digest(second)
    return "p" + hashlib.sha256(both.encode()).hexdigest()[:15]
