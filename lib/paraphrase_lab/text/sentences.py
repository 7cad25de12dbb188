"""English sentences. Stored labels name sentences by digest, so a change here can orphan them."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pysbd

# "bad.We" and "bad!!So", but not "U.S.", "3.5", "Ph.D." or "example.com".
MISSING_SPACE = re.compile(r"(?:(?<=[a-z0-9)%]{2}\.)|(?<=[\w!?][!?]))(?=[A-Z][a-z]|I[ '’]|A )")
LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
# pysbd uses these as its own placeholders, and drops or rewrites a sentence that holds one.
RESERVED = re.compile("[∯∮♨☝☉☈☇☄♬♭ȸȹƪ✂⌬⎋ᓰᓱᓳᓴᓷᓸ]")
# pysbd misses these plain ends after an unclosed quote, and after words that it takes for states ("me.").
PLAIN_END = re.compile(
    r"(?<![\w.])(?!(?:vs|cf|al|dr|mrs?|ms|prof|st|mt|ie|eg|viz)\.)[a-z]{2,}"
    r"(?:['\"’”]?[.!?]+|\.['\"’”]) (?=['\"‘“]?[A-Z])"
)
# It also cuts before "1)" in the middle of a sentence.
AFTER_FINAL_MARK = re.compile(r"[.!?…。！？]['\"’”)\]]* ")
WIDEST_WRAPPED_LINE = 200


def split_sentences(text: str) -> list[str]:
    """The sentences of a text. Only whitespace changes: no other character is lost or added."""
    return [
        sentence
        for paragraph in _paragraphs(text)
        for sentence in _split_paragraph(MISSING_SPACE.sub(" ", paragraph))
    ]


def _paragraphs(text: str) -> Iterator[str]:
    """Join wrapped lines, at each of which pysbd would split."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    paragraph: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if line:
            paragraph.append(line)
            if not _is_wrapped(line, following, width):
                yield " ".join(paragraph)
                paragraph = []


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """A heading or a list item ends although the next word would have fitted on its line."""
    if not following or LIST_ITEM.match(following):
        return False
    if following[0].islower() or line.endswith(","):
        return True
    return 0.7 * width <= len(line) + len(following.split()[0]) <= WIDEST_WRAPPED_LINE


def _split_paragraph(paragraph: str) -> list[str]:
    possible = {match.end() for match in AFTER_FINAL_MARK.finditer(paragraph)}
    plain = {match.end() for match in PLAIN_END.finditer(paragraph)}
    cuts = [0]
    for cut in sorted(plain | possible.intersection(_pysbd_starts(paragraph))):
        # A list's number or stray punctuation is no sentence, and stays with its neighbour.
        if _has_word(paragraph[cuts[-1] : cut]) and _has_word(paragraph[cut:]):
            cuts.append(cut)
    return [paragraph[start:end].strip() for start, end in pairwise([*cuts, len(paragraph)])]


def _pysbd_starts(paragraph: str) -> Iterator[int]:
    """Only offsets are taken from pysbd, so it cannot lose text."""
    masked = RESERVED.sub("x", paragraph)
    searched = 0
    for piece in map(str.strip, pysbd.Segmenter(language="en", clean=False).segment(masked)):
        if (start := masked.find(piece, searched)) >= 0:
            searched = start + len(piece)
            yield start


def _has_word(text: str) -> bool:
    return any(map(str.isalpha, text))
