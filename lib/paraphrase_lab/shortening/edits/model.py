"""The edit model: it makes the edits whose confidence reaches a bar, and otherwise leaves the text alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from paraphrase_lab.errors import require_choice
from paraphrase_lab.finch import members
from paraphrase_lab.shortening.edits import japanese, learning
from paraphrase_lab.shortening.edits.learning import Evidence
from paraphrase_lab.shortening.edits.sentence import (
    Edit,
    Sentence,
    apply_edits,
    compose,
    japanese_sentences,
    read,
    without_quotations,
)
from paraphrase_lab.shortening.edits.written import has_register, written_edits

STYLES = ("keep", "plain")
_PASSES = 4  # One rewrite opens the way to the next: てみていただけますか, てみてください, てください.


@dataclass(frozen=True)
class EditModel:
    language: str
    evidence: Evidence
    default_bar: float
    learned: bool = True
    written: bool = True  # The Japanese table's rewrites. Its exceptions bind learned edits either way.

    def shorten(self, text: str, *, bar: float | None = None, style: str = "keep") -> str:
        return apply_edits(text, self.edits(text, bar=bar, style=style))

    def edits(self, text: str, *, bar: float | None = None, style: str = "keep") -> list[Edit]:
        """The edits in order, none overlapping, with offsets into `text` as it was typed."""
        require_choice("style", style, STYLES)
        bar = self.default_bar if bar is None else bar
        if self.language != "ja":
            return self._one_pass(read(text, self.language), bar, set())
        return [
            edit._replace(start=offset + edit.start, end=offset + edit.end)
            for offset, sentence in japanese_sentences(text)
            for edit in self._passes(sentence, bar, style)
        ]

    def table(self) -> pd.DataFrame:
        """The learned edits: `support` of the `groups` that could show it allow `short` for `long`."""
        seen, allowed = self.evidence
        confidence = self.evidence.confidence
        rows = [
            (_kind(long, short), long, short, counts[""], seen[long][""], confidence(long, short))
            for long, shorter in allowed.items()
            for short, counts in shorter.items()
        ]
        table = pd.DataFrame(rows, columns=["kind", "long", "short", "support", "groups", "confidence"])
        return table.sort_values(["confidence", "long", "short"], ascending=False, ignore_index=True)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"evidence": self.evidence._asdict()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EditModel":
        return replace(cls(**stored), evidence=Evidence(**stored["evidence"]))

    def _passes(self, text: str, bar: float, style: str) -> list[Edit]:
        edits: list[Edit] = []
        sentence = read(text, "ja")
        spoken = has_register(sentence, "SPOKEN") and not has_register(sentence, "FORMAL")
        skipped = {"plain style"} if spoken else {"plain style", "contraction"}
        # A second pass would turn a question about what is possible into a request.
        for _ in range(1 if has_register(sentence, "POSSIBILITY") else _PASSES):
            if not (more := self._one_pass(sentence, bar, skipped)):
                break
            edits = compose(text, edits, more)
            sentence = read(apply_edits(text, edits), "ja")
        if style == "keep" or has_register(sentence, "HONORIFIC"):
            return edits
        plain = compose(text, edits, self._one_pass(sentence, bar, {"contraction"}))
        mixed = has_register(read(without_quotations(apply_edits(text, plain)), "ja"), "POLITE")
        return edits if mixed else plain

    def _one_pass(self, sentence: Sentence, bar: float, skipped: set[str]) -> list[Edit]:
        written = list(written_edits(sentence, skipped)) if self.language == "ja" else []
        learned = list(self._learned_edits(sentence)) if self.learned else []
        excepted = {place for edit in written if not edit.confidence for place in range(edit.start, edit.end)}
        learned.sort(key=lambda edit: -edit.confidence)
        learned = [edit for edit in learned if excepted.isdisjoint(range(edit.start, edit.end))]
        candidates = learned + written if self.written else learned
        taken = {place for place, letter in enumerate(without_quotations(sentence.text)) if letter == "\0"}
        chosen = []
        # Of two Japanese edits in one place the larger goes first, and of two alike the one with evidence.
        for edit in sorted(candidates, key=_growth) if self.language == "ja" else learned:
            if edit.confidence and edit.confidence >= bar and taken.isdisjoint(range(edit.start, edit.end)):
                # Words on either side are the evidence for a word's edit, so they must stay.
                margin = 0 if self.language == "ja" else 2
                taken.update(range(edit.start - margin, edit.end + margin))
                edit = _with_stop(sentence, edit) if self.language == "ja" else _with_spacing(sentence, edit)
                chosen.append(edit._replace(start=sentence.typed[edit.start], end=sentence.typed[edit.end]))
        return sorted(chosen)

    def _learned_edits(self, sentence: Sentence) -> Iterator[Edit]:
        words, (seen, allowed) = sentence.words, self.evidence

        def edit(first: int, last: int, long: str, short: str, text: str, *around: str) -> Edit:
            reason = f"{_kind(long, short)}, in {allowed[long][short]['']} of {seen[long]['']} groups"
            confidence = self.evidence.confidence(long, short, around)
            return Edit(sentence.starts[first], sentence.end(last), text, confidence, reason)

        starts = learning.unit_starts(words, self.language)
        units = learning.units_of(words, starts)
        for i, j in learning.spans(units, self.language):
            long, around = " ".join(units[i:j]), learning.contexts(units, i, j, self.language)
            for short, counts in allowed.get(long, {}).items():
                # A Japanese word is replaced only beside a word that it has been replaced beside. Elsewhere
                # that is asked of a closing mark: "eu" may go before any verb, but not at the end.
                if self.language == "ja":
                    attested = any(context in counts for context in around if short == "" or context != "<")
                else:
                    attested = around[1][1:2].isalnum() or around[1] in counts
                if attested and j - i < len(units):
                    text = short if self.language != "ja" and " " in sentence.text else short.replace(" ", "")
                    yield edit(starts[i], starts[j] - 1, long, short, text, *around)
        for head, long, meaning in japanese.endings(words) if self.language == "ja" else ():
            if "request" in meaning and japanese.asks_openly(words):
                continue
            for short in allowed.get(long, ()):
                if ending := learning.inflect(words[head], short):
                    yield edit(head, japanese.without_stop(words) - 1, long, short, ending)


def train_edits(groups: pd.DataFrame, language: str) -> EditModel:
    """Training only counts, so it needs no seed."""
    several = (texts for texts in members(groups).values() if len(texts) > 1)
    # In other languages no grammar guards an edit, so it needs more evidence.
    return EditModel(language, learning.learn(several, language), 0.45 if language == "ja" else 0.6)


def _growth(edit: Edit) -> int:
    return len(edit.replacement) - (edit.end - edit.start)


def _kind(long: str, short: str) -> str:
    return "ending" if learning.is_ending(long) else "substitution" if short else "omission"


def _with_stop(sentence: Sentence, edit: Edit) -> Edit:
    """A question that became a request loses its question mark, and one that lost its か gains one."""
    asked, stop = sentence.text[edit.start : edit.end], sentence.text[edit.end : edit.end + 1]
    if edit.replacement.endswith("?"):
        mark = "" if stop == "?" else "？"
        return edit._replace(end=edit.end + (stop == "。"), replacement=edit.replacement[:-1] + mark)
    if stop == "?" and asked.endswith(("か", "が", "けど")) and not edit.replacement.endswith("か"):
        return edit._replace(end=edit.end + 1, replacement=edit.replacement + "。")
    return edit


def _with_spacing(sentence: Sentence, edit: Edit) -> Edit:
    """Close the gap that an omission leaves, and hand a capital on to the word that now comes first."""
    text, (start, end, replacement) = sentence.text, edit[:3]
    if not replacement and text[end : end + 1] == " " and not text[start - 1 : start].isalnum():
        end += 1
    elif not replacement and text[start - 1 : start] == " ":
        start -= 1
    opens = not text[max(edit.start - 3, 0) : edit.start].strip(" ¿¡")[-1:].strip(".!?")
    if opens and text[edit.start].isupper():
        if not replacement and text[end : end + 1].islower():
            replacement, end = text[end], end + 1
        replacement = replacement[:1].upper() + replacement[1:]
    return edit._replace(start=start, end=end, replacement=replacement.replace(" ,", ",").replace(" - ", "-"))
