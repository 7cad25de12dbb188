"""A sentence's edits as the tables of `Shortener.explain` and `Shortener.nbest`."""

from collections.abc import Sequence

import pandas as pd

from paraphrase_lab.shortening.edits.sentence import Edit, apply_edits
from paraphrase_lab.text.words import tokenize


def action(before: Sequence[str], after: Sequence[str]) -> str:
    return "kept" if before == after else "inserted" if not before else "rewritten" if after else "deleted"


def explain(text: str, edits: Sequence[Edit], language: str) -> pd.DataFrame:
    pieces, place = [], 0
    for edit in [*edits, Edit(len(text), len(text), "", 0.0, "")]:
        kept, place = text[place : edit.start], edit.end
        pieces += [(kept, kept, ""), (text[edit.start : edit.end], edit.replacement, edit.reason)]
    rows = []
    for *sides, reason in pieces:
        before, after = (" ".join(tokenize(side, language=language)) for side in sides)
        if before or after:
            rows.append((before, after, action(before, after), reason))
    return pd.DataFrame(rows, columns=["source", "output", "action", "reason"])


def nbest(text: str, edits: Sequence[Edit], bar: float, n: int) -> pd.DataFrame:
    """All the edits, then fewer. Each earns its confidence and pays the bar."""
    choices: list[list[Edit]] = [[]]
    for edit in edits:
        choices = [[*chosen, edit] for chosen in choices] + choices
        choices = sorted(choices, key=lambda chosen: -sum(each.confidence - bar for each in chosen))[:n]
    rows = [(apply_edits(text, c), sum(edit.confidence for edit in c), -bar * len(c)) for c in choices]
    table = pd.DataFrame(rows, columns=["text", "confidence", "bar"]).drop_duplicates(
        "text", ignore_index=True
    )
    table.insert(1, "score", table["confidence"] + table["bar"])
    return table
