import pandas as pd

from paraphrase_lab import read_groups
from paraphrase_lab.files import resource
from paraphrase_lab.plots.glossed import glossed_shortening
from paraphrase_lab.text.glosses import gloss, glossed, glossed_text, literal_rendering
from paraphrase_lab.text.words import analyse, tokenizer

SOURCE, LEMONADE = "全部少しずつもらいたいのですけど。", "少しレモネードがほしいのです。"


def test_every_japanese_word_of_the_phrasebook_has_a_gloss():
    texts = [*read_groups("phrasebook")["text"], SOURCE, LEMONADE]
    words = {word for text in texts for word in tokenizer("ja")(text)}
    assert [word for word in words if word.isalpha() and not word.isascii() and not gloss(word)] == []


def test_a_gloss_follows_the_part_of_speech_and_is_never_guessed():
    assert gloss(analyse("ありません")[-1]) == "not"
    assert gloss("ん") == "not/it's that"
    assert [glossed(word) for word in ("窓", "鸚鵡", "não", "20")] == ["窓 [window]", "鸚鵡", "não", "20"]
    assert glossed_text("窓を") == "窓 [window] を [(object)]"


def test_a_sentence_has_one_rendering():
    table = pd.concat(map(pd.read_csv, resource("data").glob("renderings*.csv")))
    assert table["english"].notna().all()
    assert all(literal_rendering(text) for text in table["text"])
    assert literal_rendering("鸚鵡です。") == ""


def test_changes_are_marked_in_words_and_by_tags():
    shown = glossed_shortening(
        "Could you call a taxi now?", {"SMT": "call a cab now, please?"}, language="en"
    )
    assert "{dropped: Could you} call a {swapped: taxi → cab} now {added: , please} ?" in repr(shown)
    markup = shown._repr_html_()
    assert (markup.count("<del"), markup.count("<ins"), markup.count("→"), markup.count(">+<")) == (
        3,
        3,
        1,
        1,
    )


def test_an_output_carries_its_rendering_and_its_own_grade():
    graded = pd.DataFrame({"text_a": SOURCE, "text_b": [LEMONADE], "adequacy": 2.0, "natural": 1.0})
    lines = glossed_shortening(
        SOURCE, {"SMT": LEMONADE, "Other": "鸚鵡。", "Copy": SOURCE}, graded=graded
    ).lines
    assert lines[1].remarks == ["“I want a little lemonade.”", "Adequacy 2 of 5, natural."]
    assert [line.remarks for line in lines[2:]] == [[], ["Unchanged."]]


def test_text_stays_text():
    shown = glossed_shortening('<b>$5" or $6', {"<i>": ""}, language="pt", meaning="<script>")
    markup = shown._repr_html_()
    assert "<script>" not in markup and "[&lt;i&gt;]" in markup and "&lt;b&gt;$5&quot;" in markup
