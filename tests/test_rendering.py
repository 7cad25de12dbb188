import pytest

from paraphrase_lab import tokenize
from paraphrase_lab.smt.rendering import fixed_words, render


def test_rendering_keeps_the_typed_characters():
    text = "ﾀｸｼｰを　呼んでください…"
    words = tokenize(text)
    placed = [(word, k) for k, word in enumerate(words)]
    assert render(text, words, placed[:4] + placed[5:], "ja") == "ﾀｸｼｰを　呼んで…"


@pytest.mark.parametrize(
    ("language", "text", "dropped", "output"),
    [
        ("en", "I'm sure it's at 10:30, isn't it?", {1}, "I'm it's at 10:30, isn't it?"),
        ("en", 'He said "very good indeed" twice.', {3, 5}, 'He said "good" twice.'),
        ("en", 'Mazzola ("Sandro") played.', {1, 5}, 'Mazzola "Sandro" played.'),
        ("en", "The old parents' big house cost about £50.", {1, 4, 7}, "The parents' house cost £50."),
        ("pt", 'Ele disse "muito bom mesmo", ontem.', {3, 5, 8}, 'Ele disse "bom",.'),
        ("es", "Oye, ¿tú vienes hoy?", {3, 5}, "Oye, ¿vienes?"),
        ("fr", "Tu viens donc ?", {2}, "Tu viens ?"),
        ("ko", "창문을 좀 열어 주세요.", {1, 3}, "창문을 열어."),
        ("zh", "请你开窗吧。", {1, 4}, "请开窗。"),
    ],
)
def test_words_are_rejoined_as_the_language_writes_them(language, text, dropped, output):
    words = tokenize(text, language=language)
    assert render(text, words, [(w, k) for k, w in enumerate(words) if k not in dropped], language) == output


def test_combining_marks_do_not_freeze_a_word():
    assert fixed_words(["कृपया", "2", "खोलें"], "hi") == [False, True, False]
