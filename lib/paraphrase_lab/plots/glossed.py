"""A shortening as glossed words, with what was dropped, swapped and added marked."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

import pandas as pd

from paraphrase_lab.text.glosses import gloss, literal_rendering
from paraphrase_lab.text.words import analyse

KEY = "Dropped words are struck out, added words are underlined after a +, and an arrow marks a swap."
# JupyterLab keeps these styles in an untrusted notebook too. The translucent colours suit a dark theme.
_BOX = "display:inline-block;vertical-align:top;text-align:center;line-height:1.25;margin:0 2px 3px 0"
_DROPPED = "text-decoration:line-through;background-color:rgba(213,94,0,0.16)"
_ADDED = "text-decoration:underline;font-weight:bold;background-color:rgba(0,114,178,0.16)"


class GlossedWord(NamedTuple):
    surface: str
    gloss: str


class Piece(NamedTuple):
    """A run of the source's words, and what stands for them in the output."""

    before: Sequence[GlossedWord]
    after: Sequence[GlossedWord]


class Line(NamedTuple):
    label: str
    text: str
    pieces: Sequence[Piece]
    remarks: Sequence[str]


@dataclass(frozen=True, repr=False)
class GlossedShortening:
    """What a notebook displays as wrapping HTML, and a terminal prints as text."""

    lines: Sequence[Line]

    def __repr__(self) -> str:
        return "\n".join(map(_line_as_text, self.lines))

    def _repr_html_(self) -> str:
        style = "margin:6px 0 18px;padding-left:10px;border-left:3px solid silver"
        lines = "".join(map(_line_as_html, self.lines))
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{lines}</div>'


def glossed_shortening(
    source: str,
    outputs: Mapping[str, str],
    *,
    language: str = "ja",
    meaning: str = "",
    graded: pd.DataFrame | None = None,
) -> GlossedShortening:
    """Return a source and each system's output for display, as words with their glosses and changes marked.

    `outputs` maps a label to a text. `meaning` is the source's English. An output gets its literal rendering
    where `data/renderings.csv` has one, and its grade where `graded` has one: that is a table with the
    columns text_a, text_b, adequacy and natural.
    """
    words = _glossed_words(source, language)
    english = literal_rendering(source) or meaning
    if language == "en":
        english = ""
    lines = [Line("Source", source, [Piece(words, words)], _quoted(english))]
    for label, output in outputs.items():
        pieces = _compare(words, _glossed_words(output, language))
        remarks = ["Unchanged."] if output == source else _quoted(literal_rendering(output))
        if graded is not None:
            remarks += _grade(source, output, graded)
        lines.append(Line(label, output, pieces, remarks))
    return GlossedShortening(lines)


def escaped(text: str) -> str:
    """Return text for HTML, in which neither tags nor two prices in dollars are read as markup."""
    return html.escape(text).replace("$", "<span>$</span>")


def _glossed_words(text: str, language: str) -> list[GlossedWord]:
    words = analyse(text, language=language)
    return [GlossedWord(word.surface, gloss(word) if language == "ja" else "") for word in words]


def _compare(source: Sequence[GlossedWord], output: Sequence[GlossedWord]) -> list[Piece]:
    before = [word.surface for word in source]
    after = [word.surface for word in output]
    pieces = []
    for action, i1, i2, j1, j2 in SequenceMatcher(a=before, b=after, autojunk=False).get_opcodes():
        if action == "equal":  # The tagger reads a sound sentence more surely than a broken one.
            pieces.append(Piece(source[i1:i2], source[i1:i2]))
        else:
            pieces.append(Piece(source[i1:i2], output[j1:j2]))
    return pieces


def _quoted(english: str) -> list[str]:
    return [f"“{english}”"] if english else []


def _grade(source: str, output: str, graded: pd.DataFrame) -> list[str]:
    rows = graded[(graded["text_a"] == source) & (graded["text_b"] == output)].dropna(subset="adequacy")
    if rows.empty:
        return []
    adequacy, natural = rows[["adequacy", "natural"]].iloc[0]
    if pd.isna(natural) or natural == 0.5:  # Nobody said, or the judges are split.
        return [f"Adequacy {adequacy:.2g} of 5."]
    naturalness = "natural" if natural > 0.5 else "not natural"
    return [f"Adequacy {adequacy:.2g} of 5, {naturalness}."]


def _line_as_text(line: Line) -> str:
    marked = " ".join(map(_piece_as_text, line.pieces))
    return "\n    ".join([f"[{line.label}] {line.text}", marked, *line.remarks])


def _piece_as_text(piece: Piece) -> str:
    before, after = map(_words_as_text, piece)
    if before == after:
        return before
    if not after:
        return f"{{dropped: {before}}}"
    if not before:
        return f"{{added: {after}}}"
    return f"{{swapped: {before} → {after}}}"


def _words_as_text(words: Sequence[GlossedWord]) -> str:
    return " ".join(f"{surface} [{english}]" if english else surface for surface, english in words)


def _line_as_html(line: Line) -> str:
    """Return the label beside the words, or above them where the page is narrow."""
    label = f'<b style="float:left;min-width:8em;margin-right:4px">[{escaped(line.label)}]</b>'
    words = " ".join(map(_piece_as_html, line.pieces))
    remarks = escaped(" ".join(line.remarks))
    body = f'<div title="{html.escape(line.text)}">{words}</div><i>{remarks}</i>'
    body = f'<div style="overflow:auto;min-width:17em">{body}</div>'
    return f'<div style="clear:both;margin:8px 0">{label}{body}</div>'


def _piece_as_html(piece: Piece) -> str:
    if piece.before == piece.after:
        return _words_as_html(piece.before, "span", "")
    dropped = _words_as_html(piece.before, "del", _DROPPED)
    if not piece.after:
        return dropped
    sign = "→" if piece.before else "+"
    return f"{dropped} <b>{sign}</b> {_words_as_html(piece.after, 'ins', _ADDED)}"


def _words_as_html(words: Sequence[GlossedWord], tag: str, style: str) -> str:
    """Return each word as a box, with its gloss below it."""
    boxes = []
    for surface, english in words:
        below = f"<br><small>{escaped(english)}</small>" if english else ""
        boxes.append(f'<{tag} style="{_BOX};{style}">{escaped(surface)}{below}</{tag}>')
    return " ".join(boxes)
