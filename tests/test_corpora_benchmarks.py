"""Line-aligned files, sources and test groups."""

import shutil

import pandas as pd
import pytest

from paraphrase_lab import InputError, read_groups
from paraphrase_lab.corpora.groups import read_asset_ratings, read_test_groups

pytestmark = pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")

FILES = {
    "x.test.orig": "We must go now.\nIt is very late.\nWe must go now.",
    "x.test.simp.0": "Go now.\r\nIt is late.\r\nWe go.\r\n",
    "x.test.simp.1": "Go now.\nIt is very late.\nGo.\n\n",
}
EXPECTED = [
    [("We must go now.", True), ("Go now.", False), ("Go now.", False)],
    [("It is very late.", True), ("It is late.", False), ("It is very late.", False)],
    [("We must go now.", True), ("We go.", False), ("Go.", False)],
]


def written(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


def members(groups):
    return [list(zip(g["text"], g["source"], strict=True)) for _, g in groups.groupby("group", sort=False)]


def test_test_groups_keep_their_order_and_are_never_merged(tmp_path):
    groups = read_test_groups(written(tmp_path, FILES))
    assert members(groups) == EXPECTED
    assert read_test_groups(groups).equals(groups)


def test_training_groups_are_merged(tmp_path):
    assert members(read_groups(written(tmp_path, FILES))) == [
        [("We must go now.", True), ("Go now.", False), ("We go.", False), ("Go.", False)],
        [("It is very late.", True), ("It is late.", False)],
    ]


def test_a_pattern_picks_one_set_of_a_folder_or_zip(tmp_path):
    folder = written(tmp_path / "x", FILES | {"x.valid.orig": "Stop it.", "x.valid.simp.0": "Stop."})
    shutil.make_archive(folder, "zip", folder)
    with pytest.raises(InputError, match=r"2 files of sources.*x\.test\*"):
        read_groups(folder)
    assert members(read_test_groups(folder / "x.test.*")) == EXPECTED
    assert members(read_test_groups(tmp_path / "x.zip" / "x.test.*")) == EXPECTED
    with pytest.raises(InputError, match="no such file"):
        read_groups(folder / "x.train.*")


def test_files_need_no_source(tmp_path):
    groups = read_groups(written(tmp_path, {"a.txt": "Go on.\nStop it.", "b.txt": "Go.\nStop."}))
    assert groups.groupby("group")["text"].agg(list).tolist() == [["Go on.", "Go."], ["Stop it.", "Stop."]]
    assert "source" not in groups


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.src": "a\nb\nc", "a.ref": "d\ne\n"}, "a.src has 3 lines, but a.ref has 2"),
        ({"a.src": "a\n\nc", "a.ref": "d\ne\nf"}, "row 2: the source is empty"),
        ({"a.csv": "group,text\n1,a", "b.csv": "group,text\n2,b"}, "not line-aligned"),
        ({"a.txt": "a\nb\n\nc\nd", "b.txt": "e\nf\n\ng\nh"}, "not line-aligned"),
    ],
)
def test_files_that_do_not_line_up(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_test_groups(written(tmp_path, files))


@pytest.mark.parametrize(
    "text",
    [
        "source,reference 1,reference 2\nZed is here.,Zed is.,Zed.\nAl is here.,Al is.,\n",
        "group,source,text\n2,Zed is here.,Zed is.\n1,Al is here.,Al is.\n2,Zed is here.,Zed.\n",
        "group,source,text\n2,Zed is here.,Zed is.\n,,Zed.\n1,Al is here.,Al is.\n",
        "group,text,source\n2,Zed is.,\n2,Zed is here.,yes\n2,Zed.,\n1,Al is here.,TRUE\n1,Al is.,0\n",
    ],
)
def test_a_source_column(tmp_path, text):
    assert members(read_test_groups(written(tmp_path, {"a.csv": text}) / "a.csv")) == [
        [("Zed is here.", True), ("Zed is.", False), ("Zed.", False)],
        [("Al is here.", True), ("Al is.", False)],
    ]


@pytest.mark.parametrize("origins", [["wiki"] * 4, ["wiki", "wiki", "news", "news"], ["a b", "c d"] * 2])
def test_a_column_of_origins_is_not_taken_for_sentences(origins):
    table = pd.DataFrame({"group": [1, 1, 2, 2], "text": ["Go on.", "Go.", "Stop it.", "Stop."]})
    with pytest.raises(InputError, match="where the sentences come from"):
        read_groups(table.assign(source=origins))


def test_asset(public):
    folder = public("asset")
    test = read_test_groups("asset")
    assert test.groupby("group").size().value_counts().to_dict() == {11: 359}
    first = (folder / "asset.test.orig").read_text(encoding="utf-8").split("\n")[:20]
    assert test.loc[test["source"], "text"].tolist()[:20] == first
    assert read_groups("asset")["source"].sum() == 2000
    assert read_asset_ratings().groupby("aspect").size().tolist() == [1500] * 3


def test_the_english_phrasebook():
    assert read_groups("phrasebook-en")["group"].nunique() == 210
