"""Keys that let a judgement name its sentences without quoting them. Stored files depend on these."""

import hashlib
import unicodedata


def sentence_digest(text: str) -> str:
    """Return a digest that ignores width and whitespace. A letter leads, so that it is never a number."""
    bare = "".join(unicodedata.normalize("NFKC", text).split())
    return "s" + hashlib.sha256(bare.encode()).hexdigest()[:15]


def pair_digest(first: str, second: str) -> str:
    """Return the key of an ordered pair of sentences."""
    both = sentence_digest(first) + sentence_digest(second)
    return "p" + hashlib.sha256(both.encode()).hexdigest()[:15]
