import pytest

from paraphrase_lab import Shortener
from paraphrase_lab.shortening import phrase_model
from paraphrase_lab.shortening.guards import essentials, strands_particle
from paraphrase_lab.text.words import analyse


@pytest.mark.parametrize(
    ("source", "edited", "same"),
    [
        ("行きません。", "行かない。", True),
        ("すみません、開けてもらえませんか。", "開けて。", True),
        ("行きません。", "行く。", False),
        ("15分かかる。", "15かかる。", False),
        ("京都に行く。", "行く。", False),
        ("どこですか。", "ここですか。", False),
        ("行きますか。", "行きます。", False),
        ("水をもらえますか。", "水をもらえます。", False),
        ("行きました。", "行く。", False),
        ("行かせた。", "行った。", False),
        ("ここに入るな。", "ここに入る。", False),
        ("触るんじゃない。", "触るな。", True),
        ("きれいだな。", "きれいだ。", True),
        ("千円しかない。", "千円ない。", False),
        ("どうして泣くのか。", "どう泣くのか。", False),
        ("誰も来ない。", "誰来ない。", False),
        ("私のことは忘れた。", "ことは忘れた。", False),
    ],
)
def test_guards(source, edited, same):
    assert (essentials(analyse(source)) == essentials(analyse(edited))) == same


def test_a_pronoun_does_not_leave_its_particle_behind():
    words = analyse("時々私に会う。")
    assert strands_particle(words[1:2], words[2:]) and not strands_particle(words[1:3], words[3:])


def test_the_guards_read_a_long_text_a_bounded_number_of_times(small_groups, monkeypatch):
    shortener = Shortener.train(small_groups, method="phrase")
    text = "".join(small_groups["text"])[:2000]
    read = []
    monkeypatch.setattr(
        phrase_model, "essentials", lambda words: read.append(len(words)) or essentials(words)
    )
    (output,) = shortener.shorten([text])
    assert len(output) < len(text)
    whole = [words for words in read if words > 3 * phrase_model.GUARD_WINDOW]
    assert len(whole) <= 2 * (1 + phrase_model.MOST_TRIALS) < len(read)
