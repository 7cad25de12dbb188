import textwrap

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
def test_splits(text, expected):
    sentences = split_sentences(text)
    if isinstance(expected, int):
        assert len(sentences) == expected
    else:
        assert sentences == ([text] if expected is None else expected)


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
