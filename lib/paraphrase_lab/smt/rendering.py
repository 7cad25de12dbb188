"""From words back to text. What was not rewritten keeps its own characters and spacing."""

import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd
import regex

from paraphrase_lab.smt.decoder import Options, Path
from paraphrase_lab.text.words import LANGUAGES, UNSPACED, normalise, unspaced

_CLOSING, _OPENING = tuple(".,;:!?)]%”"), tuple("([$“")
_OPENED = regex.compile(r"(?:[\p{Ps}¿¡]|(?:^|\s)\p{Quotation_Mark})$")
_MARK = regex.compile(r"(?![\p{Ps}¿¡])\p{P}")
_NEEDS_NO_SPACE = regex.compile(rf"{UNSPACED}|[\u3001-\u30ff\uff01-\uff60]")  # With full-width marks


def fixed_words(words: Sequence[str], language: str) -> list[bool]:
    """The words that no system may touch: the final mark, digits, emoji and, in Japanese, Latin text."""
    tagged = language in LANGUAGES  # Elsewhere, combining marks and joiners are part of ordinary spelling.
    kinds = ("Nd", "So", "Sc", "Sk", "Cn") + ("Cf", "Mn", "Me") * tagged

    def foreign(letter: str) -> bool:
        latin = language == "ja" and unicodedata.name(letter, "").startswith("LATIN")
        return latin or unicodedata.category(letter) in kinds

    fixed = [any(map(foreign, word)) for word in words]
    for k in range(1, len(words) - 1):  # The marks inside 3.5, Wi-Fi or an address
        marks = words[k].isascii() and not words[k].isalnum()
        fixed[k] |= marks and fixed[k - 1] and fixed[k + 1] and words[k + 1].isascii()
    if words and is_mark(words[-1], language):
        fixed[-1] = True
    return fixed


def is_mark(word: str, language: str) -> bool:
    return not (word if language in LANGUAGES else word[0]).isalnum()


def placed_words(options: Options, path: Path) -> list[tuple[str, int | None]]:
    """Each output word, with the position of the source word that it copies."""
    placed: list[tuple[str, int | None]] = []
    for option in path:
        positions = options.positions(option)
        for word in options.outputs[option]:
            copied = next((position for position in positions if options.source[position] == word), None)
            positions = [position for position in positions if position != copied]
            placed.append((word, copied))
    return placed


def render(text: str, source: Sequence[str], placed: Sequence[tuple[str, int | None]], language: str) -> str:
    """The output as text, cut from `text` wherever it copies `source`, which is that text's words."""
    spans = typed_spans(text, source)
    gaps = [text[a[1] : b[0]] for a, b in zip([(0, 0), *spans], [*spans, (len(text), 0)], strict=True)]
    runs: list[list[tuple[str, int | None]]] = []
    for word, position in placed:
        if runs and position and runs[-1][-1][1] == position - 1:
            runs[-1].append((word, position))
        else:
            runs.append([(word, position)])
    result, after = "", ""
    for run in runs:
        first, last, piece, before = run[0][1], run[-1][1], "".join(word for word, _ in run), ""
        if first is not None and last is not None:
            original = text[spans[first][0] : spans[last][1]]
            # One character can be several words, as … is. A part of it has no original to keep.
            piece = original if unspaced(original) == piece else piece
            before = gaps[first] if first else ""
        result += _gap(result[-2:], after, before, piece[0], language) + piece if result else piece
        after = gaps[last + 1] if last is not None and last + 1 < len(source) else ""
    return gaps[0] + result + gaps[-1]


def explanation(pieces: Iterable[tuple], *further: str) -> pd.DataFrame:
    """A row for each piece: its words before and after, and then its `further` columns."""
    rows = [(" ".join(old), " ".join(new), _action(old, new), *rest) for old, new, *rest in pieces]
    return pd.DataFrame(rows, columns=["source", "output", "action", *further])


def _action(before: Sequence[str], after: Sequence[str]) -> str:
    return "kept" if before == after else "inserted" if not before else "rewritten" if after else "deleted"


def _gap(left: str, after: str, before: str, right: str, language: str) -> str:
    """What goes between two pieces, given the gaps that were typed `after` the one and `before` the other."""
    if language == "ja":
        return before or after or " " * all(c.isascii() and c.isalnum() for c in (left[-1], right))
    if language == "en":
        return "" if right in _CLOSING or left.endswith(_OPENING) else before or after or " "
    if _OPENED.search(left):  # A mark keeps its own spacing, which in French is not none.
        return after
    if _MARK.match(right):
        return before
    return before or after or ("" if _NEEDS_NO_SPACE.search(left[-1] + right) else " ")


def typed_spans(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Return where each word stands in the text as it was typed, before NFKC."""
    typed = [(k, k + 1) for k in range(len(text))]
    normal = normalise(text)
    if normal != text:
        edges = [0]  # Cut wherever the two sides normalise alike apart and together.
        for k in range(1, len(text)):
            left = text[edges[-1] : k]
            apart = normalise(left) + normalise(text[k])
            if not unicodedata.combining(normalise(text[k])[0]) and apart == normalise(left + text[k]):
                edges.append(k)
        pieces = zip(edges, [*edges[1:], len(text)], strict=True)
        typed = [(begin, end) for begin, end in pieces for _ in normalise(text[begin:end])]
    spans, place = [], 0
    for word in words:
        place = normal.index(word, place)
        spans.append((typed[place][0], typed[place + len(word) - 1][1]))
        place += len(word)
    return spans
