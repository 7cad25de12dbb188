"""Words of Japanese (fugashi with unidic-lite), English and any other language, after NFKC. Marks count."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import regex

from paraphrase_lab.errors import InputError

LANGUAGES = ("ja", "en")  # Those whose content words and negations we can tell
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]"  # The last is Thai and its neighbours.
# Unicode's word boundaries (UAX 29), except that a hyphen joins, as in diga-me, as does the colon of 3:30.
# With no dictionary to cut a script that has no spaces, each of its characters is a word.
# A full stop before a small letter joins nothing, since it is often a sentence's end with no space typed.
_UNICODE_WORD = r"\X(?:\B(?!\s|\.\p{Ll}|(?<=\.)\p{Ll})\X)*"
_JOINER = r"(?:(?<=\w)[‐-](?=\w)|(?<=\d):(?=\d))"
_ANY_WORD = regex.compile(rf"(?V1w)(?=[^\s\p{{Cf}}]){_UNICODE_WORD}(?:{_JOINER}{_UNICODE_WORD})*")
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
_MISTAKEN_CODES = {"jp": "ja", "jpn": "ja", "jap": "ja", "eng": "en", "kr": "ko", "cn": "zh", "vn": "vi"}
_ENGLISH_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:['’\xad-]\w+)*|[^\w\s\xad]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_SCRIPTS = {
    "Latin": "en pt es fr de it nl sv da no fi pl cs hu ro tr vi id",
    "Han": "zh",
    "Hangul": "ko",
    "Cyrillic": "ru uk bg",
    "Greek": "el",
    "Arabic": "ar fa ur",
    "Hebrew": "he",
    "Devanagari": "hi mr ne",
    "Thai": "th",
}
_SCRIPT_OF = {code: script for script, codes in _SCRIPTS.items() for code in codes.split()}
# Frequent words of English, and of the five large languages in its script, that the other side lacks.
_ENGLISH_MARKERS = set("the and that with this you it is are of to for have not".split())
_OTHER_MARKERS = set(
    "que de não uma você para os el los las una por es le les est et une des je vous pas "
    "der und ist nicht das ich ein eine zu il che di è".split()
)
# MeCab stops at NUL and makes words of other controls, so all of them count as spaces.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f\u200b\u2060\ufeff\ud800-\udfff]")
_ENGLISH_NEGATIONS = {"no", "not", "never", "nothing", "nobody", "none", "neither", "nor", "cannot"}
_JAPANESE_NEGATIONS = {("助動詞", "ない"), ("助動詞", "ず"), ("助動詞", "まい"), ("形容詞", "無い")}
_TAGGER_IN_USE = Lock()


class Word(NamedTuple):
    surface: str
    lemma: str
    pos: str  # UniDic's part of speech, such as 名詞; elsewhere "mark", and "content", "function" or "word"
    detail: str = ""  # UniDic's second level, such as 数詞
    conjugation: str = ""  # such as 五段-カ行
    form: str = ""  # such as 連用形-イ音便

    @property
    def is_content(self) -> bool:
        return self.pos in ("名詞", "動詞", "形容詞", "形状詞", "content") and self.detail != "非自立可能"

    @property
    def is_negation(self) -> bool:
        japanese = (self.pos, self.lemma) in _JAPANESE_NEGATIONS
        english = self.lemma in _ENGLISH_NEGATIONS or self.lemma.endswith(("n't", "n’t"))
        return japanese or (english and self.pos != "word")  # The Portuguese "no" denies nothing.


def nfkc(text: str) -> str:
    """Return the text in NFKC, but with the Thai and Lao vowel am, which NFKC splits in two, left whole."""
    text = unicodedata.normalize("NFKC", text)
    return text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def normalise(text: str) -> str:
    """Return the text in NFKC, with a plain space for each control character and each kind of space."""
    if not isinstance(text, str):
        raise InputError(f"A sentence must be text, not {text!r}; drop or fill the empty cells.")
    text = nfkc(text)
    return text if text.isprintable() else _BLANK.sub(" ", text)


def unspaced(text: str) -> str:
    """Return the normalised text without its spaces."""
    return normalise(text).replace(" ", "")


def check_language(code: str) -> str:
    """Return the language of a code, without its region: "pt" of "pt-BR"."""
    if code in LANGUAGES:
        return code
    found = _CODE.fullmatch(code.lower()) if isinstance(code, str) else None
    if not found:
        raise InputError(f"language is {code!r}; give a language code, such as 'ja', 'en', 'pt' or 'ko'.")
    if found[1] in _MISTAKEN_CODES:
        raise InputError(f"language is {code!r}; the code that you mean is {_MISTAKEN_CODES[found[1]]!r}.")
    return found[1]


def language_mismatch(
    texts: Sequence[str], language: str, *, parameter: str = "language", what: str = "the sentences"
) -> str:
    """Return a message if the texts are plainly not in `language`, and otherwise "".

    The message names `parameter` as the setting to change, and calls the texts `what`.
    """
    language = check_language(language)
    start = f"{parameter} is {language!r}, but {what}"
    advice = f"set {parameter} to 'en' for English, or to their own code, such as 'pt', 'ko' or 'zh'."
    sample = [text[:2000] for text in texts[:: len(texts) // 2000 + 1] if any(map(str.isalpha, text))]
    with_kana = [text for text in sample if _KANA.search(text)]  # Chinese has kanji too, but no kana.
    if language == "ja":
        return f"{start} hold hardly any Japanese; {advice}" if len(with_kana) < 0.1 * len(sample) else ""

    joined = " ".join(sample)
    letters = len(regex.findall(r"\p{L}", joined))
    if len(with_kana) > 0.5 * len(sample) and len(_KANA.findall(joined)) > 0.2 * letters:
        return f"{start} are Japanese; set {parameter} to 'ja'."
    script = _SCRIPT_OF.get(language)
    if script and len(regex.findall(rf"\p{{{script}}}", joined)) < 0.2 * letters:
        return f"{start} are not in the {script} script; {advice}"
    if script == "Latin":
        words = re.findall(r"\w+", joined.lower())
        english = len([word for word in words if word in _ENGLISH_MARKERS])
        other = len([word for word in words if word in _OTHER_MARKERS])
        if language == "en" and other > max(4, 4 * english, 0.05 * len(words)):
            return f"{start} are not English; set {parameter} to their own code, such as 'pt' or 'de'."
        if language != "en" and english > max(20, 4 * other, 0.15 * len(words)):
            return f"{start} are English; set {parameter} to 'en'."
    return ""


def require_language(
    texts: Sequence[str], language: str, *, parameter: str = "language", what: str = "the sentences"
) -> None:
    """Raise an InputError that names `parameter` if the texts are plainly not in `language`."""
    if message := language_mismatch(texts, language, parameter=parameter, what=what):
        raise InputError(message)


def tokenize(text: str, *, language: str = "ja") -> list[str]:
    """Return the words of a text, after NFKC. A punctuation mark counts as a word.

    Japanese is cut by fugashi with unidic-lite, English by a pattern, and any other language at Unicode's
    word boundaries.
    """
    if not isinstance(text, str) or check_language(language) == "en":  # English is as quick to split again.
        return _ENGLISH_WORD.findall(normalise(text))
    return list(tokenizer(language)(text))


@cache
def tokenizer(language: str) -> Callable[[str], tuple[str, ...]]:
    """Return a function like `tokenize` that caches, since every stage asks for the same sentences' words."""
    pattern = _ENGLISH_WORD if check_language(language) == "en" else _ANY_WORD
    split: Callable[[str], list[str]] = _mecab_words if check_language(language) == "ja" else pattern.findall
    return lru_cache(maxsize=1_000_000)(lambda text: tuple(map(sys.intern, split(normalise(text)))))


def count_words(texts: Iterable[str], language: str) -> int:
    """Return the number of words in all the texts."""
    return sum(map(len, map(tokenizer(language), texts)))


def analyse(text: str, *, language: str = "ja") -> list[Word]:
    """Return the same words as `tokenize`, with their lemmas and parts of speech."""
    if (language := check_language(language)) != "ja":
        word = _english_word if language == "en" else _other_word
        return list(map(word, tokenize(text, language=language)))
    spaced = normalise(text).replace("\xad", " ")
    with _TAGGER_IN_USE:  # The tagger's next call overwrites its nodes, so copy them out first.
        return [_japanese_word(node.surface, node.feature_raw) for node in _tagger()(spaced)]


def _mecab_words(text: str) -> list[str]:
    with _TAGGER_IN_USE:
        return _tagger().parse(text.replace("\xad", " ")).split()


def _other_word(surface: str) -> Word:
    return Word(surface, surface.lower(), "word" if surface[0].isalnum() else "mark")


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    # Named outright, because fugashi prefers an installed `unidic` even when that has no data.
    folder = Path(unidic_lite.DICDIR).as_posix()
    return fugashi.GenericTagger(f'-Owakati -r "{folder}/mecabrc" -d "{folder}"')


@lru_cache(maxsize=200_000)
def _japanese_word(surface: str, features: str) -> Word:
    fields = ["" if field == "*" else field for field in features.split(",")]
    lemma = fields[7] if len(fields) > 7 and fields[7] else surface  # Unknown words have no lemma.
    return Word(surface, lemma, fields[0], fields[1], fields[4], fields[5])


@lru_cache(maxsize=200_000)
def _english_word(surface: str) -> Word:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    lemma = surface.lower()
    if not surface[0].isalnum():
        return Word(surface, lemma, "mark")
    return Word(surface, lemma, "function" if re.split("['’]", lemma)[0] in ENGLISH_STOP_WORDS else "content")
