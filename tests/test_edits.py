import json
import pickle
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import InputError
from paraphrase_lab.shortening.edits import Edit, EditModel, train_edits
from paraphrase_lab.shortening.edits.sentence import apply_edits, compose
from paraphrase_lab.text.inflection import conjugate
from paraphrase_lab.text.words import analyse


def groups_of(*groups):
    return pd.DataFrame(
        [(str(n), text) for n, texts in enumerate(groups) for text in texts], columns=["group", "text"]
    )


def taught(long, short, fillers, language="ja"):
    groups = groups_of(*([long.format(*words), short.format(*words)] for words in fillers))
    return replace(train_edits(groups, language), written=False)


VERBS = [("書く", "書き"), ("読む", "読み"), ("食べる", "食べ"), ("話す", "話し")]
PORTUGUESE = [(word,) for word in "canto danço corro nado falo leio".split()]


@pytest.fixture(scope="module")
def model(small_groups):
    return train_edits(small_groups, "ja")


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("書いた", "書く 書き 書いて 書いた 書かない 書け"),
        ("泳ぎます", "泳ぐ 泳ぎ 泳いで 泳いだ 泳がない 泳げ"),
        ("行かない", "行く 行き 行って 行った 行かない 行け"),
        ("買う", "買う 買い 買って 買った 買わない 買え"),
        ("食べる", "食べる 食べ 食べて 食べた 食べない 食べられ"),
        ("した", "する し して した しない でき"),
        ("来ます", "来る 来 来て 来た 来ない 来られ"),
        ("来れる", "来れる 来れ 来れて 来れた 来れない None"),
        ("あります", "ある あり あって あった ない None"),
        ("高かった", "高い 高く 高くて 高かった 高くない None"),
    ],
)
def test_conjugation_agrees_with_the_grammar_book(text, forms):
    names = ("plain", "stem", "te", "past", "negative", "potential")
    assert [str(conjugate(analyse(text)[0], name)) for name in names] == forms.split()


def test_a_learned_ending_is_inflected_on_unseen_verbs():
    model = taught("毎日{0}んです。", "毎日{1}ます。", VERBS)
    assert model.shorten("海で泳ぐんです。") == "海で泳ぎます。"
    assert model.shorten("友達が来るんです。") == "友達が来ます。"
    assert model.edits("駅で待つんです。") == [
        Edit(2, 7, "待ちます", pytest.approx(4 / 6), "ending, in 4 of 4 groups")
    ]
    assert model.table().iloc[0].tolist()[:5] == ["ending", "<verb plain>んです", "<verb stem>ます", 4, 4]
    assert replace(model, learned=False).edits("駅で待つんです。") == []


def test_two_groups_are_too_few_however_many_sentences_they_hold():
    groups = [
        [f"{day}{verb}" for day in ("毎日", "今日", "明日") for verb in (f"{a}んです。", f"{b}ます。")]
        for a, b in VERBS
    ]
    assert train_edits(groups_of(*groups[:2]), "ja").table().empty
    assert len(train_edits(groups_of(*groups[:3]), "ja").table()) == 1


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("毎日{1}ません。", "毎日{1}ます。"),
        ("毎日{1}ました。", "毎日{1}ます。"),
        ("毎日{1}ますか。", "毎日{1}ます。"),
        ("毎日{1}ます。", "毎日{0}。"),
        ("駅で{1}ます。", "{1}ます。"),
        ("まだ{1}ます。", "{1}ます。"),
    ],
)
def test_groups_cannot_teach_the_loss_of_negation_tense_question_politeness_or_a_fact(long, short):
    assert taught(long, short, VERBS).table().empty


def test_an_omission_is_learned_and_bound_by_the_written_exceptions():
    model = taught("私は毎日{1}ました。", "毎日{0}よ。", VERBS)  # The pairs differ in their endings too.
    assert model.shorten("僕は駅に着きました。") == "駅に着きました。"
    assert model.edits("僕は駅に着いたが、彼は着かなかった。") == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("恐れ入りますが、窓を閉めてみていただけますか？", "窓を閉めてください。"),
        ("迎えに来ていただくことは可能でしょうか？", "迎えに来ていただけますか？"),
        ("たぶん泳ぐことはできないと思います。", "泳げないと思います。"),
        ("鍵をなくしてしまったんです。地図はございますか。", "鍵をなくしました。地図はありますか。"),
        ("「来ていただけますか」と頼んだんです。", "「来ていただけますか」と頼みました。"),
        ("　Ｂ２の ﾄﾞｱを開けていただけますか。 ", "　Ｂ２の ﾄﾞｱを開けてください。 "),
    ],
)
def test_rewrites_chain_and_leave_the_rest_as_typed(model, source, expected):
    assert model.shorten(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "いつ届けてもらえますか。",
        "先生に見てもらえますか。",
        "さっき払ったんですけど。",
        "返品した場合、送料を返してもらえますか。",
        "少女は窓辺にたたずんでいた。",
        "さあ、出かけるよ。",
        "すみません、遅れました。",
        "",
    ],
)
def test_what_only_looks_like_a_rewrite_is_left_alone(model, source):
    assert model.edits(source) == []


def test_plain_style_drops_politeness_from_a_whole_sentence_or_not_at_all(model):
    assert model.edits("駅まで歩きました。") == []
    assert model.shorten("駅まで歩きました。", style="plain") == "駅まで歩いた。"
    assert model.shorten("駅まで歩きますか。", style="plain") == "駅まで歩く？"
    assert model.shorten("近いですから、歩きましょう。", style="plain") == "近いですから、歩きましょう。"
    with pytest.raises(InputError, match="style"):
        model.edits("駅まで歩きました。", style="rude")


def test_a_lower_bar_shortens_more(model, small_groups):
    texts = small_groups["text"][::8]
    lengths = [sum(len(model.shorten(text, bar=bar)) for text in texts) for bar in (1, 0.75, 0.5)]
    assert sum(map(len, texts)) == lengths[0] > lengths[1] > lengths[2]


def test_other_languages_are_cut_from_the_typed_text_with_the_capital_restored():
    model = taught("eu {0} bem.", "{0} bem.", PORTUGUESE, "pt")
    assert model.shorten("Eu escrevo  em São Paulo!") == "Escrevo  em São Paulo!"
    assert model.shorten("Hoje, eu escrevo.") == "Hoje, escrevo."
    assert model.edits("Ela é mais alta do que eu.") == []


def test_a_context_that_groups_refuse_lowers_the_confidence():
    allowing = [[f"eu {verb} bem.", f"{verb} bem."] for (verb,) in PORTUGUESE]
    refusing = [[f"só eu {verb}.", f"apenas eu {verb}."] for (verb,) in PORTUGUESE]
    model = train_edits(groups_of(*allowing, *refusing), "pt")
    assert model.shorten("eu escrevo.") == "escrevo."
    assert model.shorten("só eu escrevo.") == "só eu escrevo."


def test_a_model_survives_storage_and_ignores_the_order_of_rows(model, small_groups):
    assert EditModel.from_json(json.loads(json.dumps(model.to_json()))) == model
    assert pickle.loads(pickle.dumps(model)) == model
    assert train_edits(small_groups[::-1], "ja") == model


PIECES = "すみませんが、 実は、 私は 部屋を 見 て いただけますか いる んです ことができ ます".split()
PIECES += "。 ？ 「 」 ﾊﾞｽ ㌔ \n \0 … Eu eu , .".split(" ")


@given(
    st.lists(st.sampled_from([*PIECES, " "]), max_size=12).map("".join), st.sampled_from(["keep", "plain"])
)
def test_edits_are_ordered_and_apart_in_any_text(model, text, style):
    for each in (model, taught("eu {0} bem.", "{0} bem.", PORTUGUESE, "pt")):
        places = [place for edit in each.edits(text, bar=0, style=style) for place in edit[:2]]
        assert all(a <= b for a, b in pairwise([0, *places, len(text)]))


@given(st.data())
def test_composed_edits_do_what_the_two_rounds_do(data):
    def draw(text):
        places = sorted(data.draw(st.sets(st.integers(0, len(text)))))
        spans = [span for span in pairwise(places) if data.draw(st.booleans())]
        return [
            Edit(*span, data.draw(st.text("XY", max_size=span[1] - span[0] - 1)), 1, "") for span in spans
        ]

    text = "abcdefghijkl"
    first = draw(text)
    second = draw(middle := apply_edits(text, first))
    assert apply_edits(text, compose(text, first, second)) == apply_edits(middle, second)
