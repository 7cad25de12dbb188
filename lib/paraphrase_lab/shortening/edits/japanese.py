"""What a learned edit may touch in Japanese: whole bunsetsu, and whole endings that keep their meaning."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from paraphrase_lab.text.inflection import form_of
from paraphrase_lab.text.words import Word, analyse

_BOUND = ("助詞", "助動詞", "接尾辞", "補助記号")
_NOMINAL = ("名詞", "代名詞", "形状詞", "接尾辞")
_FACTS = ("数詞", "固有名詞", "格助詞")
_LONGEST_ENDING = 10
_SAME = {"御座る": "有る", "致す": "為る", "てる": "居る", "ず": "ない", "無い": "ない", "宜しい": "良い"}
_WITHOUT_MEANING = ("ます", "です", "だ", "の", "よ", "わ", "仕舞う", "ちゃう")
_REQUEST = re.compile("(?:(?:いただけ|もらえ|くれ|ください)(?:ます|ません)(?:でしょう)?か|ください)$")
_PERSONS = dict.fromkeys(("わたし", "僕", "ぼく", "俺"), "私") | dict.fromkeys(("君", "きみ"), "あなた")
_UNDERSTOOD = re.compile(
    "(?:(?:私|あなた)は、?|(?:すみません|実は|あのう|ちなみに|ところで)、|.+(?:が|けど)、)$"
)
_TIME = "ま[だた]|も[うっ]|よく|いつも|ずっと|しばらく|すぐ"
_FACTUAL = re.compile(f"{_TIME}|[そこ]う|必ず|決して|全|あまり|多分|たぶん|はい|い[いや]|う[うん]")
_QUESTION_WORD = re.compile("何|なに|なん|いつ|どこ|ど[ちれのんうな]|誰|だれ|いく[らつ]|なぜ")


class Ending(NamedTuple):
    head: int  # The index of the word that it follows
    key: str  # The head's class and form, then the ending: "<verb te>ください"
    meaning: tuple[str, ...]


def bunsetsu_starts(words: Sequence[Word]) -> list[int]:
    """A bunsetsu is a content word, or a compound, with the function words and marks that follow it."""
    starts = [0] if words else []
    for index in range(1, len(words)):
        before, word = words[index - 1], words[index]
        compound = before.pos == "接頭辞" or (before.pos in _NOMINAL and word.pos == "名詞")
        compound |= before.surface in ("もう", "あと", "ほんの") and word.pos in ("副詞", "名詞")  # もう一度
        helper = word.detail == "非自立可能" and (
            before.pos in ("名詞", "動詞") or before.lemma in ("て", "だ")
        )
        if not (word.pos in _BOUND or compound or helper):
            starts.append(index)
    return starts


def spelling(word: Word) -> str:
    """Every "I" is counted as one word, and so is every "you"."""
    return _PERSONS.get(word.surface, word.surface) if word.pos == "代名詞" else word.surface


def without_stop(words: Sequence[Word]) -> int:
    """How many words there are before the closing punctuation."""
    count = len(words)
    while count and words[count - 1].detail == "句点":
        count -= 1
    return count


def endings(words: Sequence[Word]) -> Iterator[Ending]:
    """Each way to read the sentence's last words as a head and its function words."""
    count = without_stop(words)
    if count and words[-1].surface == "?" and words[count - 1].lemma != "か":
        return  # Only the tone asks, and another ending may not carry it.
    if len(words) - count > 2:
        return  # The sentence trails off.
    for head in range(count - 1, max(count - _LONGEST_ENDING, 0) - 1, -1):
        if found := _ending(*words[head:count]):
            yield Ending(head, *found)
        if words[head].pos not in ("助詞", "助動詞") and words[head].detail != "非自立可能":
            return


@lru_cache(maxsize=100_000)
def _ending(head: Word, *tail: Word) -> tuple[str, tuple[str, ...]] | None:
    text, form = "".join(word.surface for word in tail), form_of(head)
    is_verb = head.pos == "動詞" or head.lemma in ("てる", "れる", "られる")
    if head.pos in _NOMINAL:
        key = f"<noun>{text}"
    elif is_verb and form == "stem" and tail and tail[0].lemma in ("て", "た"):
        key = f"<verb {'te' if tail[0].lemma == 'て' else 'past'}>{text[1:]}"
    elif is_verb and form == "negative" and text.startswith("ない"):
        key = f"<verb negative>{text[2:]}"
    elif (is_verb or head.pos == "形容詞" or head.lemma == "たい") and (
        form == "plain" or (form == "stem" and text.startswith(("ま", "た")))
    ):
        key = f"<{'verb' if is_verb else 'adjective'} {form}>{text}"
    else:
        return None
    polite = "polite" if any(word.lemma in ("ます", "です", "下さる") for word in tail) else "casual"
    if request := _REQUEST.search(text):
        return key, (polite, "request", text[: request.start()])
    lemmas = [_SAME.get(word.lemma, word.lemma) for word in tail if word.lemma not in _WITHOUT_MEANING]
    if lemmas[-1:] in (["が"], ["けれど"]) and "です" in text:
        lemmas.pop()
    guesses = [word.lemma for word in tail if word.form == "意志推量形" and not text.endswith("でしょうか")]
    # Without its copula, 久しぶりだね is in another speaker's voice.
    copula = ["だ"] if head.pos in _NOMINAL and polite == "casual" and ("だ" in text or text == "よ") else []
    return key, (polite, *lemmas, *guesses, *copula)


def asks_openly(words: Sequence[Word]) -> bool:
    """いつ届けてもらえますか looks like a request, and is a question."""
    return any(_QUESTION_WORD.match(word.surface) for word in words)


def may_replace(long: str, short: str) -> bool:
    """Whether bunsetsu may go, or give way to others, with the sentence's grammar and facts left whole."""
    before, after = analyse(long), analyse(short)
    if short:
        personal = any(word.surface in _PERSONS.values() for word in after)  # Its spelling is not known.
        return len(after) < len(before) and _frame(before) == _frame(after) and not personal
    loose = [word.pos for word in before if word.pos != "補助記号"] in (["副詞"], ["感動詞"], ["接続詞"])
    return bool(_UNDERSTOOD.match(long)) or (loose and not _FACTUAL.match(long) and not asks_openly(before))


def _frame(words: Sequence[Word]) -> tuple[object, ...]:
    facts = [word.lemma for word in words if word.detail in _FACTS or word.is_negation]
    joint = [word for word in words if word.pos != "補助記号"][-1:]
    joins = [(word.lemma if word.pos in _BOUND else word.pos, word.form) for word in joint]
    return facts, joins, words[-1].detail == "読点"
