"""The written table of closed-class Japanese rewrites. `written.txt` explains its own columns."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from paraphrase_lab.shortening.edits.sentence import Edit, Sentence
from paraphrase_lab.text.inflection import conjugate

_FORM = re.compile(r"\{(\w+)\}")


class Row(NamedTuple):
    kind: str
    confidence: float
    before: re.Pattern[str]
    pattern: re.Pattern[str]
    replacement: str
    unless: re.Pattern[str]


@cache
def _table() -> tuple[list[Row], dict[str, str]]:
    names: dict[str, str] = {}
    table, kind = [], ""
    for line in files(__package__).joinpath("written.txt").read_text(encoding="utf-8").splitlines():
        line = re.sub("<([A-Z]+)>", lambda name: f"(?:{names[name[1]]})", line)
        if line.startswith("["):
            kind = line.strip("[]")
        elif " = " in line and not line.startswith("#"):
            name, meaning = line.split(" = ")
            names[name] = meaning
        elif line and not line.startswith("#"):
            confidence, before, pattern, replacement, unless = [*line.split(), "(?!)"][:5]
            patterns = re.compile(f"(?:{before})(?:>[^_]*)?$"), re.compile(pattern)
            table.append(Row(kind, float(confidence), *patterns, replacement.strip("-"), re.compile(unless)))
    return table, names


def has_register(sentence: Sentence, name: str) -> bool:
    """Whether a sentence is FORMAL, SPOKEN or the like, as the table defines these."""
    return bool(re.search(_table()[1][name], _divided(sentence)))


def _divided(sentence: Sentence) -> str:
    return "_".join(["", *(word.surface for word in sentence.words), ""])


def written_edits(sentence: Sentence, skipped: set[str]) -> Iterator[Edit]:
    """The match of each row, but for the kinds `skipped`. One that an exception forbids has confidence 0."""
    words = sentence.words
    starts = {start: index for index, start in enumerate(sentence.starts[:-1])}
    following = {sentence.end(index): word.pos for index, word in enumerate([*words[1:], *words[-1:]])}
    tags = [f"_{word.surface}/{word.pos}/{word.detail}/{word.form[:2]}" for word in words]
    for row in (row for row in _table()[0] if row.kind not in skipped):
        place, forbidden = 0, None
        while match := row.pattern.search(sentence.text, place):
            place, index = match.start() + 1, starts.get(match.start())
            if index is None or match.end() not in following:
                continue
            if not row.before.search(
                "".join([*tags[max(index - 3, 0) : index], ">", following[match.end()]])
            ):
                continue
            start, replacement = match.start(), match.expand(row.replacement)
            if form := _FORM.match(replacement):
                if (inflected := conjugate(words[index - 1], form[1])) is None:
                    continue
                start, replacement = sentence.starts[index - 1], inflected + replacement[form.end() :]
            if forbidden is None:
                forbidden = bool(row.unless.search(_divided(sentence)))
            if forbidden or row.confidence:
                confidence = 0 if forbidden else row.confidence
                yield Edit(start, match.end(), replacement, confidence, f"written table: {row.kind}")
