import subprocess
import sys

import pytest
from joblib import Parallel, delayed

from paraphrase_lab import InputError, tokenize
from paraphrase_lab.text.digest import pair_digest, sentence_digest
from paraphrase_lab.text.inflection import tag_words
from paraphrase_lab.text.words import analyse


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


def test_bad_input_is_named():
    with pytest.raises(InputError, match="language is 'fr'"):
        tokenize("oui", language="fr")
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
