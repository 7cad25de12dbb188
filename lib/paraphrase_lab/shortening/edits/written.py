"""The written table of Japanese rewrites, and the word classes and conditions that its rows name."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import NamedTuple

from paraphrase_lab.shortening.edits.sentence import Edit, Sentence
from paraphrase_lab.text.inflection import conjugate, form_of
from paraphrase_lab.text.words import Word, analyse

Words = Sequence[Word]
_HONORIFIC = re.compile(
    "御|頂く|致す|申|存ずる|伺う|参る|承る|恐れ入る|恐縮|いらっしゃる|仰る|為さる|弊社|貴社"
)
_QUESTION_WORD = re.compile("何|なに|なん|いつ|どこ|ど[ちれのんうな]|誰|だれ|いく[らつ]|なぜ")
_PASSIVE_WITH_OBJECT = ("求める", "命ずる", "与える", "任せる", "尋ねる", "教える", "勧める", "訴える")
_COMMA = Word("、", "、", "補助記号", "読点")  # Papers and official texts type it as ，
_LONGEST_EVERYDAY_REQUEST = 15  # Words. A longer one is more often a letter's, where ください is curt.
_KANJI_PAIR = re.compile("[一-龥]{2}")


class Row(NamedTuple):
    kind: str
    confidence: float
    after: str
    long: str
    next: str
    short: str
    conditions: str
    gloss: str
    example: str
    result: str
    counter_example: str


@cache
def written_table() -> list[Row]:
    """Return the rows of `written.txt`, which explains their columns."""
    rows = []
    for line in files(__package__).joinpath("written.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind, confidence = line.strip("[]").rsplit(" ", 1)
        elif line and not line.startswith("#"):
            cells = ["" if cell == "-" else cell for cell in line.split(" | ")]
            rows.append(Row(kind, float(confidence), *cells))
    return rows


def row_edits(sentence: Sentence, rows: Sequence[Row]) -> Iterator[Edit]:
    """Yield an edit wherever one of the rows fits whole words of the sentence."""
    words = [_COMMA if word.surface == "," else word for word in without_stop(sentence.words)]
    text = "".join(word.surface for word in words)
    offsets = accumulate((len(word.surface) for word in words), initial=0)
    word_at = {offset: index for index, offset in enumerate(offsets)}
    for row in rows:
        for match in re.finditer(f"(?:{row.long})(?={row.next})", text):
            if match.start() not in word_at or match.end() not in word_at:
                continue
            first, end = word_at[match.start()], word_at[match.end()]
            before, after = words[:first], words[end:]
            if row.after not in word_classes(before):
                continue
            if not all(CONDITIONS[name](before, after) for name in row.conditions.split()):
                continue
            short = match.expand(row.short)
            if form := re.match(r"\{(\w+)\}", short):
                if (inflected := conjugate(before[-1], form[1])) is None:
                    continue
                short = inflected + short[form.end() :]
                first -= 1
            yield sentence.edit(first, end, short, row.confidence, f"written table: {row.gloss}")


def without_stop(words: Words) -> Words:
    """Return the words before the closing mark. A sentence that trails off keeps its dots."""
    if words and words[-1].surface in ("。", ".", "!", "?"):
        return words[:-1]
    return words


def is_honorific(word: Word) -> bool:
    """Return whether the word is respectful or humble, beyond the politeness of です and ます."""
    if word.pos == "接尾辞":
        return word.lemma == "様"
    return bool(_HONORIFIC.match(word.lemma)) or word.surface == "おり"


def word_classes(before: Words) -> set[str]:
    """Return the classes, as the column `after` names them, of the last of these words."""
    if not before:
        return {"any", "start"}
    word = before[-1]
    verbal = word.pos == "動詞" or word.lemma in ("れる", "られる", "せる", "させる", "てる")
    polite = any(each.lemma in ("です", "ます") for each in before[-2:])
    tests = {
        "any": True,
        "noun": word.pos in ("名詞", "代名詞", "形状詞", "接尾辞") and word.detail != "助動詞語幹",
        "name": word.detail == "固有名詞",
        "humble": len(before) > 1 and before[-2].lemma == "御",  # ご用意, お断り
        "verb": word.pos == "動詞" and form_of(word) == "plain",
        "stem": verbal and form_of(word) == "stem",
        "te": word.lemma == "て",
        "plain": form_of(word) == "plain" and word.lemma != "だ" and not polite,  # 書く, 書いた, 高い
        "polite": word.pos == "助動詞" and polite,
    }
    return {name for name, holds in tests.items() if holds}


def _alone(before: Words, after: Words) -> bool:
    """The verb is not the last of a list, whose other members would be left hanging."""
    listed = any(a.lemma == "事" and b.surface in ("や", "と", "も", "、") for a, b in pairwise(before))
    return not listed and all(word.lemma != "たり" for word in before)


def _is_statute(before: Words) -> bool:
    """In a law or a contract, ことができる is the fixed wording for a right."""
    text = "".join(word.surface for word in before)
    return bool(re.search("第.{1,4}[条項]|前[条項]|規定|当該|不服|ときは、", text))


def _able(before: Words, after: Words) -> bool:
    """The potential form says the same, and cannot be read as a passive, an honorific or another verb."""
    verb = before[-1]
    previous = before[-2] if len(before) > 1 else verb
    ending = "".join(word.surface for word in after[:3])
    is_past = bool(re.match("た(?!め)|て|まし|なかっ|ませんでし", ending))  # "managed to", with its effort
    is_denied = ending.startswith(("な", "ませ", "ず"))
    if verb.lemma in ("遣る", "居る") or _is_statute(before) or not _alone(before, after):
        return False
    if verb.lemma == "言う" and previous.surface == "と":  # 謝るということ is "apologising".
        return False
    if verb.lemma in ("伺う", "参る", "申す", "致す", "承る"):  # 伺えません is blunt.
        return False
    if is_denied and any(word.surface == "と" for word in before[-3:]):  # とは言えない needs its は.
        return False
    if verb.lemma == "為る":  # をできる, とできる and 目にできる are not idiomatic.
        noun = previous.pos == "名詞" and len(previous.surface) > 1
        fits = (
            noun or (previous.surface, previous.lemma) == ("に", "だ") or previous.pos in ("接尾辞", "形容詞")
        )
        return fits and (not is_past or _everyday(before, after))
    if is_past:
        return False
    if "一段" not in verb.conjugation:  # 開ける and 進める are verbs of their own.
        potential = conjugate(verb, "potential")
        return potential is not None and analyse(potential + "る")[0].lemma == verb.lemma
    # These verbs' potential is also their passive: 用いられる is "is used", and と見られる "is believed".
    if previous.surface in ("と", "て") or verb.lemma in _PASSIVE_WITH_OBJECT or not _everyday(before, after):
        return False
    return verb.lemma == "見る" or any(word.surface == "を" for word in _clause(before))


def _everyday(before: Words, after: Words) -> bool:
    """The sentence is no apology, and has no honorific but a request's own いただく: it need not defer."""
    rest = before[:-1] if before and before[-1].lemma == "頂く" else before
    apologises = bool(before) and before[-1].lemma == "済む"
    return not apologises and not any(map(is_honorific, [*rest, *after]))


def _request(before: Words, after: Words) -> bool:
    """A short everyday request, and no question about when, by whom or on what terms a thing can be had."""
    asks = any(_QUESTION_WORD.match(word.surface) for word in before)
    has_terms = any(word.surface in ("は", "も", "ば", "たら", "だら", "なら", "場合") for word in before)
    has_agent = any(
        word.surface in ("に", "から", "で", "が") and word.lemma != "て" for word in _clause(before)
    )
    is_short = len(before) <= _LONGEST_EVERYDAY_REQUEST
    return is_short and _everyday(before, after) and not (asks or has_terms or has_agent)


def _discussed(before: Words, after: Words) -> bool:
    """A noun of two kanji straight after its topic, について, so that it can become a verb."""
    topic = "".join(word.surface for word in before[-5:-1]).removesuffix("、")
    return topic.endswith(("について", "に関して")) and bool(_KANJI_PAIR.fullmatch(before[-1].surface))


def _approximate(before: Words, after: Words) -> bool:
    """A number and its unit that already have 約, "about"."""
    return len(before) > 2 and before[-3].surface in ("約", "およそ") and before[-2].detail == "数詞"


def _clause(before: Words) -> Words:
    commas = [index for index, word in enumerate(before) if word.surface == "、"]
    return before[commas[-1] + 1 :] if commas else before


CONDITIONS: dict[str, Callable[[Words, Words], bool]] = {
    "able": _able,
    "alone": _alone,
    "approximate": _approximate,
    "discussed": _discussed,
    "everyday": _everyday,
    "listing": lambda before, after: any(word.surface == "や" for word in _clause(before)),
    "objectless": lambda before, after: all(word.surface != "を" for word in _clause(before)),
    "topicless": lambda before, after: all(word.surface != "は" for word in before),
    "request": _request,
}
