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
        return self.model.shorten(text, bar=weights["bar"], style=self.style)

    def outputs(self, texts: Sequence[str]) -> Callable[[Weights], list[str]]:
        return lambda weights: [self.output(text, weights) for text in texts]

    def nbest(self, text: str, weights: Weights, unchanged: bool, n: int) -> pd.DataFrame:
        """All the edits, then fewer. Each earns its confidence and pays the bar."""
        bar = weights["bar"]
        choices: list[list[Edit]] = [[]]
        for edit in [] if unchanged else self.model.edits(text, bar=bar, style=self.style):
            choices = [[*chosen, edit] for chosen in choices] + choices
            choices = sorted(choices, key=lambda chosen: -sum(each.confidence - bar for each in chosen))[:n]
        rows = [(apply_edits(text, c), sum(edit.confidence for edit in c), -bar * len(c)) for c in choices]
        table = pd.DataFrame(rows, columns=["text", "confidence", "bar"])
        table.insert(1, "score", table["confidence"] + table["bar"])
        return table.drop_duplicates("text", ignore_index=True)

    def explain(self, text: str, weights: Weights, unchanged: bool) -> pd.DataFrame:
        edits = [] if unchanged else self.model.edits(text, bar=weights["bar"], style=self.style)
        words, pieces, place = tokenizer(self.model.language), [], 0
        for edit in [*edits, Edit(len(text), len(text), "", 0.0, "")]:
            kept, place = words(text[place : edit.start]), edit.end
            before, after = words(text[edit.start : edit.end]), words(edit.replacement)
            pieces += [(kept, kept, ""), (before, after, edit.reason)]
        return explanation((piece for piece in pieces if piece[0] or piece[1]), "reason")
