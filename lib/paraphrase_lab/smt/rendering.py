"""From words back to text. What was not rewritten keeps its own characters and spacing."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
import regex

from paraphrase_lab.smt.decoder import Options, Path
from paraphrase_lab.text.words import LANGUAGES, UNSPACED, normalise, unspaced

Placed = tuple[str, int | None]  # An output word, with the position of the source word that it copies

_TOUCHES_PREVIOUS = tuple(".,;:!?)]%”’")  # In English
_TOUCHES_NEXT = tuple("([$£€“‘")
_STRAIGHT_QUOTES = ('"', "'")
_OPENED = regex.compile(r"(?:[\p{Ps}¿¡]|(?:^|\s)\p{Quotation_Mark})$")
_MARK = regex.compile(r"(?![\p{Ps}¿¡])\p{P}")
_NEEDS_NO_SPACE = regex.compile(rf"{UNSPACED}|[\u3001-\u30ff\uff01-\uff60]")  # With full-width marks


class _Piece(NamedTuple):
    """A run of output words as text, with the spaces that were typed around it in the source."""

    text: str
    before: str = ""
    after: str = ""
    touches_previous: bool = False  # In English
    touches_next: bool = False


def fixed_words(words: Sequence[str], language: str) -> list[bool]:
    """Return which words no system may touch: the final mark, digits, emoji and, in Japanese, Latin text."""
    categories = ["Nd", "So", "Sc", "Sk", "Cn"]
    if language in LANGUAGES:  # Elsewhere, combining marks and joiners are part of ordinary spelling.
        categories += ["Cf", "Mn", "Me"]

    def foreign(letter: str) -> bool:
        latin = language == "ja" and unicodedata.name(letter, "").startswith("LATIN")
        return latin or unicodedata.category(letter) in categories

    fixed = [any(map(foreign, word)) for word in words]
    for k in range(1, len(words) - 1):  # The marks inside 3.5, Wi-Fi or an address
        is_ascii_mark = words[k].isascii() and not words[k].isalnum()
        if is_ascii_mark and fixed[k - 1] and fixed[k + 1] and words[k + 1].isascii():
            fixed[k] = True
    if words and is_mark(words[-1], language):
        fixed[-1] = True
    return fixed


def is_mark(word: str, language: str) -> bool:
    """Return whether a word is punctuation or a symbol."""
    return not (word if language in LANGUAGES else word[0]).isalnum()


def placed_words(options: Options, path: Path) -> list[Placed]:
    """Return each output word, with the position of the source word that it copies."""
    placed: list[Placed] = []
    for option in path:
        positions = options.positions(option)
        for word in options.outputs[option]:
            copied = next((position for position in positions if options.source[position] == word), None)
            positions = [position for position in positions if position != copied]
            placed.append((word, copied))
    return placed


def render(text: str, source: Sequence[str], placed: Sequence[Placed], language: str) -> str:
    """Return the output as text, cut from `text` wherever it copies `source`, which is that text's words."""
    spans = typed_spans(text, source)
    result = ""
    previous = None
    for run in _runs(placed):
        piece = _piece(text, spans, run)
        if previous:
            result += _gap(result[-2:], previous, piece, language)
        result += piece.text
        previous = piece
    if not spans:
        return text
    return text[: spans[0][0]] + result + text[spans[-1][1] :]


def explanation(pieces: Iterable[tuple], *further: str) -> pd.DataFrame:
    """Return a row for each piece: its words before and after, and then its `further` columns."""
    rows = [(" ".join(old), " ".join(new), _action(old, new), *rest) for old, new, *rest in pieces]
    return pd.DataFrame(rows, columns=["source", "output", "action", *further])


def _action(before: Sequence[str], after: Sequence[str]) -> str:
    if before == after:
        return "kept"
    if not before:
        return "inserted"
    return "rewritten" if after else "deleted"


def _runs(placed: Sequence[Placed]) -> list[list[Placed]]:
    """Return the output in runs of words that stood side by side in the source. A new word stands alone."""
    runs: list[list[Placed]] = []
    previous = None
    for word, position in placed:
        if previous is not None and position == previous + 1:
            runs[-1].append((word, position))
        else:
            runs.append([(word, position)])
        previous = position
    return runs


def _piece(text: str, spans: Sequence[tuple[int, int]], run: Sequence[Placed]) -> _Piece:
    words = "".join(word for word, _ in run)
    first, last = run[0][1], run[-1][1]
    touches_previous = words.startswith(_TOUCHES_PREVIOUS)
    touches_next = words.endswith(_TOUCHES_NEXT)
    if first is None or last is None:
        return _Piece(words, "", "", touches_previous, touches_next)

    begin, end = spans[first][0], spans[last][1]
    typed = text[begin:end]
    before = text[spans[first - 1][1] : begin] if first > 0 else ""
    after = text[end : spans[last + 1][0]] if last + 1 < len(spans) else ""
    # A straight quotation mark or an apostrophe opens if a word follows it directly, and otherwise closes.
    if words.startswith(_STRAIGHT_QUOTES) and not before:
        touches_previous = not text[begin + 1 : begin + 2].isalnum()
    if words.endswith(_STRAIGHT_QUOTES):
        touches_next = text[end : end + 1].isalnum()
    # One character can be several words, as … is. A part of it has no original to keep.
    return _Piece(typed if unspaced(typed) == words else words, before, after, touches_previous, touches_next)


def _gap(ending: str, left: _Piece, right: _Piece, language: str) -> str:
    """Return what goes between two pieces. `ending` is the last two characters of the text so far."""
    typed = right.before or left.after
    meeting = ending[-1] + right.text[0]
    if language == "ja":
        joins_latin = meeting.isascii() and meeting.isalnum()
        return typed or (" " if joins_latin else "")
    if language == "en":
        if left.touches_next or right.touches_previous:
            return ""
        return typed or " "
    if _OPENED.search(ending):  # A mark keeps its own spacing, which in French is not none.
        return left.after
    if _MARK.match(right.text[0]):
        return right.before
    return typed or ("" if _NEEDS_NO_SPACE.search(meeting) else " ")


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
