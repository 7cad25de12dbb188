"""Text in, text out, for the edit model. It answers a `Shortener` as `Searcher` does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from paraphrase_lab.shortening.edits import EditModel
from paraphrase_lab.shortening.edits.sentence import Edit, apply_edits
from paraphrase_lab.smt.decoder import Weights
from paraphrase_lab.smt.rendering import explanation
from paraphrase_lab.text.words import tokenizer


@dataclass(frozen=True)
class Editor:
    model: EditModel
    style: str = "keep"
    dial, ends = "bar", (0.0, 1.0)  # The confidence that an edit needs, and its range

    def output(self, text: str, weights: Weights) -> str:
        """Return `text` with the edits that reach the weight "bar"."""
        return self.model.shorten(text, bar=weights["bar"], style=self.style)

    def outputs(self, texts: Sequence[str]) -> Callable[[Weights], list[str]]:
        """Return these texts' outputs as a function of the weights."""
        return lambda weights: [self.output(text, weights) for text in texts]

    def nbest(self, text: str, weights: Weights, unchanged: bool, n: int) -> pd.DataFrame:
        """Return the output with all the edits, then with fewer. Each earns its confidence less the bar."""
        bar = weights["bar"]
        choices: list[list[Edit]] = [[]]
        for edit in self._edits(text, weights, unchanged):
            choices = [[*chosen, edit] for chosen in choices] + choices
            choices.sort(key=lambda chosen: -sum(each.confidence - bar for each in chosen))
            choices = choices[:n]
        rows = [
            (apply_edits(text, chosen), sum(edit.confidence for edit in chosen), -bar * len(chosen))
            for chosen in choices
        ]
        table = pd.DataFrame(rows, columns=["text", "confidence", "bar"])
        table.insert(1, "score", table["confidence"] + table["bar"])
        return table.drop_duplicates("text", ignore_index=True)

    def explain(self, text: str, weights: Weights, unchanged: bool) -> pd.DataFrame:
        """Return a row for each edit, with its reason, and for each run of words between the edits."""
        words = tokenizer(self.model.language)
        pieces, place = [], 0
        for edit in self._edits(text, weights, unchanged):
            kept = words(text[place : edit.start])
            pieces.append((kept, kept, ""))
            pieces.append((words(text[edit.start : edit.end]), words(edit.replacement), edit.reason))
            place = edit.end
        rest = words(text[place:])
        pieces.append((rest, rest, ""))
        return explanation((piece for piece in pieces if piece[0] or piece[1]), "reason")

    def _edits(self, text: str, weights: Weights, unchanged: bool) -> list[Edit]:
        return [] if unchanged else self.model.edits(text, bar=weights["bar"], style=self.style)
