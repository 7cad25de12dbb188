import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest

from paraphrase_lab import InputError, Parameters
from paraphrase_lab.cli.main import main
from paraphrase_lab.cli.plan import plan_run, read_parameters, typed
from paraphrase_lab.cli.sweep import _digest, _named_files, read_grid
from paraphrase_lab.notebook.folder import RunFolder
from paraphrase_lab.notebook.results import read_results

SETUP = """import paraphrase_lab as lab
lab.refuse_near_misses(globals())
params = lab.Parameters(seed=seed, size=size, code=code, out=out)
run = lab.Recorder("mine", params)"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def notebook(*sources, parameters="seed = 0\nsize = 1\ncode = 'a'\nout = 'runs/default'"):
    cells = [nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    for source in sources:
        kind = nbformat.v4.new_markdown_cell if source.startswith("##") else nbformat.v4.new_code_cell
        cells.append(kind(source))
    spec = {"name": "python3", "language": "python", "display_name": ""}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec}), "mine.ipynb")
    return "mine.ipynb"


def test_a_notebook_of_ones_own_runs_with_its_own_parameters_and_an_edited_copy_is_kept(capsys):
    mine, out = notebook(SETUP, "run.record(twice=2 * size, code=code); run.finish()"), Path("a{b}/{0}")
    (out / "notebooks").mkdir(parents=True)
    (out / "notebooks" / mine).write_text("edited")
    assert main(["run", mine, "-p", "size", "21", "-p", "code", "010", "--out", str(out), "--check"]) == 3
    assert read_results(out)["mine"]["values"] == {"twice": 42, "code": "010"}
    assert (out / "backups/1/notebooks" / mine).read_text() == "edited"
    said = capsys.readouterr()
    assert str(out / "backups/1/notebooks" / mine) in said.out and "none could be compared" in said.err


@pytest.mark.parametrize(
    ("code", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("%load_extension x", "UsageError"), ("os._exit(1)", "DeadKernel")],
)
def test_a_failure_names_its_cell_and_keeps_the_notebook(code, cause, tmp_path, monkeypatch, capsys):
    decoy = tmp_path / "kernels" / "python3"
    decoy.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "", "language": "python"}
    (decoy / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert main(["run", notebook("import os, sys; print(sys.prefix)", code, "print('late')")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"mine.ipynb failed in cell [3]: {cause}" in line
    kept = nbformat.read("runs/default/notebooks/mine.ipynb", as_version=4)
    assert kept.cells[1].outputs[0].text.strip() == sys.prefix and kept.metadata.kernelspec.name == "python3"


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal")
def test_ctrl_c_stops_the_kernel_and_its_workers():
    busy = """import os, signal, subprocess, sys, time, pathlib
signal.signal(signal.SIGINT, signal.SIG_IGN)
worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(900)"])
pathlib.Path("next").write_text(f"{os.getpid()} {worker.pid}"); os.rename("next", "pids")
time.sleep(900)"""
    command = [sys.executable, "-m", "paraphrase_lab.cli.main", "run", notebook(busy)]
    run = subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while not Path("pids").exists() and run.poll() is None:
        time.sleep(0.1)
    started = [psutil.Process(int(pid)) for pid in Path("pids").read_text().split()]
    os.kill(run.pid, signal.SIGINT)
    assert run.wait(300) == 130
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in started if each.is_running())
    assert main(["run", notebook("pass")]) == 0 and not Path("runs/default/backups").exists()


def test_a_sweep_collects_its_points_survives_a_failure_and_resumes(capsys):
    work = """open("visits", "a").write(".")
run.record(gain=lab.Estimate(seed / size, -1, 9), deep={"seed": seed})
run.finish()"""
    mine = notebook(SETUP, work)
    assert main(["sweep", mine, "-p", "size", "2", "-p", "seed", "1", "--out", "s"]) == 0
    assert main(["sweep", mine, "-p", "size", "2", "-p", "seed", "1,x,3", "--out", "s"]) == 1
    assert Path("visits").read_text() == ".."
    table = pd.read_csv("s/sweep.csv", dtype={"seed": str})
    assert table.query("key == 'gain'")[["seed", "value", "high"]].values.tolist() == [
        ["1", 0.5, 9],
        ["3", 1.5, 9],
    ]
    assert "whole number" in table.query("seed == 'x'")["error"].item()
    spread = pd.read_csv("s/spread.csv").set_index("key").loc["gain"]
    assert (spread["mean"], spread["std"]) == (1, pytest.approx(0.5**0.5))
    assert Path("s/sweep.png").is_file() and not Path("s/backups").exists()
    assert main(["sweep", mine, "-p", "sead", "1,2"]) == 2
    assert "did you mean 'seed'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("1e-3", 0.01, 0.001),
        ("2025-04-01", None, "2025-04-01"),
        ("no", None, "no"),
        ("3", "auto", 3),
        ("None", "a", None),
        ("false", True, False),
        ("[false, true]", [], [False, True]),
    ],
)
def test_a_users_own_parameter_keeps_its_type(text, default, value):
    assert repr(typed("own", text, default)) == repr(value)


def test_so_does_one_from_a_file():
    Path("p.yaml").write_text('sizes: [10, 20]\nlabel: "no"\nflags: [false, true]\nday: 2025-04-01')
    assert list(read_parameters("p.yaml").values()) == [[10, 20], "no", [False, True], "2025-04-01"]


def test_papers_stops_at_going_further_and_refuses_its_parameters(capsys):
    cell = "%matplotlib inline\nseed = 0\nsize = 1  # going further: how many"
    mine = notebook("print(seed)", "## Going further", "1 / 0", parameters=cell)
    assert main(["run", mine, "--papers", "-p", "size", "2"]) == 2
    assert "Going further" in capsys.readouterr().err
    assert main(["run", mine, "--papers", "-p", "seed", "2"]) == 0
    assert nbformat.read("runs/default/notebooks/mine.ipynb", 4).cells[-1].outputs[0].text == "2\n"
    chosen = [path.name[:2] for path in plan_run([], {}, papers=True).notebooks]
    assert chosen == ["01", "02", "03", "04", "05", "06", "07", "08", "09", "12"]


def test_a_variant_of_the_other_paper_stops_the_run_before_it_starts():
    mine = notebook(parameters="groups = 'phrasebook-en'\nvariants = None")
    Path("v.py").write_text("def overall_similarity(similarity, weight): return similarity")
    with pytest.raises(InputError, match=r"other paper.*pair_cluster"):
        plan_run([mine], {"variants": {"v": "v.py"}})


def test_a_rerun_first_withdraws_the_last_copy_and_keeps_that_of_another_corpus():
    code = "import os; assert not os.path.exists('runs/default/notebooks/mine.ipynb'); raise SystemExit(0)"
    mine = notebook(code, "1 / 0", parameters="topic = 'a'")
    assert main(["run", mine]) == main(["run", mine]) == 0
    assert not Path("runs/default/backups").exists()
    assert main(["run", mine, "-p", "topic", "b"]) == 0
    assert Path("runs/default/backups/1/notebooks/mine.ipynb").is_file()


def test_a_second_command_waits_for_the_folder_and_a_full_disk_is_exit_2(capsys):
    mine = notebook("import errno; raise OSError(errno.ENOSPC, 'No space left on device')")
    with ThreadPoolExecutor() as pool:
        with RunFolder("runs/default").reserved():
            second = pool.submit(main, ["run", mine])
            said = ""
            while "Waiting" not in said and not second.done():
                time.sleep(0.05)
                said += capsys.readouterr().out
            assert "Waiting" in said and not Path("runs/default/notebooks").exists()
        assert second.result() == 2


def test_lists_and_repeated_parameters_add_values_to_a_grid():
    mine = notebook(parameters="size = 1\nsizes = [1]")
    Path("g.yaml").write_text("bandwidth: [0.05, 0.2]\nregions: [A, B]\nsize: [1, 2]\nsizes: [1, 2]\ntop: 1")
    grid = read_grid(mine, ["g.yaml"], [("seed", "1,2"), ("seed", "[2, 3]"), ("top", "5")])
    assert grid == {
        "bandwidth": ["0.05", "0.2"],
        "regions": [["A", "B"]],
        "size": [1, 2],
        "sizes": [[1, 2]],
        "top": ["5"],
        "seed": ["1", "2", "3"],
    }


@pytest.mark.parametrize(
    ("given", "edited"),
    [
        ({"groups": "~/b.csv"}, "b.csv"),
        ({"groups": "c.zip/c.csv"}, "c.zip"),
        ({"test_groups": "t.*"}, "t.src"),
        ({"more_text": '["more.txt"]'}, "more.txt"),
        ({"outputs": '{"x": "my out.txt"}'}, "my out.txt"),
        ({"documents": "mine"}, "mine/side/a.txt"),
        ({"variants": '{"x": "variant.py"}'}, "variant.py"),
        ({"variants": '{"x": "package.variant"}'}, "package/variant.py"),
        ({"variants": '{"x": "imports_helper"}'}, "helper.py"),
        ({"systems": '{"x": "scorer:f"}'}, "scorer.py"),
        ({"own": ["a.bin"]}, "a.bin"),
    ],
)
def test_a_point_depends_on_every_file_that_it_names(given, edited, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    Path("imports_helper.py").write_text("import numpy, helper")
    Path(edited).parent.mkdir(parents=True, exist_ok=True)
    digests = []
    for text in ("a = 1", "a = 1", "a = 2"):
        Path(edited).write_text(text)
        digests.append(_digest(list(_named_files(Parameters(**given))), tmp_path))
    assert digests[0] == digests[1] != digests[2]


def test_a_sweep_keeps_a_point_that_is_too_small_and_finds_mistakes_early(capsys):
    work = """open("visits", "a").write(".")
with run.guarded():
    if size < 2:
        raise lab.TooSmall("There is one group.")
run.record(size=size)
run.finish()"""
    mine = notebook(SETUP, work, parameters="seed = 0\nsize = 1\ncode = 'a'\nvalue = 1\nout = 'x'")
    for mistake in (["-p", "seed", "x"], ["-p", "value", "1"]):
        assert main(["sweep", mine, "-p", "size", "2,1", *mistake]) == 2
    assert not Path("visits").exists()
    assert main(["sweep", mine, "-p", "size", "2,1", "--plot", "sise", "--out", "s"]) == 2
    assert "did you mean 'size'" in capsys.readouterr().err and Path("visits").read_text() == "."
    next(Path("s").glob("points/*/results.json")).unlink()
    assert main(["sweep", mine, "-p", "size", "2,1", "--out", "s"]) == 0
    assert Path("visits").read_text() == "..."
    assert pd.read_csv("s/sweep.csv").query("size == 1")["error"].item() == "There is one group."


def test_a_sweep_folder_of_the_last_release_is_taken_over_with_no_backups():
    shutil.unpack_archive(Path(__file__).with_name("formats") / "sweep-1.zip")
    points = set(Path("sweep/points").iterdir())
    assert sorted(read_results(point)["tiny"]["values"]["total"] for point in points) == [0.05, 0.2]
    assert main(["sweep", "tiny.ipynb", "-p", "bandwidth", "0.2", "--out", "sweep"]) == 0
    assert set(Path("sweep/points").iterdir()) == points and not list(Path("sweep").rglob("backups"))
    assert pd.read_csv("sweep/sweep.csv")["value"].tolist() == [0.2]
