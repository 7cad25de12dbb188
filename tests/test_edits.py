import json
import pickle
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import InputError, Shortener
from paraphrase_lab.shortening.edits import EditModel, train_edits
from paraphrase_lab.shortening.edits.evidence import Evidence
from paraphrase_lab.shortening.edits.japanese import LESS_POLITE
from paraphrase_lab.shortening.edits.sentence import Edit, apply_edits, compose, read
from paraphrase_lab.shortening.edits.written import row_edits, written_table
from paraphrase_lab.text.inflection import conjugate
from paraphrase_lab.text.words import analyse

TESTS = Path(__file__).parent
TABLE_ALONE = EditModel("ja", Evidence({}, {}), 0.45)
REPORTED = [
    line.split("\t")
    for file in sorted((TESTS / "inputs" / "japanese").glob("*.tsv"))
    for line in file.read_text(encoding="utf-8").splitlines()
]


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
        Edit(2, 7, "待ちます", pytest.approx(4 / 6), "learned from 4 of 4 groups")
    ]
    assert model.table().iloc[0].tolist()[:4] == ["<verb plain>んです", "<verb stem>ます", 4, 4]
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
        ("少し{1}ます。", "{1}ます。"),
        ("しかし、{1}ます。", "{1}ます。"),
        ("私は{1}ます。", "{1}ます。"),
        ("{0}んですか。", "{1}ますか。"),
        ("{0}んですけど。", "{1}ます。"),
        ("{0}のです。", "{0}んです。"),
    ],
)
def test_groups_cannot_teach_the_loss_of_negation_tense_question_politeness_or_a_fact(long, short):
    assert taught(long, short, VERBS).table().empty


@pytest.mark.parametrize(("long", "short"), [("おります", "います"), ("います", "ます")])
def test_groups_cannot_teach_a_lost_honorific_or_a_contraction(long, short):
    verbs = [("見て",), ("待って",), ("探して",), ("書いて",)]
    assert taught(f"{{0}}{long}。", f"{{0}}{short}。", verbs).table().empty


@pytest.mark.parametrize("row", written_table(), ids=lambda row: row.example)
def test_each_row_rewrites_its_example_and_leaves_its_counter_example(row):
    style = "plain" if row.kind in LESS_POLITE else "keep"
    made = list(row_edits(read(row.example, "ja"), [row]))
    assert apply_edits(row.example, made).replace("？。", "？") == row.result
    assert not list(row_edits(read(row.counter_example, "ja"), [row]))
    assert len(row.result) <= len(row.example)
    if style == "keep":
        assert TABLE_ALONE.shorten(row.example) == row.result
    else:
        assert (
            TABLE_ALONE.shorten(row.example) == row.example != TABLE_ALONE.shorten(row.example, style=style)
        )


def test_the_table_is_short_enough_to_check():
    assert len(written_table()) <= 100


@pytest.fixture(scope="module")
def stored():
    """Its file holds omissions, such as 少し and 私は, that training now refuses."""
    return Shortener.load(TESTS / "formats" / "shortener-2-edits-ja.npz").model


@pytest.mark.parametrize(("source", "pattern"), REPORTED)
def test_reported_faults_are_gone_from_new_and_stored_models(model, stored, source, pattern):
    for each in (model, stored):
        assert re.search(pattern, each.shorten(source, bar=0))


def test_a_stored_model_keeps_only_its_safe_edits(stored):
    assert stored.shorten("実は、私は鍵をなくしたんです。") == "実は、私は鍵をなくしました。"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("窓を閉めていただけますでしょうか？", "窓を閉めていただけますか？"),
        ("迎えに来ていただくことは可能でしょうか？", "迎えに来ていただけますか？"),
        ("窓を閉めてもらえますか？", "窓を閉めてください。"),
        ("たぶん泳ぐことができないと思います。", "たぶん泳げないと思います。"),
        ("「泳ぐことができる」と書くことができます。", "「泳ぐことができる」と書けます。"),
        ("　Ｂ棟の ﾄﾞｱを開けていただけますか。 ", "　Ｂ棟の ﾄﾞｱを開けてください。 "),
        ("①は，１．５倍に拡大することができ，便利だ．", "①は，１．５倍に拡大でき，便利だ．"),
    ],
)
def test_what_is_not_rewritten_stays_as_typed(model, source, expected):
    assert model.shorten(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "さっき払ったんですけど。",
        "行かないんですか。",
        "返品した場合、送料を返してもらえますか。",
        "恐れ入りますが、ご確認していただけますか。",
        "念のためご確認いただけますでしょうか。",
        "書中をもちまして就任のご挨拶とさせていただきます。",
        "前項の許可は、取り消すことができる。",
        "務めを終えることができました。",
        "手紙を開くことができる。",
        "雲海を目にすることができます。",
        "父は謝るということのできない人だ。",
        "祝賀会には伺うことができません。",
        "説明を求めることができる。",
        "触媒として用いることができる。",
        "儀礼と見ることができる。",
        "『看板に「危険」とあり、渡ることができない』と言う。",
        "「危険」とあり、渡ることができません」と言った。",
        "彼は「まず休む。それから歩くことができる",
        "`歩くことができる`と入力する。",
        "https://example.org/?歩くことができる を開く。",
        "C:\\資料\\歩くことができる を開く。",
        "歩くことができる.txtを開く。",
        "行くことが出来（でき）ます。",
        "歩くことができるという表現は長い。",
        "ｻﾎﾞることができます。",
        "歩く ことが できます。",
        "",
    ],
)
def test_what_is_protected_or_only_looks_like_a_rewrite_is_left_alone(model, source):
    assert model.edits(source, bar=0) == []


@pytest.mark.parametrize(
    ("source", "bar", "reason"),
    [
        ("歩くことができる。", 0.45, "^$"),
        ("歩くことができる。", 1, "below the threshold"),
        ("「歩くことができる」と言う。", 0.45, "a quotation"),
        ("歩きます。", 0.45, "style='plain'"),
        ("歩く。", 0.45, "No edit"),
    ],
)
def test_an_unchanged_sentence_has_its_reason(source, bar, reason):
    assert re.search(reason, TABLE_ALONE.why_unchanged(source, bar=bar))


def test_plain_style_drops_politeness_from_a_whole_sentence_or_not_at_all(model):
    assert model.edits("駅まで歩きました。") == []
    assert model.shorten("駅まで歩きました。", style="plain") == "駅まで歩いた。"
    assert model.shorten("駅まで歩きますか。", style="plain") == "駅まで歩く？"
    assert model.shorten("近いですから、歩きましょう。", style="plain") == "近いですから、歩きましょう。"
    assert model.shorten("すみませんが、窓を開けていただけますか。", style="plain") == "窓を開けて。"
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


@pytest.mark.parametrize(
    "source", ['Ele disse "eu canto bem".', "Abra `eu canto` agora.", "O filme Eu canto."]
)
def test_other_languages_protect_quotations_code_and_names(source):
    assert taught("eu {0} bem.", "{0} bem.", PORTUGUESE, "pt").edits(source, bar=0) == []


def test_english_loses_no_content_and_keeps_its_register():
    things = [(word,) for word in "tea jam milk rice soup bread".split()]
    for word in ("very", "Libyan", "not"):
        assert taught(f"It is {word} good {{0}}.", "It is good {0}.", things, "en").table().empty
    model = taught("I would like {0}.", "I'd like {0}.", things, "en")
    assert model.shorten("I would like cake.") == "I would like cake."
    assert model.shorten("I would like cake.", style="plain") == "I'd like cake."


def test_a_shortener_explains_ranks_steers_and_saves_its_edits(small_groups, tmp_path):
    shortener = Shortener.train(small_groups, method="edits")
    source = "駅まで歩くことができるので、窓を開けてもらえますか。"
    output = "駅まで歩けるので、窓を開けてください。"
    assert shortener.shorten([source]) == [output]
    assert shortener.shorten([source], compression=0) == [source]
    assert shortener.nbest(source)["text"].tolist()[::3] == [output, source]
    made = shortener.explain(source).query("action != 'kept'")
    assert made["output"].tolist() == ["歩ける", "ください"]
    assert made["reason"].str.startswith("written table").all()
    shortener.save(tmp_path / "edits.npz")
    assert Shortener.load(tmp_path / "edits.npz").model == shortener.model
    english = json.loads((TESTS / "formats" / "shortener-2.json").read_text(encoding="utf-8"))
    stored = Shortener.load(TESTS / "formats" / "shortener-2-edits.npz")
    assert stored.shorten(english["sources"]) == english["edits"]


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
