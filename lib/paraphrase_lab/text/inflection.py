"""Tags that stand for a word in a rule, and the inflection of Japanese verbs and adjectives."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from paraphrase_lab.text.words import Word

_FORMS = ("negative", "stem", "plain", "conditional", "volitional", "past")
_ENDINGS = {
    kind: dict(zip(_FORMS, endings.split(","), strict=True))
    for kind, endings in {
        "五段-カ行": "か,き,く,け,こう,い",
        "五段-ガ行": "が,ぎ,ぐ,げ,ごう,い",
        "五段-サ行": "さ,し,す,せ,そう,し",
        "五段-タ行": "た,ち,つ,て,とう,っ",
        "五段-ナ行": "な,に,ぬ,ね,のう,ん",
        "五段-バ行": "ば,び,ぶ,べ,ぼう,ん",
        "五段-マ行": "ま,み,む,め,もう,ん",
        "五段-ラ行": "ら,り,る,れ,ろう,っ",
        "五段-ワア行": "わ,い,う,え,おう,っ",
        "一段": ",,る,れ,よう,",
        "形容詞": "から,く,い,けれ,かろう,かっ",
    }.items()
}
_VOICED = ("五段-ガ行", "五段-ナ行", "五段-バ行", "五段-マ行")  # They take だ and で for た and て.
_UNIDIC_FORMS = {"未然形": "negative", "連用形": "stem", "終止形": "plain", "連体形": "plain"}
_UNIDIC_FORMS |= {"仮定形": "conditional", "意志推量形": "volitional"}
_TAKES_PAST_FORM = ("た", "て", "たり", "てる", "ちゃう", "とく", "てく")
_IRREGULAR = ("有る", "無い", "良い", "下さる", "為さる", "いらっしゃる", "仰る", "御座る", "問う")
_HELPER_VERBS = ("居る", "出来る", "頂く", "致す", "願う", "成る")


class Tagged(NamedTuple):
    word: Word
    form: str
    tag: str  # The word's class if it has one, else the same as `literal`
    literal: str
    stem: str | None  # None for a word that no slot can hold

    def inflected(self, form: str) -> str | None:
        """This word in another of `_FORMS`, if it has that one."""
        if form == self.form or self.stem is None:
            return self.word.surface if form == self.form else None
        ending = _ENDINGS.get(_kind(self.word), {}).get("stem" if form == "honorific" else form)
        if self.word.lemma == "行く" and form == "past":
            ending = "っ"
        return None if ending is None else self.stem + ending


def tag_words(words: Sequence[Word]) -> list[Tagged]:
    lemmas = ["", *(word.lemma for word in words), ""]
    return [
        _tag(word, lemmas[k] if lemmas[k] in ("て", "御") else "", lemmas[k + 2] in _TAKES_PAST_FORM)
        for k, word in enumerate(words)
    ]


def _kind(word: Word) -> str:
    return "一段" if word.conjugation[1:3] == "一段" else word.conjugation


@lru_cache(maxsize=200_000)
def _tag(word: Word, after: str, before_past: bool) -> Tagged:
    form, kind = _UNIDIC_FORMS.get(word.form.split("-")[0], word.form), _kind(word)
    if form == "stem" and before_past and (word.pos == "動詞" or word.surface.endswith("っ")):
        form = "past"
    ending = _ENDINGS.get(kind, {}).get(form)
    if form == "stem" and after == "御":  # お書きください is grammatical, and 書きください is not.
        form = "honorific"
    literal = f"{word.surface} {word.pos} {word.detail} {form}".strip()
    if not kind and (word.is_content or word.pos == "副詞"):
        return Tagged(word, form, f"<{word.pos} {word.detail}>", literal, word.surface)
    if word.lemma == "行く" and form == "past":
        ending = "っ"
    helping = word.lemma in _IRREGULAR + _HELPER_VERBS or (after == "て" and word.detail == "非自立可能")
    if helping or ending is None or word.pos not in ("動詞", "形容詞") or not word.surface.endswith(ending):
        return Tagged(word, form, literal, literal, None)
    family = "voiced" if kind in _VOICED else kind[:2] if word.pos == "動詞" else ""
    return Tagged(word, form, f"<{word.pos} {family} {form}>", literal, word.surface.removesuffix(ending))
