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
_HONORIFIC_VERBS = ("下さる", "為さる", "いらっしゃる", "仰る", "御座る")
_IRREGULAR = ("有る", "無い", "良い", "問う", *_HONORIFIC_VERBS)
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
        ending = _ending(self.word, "stem" if form == "honorific" else form)
        return None if ending is None else self.stem + ending


def tag_words(words: Sequence[Word]) -> list[Tagged]:
    lemmas = ["", *(word.lemma for word in words), ""]
    return [
        _tag(word, lemmas[k] if lemmas[k] in ("て", "御") else "", lemmas[k + 2] in _TAKES_PAST_FORM)
        for k, word in enumerate(words)
    ]


def form_of(word: Word) -> str:
    """Our name for the word's form, or else UniDic's."""
    return _UNIDIC_FORMS.get(word.form.split("-")[0], word.form)


def _kind(word: Word) -> str:
    return "一段" if word.conjugation[1:3] == "一段" else word.conjugation


def _ending(word: Word, form: str) -> str | None:
    return "っ" if word.lemma == "行く" and form == "past" else _ENDINGS.get(_kind(word), {}).get(form)


@lru_cache(maxsize=200_000)
def _tag(word: Word, after: str, before_past: bool) -> Tagged:
    form, kind = form_of(word), _kind(word)
    if form == "stem" and before_past and (word.pos == "動詞" or word.surface.endswith("っ")):
        form = "past"
    ending = _ending(word, form)
    if form == "stem" and after == "御":  # お書きください is grammatical, and 書きください is not.
        form = "honorific"
    literal = f"{word.surface} {word.pos} {word.detail} {form}".strip()
    if not kind and (word.is_content or word.pos == "副詞"):
        return Tagged(word, form, f"<{word.pos} {word.detail}>", literal, word.surface)
    helping = word.lemma in _IRREGULAR + _HELPER_VERBS or (after == "て" and word.detail == "非自立可能")
    if helping or ending is None or word.pos not in ("動詞", "形容詞") or not word.surface.endswith(ending):
        return Tagged(word, form, literal, literal, None)
    family = "voiced" if kind in _VOICED else kind[:2] if word.pos == "動詞" else ""
    return Tagged(word, form, f"<{word.pos} {family} {form}>", literal, word.surface.removesuffix(ending))


_SURU = {"negative": "し", "stem": "し", "plain": "する", "past": "し", "potential": "でき"}
_KURU = {"negative": "こ", "stem": "き", "plain": "くる", "past": "き", "potential": "こられ"}
_LIKE = {"助動詞-タイ": "形容詞", "助動詞-ナイ": "形容詞", "助動詞-レル": "一段"}
_WITHOUT_POTENTIAL = ("有る", "分かる", "出来る", "知る", "見える", "聞こえる", "要る")


def conjugate(word: Word, form: str) -> str | None:
    """A verb or adjective in another form, or None where that is not certain.

    書い gives 書く (plain), 書き (stem), 書いて (te), 書いた (past), 書かない (negative),
    書かなかった (negative_past) and 書け (potential).
    """
    if form == "negative_past":
        negative = conjugate(word, "negative")
        return negative and negative.removesuffix("い") + "かった"
    kind = _LIKE.get(word.conjugation, _kind(word))
    # 書ける, of 書く
    is_potential = kind == "一段" and (word.lemma == "来る" or not word.lemma.endswith("る"))
    if form == "potential" and (word.pos != "動詞" or word.lemma in _WITHOUT_POTENTIAL or is_potential):
        return None
    if word.lemma == "有る" and form == "negative":
        return "ない"
    base = _base(word, kind, "past" if form == "te" else form)
    if base is None:
        return None
    if kind == "形容詞" and form in ("te", "negative"):
        return base.removesuffix("かっ").removesuffix("から") + ("くて" if form == "te" else "くない")
    te, past = "でだ" if kind in _VOICED else "てた"
    return base + {"te": te, "past": past, "negative": "ない"}.get(form, "")


def _base(word: Word, kind: str, form: str) -> str | None:
    """What stands before the form's auxiliary."""
    now = form_of(word)
    if now not in ("negative", "stem", "plain") or word.form.endswith("ウ音便"):
        return None
    if word.lemma == "為る" and kind == "サ行変格":
        return _SURU[form]
    if kind == "カ行変格":  # Not by its lemma, which the potential 来れる shares.
        return "来" + _KURU[form][1:] if word.surface.startswith("来") else _KURU[form]
    if kind not in _ENDINGS or word.lemma == "問う" or (word.surface == "いい" and form != "plain"):
        return None
    endings = _ENDINGS[kind] | {"potential": "られ" if kind == "一段" else _ENDINGS[kind]["conditional"]}
    if word.lemma == "行く" and kind != "一段":
        endings["past"] = "っ"
    if word.lemma in _HONORIFIC_VERBS:
        endings["stem"] = "い"
    for ending in (endings[now], endings["past"]) if now == "stem" else (endings[now],):
        if word.surface.endswith(ending):
            return word.surface.removesuffix(ending) + endings[form]
    return None
