import csv
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook
from openpyxl.comments import Comment
from python_calamine import CalamineWorkbook

from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.judging import by_people, credit, grades
from paraphrase_lab.judging.collect import collect, gather, report
from paraphrase_lab.judging.scales import ADEQUACY, CATEGORY, FRAGMENT
from paraphrase_lab.judging.sheet_writing import write_sheet
from paraphrase_lab.judging.store import keys, load, lock, save
from paraphrase_lab.text.digest import pair_digest

GRADES = {"駅はどこ？": "5", "=1+1": "1", "007": "2", "NA": "3", "café〜😀": "4", "a\x00b\x1f\nc": "2"}
ITEMS = pd.DataFrame({"system": "secret", "text_a": "すみません、駅はどこですか。", "text_b": list(GRADES)})
TRUTH = dict(zip(keys(ITEMS, ADEQUACY), GRADES.values(), strict=True))


def rows_of(path):
    return [[cell or "" for cell in row] for row in load_workbook(path).active.values]


def edit(path, **cells):
    book = load_workbook(path)
    for coordinate, value in cells.items():
        book.active[coordinate] = value
    book.save(path)


def fill(path, judge="first"):
    rows = list(enumerate(rows_of(path)[1:], 2))
    given = {f"C{number}": int(TRUTH[row[-1][:16]]) for number, row in rows}
    edit(path, D2=judge, **given, **{f"E{number}": "Yes" for number, _ in rows})


def values(result):
    return dict(zip(result.judgements["key"], result.judgements["value"], strict=True))


def judgement(key, judge, value):
    return pd.DataFrame({"key": [key], "judge": judge, "value": value})


@pytest.fixture
def sheet(tmp_path):
    return collect(ITEMS, ADEQUACY, tmp_path).sheet


@pytest.mark.parametrize(
    ("scale", "typed", "meant"),
    [
        (ADEQUACY, "４", "4"),
        (ADEQUACY, "4.0", "4"),
        (ADEQUACY, "4.5", None),
        (ADEQUACY, "40", None),
        (CATEGORY, " Related", "related"),
        (CATEGORY, "３", "unrelated"),
        (FRAGMENT, "YES", "yes"),
        (FRAGMENT, "1", None),
    ],
)
def test_typed_answers(scale, typed, meant):
    assert scale.parse(typed) == meant


def test_only_adequacy_keys_depend_on_the_order_of_the_pair():
    both = pd.DataFrame({"text_a": ["a", "b"], "text_b": ["b", "a"]})
    assert list(keys(both, ADEQUACY)) == [pair_digest("a", "b"), pair_digest("b", "a")]
    assert keys(both, CATEGORY).nunique() == 1


def test_the_store_keeps_the_newer_value_and_every_concurrent_write(tmp_path):
    path, key = tmp_path / "store.csv", pair_digest("a", "b")
    assert load(path).empty
    save(path, judgement(key, "NA", 1))
    save(path, judgement(key, "NA ", 2))
    assert path.read_bytes() == f"key,judge,value,kind,natural\n{key},NA,2,,\n".encode()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: save(path, judgement(key, f"判定{n}", 3)), range(12)))
    assert len(load(path)) == 13


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"a,b\n", b"key,judge,value\np0123456789abcde,x"])
def test_a_damaged_store_is_refused_and_kept(tmp_path, content):
    path = tmp_path / "judgements.csv"
    path.write_bytes(content)
    with pytest.raises(InputError, match="judgements.csv"):
        save(path, judgement(pair_digest("a", "b"), "first", 1))
    with pytest.raises(InputError, match="judgements.csv"):
        collect(ITEMS, ADEQUACY, tmp_path)
    assert path.read_bytes() == content


def test_the_sheet_is_blind_and_its_order_depends_only_on_the_seed(tmp_path, sheet):
    doubled = pd.concat([ITEMS[::-1], ITEMS.assign(system="other")])
    assert rows_of(write_sheet(tmp_path / "a.xlsx", doubled, ADEQUACY)) == rows_of(sheet)
    assert rows_of(write_sheet(tmp_path / "b.xlsx", ITEMS, ADEQUACY, seed=1)) != rows_of(sheet)
    assert "secret" not in str(rows_of(sheet))
    assert {cell.data_type for cell in load_workbook(sheet).active["B"]} == {"s"}


def test_a_category_sheet_hides_which_side_a_sentence_came_from(tmp_path):
    swapped = ITEMS.rename(columns={"text_a": "text_b", "text_b": "text_a"})
    first = write_sheet(tmp_path / "a.xlsx", ITEMS, CATEGORY)
    assert rows_of(first) == rows_of(write_sheet(tmp_path / "b.xlsx", swapped, CATEGORY))


def test_a_filled_sheet_is_read_after_sorting_even_the_headings(tmp_path, sheet):
    fill(sheet)
    book = load_workbook(sheet)
    book.active.move_range("A1:H3", rows=7)
    book.save(sheet)
    result = collect(ITEMS, ADEQUACY, tmp_path)
    assert (values(result), result.problems, result.sheet, len(result.pending)) == (TRUTH, [], None, 0)


@pytest.mark.parametrize(("encoding", "accent"), [("cp932", "é"), ("cp932", "e"), ("utf-8-sig", "e\u0301")])
def test_a_sheet_saved_as_csv_can_be_shipped(tmp_path, sheet, encoding, accent):
    fill(sheet, judge="判定者")
    copy = tmp_path / "copy.csv"
    with copy.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows([str(c).replace("é", accent) for c in row] for row in rows_of(sheet))
    result = collect(ITEMS, ADEQUACY, tmp_path / "unused", shipped=[copy])
    assert (values(result), result.problems, set(result.judgements["judge"])) == (TRUTH, [], {"判定者"})
    assert not (tmp_path / "unused").exists()


def test_faults_are_reported_by_row_and_only_the_rest_is_asked_again(tmp_path, sheet):
    fill(sheet)
    edit(sheet, C2=7, C3=None, A4="別の文です。")
    rows, book = rows_of(sheet), load_workbook(sheet)
    for row in (rows[4], [*rows[5][:2], rows[5][2] % 5 + 1, *rows[5][3:]]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).data_type = "s"
    book.save(sheet)
    before = sheet.read_bytes()
    result = collect(ITEMS, ADEQUACY, tmp_path)
    expected = {2: "'7'", 3: "no answer", 4: "edited", 8: "duplicate of row 5", 9: "conflicting"}
    for problem, (number, words) in zip(result.problems, expected.items(), strict=True):
        assert problem.startswith(f"{sheet.name}, row {number}:") and words in problem
    assert set(values(result)) == {rows[4][-1][:16], rows[6][-1][:16]}
    assert {row[-1] for row in rows_of(result.sheet)[1:]} == {rows[n][-1] for n in (1, 2, 3, 5)}
    assert sheet.read_bytes() == before


def test_answers_without_a_judge_are_not_counted(sheet):
    edit(sheet, C2=3)
    judgements, problems = gather(ITEMS, ADEQUACY, sheet.parent)
    assert judgements.empty and "row 2: no judge" in problems[0]


def test_an_untouched_sheet_is_reused(tmp_path, sheet):
    for size in (6, 3, 4):
        result = collect(ITEMS[:size], ADEQUACY, tmp_path)
        assert (len(rows_of(result.sheet)), result.problems) == (size + 1, [])
    assert list(tmp_path.glob("*.xlsx")) == [sheet]


@pytest.mark.parametrize("entry", ["C2", "D2", "E3", "F2", "G3", "K40", "A2", "comment", "open"])
def test_a_sheet_with_any_entry_is_never_replaced(tmp_path, sheet, entry):
    if entry == "comment":
        book = load_workbook(sheet)
        book.active["A2"].comment = Comment("unsure", "first")
        book.save(sheet)
    elif entry == "open":
        sheet.with_name(f"~${sheet.name}").touch()
    else:
        edit(sheet, **{entry: "unsure"})
    before = sheet.read_bytes()
    assert collect(ITEMS[:2], ADEQUACY, tmp_path).sheet != sheet
    with pytest.raises(InputError, match="would be lost"):
        write_sheet(sheet, ITEMS, ADEQUACY)
    assert sheet.read_bytes() == before


@pytest.mark.parametrize("content", [b"PK\x03\x04 cut short", b""])
def test_a_stray_file_is_reported_and_hides_nothing(tmp_path, sheet, content):
    fill(sheet)
    (tmp_path / "broken.xlsx").write_bytes(content)
    result = collect(ITEMS, ADEQUACY, tmp_path)
    assert values(result) == TRUTH and len(result.problems) == 1 and "broken.xlsx" in result.problems[0]


def test_a_second_judge_is_asked_everything(tmp_path, sheet):
    fill(sheet)
    second = collect(ITEMS, ADEQUACY, tmp_path, judge="second")
    assert len(second.pending) == 6 and {row[2] for row in rows_of(second.sheet)[1:]} == {""}
    fill(second.sheet, judge="second")
    result = collect(ITEMS[:2], ADEQUACY, tmp_path, judge="second")
    assert result.sheet is None and len(result.judgements) == 4


def test_the_store_outranks_a_sheet_and_says_so(tmp_path, sheet):
    fill(sheet)
    key = next(iter(TRUTH))
    save(tmp_path / "judgements.csv", judgement(key, "first", 1))
    result = collect(ITEMS, ADEQUACY, tmp_path)
    assert values(result) == TRUTH | {key: "1"}
    assert f"1 replaces their 5 Yes in {sheet.name}" in result.problems[0]


def test_a_blank_is_no_problem_once_answered_on_the_next_sheet(tmp_path, sheet):
    fill(sheet)
    edit(sheet, C3=None)
    fill(collect(ITEMS, ADEQUACY, tmp_path).sheet)
    result = collect(ITEMS, ADEQUACY, tmp_path)
    assert (values(result), result.problems) == (TRUTH, [])


def test_a_larger_unfilled_sheet_is_kept_until_part_of_it_is_judged(tmp_path):
    sheet = collect(ITEMS, ADEQUACY, tmp_path).sheet
    assert collect(ITEMS[:3], ADEQUACY, tmp_path, shared=True).sheet == sheet and len(rows_of(sheet)) == 7
    save(tmp_path / "judgements.csv", judgement(keys(ITEMS, ADEQUACY)[0], "first", "5").assign(natural="no"))
    assert collect(ITEMS, ADEQUACY, tmp_path, shared=True).sheet == sheet and len(rows_of(sheet)) == 6


def test_a_capital_letter_makes_no_second_judge(tmp_path):
    fill(collect(ITEMS[:3], ADEQUACY, tmp_path).sheet, "First")
    rest = collect(ITEMS, ADEQUACY, tmp_path, judge="first")
    fill(rest.sheet, "FIRST")
    assert len(rest.pending) == 3
    assert collect(ITEMS, ADEQUACY, tmp_path).judgements["judge"].tolist() == ["First"] * 6


def test_a_partly_filled_sheets_blanks_make_one_note(tmp_path):
    edit(collect(ITEMS, ADEQUACY, tmp_path).sheet, C2=5, E2="no", D2="first", C3=7)
    with pytest.warns(InputWarning) as notes:
        report(collect(ITEMS, ADEQUACY, tmp_path).problems)
    assert [str(note.message).partition(":")[0] for note in notes] == [
        "adequacy-001.xlsx, row 3",
        "adequacy-001.xlsx, 4 rows such as 4, 5, 6. Row 4",
    ]


FORMATS = Path(__file__).with_name("formats")
EXAMPLES = pd.DataFrame(
    {
        "text_a": ["水をもらえませんか。", "窓を開けていただけますか。", "Could you call a taxi?"],
        "text_b": ["水を。", "窓を開けてください。", "Call a taxi."],
    }
)


def cells(judgements):
    return [",".join(row) for row in judgements.drop(columns="key").to_numpy()]


def test_the_released_store_opens_whole_and_keeps_its_rule_when_merged_into(tmp_path):
    path = Path(shutil.copy(FORMATS / "store-1.csv", tmp_path))
    old = [
        "judge A,3,person,",
        "judge A,5,person,",
        "model pass 1,4,model,",
        "settled,5,person,",
        "model pass 1,5,model,",
    ]
    assert cells(load(path)) == old
    assert grades(EXAMPLES, load(path))["adequacy"].tolist() == [3, 5, 5]
    save(path, judgement(keys(EXAMPLES, ADEQUACY)[2], "newcomer", 1))
    assert cells(load(path)) == [*old, "newcomer,1,,"]


def test_the_released_sheet_opens_whole_and_its_items_are_asked_again(tmp_path):
    shutil.copy(FORMATS / "sheet-1.xlsx", tmp_path / "adequacy-001.xlsx")
    found = collect(EXAMPLES, ADEQUACY, tmp_path)
    assert cells(found.judgements) == ["judge B,2,person,", "judge B,5,person,", "judge B,4,person,"]
    assert (found.problems, len(found.pending), found.sheet.name) == ([], 3, "adequacy-002.xlsx")


def test_the_examples_of_format_2_open_whole(tmp_path):
    expected = ["=1+1,2,person,no", "=1+1,5,person,yes", "=1+1,4,person,yes"]
    assert cells(gather(EXAMPLES, ADEQUACY, tmp_path, shipped=[FORMATS / "sheet-2.xlsx"])[0]) == expected
    assert cells(load(FORMATS / "store-2.csv")) == [*expected, "judge C,3,,"]


def test_an_unfilled_released_sheet_is_not_offered_again(tmp_path):
    edit(shutil.copy(FORMATS / "sheet-1.xlsx", tmp_path / "adequacy-001.xlsx"), C2=None, C3=None, C4=None)
    assert "native speaker" in rows_of(collect(EXAMPLES, ADEQUACY, tmp_path, judge="judge B").sheet)[0][4]


def test_naturalness_from_a_sheet_completes_a_stored_grade(tmp_path):
    save(
        tmp_path / "judgements.csv",
        pd.DataFrame({"key": list(TRUTH), "judge": "Ann", "value": list(TRUTH.values())}),
    )
    fill(collect(ITEMS, ADEQUACY, tmp_path).sheet, "ann")
    found = collect(ITEMS, ADEQUACY, tmp_path)
    assert (found.sheet, found.problems, list(found.judgements["natural"])) == (None, [], ["yes"] * 6)


def test_a_grade_counts_without_naturalness_and_is_asked_again(tmp_path, sheet):
    fill(sheet)
    edit(sheet, E2=None, E3="maybe", D4="FIRST")
    found = collect(ITEMS, ADEQUACY, tmp_path)
    assert (values(found), len(found.pending)) == (TRUTH, 2)
    assert "naturalness" in found.problems[0] and "'maybe'" in found.problems[1]


@pytest.mark.parametrize(
    ("typed", "credited", "problems"),
    [
        (" Person", "judged by first", 0),
        ("model", "model-labelled", 0),
        (None, "judged by first (undeclared)", 0),
        ("robot", "judged by first (undeclared)", 1),
    ],
)
def test_only_a_declared_person_is_one(tmp_path, sheet, typed, credited, problems):
    fill(sheet)
    edit(sheet, F2=typed)
    found = collect(ITEMS, ADEQUACY, tmp_path)
    assert (credit(found.judgements), len(found.problems)) == (credited, problems)
    assert by_people(found.judgements) == (typed == " Person")


@pytest.mark.parametrize("name", ["=1+1", "@ann", "-x", "'=1", "'t"])
def test_a_name_is_never_a_formula(tmp_path, name):
    path = collect(ITEMS, ADEQUACY, tmp_path, judge=name).sheet
    column = load_workbook(path).active["D"]
    assert column[1].data_type == "s" and {cell.number_format for cell in column} == {"@"}
    edit(path, C2=3)
    for _ in range(2):
        save(tmp_path / "store.csv", gather(ITEMS, ADEQUACY, tmp_path)[0])
    assert f",'{name},3" in (tmp_path / "store.csv").read_text(encoding="utf-8")
    assert list(load(tmp_path / "store.csv")["judge"]) == [name]


def test_a_returned_sheet_counts_wherever_it_lies(tmp_path, sheet):
    fill(sheet, "Ann")
    (tmp_path / "returned").mkdir()
    shutil.copy(sheet, tmp_path / "returned" / "ann.xlsx")
    fill(sheet, "Bo")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(sheet, "week 1/bo.xlsx")
    fill(sheet, "Cy")
    book = load_workbook(sheet)
    book.copy_worksheet(book.active)["D2"] = "Di"
    book.create_sheet("pasted")["A1"] = 4
    book.save(sheet)
    found = collect(ITEMS, ADEQUACY, tmp_path)
    assert found.judgements["judge"].value_counts().to_dict() == dict.fromkeys(["Ann", "Bo", "Cy", "Di"], 6)
    assert len(found.problems) == 1 and "tab 'pasted'" in found.problems[0]


def test_what_differs_between_a_judges_two_sheets_counts_once_one_goes(tmp_path, sheet):
    fill(sheet)
    corrected = shutil.copy(sheet, tmp_path / "adequacy-001 (corrected).xlsx")
    key, grade = rows_of(sheet)[1][-1][:16], rows_of(sheet)[1][2] % 5 + 1
    edit(corrected, C2=grade)
    found = collect(ITEMS, ADEQUACY, tmp_path)
    assert set(TRUTH) - set(values(found)) == {key}
    assert len(found.problems) == 1 and "(corrected).xlsx, row 2" in found.problems[0]
    sheet.unlink()
    assert values(collect(ITEMS, ADEQUACY, tmp_path)) == TRUTH | {key: str(grade)}


def test_text_that_looks_like_a_workbooks_escape_is_kept(tmp_path):
    items = pd.DataFrame({"text_a": ["Fill in Due_x0020_Date."], "text_b": "Enter the date."})
    path = collect(items, CATEGORY, tmp_path).sheet
    assert "Fill in Due_x0020_Date." in CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[1]
    edit(path, C2=2, D2="Ann")
    assert collect(items, CATEGORY, tmp_path).judgements["value"].tolist() == ["related"]


def test_a_stray_cell_in_the_last_corner_stops_nothing(tmp_path, sheet):
    book = load_workbook(sheet)
    book.create_sheet("stray")["XFD1048576"] = "x"
    book.save(sheet)
    before = sheet.read_bytes()
    assert collect(ITEMS[:2], ADEQUACY, tmp_path).sheet != sheet and sheet.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither modes nor links for everyone")
def test_a_shared_store_stays_linked_and_anyone_may_lock_it(tmp_path):
    shared, link = tmp_path / "shared.csv", tmp_path / "link.csv"
    link.symlink_to(shared)
    save(link, judgement(pair_digest("a", "b"), "Ann", 1))
    assert link.is_symlink() and len(load(shared)) == 1
    with lock(shared) as held:
        assert Path(held.lock_file).stat().st_mode & 0o777 == 0o666
