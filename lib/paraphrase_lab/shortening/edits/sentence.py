"""A sentence as words with their places, and edits to the text as it was typed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paraphrase_lab.smt.rendering import typed_spans
from paraphrase_lab.text.words import Word, analyse


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    confidence: float
    reason: str


class Sentence(NamedTuple):
    text: str  # As it was typed
    words: list[Word]
    spans: list[tuple[int, int]]  # Where each word stands in `text`

    def edit(self, first: int, end: int, replacement: str, confidence: float, reason: str) -> Edit:
        """Return the edit that replaces `words[first:end]`."""
        return Edit(self.spans[first][0], self.spans[end - 1][1], replacement, confidence, reason)


def read(text: str, language: str) -> Sentence:
    """Return the words of `text`, each with its place."""
    words = analyse(text, language=language)
    return Sentence(text, words, typed_spans(text, [word.surface for word in words]))


def choose(candidates: Iterable[Edit], protected: set[int], *, margin: int = 0) -> list[Edit]:
    """Return the candidates that touch no protected character and no earlier choice, in the text's order."""
    chosen, taken = [], set(protected)
    for edit in candidates:
        if taken.isdisjoint(range(edit.start, edit.end)):
            chosen.append(edit)
            taken.update(range(edit.start - margin, edit.end + margin))
    return sorted(chosen)


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Return `text` with these edits made. They are in order, and none overlaps another."""
    pieces, place = [], 0
    for edit in edits:
        pieces += [text[place : edit.start], edit.replacement]
        place = edit.end
    return "".join(pieces) + text[place:]


def saving(edit: Edit) -> int:
    """Return how many characters the edit saves."""
    return edit.end - edit.start - len(edit.replacement)


def compose(text: str, first: Sequence[Edit], second: Sequence[Edit]) -> list[Edit]:
    """Return edits to `text` that do `first` and then `second`, whose offsets are into the first's result."""
    edits = list(first)
    for new in reversed(second):  # From the right, so that the offsets of the others still hold
        before, touched, after = [], [], []
        start, end, saved = new.start, new.end, 0
        for old in edits:
            left = old.start - saved
            right = left + len(old.replacement)
            saved += saving(old)
            if right <= new.start:
                before.append(old)
            elif left >= new.end:
                after.append(old)
            else:
                touched.append(old)
                start, end = min(start, left), max(end, right)
        result = apply_edits(text, edits)
        replacement = result[start : new.start] + new.replacement + result[new.end : end]
        start += sum(map(saving, before))
        end += sum(map(saving, before + touched))
        confidence = min(edit.confidence for edit in [*touched, new])
        reason = "; ".join(edit.reason for edit in [*touched, new])
        edits = [*before, Edit(start, end, replacement, confidence, reason), *after]
    return edits
