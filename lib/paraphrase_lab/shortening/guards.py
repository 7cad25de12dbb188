"""What the phrase-based shortener must leave as it was."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from paraphrase_lab.text.words import Word

_QUESTION_WORDS = {"何", "誰", "何処", "何時", "どれ", "何れ", "何の"}
_QUESTION_WORDS |= {"どう", "何故", "幾ら", "幾", "何方", "どんな", "如何"}
_QUESTION_WORDS |= {"what", "who", "whom", "whose", "where", "when", "which", "why", "how"}
_VOICE = {"れる", "られる", "せる", "させる"}  # Passives and causatives decide who does what.
_REVERSING = {"しか", "駄目", "無し", "不", "非", "未", "無"}  # "nothing but", "no good", "without", "un-"
_ALWAYS_KEPT = _QUESTION_WORDS | _VOICE | _REVERSING
_DEPENDENT = {"事", "為", "筈", "様", "訳", "方", "所為", "積もり"}  # Nouns such as "the sake (of)"
# The patterns below read lemmas, each followed by a space.
# The tagger splits "why", "how" and "somehow", "anyone" and the like into a question word and more.
_COMPOUND = re.compile("どう (?:為る|遣る) て |何 で |(?:どう|何|誰|何処|何時) (?:か|も|で も) (?![。？]|$)")
_GIVE = "(?:貰う|頂く|呉れる|下さる|願う)"
_ENDING = "(?:(?:ます|ず|ない|です|だ|の|か|が|けれど|よ|ね|な|たい|為る|致す|出来る|有る|。|？|！) )*$"
_ASKING = "(?:貰う|頂く|呉れる) (?:ます |ず |ない |です |の )*(?:か|？|たい)"
_REQUEST = re.compile(
    f"(?:{_ASKING}|下さる|願う|頂戴|て 欲しい) {_ENDING}|(?:て|て 呉れる) (?:よ |ね )?(?:。 |！ )?$"
)
_QUESTION = re.compile("(?:(?:か|かしら|け) (?:な |ね )?(?:。 )?|？ )$")
_PAST = re.compile(f"(?:^| )た {_ENDING}")
_WISH = re.compile(f" たい (?:と 思う )?{_ENDING}")
_APOLOGY = "済む ます ず|申し訳 (?:無い|ない|(?:有る|御座る) ます ず)"
_COURTESY = re.compile(f"(?:{_APOLOGY}|{_GIVE} (?:ます ず|ない) (?:です )?(?:か|？)) ")


class Essentials(NamedTuple):
    words: list[str]  # Numbers with their units, names, question words and markers of voice
    negations: int
    mood: str


def courtesy_negations(words: Sequence[Word]) -> int:
    """Return how many negations deny nothing: すみません, "excuse me", and もらえませんか, "won't you"."""
    return len(_COURTESY.findall(_lemmas(words)))


def negations(words: Sequence[Word]) -> int:
    """Return the number of negative words, and of prohibitions such as 入るな, "do not enter"."""
    negative = [word for word in words if word.is_negation]
    prohibitions = [verb for verb, particle in pairwise(words) if _forbids(verb, particle)]
    return len(negative) + len(prohibitions)


def _forbids(verb: Word, particle: Word) -> bool:
    """Return whether this is な after a plain verb. Elsewhere the same particle only exclaims."""
    if (particle.surface, particle.pos) != ("な", "助詞"):
        return False
    is_verb = verb.pos == "動詞" or verb.lemma in {*_VOICE, "てる"}
    return is_verb and verb.form.startswith(("終止形", "連体形"))


def essentials(words: Sequence[Word]) -> Essentials:
    """Return what a shortening of these words must leave as it is."""
    lemmas = _lemmas(words)
    kept = [w.lemma for w in words if w.detail in ("数詞", "固有名詞") or w.lemma in _ALWAYS_KEPT]
    kept += [
        unit.lemma
        for number, unit in pairwise(words)
        if number.detail == "数詞" and unit.pos in ("名詞", "接尾辞")
    ]
    kept += re.findall("済む|申し訳", _COURTESY.sub("", lemmas))  # An apology goes whole or not at all.
    kept += _COMPOUND.findall(lemmas) + _stranded(words)
    moods = {"question": _QUESTION, "past": _PAST, "wish": _WISH}
    mood = " ".join(name for name, pattern in moods.items() if pattern.search(lemmas))
    if _REQUEST.search(lemmas) and "past" not in mood:
        mood = "request"
    return Essentials(sorted(kept), negations(words) - courtesy_negations(words), mood)


def strands_particle(deleted: Sequence[Word], following: Sequence[Word]) -> bool:
    """Return whether a pronoun would go and leave its particle, which then seems to mark the word before."""
    pronoun = deleted[-1].pos == "代名詞" and deleted[0].pos != "助詞"
    return pronoun and bool(following) and following[0].pos == "助詞"


def _stranded(words: Sequence[Word]) -> list[str]:
    """Return the dependent nouns that have nothing to depend on."""
    leads = [False, *(w.lemma == "の" or w.pos in ("動詞", "形容詞", "助動詞", "連体詞") for w in words)]
    return [w.lemma for w, led in zip(words, leads, strict=False) if w.lemma in _DEPENDENT and not led]


def _lemmas(words: Sequence[Word]) -> str:
    return "".join([word.lemma + " " for word in words]).replace("?", "？").replace("!", "！")
