"""Splitting text into sentences. Stored labels name sentences by digest, so a change here can orphan them."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, zip_longest

import sentencex

from paraphrase_lab.errors import InputError
from paraphrase_lab.text.first_cuts import MISSING_SPACE, PLAIN_END, first_cuts

LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
WIDEST_WRAPPED_LINE = 200

_TITLE = r"(?i:vs|cf|dr|mrs?|ms|prof|st|mt|ie|eg|viz|e\.g|i\.e)"
_SHORT = rf"(?:{_TITLE}|(?i:al|etc|govt?|dept|approx|esp|incl|min|max|hrs?|yrs?|inc|ltd|co|corp|fig|vol|pp))"
_CAPITAL = r"(?:[A-Z][a-z]|I\b|A )"
_OPENER = r"(?:The|This|That|These|There|They|It|We|He|She|You|I|But|So|However|If|In|When)\b(?!\.)"
# After a stop with no space, a word that is not the end of an address or of a file's name.
_WORD = (
    r"(?!(?:com|org|net|edu|gov|info|txt|pdf|html?|docx?|csv|xlsx?|jpg|png|exe|zip)\b)"
    r"(?:[a-z]{3,}|we|it|he|so|in|if|my|no|on|to|at|as|do|i|a)(?=[ ,'’])"
)
_SAID = r"(?:asked|asks|said|says|cried|shouted)\b"
_CLOSERS = r"['\"’”)\]」』）]*"
AFTER_FINAL_MARK = re.compile(rf"[.!?…]{_CLOSERS}(?:\[[\d, –-]{{1,20}}\]){{0,5}} ")
# Ends that the splitter misses. Each match stops where the next sentence starts.
ENDS = [
    PLAIN_END,
    *map(
        re.compile,
        [
            rf"\w [.!?] ?(?={_CAPITAL}|{_WORD})",  # smoke .It    cafe . the
            rf"(?<!\S)(?!{_SHORT}\.|www\.)[A-Za-z][a-z]+[.!?](?={_WORD})",  # health.we
            rf"\b(?!{_TITLE}\.)[A-Z]{{2,}}\.(?={_CAPITAL})",  # TV.It
            rf"[。！？]{_CLOSERS}(?![。！？」』）”’])",
            rf"\w\w．{_CLOSERS}(?![\d．」』）”’])",  # I agree．It, but not U．S．
            rf"[a-z]\.(?:\[[\d, –-]{{1,20}}\]){{1,5}} (?={_CAPITAL})",  # cancer.[3] Waiters
            rf"\bU\.S\.A\. (?={_CAPITAL})|\b(?:[A-Z]|[ap]\.m|etc)\. (?={_OPENER})",  # vitamin C. That
            rf"\bNo\. (?={_CAPITAL})",
            rf"[a-z]{{2}}[.!?] (?=[-–—]{{1,3}} ?{_CAPITAL})",  # no. -- The
        ],
    ),
]
# Places where it cuts, but should not.
NOT_ENDS = [
    re.compile(pattern)
    for pattern in [
        rf"\b{_TITLE}\. |\b(?:{_SHORT}|[A-Za-z]\.[A-Za-z])\. (?=[a-z\d(\[])",  # govt. should    al. [2011]
        rf"[?!]['\"’”] (?=[a-z]|(?!{_OPENER})(?:[A-Z][\w.]* ){{1,2}}{_SAID})",
        r"\. (?=\.)",  # . . .
    ]
]
# The end of a Japanese or Chinese sentence. A quotation or question that a particle follows is not one.
_UNSPACED_MARK = r"[。｡！？]|[!?](?![!-~])|(?<![\dA-Za-zＡ-Ｚａ-ｚ.])[．.](?!\.)|(?<=[a-zａ-ｚ]{2})．"
_QUOTING = r"と(?!ころ|ても|にかく|もかく|き)|って|など"
UNSPACED_END = re.compile(
    rf"(?:{_UNSPACED_MARK})[。｡．！？!?]*+"
    rf"(?:[」』）)”’]++(?!{_QUOTING}|[のをがはにも、，])|(?![」』）)”’])(?:(?<=[。｡．.])|(?!{_QUOTING})))"
)


def require_splitting(splitting: object) -> None:
    if splitting not in (None, 1, 2):
        raise InputError(f"splitting is {splitting!r}; use 1 for the cuts of version 0.1, or 2 for today's.")


def split_sentences(text: str, splitting: int | None = None, *, language: str = "en") -> list[str]:
    """Return the sentences of a text. Only whitespace changes: no other character is lost or added.

    `splitting=1` gives version 0.1's sentences of an English text.
    """
    is_unspaced = language in ("ja", "zh")
    sentences = []
    for paragraph in _unspaced_paragraphs(text) if is_unspaced else _paragraphs(text):
        if is_unspaced:
            starts = {match.end() for match in UNSPACED_END.finditer(paragraph)}
        elif language != "en":
            starts = set(accumulate(map(len, sentencex.segment(language, paragraph))))
        else:
            paragraph = MISSING_SPACE.sub(" ", paragraph)
            starts = first_cuts(paragraph) if splitting == 1 else _cuts(paragraph)
        letters = list(accumulate(map(str.isalpha, paragraph), initial=0))
        cuts = [0]
        for cut in sorted(start for start in starts if start < len(paragraph)):
            # A list's number or stray punctuation is no sentence, and stays with its neighbour.
            if letters[cuts[-1]] < letters[cut] < letters[-1]:
                cuts.append(cut)
        sentences += [paragraph[start:end].strip() for start, end in pairwise([*cuts, len(paragraph)])]
    return sentences


def moved_numbers(text: str) -> set[int]:
    """Return the sentence numbers that name one sentence of this text in version 0.1, and another today.

    A number that only one of the two splittings reaches is among them.
    """
    spans = []
    for splitting in (1, 2):
        lengths = [len(re.sub(r"[\s‐\xad-]", "", sentence)) for sentence in split_sentences(text, splitting)]
        spans.append(pairwise(accumulate(lengths, initial=0)))
    return {number for number, (old, new) in enumerate(zip_longest(*spans), 1) if old != new}


def _paragraphs(text: str) -> Iterator[str]:
    """Yield the paragraphs with their wrapped lines joined, since a splitter would cut at each line."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    paragraph: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if not line:
            continue
        paragraph.append(line)
        if not _is_wrapped(line, following, width):
            yield " ".join(paragraph)
            paragraph = []


def _unspaced_paragraphs(text: str) -> Iterator[str]:
    """Yield the paragraphs of Japanese or Chinese. A line is wrapped if it is full and stops mid-sentence."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    paragraph = ""
    for line, following in pairwise([*lines, ""]):
        paragraph += line
        is_full = max(15, 0.8 * width) <= len(line) <= WIDEST_WRAPPED_LINE
        is_wrapped = following and not LIST_ITEM.match(following) and (is_full or line.endswith(("、", "，")))
        if paragraph and not is_wrapped:
            yield paragraph
            paragraph = ""


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """Return whether a line goes on in the next. A heading ends although another word would have fitted."""
    if not following or LIST_ITEM.match(following):
        return False
    if following[0].islower() or line.endswith(","):
        return True
    return 0.7 * width <= len(line) + len(following.split()[0]) <= WIDEST_WRAPPED_LINE


def _cuts(paragraph: str) -> set[int]:
    """Return the offsets at which English sentences start: sentencex's, corrected by our patterns."""

    def after(*patterns: re.Pattern[str]) -> set[int]:
        return {match.end() for pattern in patterns for match in pattern.finditer(paragraph)}

    starts = set(accumulate(map(len, sentencex.segment("en", paragraph))))
    return (starts & after(AFTER_FINAL_MARK) | after(*ENDS)) - after(*NOT_ENDS)
