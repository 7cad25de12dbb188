import json
import os
import shutil
import subprocess
import sys
import time
import unicodedata
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import paraphrase_lab as lab
from paraphrase_lab import InputError, make_pairs, remember
from paraphrase_lab.cli.main import main
from paraphrase_lab.cli.plan import read_parameters
from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.files import atomic, resource, write_text
from paraphrase_lab.notebook import inputs, memo, results
from paraphrase_lab.notebook.report import gather_sources

ROOT = Path(__file__).resolve().parents[1]
TOY = pd.DataFrame({"group": "g", "text": ["a b", "a"]})


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()


def test_lists_and_mappings_arrive_as_text():
    given = {"groups_columns": '{"text": ["a", "b"]}', "regions": "[ENS, SIN]", "seed": "3", "judge": "None"}
    parsed = {"groups_columns": {"text": ["a", "b"]}, "regions": ["ENS", "SIN"], "seed": 3, "judge": None}
    assert lab.Parameters(**given).given() == parsed


@pytest.mark.parametrize("name", ["compression", "sentences", "runs", "topic", "encoding"])
@pytest.mark.parametrize("word", ["none", "None", "", None])
def test_none_is_nothing(name, word):
    assert getattr(lab.Parameters(**{name: word}), name) is None


def test_a_folder_named_like_a_corpus_is_the_users(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/inputs/essays", tmp_path / "essays")
    monkeypatch.chdir(tmp_path)
    for typed in ("essays/", "./essays"):
        run = lab.Recorder("09", lab.Parameters(**lab.Parameters(documents=typed).given()))
        assert (run.corpus, run.named, len(run.documents())) == ("your-essays", False, 11)
    assert lab.Recorder("09", lab.Parameters(documents="catalogue:essays")).corpus == "essays"
    with pytest.raises(InputError, match=r"\./essays.*catalogue:essays"):
        lab.Parameters(documents="essays")


def test_the_test_groups_are_the_users_or_the_corpuss_own_or_none(tmp_path, public):
    def read(**given):
        return lab.Recorder("05", lab.Parameters(out=tmp_path, **given)).test_groups()

    (tmp_path / "t.src").write_text("窓を開けてください。\n水をください。\n", encoding="utf-8")
    (tmp_path / "t.ref").write_text("窓を開けて。\n水を。\n", encoding="utf-8")
    assert read(groups="phrasebook") is None
    assert read(test_groups=tmp_path / "t.*").query("source")["text"].tolist()[1] == "水をください。"
    with pytest.raises(InputError, match=r"test_groups.*language 'en'"):
        read(groups="phrasebook-en", test_groups=tmp_path / "t.*")
    public("asset")
    assert read(groups="asset")["source"].sum() == 359


def test_outputs_are_refused_unless_they_are_line_for_line(small_groups, tmp_path):
    test = small_groups.groupby("group").head(2).rename(columns={"text": "source"})
    good = [source[len(source) // 4 :] for source in test["source"]]
    shortest = small_groups.groupby("group")["text"].agg(lambda texts: min(texts, key=len))

    def read(lines):
        (tmp_path / "out.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return inputs.read_outputs(lab.Parameters(outputs={"a": str(tmp_path / "out.txt")}), test)[
            "a (yours)"
        ]

    for lines in (good, ["", *good[1:]], shortest[test["group"]].tolist(), ["はい"] * len(good)):
        assert read(lines) == lines
    assert read([unicodedata.normalize("NFD", line) for line in good]) == good
    for lines, cause in [
        (sorted(good, key=len), "another order"),
        (good[1:] + good[:1], "another order"),
        ([""] * len(good), "blank"),
        ([f"{line}\t{line}" for line in good], "tabs"),
        (good[1:], "lines for"),
    ]:
        with pytest.raises(InputError, match=f"out.txt.*{cause}"):
            read(lines)


def test_yaml_values_reach_text_parameters_as_typed(tmp_path):
    lines = "judge: 010", "topic: 0123", "language: no", "seed: 010", "runs: ~", "groups_columns: {text: 2}"
    (tmp_path / "p.yaml").write_text("\n".join(lines))
    given = lab.Parameters(**read_parameters(tmp_path / "p.yaml")).given()
    assert [given[line.split(":")[0]] for line in lines] == ["010", "0123", "no", 10, None, {"text": 2}]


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
        ("groups", "tatoba", "Did you mean 'tatoeba'"),
        ("groups", "aesop", "phrasebook"),
        ("groups_columns", "{text", "brackets"),
        ("groups_columns", "[1, 2]", "mapping"),
        ("schedule", "5^1", "1, H, 3 and 4"),
        ("language", "jp", "'ja'"),
        ("language", "en", "are Japanese"),
        ("documents_language", "jp", "'ja'"),
        ("documents_language", "ja", "hardly any Japanese"),
        ("judgements", "~nobody-at-all/x", "home"),
        ("outputs", r'{"mine": "data\new.txt"}', "backslash"),
        ("outputs", r'{"mine": "data\mine.txt"}', "backslash"),
        ("outputs", '{"a": "x.txt", "a": "y.txt"}', "twice"),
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
        (["09", "-p", "sentences", "x"], "None of the chosen notebooks takes sentences"),
        (["07", "-p", "seed", "1", "-p", "seed", "2"], "two values"),
        (["05", "-p", "outputs", "{a: gone.txt}"], "gone.txt"),
        (["08", "-p", "systems", "{a: gone.csv}"], "gone.csv"),
        (["08", "-p", "systems", "{a: 'gone:f'}"], "gone:f"),
    ]:
        assert main(["run", *arguments]) == 2
        assert cause in capsys.readouterr().err
    assert main(["data"]) == 0
    assert "CC BY 2.0 FR" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("slip", "meant"),
    [("bandwith", "bandwidth"), ("Seed", "seed"), ("label", "labels"), ("gruops", "groups")],
)
def test_bare_papermills_near_miss_is_refused(slip, meant):
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        lab.refuse_near_misses({meant: "x", slip: 0.2})


def test_a_notebooks_own_names_are_no_near_misses():
    own = {"In": [], "Out": {}, "seeds": [1], "output": "x", "label": "a", "__annotations__": {"label": str}}
    own |= {"seed": 0, "labels": "auto", "documents": "essays"}
    later = {"params": lab.Parameters(), "document": "a variable of a later cell"}
    lab.refuse_near_misses(own | later)
    lab.refuse_near_misses({"labels": "auto", "label": "a"}, own=["label"])
    with pytest.raises(InputError, match=r"'bandwidth'.*restart"):  # in a kernel that has run before
        lab.refuse_near_misses(own | {"bandwidth": 0.1} | later | {"bandwith": 0.3})
    with pytest.raises(InputError, match="documents"):
        lab.refuse_near_misses(own | {"document": "x"})


def test_lab_and_the_command_share_judgements_in_a_checkout(tmp_path, monkeypatch):
    monkeypatch.setattr("paraphrase_lab.notebook.inputs.resource", tmp_path.joinpath)

    def places(launched_in):
        monkeypatch.chdir(launched_in)
        folder, others = inputs.judgement_places(lab.Parameters(), "mine", "gold")
        return folder.resolve(), others

    (tmp_path / "notebooks").mkdir()
    top, released = tmp_path / "judgements/mine/gold", tmp_path / "notebooks/judgements/mine/gold"
    assert places(tmp_path) == places(tmp_path / "notebooks") == (top, [])
    released.mkdir(parents=True)
    (released / "judgements.csv").touch()
    assert places(tmp_path) == places(tmp_path / "notebooks") == (released, [])
    top.mkdir(parents=True)
    assert places(tmp_path) == places(tmp_path / "notebooks") == (top, [released])


def test_a_stage_is_remembered_by_content_and_survives_a_truncated_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPHRASE_LAB_MEMO", str(tmp_path))
    first = remember(make_pairs, TOY, language="en")
    (path,) = tmp_path.rglob("output.pkl")
    whole, written = path.read_bytes(), path.stat().st_mtime_ns
    assert (
        remember(make_pairs, TOY.copy(), language="en").equals(first) and path.stat().st_mtime_ns == written
    )
    path.write_bytes(whole[:-9])
    assert remember(make_pairs, TOY, language="en").equals(first) and len(path.read_bytes()) == len(whole)
    assert remember(make_pairs, TOY.assign(text=["a c", "a"]), language="en")["long"].tolist() == ["a c"]


def test_a_users_function_is_never_remembered():
    answers = iter([1, 2])
    assert [remember(lambda: next(answers)) for _ in range(2)] == [1, 2]


@dataclass
class Holder:
    step: object


def test_nor_is_a_call_with_one_among_its_arguments_or_with_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPHRASE_LAB_MEMO", str(tmp_path / "memo"))
    for value in ({"step": python}, [(1, python)], partial(make_pairs), Holder(1)):
        remember(results.lookup, {"a": 1, "b": value}, "a")
    for text in ("a b", "a c"):
        TOY.assign(text=[text, "a"]).to_csv(tmp_path / "g.csv", index=False)
        assert remember(lab.read_groups, str(tmp_path / "g.csv"))["text"][0] == text
    assert not list(tmp_path.rglob("*.pkl"))


def test_the_memo_is_private_and_each_entry_expires(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPHRASE_LAB_MEMO", str(tmp_path))
    remember(lab.tokenize, "an old essay", language="en")
    (old,) = tmp_path.rglob("*.pkl")
    if sys.platform != "win32":
        assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))
    os.utime(old, (0, time.time() - memo.KEPT_SECONDS - 1))
    memo._tidy.cache_clear()  # as in a new process
    remember(lab.tokenize, "a new essay", language="en")
    assert not old.exists() and len(list(tmp_path.rglob("*.pkl"))) == 1


def test_the_memos_key_follows_tables_and_minilm(tmp_path, monkeypatch):
    monkeypatch.setattr(memo, "PACKAGE", tmp_path / "package")
    monkeypatch.setattr(memo, "resource", tmp_path.joinpath)
    monkeypatch.setenv("PARAPHRASE_LAB_MINILM", str(tmp_path / "model"))
    keys = set()
    for name in ("package/edits/written.txt", "data/glosses.csv", "model/onnx/model.onnx"):
        for text in ("before", "and after"):
            write_text(tmp_path / name, text)
            keys.add((memo.library_digest.__wrapped__(), memo._key(make_pairs, (), {})))
    assert len(keys) == 6


def test_a_remembered_stage_repeats_its_warnings():
    from paraphrase_lab import read_groups

    for _ in range(2):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            remember(read_groups, pd.concat([TOY, TOY], ignore_index=True))
        assert "skipped 2" in str(caught[0].message)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "file") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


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
    (tmp_path / "results.json").write_text(results.results_text(entries), encoding="utf-8")
    assert results.compare_with_records(entries)[1]
    assert not results.compare_with_records({})[1]
    assert "phrasebook, this run" not in gather_sources([], tmp_path)
    entries["02"]["values"]["pairs"] *= 2
    entries["01"]["parameters"]["seed"] = 1
    (tmp_path / "results.json").write_text(results.results_text(entries), encoding="utf-8")
    (summary, detail, note), agrees = results.compare_with_records(entries)
    assert not agrees and "1 of" in summary and "02/pairs" in detail and "01 had their own parameters" in note
    assert "phrasebook, this run" in gather_sources([], tmp_path)


def test_the_records_are_whole_and_quote_no_public_text():
    records = results.records()
    assert set(records) == {corpus.name for corpus in CATALOGUE.values() if corpus.part}
    for name, entries in records.items():
        assert not any(entry["skipped"] for entry in entries.values())
        figures = {figure for entry in entries.values() for figure in entry["figures"]}
        assert {path.name for path in resource("figures", name).iterdir()} == {*figures, "results.json"}
        assert not any("\u3040" <= letter <= "\u9fff" for letter in json.dumps(entries, ensure_ascii=False))
