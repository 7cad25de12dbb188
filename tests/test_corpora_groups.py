import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraphrase_lab import InputError, read_groups
from paraphrase_lab.corpora import cells, limits
from paraphrase_lab.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

INPUTS = Path(__file__).with_name("inputs")
WINDOW = ["窓を開けていただけないでしょうか。", "窓を開けてもらえますか。", "窓を開けて。"]
TAXI = ["タクシーを呼んでいただきたいのですが。", "タクシーを呼んでください。"]


def members(groups):
    return sorted(sorted(texts) for _, texts in groups.groupby("group")["text"])


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_groups(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "excel-japan.csv",
        "unicode-text.txt",
        "titled.csv",
        "blocks.txt",
        "staple.txt",
        "merged-cells.xlsx",
        "empty-fill.xlsx",
    ],
)
def test_files_as_people_save_them(name):
    groups = read_groups(INPUTS / f"groups-{name}")
    assert members(groups) == [sorted(TAXI), sorted(WINDOW)]
    assert list(groups) == ["group", "text"] + ["gloss"] * (name == "staple.txt")


def test_an_ambiguous_file_needs_columns():
    path = INPUTS / "groups-ambiguous.csv"
    with pytest.raises(InputError, match="'id', 'before', 'after'.*columns="):
        read_groups(path)
    groups = read_groups(path, columns={"group": "id", "text": ["before", "after"]})
    assert members(groups) == [sorted(TAXI), sorted(WINDOW[1:])]


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("long.csv", "group,text\n07,007\n07,NA\n7,null\n", None),
        ("fenced.csv", "```csv\ngroup,text\nx,007\nx,NA\ny,null\n```\n", None),
        ("long.txt", "group,text\nx,007\nx,NA\ny,null\n", None),
        ("first-row-only.csv", "group,text\nx,007\n,NA\ny,null\n", None),
        ("joined.csv", "group,text\nx,007\nx,NA\ngroup,text\ny,null\n", None),
        ("wide.csv", "Text 1,Text 2\n007,NA\nnull,\n", None),
        ("headless.csv", "007,x\nNA,x\nnull,y\n", {"group": 2, "text": 1}),
        ("a.jsonl", '{"group":1,"text":"007"}\n{"group":1,"text":"NA"}\n{"group":2,"text":"null"}', None),
        ("lists.jsonl", '{"paraphrases": ["007", "NA"]}\n\n{"paraphrases": ["null"]}', None),
        ("lists.json", '[["007", "NA"], ["null"]]', None),
        ("tapaco.txt", "1\t12\tNA\t907;4000\t\n1\t13\t007\n2\t14\tnull\t\ttag\n", None),
        ("jpn.txt", "Go.\t007\tCC-BY 2.0 a\nGo.\tNA\tCC-BY 2.0 b\nHi.\tnull\tCC-BY 2.0 c\n", None),
        ("staple.txt", "prompt_0a|go.\n007|1e-05\n\nNA\n\nprompt_0b|hi.\nnull\n", None),
        ("a.cells", "# note\n= Go.\n{00{7}|NA}\nNA\n= Hi.\nnull{|}\n", None),
    ],
)
def test_formats(read, name, text, columns):
    assert members(read(name, text, columns=columns)) == [["007", "NA"], ["null"]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "group,text\n1,Yes, please\n", "row 2: 3 cells under 2 headings"),
        ("a.csv", "group,text\n1,a\n1,b\n,c\n", "row 4: the group is empty"),
        ("a.csv", "id,text\n1,a\n1,b\n", "no column names the group"),
        ("a.csv", "cluster,seed,text\n1,2,a\n", "could each be the group"),
        ("a.csv", "sentence1,sentence2,label\na,b,0\n", "not every row holds paraphrases"),
        ("a.csv", "group,sentence,text\n1,1,a\n1,2,b\n", "holds numbers"),
        ("a.csv", "group,text\n", "no rows"),
        ("a.csv", "", "is empty"),
        ("a.txt", "id,before,after\n1,a,b\n", "columns="),
        ("a.txt", "one\ntwo\nthree\n", "shows no groups"),
        ("a.txt", "prompt_0a1b,go.\n行け。,0.5\n\nprompt_0a1c,hi.\nやあ。,1\n", "columns=|STAPLE"),
        ("a.txt", "prompt_0a1b|go.\n行け。|0.5|checked\n", "line 2: not STAPLE's form"),
        ("a.txt", "1\t2\ta\nbroken\n", "line 2: expected TaPaCo"),
        ("a.jsonl", '{"text": ["a"]}\n{"text":', "line 2: not JSON"),
        ("a.cells", "= a\n{b|c\n", "line 2: .* never closed"),
        ("a.cells", "= a\nb|c\n", "line 2: . stands outside"),
        ("a.cells", "b\n", "before any seed"),
        ("a.cells", "= a\n= b\nc\n", "line 1: the seed has no patterns"),
        ("a.cells", "= a\n" + "{a|b}" * 60, "MAX_GROUP_SENTENCES"),
        ("a.cells", "= a\n" + "{" * 60, "MAX_CELL_DEPTH"),
        ("a.cells", ("= a\n" + "{a|b}" * 14 + "\n") * 400, "MAX_EXPANDED_SENTENCES"),
        ("a.csv", "group,text\n1,a\n1," + "a" * 2001, "row 3: .*MAX_SENTENCE_CHARACTERS"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_faults_are_named(read, name, text, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(name, text)
    assert name in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("source", "columns", "cause"),
    [
        ("tatoba", None, "no such file.*tatoeba"),
        ("essays", None, "not a corpus of Part 1"),
        (INPUTS / "groups-clean.csv", {"txt": "text"}, "the key 'txt'"),
        (INPUTS / "groups-clean.csv", {"group": "set"}, "cannot find .*'set'"),
    ],
)
def test_bad_arguments(source, columns, cause):
    with pytest.raises(InputError, match=cause):
        read_groups(source, columns=columns)


def test_the_limit_on_groups_holds_after_merging():
    texts = [f"s{n}" for n in range(limits.MAX_GROUP_SENTENCES)]
    assert len(read_groups(pd.DataFrame({"group": "a", "text": texts}))) == 20_000
    with pytest.raises(InputError, match="20,001 sentences.*MAX_GROUP_SENTENCES"):
        read_groups(pd.DataFrame({"group": ["a"] * len(texts) + ["b", "b"], "text": [*texts, "s0", "new"]}))


def test_each_reason_for_skipping_has_one_warning(read):
    with pytest.warns(InputWarning) as caught:
        read("a.csv", "group,text,note\n1,a,x\n1,\n1,ａ\n2,\n")
    assert [str(warning.message).partition("skipped ")[2] for warning in caught] == [
        "1 column not named in columns= (note).",
        "2 rows with no text (3, 5).",
        "1 sentence already read, merging the groups that share one (row 4).",
    ]


def test_a_path_into_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "tapaco.zip", "w") as archive:
        archive.writestr("v1/en.txt", "1\t1\tGo.\n")
        archive.writestr("v1/ja.txt", "1\t2\t行け。\n")
    assert members(read_groups(tmp_path / "tapaco.zip" / "v1" / "ja.txt")) == [["行け。"]]


@given(st.lists(st.tuples(*map(st.sampled_from, ["12345", "abcdefgh", "xyz"])), min_size=1), st.randoms())
def test_merging_equals_brute_force_in_any_order(rows, random):
    merged = []
    for name in {row[0] for row in rows}:
        texts = {text for group, text, _ in rows if group == name}
        merged = [m for m in merged if not m & texts] + [texts.union(*(m for m in merged if m & texts))]
    groups, shuffled = (
        read_groups(pd.DataFrame(order, columns=["group", "text", "gloss"]))
        for order in (rows, random.sample(rows, len(rows)))
    )
    assert members(groups) == sorted(map(sorted, merged))
    assert sorted(groups.to_numpy().tolist()) == sorted(shuffled.to_numpy().tolist())


PATTERNS = st.recursive(
    st.sampled_from(["", "a", "b"]),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3).map(lambda parts: "{" + "|".join(parts) + "}")
        | st.tuples(inner, inner).map("".join)
    ),
    max_leaves=10,
)


@given(PATTERNS)
def test_expansion_equals_rewriting_the_innermost_cell(line):
    def rewrite(text):
        if "}" not in text:
            return {text}
        head, _, tail = text.partition("}")
        head, _, cell = head.rpartition("{")
        return set().union(*(rewrite(head + choice + tail) for choice in cell.split("|")))

    pattern = cells.parse(line, "")
    assert set(cells.expand(pattern)) == rewrite(line)
    assert cells.count(pattern) == len(cells.expand(pattern))


def test_phrasebook():
    groups = read_groups("phrasebook")
    assert len(groups) >= 80_000 and groups["group"].nunique() >= 400
    assert groups["group"].str.fullmatch(r"[a-z-]+-\d\d").all() and (groups["gloss"] != "").all()


@pytest.mark.filterwarnings("error")
def test_tatoeba(public):
    public("tatoeba")
    sizes = read_groups("tatoeba")["group"].value_counts()
    assert ((sizes > 1).sum(), sizes.max(), (sizes - 1).sum()) == (8_317, 25, 10_976)


def test_snow(public):
    public("snow")
    groups = read_groups("snow")
    assert not groups["text"].str.contains("_x0008_|\b").any()  # a backspace, as Excel stores it
    assert (len(groups), groups["group"].nunique(), list(groups)) == (
        135_670,
        75_267,
        ["group", "text", "gloss"],
    )


def test_a_stray_line_among_weighted_translations_is_named(read):
    with pytest.warns(InputWarning, match=r"no weight \(4\)"):
        read("staple.txt", "prompt_0a1b|open it.\n開けて。|0.5\n開けろ。|0.5\nsee above\n")
    assert members(read("staple.txt", "```\nprompt_0a1b|open it.\n開けて。|0.5\n```\n")) == [["開けて。"]]


def test_text_spilt_under_an_empty_heading_is_an_error(read):
    with pytest.raises(InputError, match="row 3: 3 cells under 2 headings"):
        read_groups(INPUTS / "groups-stray-comma.csv")
    assert members(read("index.csv", ",group,text,\n0,x,a,\n1,x,b,\n")) == [["a", "b"]]


def test_blocks_may_begin_like_headings():
    assert members(read_groups(INPUTS / "groups-first-word.txt")) == [
        ["Call me later.", "Give me a call later, please."],
        ["Send me a text, please.", "Text, please."],
    ]


def test_a_warning_shows_three_places_and_holds_all(read):
    with pytest.warns(InputWarning, match=r"5 rows with no text \(3, 4, 5, …\)") as caught:
        read("a.csv", "group,text\n1,a\n" + "1,\n" * 5)
    assert caught[0].message.places == ("3", "4", "5", "6", "7")


def test_encoding_reaches_into_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "group,text\n1,Otevřete\n".encode("cp1250"))
    assert members(read_groups(tmp_path / "a.zip", encoding="cp1250")) == [["Otevřete"]]


@pytest.mark.parametrize(("name", "sizes"), [("staple-pt", (110_099, 790)), ("staple-ko", (130_554, 501))])
def test_staple(public, name, sizes):
    public(name)
    groups = read_groups(name)
    assert (len(groups), groups["group"].nunique()) == sizes
    assert groups["group"].str.fullmatch("prompt_[0-9a-f]{32}").all()
