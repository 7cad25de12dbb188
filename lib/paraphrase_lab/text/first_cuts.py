"""Where version 0.1 cut sentences, for `splitting=1`. Labels count on these cuts: never change them."""

import re
from collections.abc import Iterator

import pysbd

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


def first_cuts(paragraph: str) -> set[int]:
    possible = {match.end() for match in AFTER_FINAL_MARK.finditer(paragraph)}
    plain = {match.end() for match in PLAIN_END.finditer(paragraph)}
    return plain | possible.intersection(_pysbd_starts(paragraph))


def _pysbd_starts(paragraph: str) -> Iterator[int]:
    """Only offsets are taken from pysbd, so it cannot lose text."""
    masked = RESERVED.sub("x", paragraph)
    searched = 0
    for piece in map(str.strip, pysbd.Segmenter(language="en", clean=False).segment(masked)):
        if (start := masked.find(piece, searched)) >= 0:
            searched = start + len(piece)
            yield start
