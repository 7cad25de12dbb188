import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import paraphrase_lab
from paraphrase_lab.cli.notebooks import all_notebooks, declared_parameters

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page.name != "own-system.md"],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    for folder in ("notebooks", "tests/inputs", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(example, namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_parameter_and_public_name_is_documented():
    parameters, library = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("parameters.md", "library.md")
    )
    assert [name for name in paraphrase_lab.Parameters.model_fields if f"`{name}`" not in parameters] == []
    assert [
        name
        for name in paraphrase_lab.__all__
        if not getattr(paraphrase_lab, name) or f"`{name}" not in library
    ] == []


def test_the_readmes_table_is_that_of_the_records():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    fresh = runpy.run_path(str(ROOT / "tools/readme.py"))["with_fresh_tables"]
    assert fresh(text) == text, "Run `python tools/readme.py`."
    assert fresh(text.replace("| 3.37 at", "| 9.99 at")) == text


def test_the_manual_names_the_notebooks_that_take_each_parameter():
    listed = {}
    for line in (ROOT / "docs/parameters.md").read_text(encoding="utf-8").splitlines():
        cells = line.strip("| ").split(" | ")
        if len(cells) == 4 and cells[3] != "Notebooks":
            spans = re.findall(r"(\d\d)(?:–(\d\d))?", cells[3].replace("all", "00–12"))
            numbers = {f"{n:02}" for first, last in spans for n in range(int(first), int(last or first) + 1)}
            for name in re.findall(r"`(\w+)`", cells[0]):
                listed.setdefault(name, set()).update(numbers)
    taken = {}
    for number, path in all_notebooks().items():
        for name in declared_parameters(path):
            taken.setdefault(name, set()).add(number)
    assert listed == taken


def test_the_readmes_three_lines_shorten_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.txt").write_text("駅まで歩くことができる。\n\n雨だ。\n", encoding="utf-8")
    exec(re.search(r"(?s)```py\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))[1], {})
    assert capsys.readouterr().out == "駅まで歩ける。\n\n雨だ。\n"
