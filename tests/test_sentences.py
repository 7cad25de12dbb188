import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab.text.sentences import split_sentences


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
