import ast
import re
from pathlib import Path

import nbformat
import pytest

from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.cli.runner import run_notebooks
from paraphrase_lab.notebook.results import compare_with_records, leaves, read_results, records
from paraphrase_lab.notebook.verdicts import read_claims

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize("corpus", records())
def test_a_part_of_each_record_is_what_todays_code_computes(corpus, public, tmp_path, monkeypatch):
    public(corpus)
    monkeypatch.chdir(tmp_path)
    record = records()[corpus]
    number = "02" if "02" in record else "07"
    lines, agrees = compare_with_records(read_results(run_notebooks([number], record[number]["parameters"])))
    assert agrees, lines


def unresolved(patterns):
    """The patterns of paths that lead to no value in any record."""
    paths = "\n".join(
        f"{number}/{path}/"
        for record in records().values()
        for number, entry in record.items()
        for path, value in leaves(entry["values"])
        if value is not None
    )
    return [pattern for pattern in patterns if not re.search(f"(?m)^{pattern}/", paths)]


def pattern_of(node):
    """A string of the code as a pattern, in which a field of an f-string stands for any key."""
    if isinstance(node, ast.JoinedStr):
        return "".join(pattern_of(part) or ".+" for part in node.values)
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return re.escape(node.value) if is_text else ""


def paths_in(code):
    """Every string that starts as a path into the results does, such as "06/kappa"."""
    nodes = list(ast.walk(ast.parse(code)))
    parts = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    patterns = [pattern_of(node) for node in nodes if node not in parts]
    return [each.replace("/values", "") for each in patterns if re.match(r"[01]\d/[a-z.]", each)]


def test_a_mistyped_path_is_found():
    assert unresolved(paths_in('a, b = "02/pairs", "02/piars"')) == ["02/piars"]


def test_every_path_of_the_claims_and_the_readme_resolves():
    claims = read_claims()
    paths = [
        path for column in ("path", "matches", "also", "no_verdict_if") for path in claims[column] if path
    ]
    assert unresolved(map(re.escape, paths)) == []
    readme = paths_in((ROOT / "tools/readme.py").read_text(encoding="utf-8"))
    assert readme
    assert unresolved(readme) == []


@pytest.mark.parametrize("number", all_notebooks())
def test_every_path_of_a_notebook_resolves(number):
    cells = nbformat.read(all_notebooks()[number], as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    # `run.findings` keeps its rows' paths, however the cell made them.
    kept = {path for record in records().values() for path in record.get(number, {}).get("headlines", {})}
    assert bool(kept) == ("run.findings(" in code)
    assert unresolved([*paths_in(code), *(re.escape(f"{number}/{path}") for path in kept)]) == []


def test_a_run_of_the_papers_alone_is_compared_as_far_as_it_goes():
    entry = records()["phrasebook"]["05"]
    smt = entry["values"]["unseen"]["SMT"]
    for compression, agrees in [(smt["compression"], True), (0.9, False)]:
        part = {"05": entry | {"values": {"unseen": {"SMT": {"compression": compression}}}}}
        assert compare_with_records(part, partial=True)[1] == agrees
        assert not compare_with_records(part)[1]
