import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest

from paraphrase_lab.cli.main import main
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
    cells += map(nbformat.v4.new_code_cell, sources)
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
    [("1 / 0", "ZeroDivisionError"), ("raise SystemExit(0)", "SystemExit"), ("os._exit(1)", "DeadKernel")],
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
