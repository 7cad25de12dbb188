import errno
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import paraphrase_lab as lab
from paraphrase_lab.files import load_model, save_model, write_text
from paraphrase_lab.notebook.folder import LEDGER, RunFolder
from paraphrase_lab.notebook.results import read_results
from paraphrase_lab.plots.theme import new_figure

FORMATS = Path(__file__).with_name("formats")
TABLE = pd.DataFrame({"a": [1]})


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("This account may not make links")


def recorder(out, name="01", **parameters):
    return lab.Recorder(name, lab.Parameters(out=out, **parameters))


def test_other_files_stay_and_those_with_an_outputs_name_are_backed_up(tmp_path, capsys):
    beside = {"tables/01_groups.csv": b"input", "figures/01_mine.png": b"png", "results/07.json": b"{"}
    in_the_way = {"results.json": b"theirs", "tables/01_pairs.csv": b"edited"}
    put(tmp_path, beside | in_the_way)
    for _ in range(2):
        run = recorder(tmp_path)
        run.save_table(TABLE, "pairs")
        run.finish()
    now = files(tmp_path)
    assert beside.items() <= now.items() and list(read_results(tmp_path)) == ["01"]
    assert {n.removeprefix("backups/1/"): c for n, c in now.items() if "backups" in n} == in_the_way
    assert "backups/1/tables/01_pairs.csv" in capsys.readouterr().out


def test_a_rerun_withdraws_its_own_files_but_none_that_was_edited(tmp_path):
    run, other = recorder(tmp_path), recorder(tmp_path, "02")
    stale, edited, others = (
        run.save_table(TABLE, "a"),
        run.save_table(TABLE, "b"),
        other.save_table(TABLE, "a"),
    )
    edited.write_text("my notes")
    recorder(tmp_path)
    assert not stale.exists() and edited.read_text() == "my notes" and others.exists()
    for number, text in enumerate(["my notes", "more notes"], 1):
        edited.write_text(text)
        recorder(tmp_path).save_table(TABLE, "b")
        assert (tmp_path / f"backups/{number}/tables/01_b.csv").read_text() == text


def test_an_earlier_output_that_is_now_the_input_survives(tmp_path):
    path = recorder(tmp_path, "04").save("tables/04_shortened.txt", "first")
    run = recorder(tmp_path, "04", sentences=path)
    assert path.read_text() == "first"
    run.save("tables/04_shortened.txt", "second")
    assert files(tmp_path)["backups/1/tables/04_shortened.txt"] == b"first"


def test_a_link_is_moved_and_its_target_left(tmp_path):
    (tmp_path / "precious").write_text("mine")
    (tmp_path / "run").mkdir()
    link(tmp_path / "run/results.json", tmp_path / "precious")
    recorder(tmp_path / "run").finish()
    assert (tmp_path / "precious").read_text() == "mine" and read_results(tmp_path / "run")


def test_a_run_folder_of_the_release_keeps_its_other_notebooks_results(tmp_path):
    old = (FORMATS / "results-1.json").read_bytes()
    put(tmp_path, {"results.json": old, "results/02.json": old, "figures/01_dendrogram.png": b"old"})
    recorder(tmp_path).finish()
    assert read_results(tmp_path)["02"]["values"]["pairs"] == 3
    assert files(tmp_path)["backups/1/results.json"] == old
    assert files(tmp_path)["figures/01_dendrogram.png"] == b"old"


def test_a_second_corpus_moves_the_first_ones_output_to_backups(tmp_path):
    for corpus in ("phrasebook", "catalogue:phrasebook", "tatoeba", "tatoeba"):
        run = recorder(tmp_path, groups=corpus)
        run.save("tables/01_a.txt", run.corpus)
        run.finish()
    backups = files(tmp_path / "backups")
    assert set(backups) == {"1/tables/01_a.txt", "1/results/01.json"}
    assert backups["1/tables/01_a.txt"] == b"phrasebook"


def test_of_two_runs_of_one_notebook_only_the_later_writes(tmp_path):
    first, second = recorder(tmp_path, seed=1), recorder(tmp_path, seed=2)
    second.finish()
    for write in (first.finish, lambda: first.save_table(TABLE, "a")):
        with pytest.raises(lab.InputError, match="Another run of notebook 01"):
            write()
    assert read_results(tmp_path)["01"]["parameters"] == {"seed": 2} and not (tmp_path / "tables").exists()


def test_a_file_in_a_folders_place_is_named(tmp_path):
    (tmp_path / "tables").touch()
    with pytest.raises(lab.InputError, match=r"the file .*tables is in the way"):
        recorder(tmp_path).save_table(TABLE, "a")


def test_a_file_is_written_through_its_link(tmp_path):
    (tmp_path / "shared.csv").write_text("old")
    link(tmp_path / "mine.csv", tmp_path / "shared.csv")
    write_text(tmp_path / "mine.csv", "new")
    assert (tmp_path / "mine.csv").is_symlink() and (tmp_path / "shared.csv").read_text() == "new"


def test_a_model_replaces_only_a_model_or_an_empty_file(tmp_path):
    old = (FORMATS / "extractor-1.npz").read_bytes()
    put(tmp_path, {"old": old, "cut": old[:90], "empty": b"", "thesis.csv": b"a,b"})
    shutil.copy(FORMATS / "sheet-1.xlsx", tmp_path)
    for name in ("old", "cut", "empty", "new"):
        save_model(tmp_path / name, "Toy", 1, {"a": 1}, {})
        assert load_model(tmp_path / name, "Toy", 1)[1] == {"a": 1}
    before = files(tmp_path)
    for name in ("thesis.csv", "sheet-1.xlsx"):
        with pytest.raises(lab.InputError, match="not a saved model"):
            save_model(tmp_path / name, "Toy", 1, {}, {})
    assert files(tmp_path) == before


def test_a_table_of_data_has_a_twin_with_the_exact_text(tmp_path):
    table = pd.DataFrame({"text": ['- 窓 "},{" \\', "=1", "'a\u2028b\n"], "score": [0.5, None, 1]})
    path = recorder(tmp_path).save_table(table, "pairs")
    rows = [json.loads(line) for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()]
    assert [row["text"] for row in rows] == table["text"].tolist() and rows[1]["score"] is None
    assert pd.read_csv(path)["text"][1] == "'=1"


@pytest.mark.parametrize("damage", ['{"a.t', "[]", '{"a.txt": 1}'])
def test_a_damaged_ledger_only_costs_backups(damage, tmp_path):
    RunFolder(tmp_path).write("a.txt", "one", "01")
    (tmp_path / LEDGER).write_text(damage)
    RunFolder(tmp_path).write("a.txt", "two", "01")
    assert files(tmp_path) == {"a.txt": b"two", "backups/1/a.txt": b"one"}


def test_a_full_disk_is_one_line_and_the_next_run_works(tmp_path, monkeypatch):
    def half_written(path, data):
        with path.open("wb") as file:
            file.write(data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    run = recorder(tmp_path)
    before = files(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(lab.InputError, match=r"^Cannot write .*No space.*$"):
        patch.setattr(Path, "write_bytes", half_written)
        run.finish()
    assert files(tmp_path) == before
    recorder(tmp_path).finish()
    assert list(read_results(tmp_path)) == ["01"] and not (tmp_path / "backups").exists()


def test_two_runs_can_share_a_folder(tmp_path):
    code = (
        "import sys; from paraphrase_lab.notebook.folder import RunFolder\n"
        "for n in range(int(sys.argv[1]), 40, 2): RunFolder('.').store(f'{n:02}', {'values': n})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, first], cwd=tmp_path) for first in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(read_results(tmp_path)) == 40 and not (tmp_path / "backups").exists()


AWKWARD = ["=1+1", "<script>$a$", "[50%] a_b & #1 \\ {x} ~^", '*κ − ψ ≥ “é” Wałęsa «x» a|b `c` "q" --d']


@pytest.fixture
def exported(tmp_path):
    estimates = [lab.Estimate(0.5, -0.25, 0.75)] * 4
    table = pd.DataFrame({"F1 %": estimates, "n": [1, 2, 3, 4], "note": AWKWARD}, AWKWARD)
    run = recorder(tmp_path, "08", documents="essays", seed=3)
    run.depends_on("documents", TABLE)
    run.table(table, "t", "{:.2f}", judged="model-labelled")
    return tmp_path / "tables"


def test_a_table_is_saved_as_shown_as_numbers_and_with_a_signature(exported):
    shown, numbers = (pd.read_csv(exported / name) for name in ("08_t.csv", "08_t_numbers.csv"))
    assert shown.iloc[0].tolist() == ["'=1+1", "0.50 (-0.25 to 0.75)", 1, "'=1+1"]
    assert numbers.iloc[0].tolist() == ["'=1+1", "F1 %", 0.5, -0.25, 0.75] and len(numbers) == 8
    (signature,) = (exported / "08_t_signature.txt").read_text(encoding="utf-8").splitlines()
    assert all(
        part in signature for part in ("essays", "documents ", '"seed": 3', "lab 0.", "model-labelled")
    )
    latex = (exported / "08_t.tex").read_text(encoding="utf-8")
    assert latex.startswith(f"% {signature}\n") and r"{[50\%] a\_b \& \#1 {\textbackslash}" in latex
    assert r"a{\textbar}b {\textasciigrave}c" in latex and r"q{\ttfamily\char34} -{}-d" in latex
    assert r"\begin{tabular}[t]{@{}r@{}}0.50\\" in latex  # The value is on its label's line.


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_latex_compiles(exported):
    paper = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
    paper += r"\begin{document}\input{08_t}\end{document}"
    subprocess.run(["pdflatex", "-halt-on-error", paper], cwd=exported, check=True, capture_output=True)
    assert list(exported.glob("*.pdf"))


def test_users_text_stays_text_on_the_screen(monkeypatch):
    shown = []
    monkeypatch.setattr("paraphrase_lab.notebook.display.display", lambda data, raw: shown.append(data))
    lab.show(pd.DataFrame({"text": AWKWARD}))
    assert "<script>" not in shown[0]["text/html"] and "$a$" not in shown[0]["text/html"]


def test_dollars_are_drawn_as_typed_and_the_pdf_embeds_japanese(tmp_path):
    title = r"窓 창문: it costs $5_{ or \frac $10"
    figure, _ = new_figure(title)
    figure.text(0, 0, f"{title}, pay $5^ or $6_")
    recorder(tmp_path).figure(figure, "tree")
    drawn = io.StringIO()
    figure.savefig(drawn, format="svg")
    assert title in drawn.getvalue() and "pay $5^ or $6_" in drawn.getvalue()
    pdf = (tmp_path / "figures/01_tree.pdf").read_bytes()
    assert b"IPAexGothic" in pdf and b"NanumGothic" in pdf and b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_long_note_is_a_count_three_examples_and_a_file(tmp_path, capsys):
    rows = pd.DataFrame({"group": "g", "text": ["a", *[""] * 400]})
    run = recorder(tmp_path)
    with run.guarded():
        lab.read_groups(rows)
    assert "400" in (said := capsys.readouterr().out) and "notes/01_1.txt" in said and len(said) < 500
    assert len((tmp_path / "notes/01_1.txt").read_text(encoding="utf-8").splitlines()) == 401
