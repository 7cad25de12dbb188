"""Where version 0.1 cut sentences, for `splitting=1`. Labels count on these cuts: never change them."""

import re
from collections.abc import Iterator
from functools import cache

from paraphrase_lab.errors import InputError

LONGEST_PARAGRAPH = 50_000  # pysbd's time grows as the square of the length, and is some seconds here.
# "bad.We" and "bad!!So", but not "U.S.", "3.5", "Ph.D." or "example.com".
MISSING_SPACE = re.compile(r"(?:(?<=[a-z0-9)%]{2}\.)|(?<=[\w!?][!?]))(?=[A-Z][a-z]|I[ '’]|A )")
# pysbd uses these as its own placeholders, and drops or rewrites a sentence that holds one.
RESERVED = re.compile("[∯∮♨☝☉☈☇☄♬♭ȸȹƪ✂⌬⎋ᓰᓱᓳᓴᓷᓸ]")
# pysbd misses these plain ends after an unclosed quote, and after words that it takes for states ("me.").
PLAIN_END = re.compile(
    r"(?<![\w.])(?!(?:vs|cf|al|dr|mrs?|ms|prof|st|mt|ie|eg|viz)\.)[a-z]{2,}"
    r"(?:['\"’”]?[.!?]+|\.['\"’”]) (?=['\"‘“]?[A-Z])"
)
# It also cuts before "1)" in the middle of a sentence.
AFTER_FINAL_MARK = re.compile(r"[.!?…。！？]['\"’”)\]]* ")
# pysbd's pattern for "al.[10, 11] The", rewritten to match the same text without backtracking.
NUMBERED_REFERENCE = (
    r"(?<=[^\d\s])(\.|∯)((\[(\d++(?=[,\s-]),?+\s?+-?+\s?+)*+\d{1,3}\])+|((\d{1,3}\s?)?\d{1,3}))(\s)(?=[A-Z])"
)


def first_cuts(paragraph: str) -> set[int]:
    """Return the offsets at which version 0.1 started a new sentence."""
    if len(paragraph) > LONGEST_PARAGRAPH:
        raise InputError(
            f"A paragraph has {len(paragraph):,} characters, and the splitter of splitting=1 takes at most "
            f"{LONGEST_PARAGRAPH:,}; set splitting=2 if your labels number today's sentences, or divide it."
        )
    possible = {match.end() for match in AFTER_FINAL_MARK.finditer(paragraph)}
    plain = {match.end() for match in PLAIN_END.finditer(paragraph)}
    return plain | possible.intersection(_pysbd_starts(paragraph))


def _pysbd_starts(paragraph: str) -> Iterator[int]:
    """Yield where pysbd starts each sentence. Only offsets are taken from it, so it cannot lose text."""
    import pysbd  # Only labels by number need it.

    segmenter = pysbd.Segmenter(language="en", clean=False)
    segmenter.language_module = _english_rules()
    masked = RESERVED.sub("x", paragraph)
    searched = 0
    for piece in map(str.strip, segmenter.segment(masked)):
        if (start := masked.find(piece, searched)) >= 0:
            searched = start + len(piece)
            yield start


@cache
def _english_rules() -> type:
    from pysbd.lang.english import English

    return type("English", (English,), {"NUMBERED_REFERENCE_REGEX": NUMBERED_REFERENCE})
