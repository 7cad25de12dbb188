"""What no edit may touch, in any language."""

import re
from collections.abc import Iterator

from paraphrase_lab.shortening.edits.sentence import Sentence

PROTECTED = "a quotation, a name, a number, an address, code, a word with ruby or a word that is spoken about"
_CLOSING = dict(zip('「『｢„“‘«〈《【〝"＂`', '」』｣“”’»〉》】〟"＂`', strict=True))
_PHRASE = re.compile(r"[^\s、。]+")
_ADDRESS_OR_CODE = re.compile(r"[/\\¥@_={}<>|／＼＠]|[^.．][.．][A-Za-zａ-ｚ]|\(\)")
_PATTERNS = (
    re.compile(r"://\S+"),
    re.compile(r"(?<!\w)'[^']+'(?!\w)"),  # An apostrophe opens no quotation.
    re.compile(r"[一-龥々][(（《\[][ぁ-んァ-ヶー]+[)）》\]].?"),  # Ruby, with its word's inflection
)
# A sentence about wording may mention any of its words without quotation marks.
_ABOUT_WORDING = re.compile(
    "という(言葉|ことば|語|単語|表現|文|形|フレーズ)|言い(方|回し|換え)|敬語|謙譲語|丁寧語|冗長|重言|[副助動名続容]詞|の略|の意味"
    "|(ます|です|できる)(は(?!ず)|を|とは)"
    r"|\b(?i:the (word|phrase|term|expression))\b"
)


def verbatim_places(text: str) -> set[int]:
    """Return the offsets of the characters in quotations, addresses, paths, code and words with ruby."""
    ranges = list(_quotations(text))
    ranges += [range(*match.span()) for pattern in _PATTERNS for match in pattern.finditer(text)]
    ranges += [range(*match.span()) for match in _PHRASE.finditer(text) if _ADDRESS_OR_CODE.search(match[0])]
    return {place for each in ranges for place in each}


def protected_places(sentence: Sentence) -> set[int]:
    """Return the offsets of all the characters that must stay: those, and names, numbers and mentions."""
    if _ABOUT_WORDING.search(sentence.text):
        return set(range(len(sentence.text)))
    places = verbatim_places(sentence.text)
    for word, span in zip(sentence.words, sentence.spans, strict=True):
        if word.detail in ("数詞", "固有名詞") or any(map(str.isdigit, word.surface)):
            places.update(range(*span))
    return places


def _quotations(text: str) -> Iterator[range]:
    """Yield each outermost quotation. One may have begun before the text, or go on after it."""
    awaited: list[str] = []
    start = begun_before = 0
    for place, letter in enumerate(text):
        if awaited and letter == awaited[-1]:
            awaited.pop()
            if not awaited:
                yield range(start, place + 1)
        elif letter in _CLOSING:
            if not awaited:
                start = place
            awaited.append(_CLOSING[letter])
        elif letter in "」』｣”" and not awaited:
            begun_before = place + 1
    yield range(begun_before)
    if awaited:
        yield range(start, len(text))
