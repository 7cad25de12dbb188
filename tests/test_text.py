import subprocess
import sys

import pytest
from joblib import Parallel, delayed

from paraphrase_lab import InputError, tokenize
from paraphrase_lab.text.digest import pair_digest, sentence_digest
from paraphrase_lab.text.inflection import tag_words
from paraphrase_lab.text.words import analyse, language_mismatch


def test_a_second_call_leaves_the_first_ones_words_alone():
    first = analyse("窓を開けて")
    analyse("タクシーを呼んでください")
    assert [word.lemma for word in first] == ["窓", "を", "開ける", "て"]


@pytest.mark.parametrize("gap", [" ", "\u3000", "\0", "\t", "\n"])
def test_every_kind_of_space_only_separates(gap):
    assert tokenize(f"窓を{gap}開けて") == ["窓", "を", "開け", "て"]


def test_unknown_words_and_half_width_kana():
    assert [word.lemma for word in analyse("Xyzzyを")] == ["Xyzzy", "を"]
    assert tokenize("ﾀｸｼｰを") == ["タクシー", "を"]


def test_an_installed_unidic_without_data_is_ignored(tmp_path):
    (tmp_path / "unidic.py").write_text("DICDIR = 'nowhere'\nVERSION = '0'\n")
    code = "import unidic, paraphrase_lab; print(len(paraphrase_lab.tokenize('\\u7a93\\u3092')))"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "2", done.stderr


def test_worker_processes_make_their_own_tagger():
    texts = ["窓を開けて", "水をください"]
    assert Parallel(2, backend="loky")(map(delayed(tokenize), texts)) == list(map(tokenize, texts))


def test_english_words():
    assert tokenize("Don't pay $3.50, Bob.", language="en") == ["Don't", "pay", "$", "3.50", ",", "Bob", "."]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("pt-BR", "Traga-me 2,5 copos d'água, sim?", "Traga-me 2,5 copos d'água , sim ?"),
        ("ko", "창문을 3번 열어 주세요.", "창문을 3번 열어 주세요 ."),
        ("vi", "Mo\u031b\u0309 cửa!", "Mở cửa !"),
        ("hi", "खिड़की खोलिए।", "खिड़की खोलिए ।"),
        ("zh", "请开Wi-Fi吧。", "请 开 Wi-Fi 吧 。"),
        ("th", "ที่นี่", "ที่ นี่"),
        ("th", "น้ำ", "น้ำ"),
        (
            "de",
            "Die U.S.A, um\u200b3:30 Uhr.dann Fa\xadmilie \xad",
            "Die U.S.A , um 3:30 Uhr . dann Fa\xadmilie",
        ),
        ("en", "a\u200bb fa\xadmily", "a b fa\xadmily"),
        ("JA_jp", "窓を開けて", "窓 を 開け て"),
    ],
)
def test_words_of_any_language(language, text, words):
    assert tokenize(text, language=language) == words.split()


def test_only_a_plain_mismatch_of_language_is_pointed_out():
    assert "'ko'" in language_mismatch(["창문을 열어"], "ja")
    assert "set language to 'ja'" in language_mismatch(["窓を開けて"], "pt")
    assert not language_mismatch(["请开窗"], "zh")
    assert "hardly any Japanese" in language_mismatch(["请开窗"], "ja")
    assert "Latin script" in language_mismatch(["Откройте окно"], "en")
    assert "not English" in language_mismatch(
        ["Ich weiß nicht, ob das ein Fehler ist und der Zug kommt."], "en"
    )
    assert "are English" in language_mismatch(["It is the one that you have."] * 9, "pt")
    assert not language_mismatch(["The word 窓を means window, said Charles de Gaulle."], "en")


def test_bad_input_is_named():
    for code, advice in [
        ("French", "give a language code"),
        (None, "give a"),
        ("jp", "is 'ja'"),
        ("jap", "is 'ja'"),
    ]:
        with pytest.raises(InputError, match=f"language is {code!r}.*{advice}"):
            tokenize("oui", language=code)
    with pytest.raises(InputError, match="must be text"):
        tokenize(None)


@pytest.mark.parametrize(
    ("polite", "plain", "past"),
    [
        ("書きます", "書く", "書い"),
        ("行きます", "行く", "行っ"),
        ("飲みます", "飲む", "飲ん"),
        ("買います", "買う", "買っ"),
        ("話します", "話す", "話し"),
        ("食べます", "食べる", "食べ"),
    ],
)
def test_inflection(polite, plain, past):
    verb = tag_words(analyse(polite))[0]
    assert (verb.inflected("plain"), verb.inflected("past")) == (plain, past)


def test_digests_never_change_because_stored_judgements_hold_them():
    assert sentence_digest("ﾀｸｼｰ を") == sentence_digest("タクシーを")
    assert sentence_digest("a b c") == "sba7816bf8f01cfe"  # SHA-256's published vector for "abc"
    assert pair_digest("a", "b") != pair_digest("b", "a")
