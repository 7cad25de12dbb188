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
# Unicode's word boundaries (UAX 29), except that a hyphen joins, as in diga-me. With no dictionary to cut
# a script that has no spaces, each of its characters is a word.
_LETTERS = rf"(?:(?=[\w--{UNSPACED}])\X)+"
_ANY_WORD = regex.compile(rf"(?V1){_LETTERS}(?:(?:['’·‐-]|(?<=\d)[.,:](?=\d)){_LETTERS})*|(?=\S)\X")
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
_MISTAKEN_CODES = {"jp": "ja", "jpn": "ja", "eng": "en", "kr": "ko", "cn": "zh", "vn": "vi"}
_ENGLISH_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:['’-]\w+)*|[^\w\s]")
_JAPANESE_LETTER = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
# MeCab stops at NUL and makes words of other controls, so all of them count as spaces.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff]")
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


def normalise(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"A sentence must be text, not {text!r}; drop or fill the empty cells.")
    text = unicodedata.normalize("NFKC", text)
    return text if text.isprintable() else _BLANK.sub(" ", text)


def unspaced(text: str) -> str:
    return normalise(text).replace(" ", "")


def check_language(code: str) -> str:
    """The language of a code, without its region: "pt" of "pt-BR"."""
    if code in LANGUAGES:
        return code
    found = _CODE.fullmatch(code.lower()) if isinstance(code, str) else None
    if not found:
        raise InputError(f"language is {code!r}; give a language code, such as 'ja', 'en', 'pt' or 'ko'.")
    if found[1] in _MISTAKEN_CODES:
        raise InputError(f"language is {code!r}; the code that you mean is {_MISTAKEN_CODES[found[1]]!r}.")
    return found[1]


def language_mismatch(texts: Sequence[str], language: str) -> str:
    """What is wrong if these sentences are plainly not in `language`, or else nothing."""
    language = check_language(language)
    letter = _JAPANESE_LETTER if language == "ja" else _KANA  # Chinese has the kanji too.
    japanese = sum(bool(letter.search(text)) for text in texts)
    if language == "ja" and japanese < 0.1 * len(texts):
        advice = "set language to 'en' for English, or to their own code, such as 'pt' or 'ko'"
        return f"language is 'ja', but the groups hold hardly any Japanese; {advice}."
    if language != "ja" and japanese > 0.9 * len(texts):
        return f"language is {language!r}, but the groups are Japanese; set language to 'ja'."
    return ""


def tokenize(text: str, *, language: str = "ja") -> list[str]:
    """The words of `text`."""
    if not isinstance(text, str) or check_language(language) == "en":  # English is as quick to split again.
        return _ENGLISH_WORD.findall(normalise(text))
    return list(tokenizer(language)(text))


@cache
def tokenizer(language: str) -> Callable[[str], tuple[str, ...]]:
    """`tokenize` for a whole corpus. It remembers: splitting, clustering and each model ask for the same."""
    pattern = _ENGLISH_WORD if check_language(language) == "en" else _ANY_WORD
    split: Callable[[str], list[str]] = _mecab_words if check_language(language) == "ja" else pattern.findall
    return lru_cache(maxsize=1_000_000)(lambda text: tuple(map(sys.intern, split(normalise(text)))))


def count_words(texts: Iterable[str], language: str) -> int:
    return sum(map(len, map(tokenizer(language), texts)))


def analyse(text: str, *, language: str = "ja") -> list[Word]:
    """The same words as `tokenize`, with their lemmas and parts of speech."""
    if (language := check_language(language)) != "ja":
        word = _english_word if language == "en" else _other_word
        return list(map(word, tokenize(text, language=language)))
    with _TAGGER_IN_USE:  # The tagger's next call overwrites its nodes, so copy them out first.
        return [_japanese_word(node.surface, node.feature_raw) for node in _tagger()(normalise(text))]


def _mecab_words(text: str) -> list[str]:
    with _TAGGER_IN_USE:
        return _tagger().parse(text).split()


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
