import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysbd.lang.english import English

from paraphrase_lab.errors import InputError
from paraphrase_lab.text.first_cuts import NUMBERED_REFERENCE
from paraphrase_lab.text.sentences import moved_numbers, split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is bad.We left.", ["It is bad.", "We left."]),
        ("It is bad!!So go.I did", ["It is bad!!", "So go.", "I did"]),
        ("A U.S. diner has 3.5 stars on example.com now.", None),
        ("Dr. Lee has a Ph.D. in law, e.g. tort.", None),
        ("It was Brown vs. Board again.", None),
        ("I see two faults: 1) it is slow and 2) it is dear.", None),
        ("I met a man called\nLee at the old diner.", ["I met a man called Lee at the old diner."]),
        ("My Essay\nSmoking is bad for all of us.", ["My Essay", "Smoking is bad for all of us."]),
        ("no full stop\r\n\r\nnor here", ["no full stop", "nor here"]),
        ("- the smoke\n- the smell", ["- the smoke", "- the smell"]),
        ("It is bad for me. I know it.", ["It is bad for me.", "I know it."]),
        ("He said “stop now. We went on. She said “no” to it.", 3),
        ("The ♨ sign means a bath. We went in.", ["The ♨ sign means a bath.", "We went in."]),
        (" \n", []),
    ],
)
@pytest.mark.parametrize("splitting", [1, 2])
def test_splits(text, expected, splitting):
    sentences = split_sentences(text, splitting)
    if isinstance(expected, int):
        assert len(sentences) == expected
    else:
        assert sentences == ([text] if expected is None else expected)


KINDS = (Path(__file__).with_name("inputs") / "sentences.tsv").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize(("kind", "text", "expected"), [line.split("\t") for line in KINDS])
def test_learner_english(kind, text, expected):
    assert split_sentences(text) == expected.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "No. |I do not smoke.",
        "It is bad. |we know it.",
        "I saw the U.S. Army and John F. Kennedy on bbc.com or in notes.txt today.",
        "We close at 9 p.m. |They stay, e.g. The Smiths.",
        'He shouted "Stop!" |She said nothing.',
        "彼は「だめ。」|I left.",
        "It is known. |See " + "[1 22 333] " * 500 + "too.",
    ],
    ids=lambda marked: ascii(marked[:20]),
)
def test_neighbours_of_those_kinds(marked):
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_the_first_cuts_stay_as_they_were():
    text = "We smoke .It is bad. The govt. should act."
    assert split_sentences(text, 1) == ["We smoke .It is bad.", "The govt.", "should act."]


PIECES = ["We", "go", "U.S.", "1.", "a)", "∯", "&ᓴ&", "é", "猫", *".!?\"“”'()[]\\ ", " ", "\n", "\n\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_only_whitespace_changes(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentences)


@given(st.integers(30, 100))
def test_wrapping_changes_nothing(width):
    sentences = [
        "I worked with Dr. Lee in New York for 2.5 years.",
        "Did Mary mind?",
        "Nobody in Ohio did.",
    ] * 2
    assert split_sentences(textwrap.fill(" ".join(sentences), width)) == sentences


@pytest.mark.parametrize(
    "marked",
    [
        "窓を開けた。|「だめ。」と言った。|「行く！」|彼は出た。",
        "本当？|はい、３．５キロです．|U.S.A.に行くの？と聞いた。|ところで雨だ",
        "私の意見\n|喫煙は禁止すべきだと私は思って\nいる。|煙が嫌だからだ。",
    ],
    ids=range(3),
)
def test_japanese(marked):
    assert split_sentences(marked.replace("|", ""), language="ja") == marked.replace("\n", "").split("|")


def test_another_language_has_its_own_abbreviations():
    assert split_sentences("A Sra. Lima saiu. Ela volta.", language="pt") == [
        "A Sra. Lima saiu.",
        "Ela volta.",
    ]


def test_a_full_width_stop_ends_a_sentence():
    assert split_sentences("I agree．It is ３．５ km．") == ["I agree．", "It is ３．５ km．"]


def test_a_word_broken_between_lines_keeps_its_hyphen_and_so_its_digest():
    text = "It saves fami-\nlies money in pre-\nand post-war years, a long-\nterm gain."
    assert split_sentences(text) == split_sentences(text, 2) == [text.replace("\n", " ")]
    assert moved_numbers(text) == set()


def test_moved_numbers():
    assert moved_numbers("Go on. We smoke .It is bad. Ban it.") == {2, 3, 4}


def test_the_first_splitter_does_not_hang():
    numbers = ", ".join(map(str, range(10, 400)))
    assert moved_numbers(f"Lee et al.[{numbers}] say so. It is.") == set()
    with pytest.raises(InputError, match="splitting=2"):
        moved_numbers("It is so. " * 6000)


@given(st.lists(st.sampled_from(["1", "234", ",", " ", "-", "[", "]", "][", "] A"]), max_size=9))
def test_the_rewritten_pattern_matches_what_pysbds_does(pieces):
    for text in ("al.[" + "".join(pieces), "al.[1" + "".join(pieces) + "2] The"):
        theirs, ours = (
            re.sub(p, r"∯\2\r\7", text) for p in (English.NUMBERED_REFERENCE_REGEX, NUMBERED_REFERENCE)
        )
        assert ours == theirs
