import json
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from paraphrase_lab.runs.claims import FAILS, FINCH, HOLDS, UNTESTABLE, WANG, Claim
from paraphrase_lab.runs.run import Run

from paraphrase_lab import InputError, make_pairs
from paraphrase_lab.files import PACKAGE, atomic, resource, write_text
from paraphrase_lab.runs import results
from paraphrase_lab.runs.cli import main
from paraphrase_lab.runs.display import show
from paraphrase_lab.runs.memo import remember
from paraphrase_lab.runs.parameters import DEFAULTS, check_parameters
from paraphrase_lab.runs.report import gather_sources
from paraphrase_lab.runs.runner import NotebookFailed, _own_kernel, execute

ROOT = Path(__file__).resolve().parents[1]
TOY = pd.DataFrame({"group": "g", "text": ["a b", "a"]})


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()


def test_lists_and_mappings_arrive_as_text():
    given = {"groups_columns": '{"text": ["a", "b"]}', "regions": "[ENS, SIN]", "seed": "3", "judge": "None"}
    parsed = {"groups_columns": {"text": ["a", "b"]}, "regions": ["ENS", "SIN"], "seed": 3, "judge": None}
    assert check_parameters(given) == parsed


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("bandwith", "0.2", "did you mean 'bandwidth'"),
        ("bandwidth", "0", "above 0"),
        ("bandwidth", "inf", "above 0"),
        ("bandwidth", "True", "above 0"),
        ("bandwidth", "[1, 2]", "above 0"),
        ("seed", "1.5", "whole number"),
        ("compression", "20", "such as 0.2"),
        ("groups", "tatoba", "tatoeba"),
        ("groups", "aesop", "phrasebook"),
        ("groups_columns", "{text", "brackets"),
        ("groups_columns", "[1, 2]", "mapping"),
        ("schedule", "5^1", "1, H, 3 and 4"),
        ("language", "jp", "'ja'"),
        ("language", "en", "are Japanese"),
        ("runs", ".", "results.json"),
        ("groups", str(ROOT / "tests/inputs/groups-ambiguous.csv"), "columns"),
    ],
)
def test_a_bad_parameter_stops_in_one_line_before_any_notebook(name, value, cause, tmp_path, capsys):
    assert main(["run", "-p", name, value, "--out", str(tmp_path / "run")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line and cause in line and not (tmp_path / "run").exists()


def test_a_missing_corpus_and_a_bad_file_stop_the_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PARAPHRASE_LAB_DATA", str(tmp_path))
    (tmp_path / "p.yaml").write_text("groups: tatoeba")
    (tmp_path / "list.yaml").write_text("- 1")
    for arguments, cause in [
        (["01", "-f", str(tmp_path / "p.yaml")], "is missing; save"),
        (["-f", str(tmp_path / "list.yaml")], "no mapping"),
        (["99"], "no notebook '99'"),
    ]:
        assert main(["run", *arguments]) == 2
        assert cause in capsys.readouterr().err
    assert main(["data"]) == 0
    assert "CC BY 2.0 FR" in capsys.readouterr().out


def test_bare_papermills_mistyped_parameter_is_caught():
    namespace = {
        "out": "x",
        "bandwith": 0.2,
        "In": ["", "out = 'x'", "# Parameters\nbandwith = 0.2\n", "Run()"],
    }
    with pytest.raises(InputError, match="bandwidth"):
        Run("00", namespace)


@pytest.mark.parametrize(
    ("code", "cause"), [("1 / 0", "ZeroDivisionError"), ("raise SystemExit(0)", "SystemExit")]
)
def test_a_failure_names_its_cell_and_keeps_the_notebook(code, cause, tmp_path, monkeypatch):
    decoy = tmp_path / "kernels" / "python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text(
        '{"argv": ["no-such-python"], "display_name": "", "language": "python"}'
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    cells = map(nbformat.v4.new_code_cell, ["import sys; print(sys.prefix)", code, "print('late')"])
    spec = {"name": "python3", "language": "python", "display_name": ""}
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(cells), metadata={"kernelspec": spec}), tmp_path / "in.ipynb"
    )
    with _own_kernel(), pytest.raises(NotebookFailed, match=rf"in.ipynb failed in cell \[2\]: {cause}"):
        execute(tmp_path / "in.ipynb", tmp_path / "out.ipynb", {})
    kept = nbformat.read(tmp_path / "out.ipynb", as_version=4)
    assert next(cell for cell in kept.cells if cell.cell_type == "code").outputs[0].text.strip() == sys.prefix
    assert kept.metadata.kernelspec.name == "python3"


def test_a_stage_is_remembered_by_content_and_survives_a_truncated_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPHRASE_LAB_MEMO", str(tmp_path))
    first = remember(make_pairs, TOY, language="en")
    (path,) = tmp_path.iterdir()
    whole, written = path.read_bytes(), path.stat().st_mtime_ns
    assert (
        remember(make_pairs, TOY.copy(), language="en").equals(first) and path.stat().st_mtime_ns == written
    )
    path.write_bytes(whole[:-9])
    assert remember(make_pairs, TOY, language="en").equals(first) and len(path.read_bytes()) == len(whole)
    assert remember(make_pairs, TOY.assign(text=["a c", "a"]), language="en")["long"].tolist() == ["a c"]


def test_a_remembered_stage_repeats_its_warnings():
    from paraphrase_lab import read_groups

    for _ in range(2):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            remember(read_groups, pd.concat([TOY, TOY], ignore_index=True))
        assert "skipped 2" in str(caught[0].message)


def test_an_edit_to_another_file_of_the_library_changes_a_remembered_result(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "paraphrase_lab", ignore=shutil.ignore_patterns("__pycache__"))
    code = (
        "from paraphrase_lab.runs.memo import remember; from paraphrase_lab.text.glosses import glossed;"
        "print(ascii(remember(glossed, '\\u732b')))"
    )
    before = python(code, cwd=tmp_path)
    with (tmp_path / "paraphrase_lab/text/words.py").open("a", encoding="utf-8") as file:
        file.write("\nanalyse = lambda text: []\n")
    assert "noun" in before and "noun" not in python(code, cwd=tmp_path)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "file") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_rerun_withdraws_the_earlier_figures_and_model(tmp_path):
    for name in ("figures/09_yield.png", "models/extractor.npz", "models/ibm4.npz"):
        write_text(tmp_path / name, "old")
    Run("09", DEFAULTS | {"out": str(tmp_path)})
    assert [path.name for path in tmp_path.glob("[fm]*/*")] == ["ibm4.npz"]


def test_two_runs_can_share_a_folder(tmp_path):
    code = (
        "import sys, pathlib; from paraphrase_lab.runs.results import store_entry\n"
        "for n in range(int(sys.argv[1]), 40, 2): store_entry(pathlib.Path('.'), f'{n:02}', {'values': n})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, first], cwd=tmp_path) for first in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(results.read_results(tmp_path)) == 40


def test_a_checkout_reads_its_own_files_from_any_folder(tmp_path):
    code = "from paraphrase_lab.files import resource; print(resource('data'))"
    assert {python(code, cwd=folder) for folder in (ROOT, ROOT / "notebooks", tmp_path)} == {
        str(ROOT / "data")
    }


def test_importing_the_package_loads_nothing_heavy():
    assert (
        python("import sys, paraphrase_lab; print({'numba', 'pandas', 'sklearn'} & set(sys.modules))")
        == "set()"
    )


def test_users_text_stays_text(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(
        "paraphrase_lab.runs.display.display", lambda data, raw: shown.append(data["text/html"])
    )
    table = pd.DataFrame({"text": ["=1+1", "<script>$a$"], "score": [-1.5, 2.0]})
    show(table)
    assert "<script>" not in shown[0] and "$a$" not in shown[0]
    with warnings.catch_warnings():
        saved = pd.read_csv(Run("00", {"out": str(tmp_path)}).save_table(table, "t"))
    assert saved.to_dict("list") == {"text": ["'=1+1", "<script>$a$"], "score": [-1.5, 2.0]}


def test_results_of_format_1_open_and_others_are_named(tmp_path):
    entries = results.read_results(ROOT / "tests/formats/results-1.json")
    assert entries["02"]["values"]["pairs"] == 3
    for content, cause in [
        ('{"format": 2, "notebooks": {}}', "upgrade"),
        ('{"format": 1, "note', "not a results"),
    ]:
        (tmp_path / "results.json").write_text(content)
        with pytest.raises(InputError, match=cause):
            results.read_results(tmp_path)


def test_a_run_is_compared_with_the_record(tmp_path):
    entries = results.records()["phrasebook"]
    results.write_results(tmp_path / "results.json", entries)
    assert "agree with the record" in results.compare_with_records(tmp_path)[0]
    assert "phrasebook, this run" not in gather_sources([], tmp_path)
    entries["02"]["values"]["pairs"] *= 2
    entries["01"]["parameters"]["seed"] = 1
    results.write_results(tmp_path / "results.json", entries)
    summary, detail, note = results.compare_with_records(tmp_path)
    assert "1 of" in summary and "02/pairs" in detail and "01 had other parameters" in note
    assert "phrasebook, this run" in gather_sources([], tmp_path)


@pytest.mark.parametrize(
    ("gain", "matches", "model_written", "verdict"),
    [
        ({"value": 0.1, "low": 0.01}, 10, False, HOLDS),
        ({"value": 0.1, "low": 0.0}, 10, False, FAILS),
        ({"value": 0.1, "low": 0.01}, 9, False, UNTESTABLE),
        ({"value": 0.1, "low": 0.01}, 10, True, UNTESTABLE),
        (None, 10, False, UNTESTABLE),
    ],
)
def test_verdicts(gain, matches, model_written, verdict):
    entries = {"08": {"corpus": {"model_written": model_written}, "values": {"gain": gain, "n": matches}}}
    assert Claim("", "", "08", "gain", "{}", matches="n").verdict(entries)[0] == verdict


def test_a_significant_loss_is_no_win():
    entries = {"05": {"corpus": {"model_written": False}, "values": {"t": {"value": -1, "p": 0.001}}}}
    assert Claim("", "", "05", "t", "{}", "p", "<", 0.01).verdict(entries)[0] == FAILS


@pytest.mark.parametrize("claim", FINCH + WANG, ids=lambda claim: claim.path)
def test_every_claim_is_measured_on_some_corpus(claim):
    assert any(claim.estimate(entries).get(claim.field) is not None for entries in results.records().values())


def test_the_records_are_whole_and_quote_no_public_text():
    records = results.records()
    assert len(records) == 6
    for name, entries in records.items():
        assert not any(entry["skipped"] for entry in entries.values())
        figures = {figure for entry in entries.values() for figure in entry["figures"]}
        assert {path.name for path in resource("figures", name).iterdir()} == {*figures, "results.json"}
        assert not any("\u3040" <= letter <= "\u9fff" for letter in json.dumps(entries, ensure_ascii=False))
    for name in ("phrasebook", "tatoeba"):
        assert all(row["graded"] == 100 for row in records[name]["10"]["values"]["adequacy"].values())
