"""The edit model: it makes the edits whose confidence reaches a threshold, and leaves the rest as typed."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from paraphrase_lab.errors import require_choice
from paraphrase_lab.finch import members
from paraphrase_lab.shortening.edits.evidence import Evidence
from paraphrase_lab.shortening.edits.japanese import Japanese
from paraphrase_lab.shortening.edits.protected import PROTECTED, protected_places
from paraphrase_lab.shortening.edits.sentence import Edit, apply_edits, read
from paraphrase_lab.shortening.edits.word_level import WordLevel

STYLES = ("keep", "plain")


@dataclass(frozen=True)
class EditModel:
    language: str
    evidence: Evidence
    default_bar: float  # The confidence that an edit needs
    learned: bool = True
    written: bool = True  # Whether the written table is used; only Japanese has one

    def shorten(self, text: str, *, bar: float | None = None, style: str = "keep") -> str:
        """Return `text` with its edits made."""
        return apply_edits(text, self.edits(text, bar=bar, style=style))

    def edits(self, text: str, *, bar: float | None = None, style: str = "keep") -> list[Edit]:
        """Return the edits in order, none overlapping, with offsets into `text` as it was typed."""
        require_choice("style", style, STYLES)
        bar = self.default_bar if bar is None else bar
        evidence = self.evidence if self.learned else Evidence({}, {})
        return _strategy(self.language).edits(text, evidence, bar, style, self.written)

    def why_unchanged(self, text: str, *, bar: float | None = None, style: str = "keep") -> str:
        """Return a sentence that says why `text` gets no edit, or "" if it gets one."""
        if self.edits(text, bar=bar, style=style):
            return ""
        if self.edits(text, bar=0, style=style):
            return "An edit fits, but its confidence is below the threshold for this compression."
        sentence = read(text, self.language)
        protected = protected_places(sentence)
        for edit in _strategy(self.language).candidates(sentence, self.evidence):
            if not protected.isdisjoint(range(edit.start, edit.end)):
                return f"An edit fits, but it would touch {PROTECTED}."
        if self.edits(text, bar=bar, style="plain"):
            return "The only edits that fit would change the register, which style='plain' allows."
        return "No edit that the system knows fits this sentence, so it is left alone."

    def table(self) -> pd.DataFrame:
        """Return the learned edits: `support` of the `groups` that could show an edit do show it."""
        seen, allowed = self.evidence
        rows = [
            (long, short, counts[""], seen[long][""], self.evidence.confidence(long, short))
            for long, shorter in allowed.items()
            for short, counts in shorter.items()
        ]
        table = pd.DataFrame(rows, columns=["long", "short", "support", "groups", "confidence"])
        return table.sort_values(["confidence", "long", "short"], ascending=False, ignore_index=True)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"evidence": self.evidence._asdict()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EditModel":
        """Return the stored model, without any edit that training would refuse."""
        evidence = Evidence(**stored["evidence"]).only(_strategy(stored["language"]).is_safe)
        return replace(cls(**stored), evidence=evidence)


def train_edits(groups: pd.DataFrame, language: str) -> EditModel:
    """Return the edit model that these groups teach. Training only counts, so it needs no seed."""
    strategy = _strategy(language)
    several = (texts for texts in members(groups).values() if len(texts) > 1)
    return EditModel(language, strategy.learn(several), strategy.default_bar)


def _strategy(language: str) -> Japanese | WordLevel:
    return Japanese() if language == "ja" else WordLevel(language)
