import pandas as pd

from paraphrase_lab.judging import ADEQUACY, CATEGORY, load
from paraphrase_lab.plots.judging_widget import judging_box

ITEMS = pd.DataFrame({"text_a": "<b>bold</b>", "text_b": ["one", "two", "three"]})


def click(box, *names):
    for name in names:
        (box.buttons.get(name) or getattr(box, name)).click()


def stored(folder):
    return sorted(",".join(row) for row in load(folder / "judgements.csv").drop(columns="key").to_numpy())


def test_each_click_is_saved_and_a_judge_resumes_under_any_spelling(tmp_path):
    folder = tmp_path / "new"
    box = judging_box(ITEMS, ADEQUACY, folder, judge="Ann")
    assert "&lt;b&gt;bold" in box.page.value and not folder.exists()
    click(box, "2", "next")
    assert "0 of 3" in box.page.value and stored(folder) == ["Ann,2,,"]
    click(box, "no", "next")
    assert judging_box(ITEMS, ADEQUACY, folder, judge="ann").page.value == box.page.value
    click(box, "yes", "1", "next", "yes", "3", "next", "5")
    assert stored(folder) == ["Ann,1,,yes", "Ann,2,,no", "Ann,3,,yes"] and "again" in box.page.value


def test_a_double_click_answers_one_item(tmp_path):
    box = judging_box(ITEMS, CATEGORY, tmp_path, judge="Ann")
    click(box, "unrelated", "unrelated", "next", "next")
    assert stored(tmp_path) == ["Ann,unrelated,,"] and box.position == 1


def test_after_back_both_answers_can_change(tmp_path):
    box = judging_box(ITEMS, ADEQUACY, tmp_path, judge="Ann")
    click(box, "5", "yes", "next", "back", "1", "no")
    assert stored(tmp_path) == ["Ann,1,,no"]


def test_a_new_name_locks_the_box_until_start(tmp_path):
    box = judging_box(ITEMS, CATEGORY, tmp_path, judge="Ann")
    box.name.value = "Bob"
    click(box, "related")
    assert stored(tmp_path) == [] and box.buttons["related"].disabled
    click(box, "begin", "related")
    assert stored(tmp_path) == ["Bob,related,,"]


def test_a_judge_may_declare_late_and_inherits_nobodys_kind(tmp_path):
    box = judging_box(ITEMS, CATEGORY, tmp_path, judge="Ann")
    click(box, "related")
    box.kind.value = "person"
    box.name.value = "Robot"
    box.kind.value = "model"
    click(box, "begin", "unrelated")
    box.name.value = "Ann"
    click(box, "begin")
    assert stored(tmp_path) == ["Ann,related,person,", "Robot,unrelated,model,"]
    assert box.kind.value == "person"


def test_it_says_why_nothing_happened(tmp_path):
    box = judging_box(ITEMS, CATEGORY, tmp_path)
    click(box, "begin")
    assert "type your name" in box.error.value
    box.name.value = "Ann"
    click(box, "begin")
    (tmp_path / "judgements.csv").write_bytes(b"damaged")
    click(box, "related")
    assert "Not saved" in box.error.value and "0 of 3" in box.page.value
