"""A sentence as words with their places, and edits to the text as it was typed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paraphrase_lab.text.words import Word, analyse, normalise

# A letter with the marks that NFKC may fuse with it: accents, voicing marks, Hangul's vowels and finals.
_LETTER = re.compile(".[\u0300-\u036f\u3099\u309a\uff9e\uff9f\u1160-\u11ff]*", re.DOTALL)
_QUOTATION = re.compile(r'[「｢][^「」｢｣]*[」｣]?|『[^『』]*』?|“[^“”]*”|"[^"]*"')
_JAPANESE_STOP = re.compile(r"[。｡．!?！？\n]+(?![とっ](?:いう|言|聞|尋|て))\s*")


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    confidence: float
    reason: str


class Sentence(NamedTuple):
    text: str  # After NFKC
    words: list[Word]
    starts: list[int]  # Of each word in `text`, and then the end of the last
    typed: list[int]  # Where each place in `text` is in the text as typed

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index].surface)


def read(typed: str, language: str) -> Sentence:
    letters = [(match.start(), normalise(match[0])) for match in _LETTER.finditer(typed)]
    text = "".join(letter for _, letter in letters)
    words, starts, place = [], [], 0
    for word in analyse(text, language=language):
        if (start := text.find(word.surface, place)) >= 0:
            words.append(word)
            starts.append(start)
            place = start + len(word.surface)
    places = [start for start, letter in letters for _ in letter]
    return Sentence(text, words, [*starts, place], [*places, len(typed)])


def without_quotations(text: str) -> str:
    """Other people's words are not ours to edit. Each character of them becomes a NUL."""
    return _QUOTATION.sub(lambda match: "\0" * len(match[0]), text)


def japanese_sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence of a line, after its offset."""
    start = 0
    for stop in _JAPANESE_STOP.finditer(without_quotations(text)):
        yield start, text[start : stop.end()]
        start = stop.end()
    if start < len(text):
        yield start, text[start:]


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    pieces, place = [], 0
    for edit in edits:
        pieces += [text[place : edit.start], edit.replacement]
        place = edit.end
    return "".join(pieces) + text[place:]


def compose(text: str, first: Sequence[Edit], second: Sequence[Edit]) -> list[Edit]:
    """Edits to `text` that do `first` and then `second`, whose offsets are into the result of `first`."""
    middle, spans, saved = apply_edits(text, first), [(edit, 0) for edit in second], 0
    for edit in first:  # Each at the place of its replacement in `middle`, with the characters it saved
        start, saving = edit.start - saved, edit.end - edit.start - len(edit.replacement)
        spans.append((edit._replace(start=start, end=start + len(edit.replacement)), saving))
        saved += saving
    runs: list[list[tuple[Edit, int]]] = []
    reach = 0
    for edit, saving in sorted(spans, key=lambda span: span[0][:2]):
        if edit.start >= reach:
            runs.append([])
        runs[-1].append((edit, saving))
        reach = max(reach, edit.end)
    merged, later, saved = [], set(second), 0
    for run in runs:
        start, end = run[0][0].start, max(edit.end for edit, _ in run)
        inner = [e._replace(start=e.start - start, end=e.end - start) for e, _ in run if e in later]
        before, saved = saved, saved + sum(saving for _, saving in run)
        confidence = min(edit.confidence for edit, _ in run)
        reason = "; ".join(dict.fromkeys(edit.reason for edit, _ in run))
        merged.append(
            Edit(start + before, end + saved, apply_edits(middle[start:end], inner), confidence, reason)
        )
    return merged
