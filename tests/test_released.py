"""What was written against the release still runs, with the same values."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
RELEASED = ROOT / "tests/released"
EXPECTED = json.loads((RELEASED / "values.json").read_bytes())
# The release's Jiang-Conrath was wrong on inflected forms, so what rests on it may differ.
RESTS_ON_JIANG_CONRATH = re.compile(
    r"_jcn|with WordNet's measures"
    r"|08/values/(gains/(up|surely_)|best_gains_least)"  # they compare it with the other measures
    r"|08/values/sample_bias|11/values/robustness/Trained on 400"  # it draws a part of the sample
    r"|09/values/(?!candidates|borrowed)"  # it is the extractor
)


def leaves(value, path):
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, f"{path}/{name}")
    elif not RESTS_ON_JIANG_CONRATH.search(path):
        yield path, value


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    subprocess.run([sys.executable, ROOT / "tests/replay_released.py", folder], check=True)
    return json.loads((folder / "values.json").read_bytes())


@pytest.mark.parametrize("notebook", EXPECTED)
def test_a_frozen_notebook_skips_nothing_and_gives_the_released_values(replayed, notebook):
    assert replayed[notebook]["skipped"] == []
    found, expected = (dict(leaves(each[notebook], notebook)) for each in (replayed, EXPECTED))
    assert found == {
        path: pytest.approx(value, rel=1e-5, abs=1e-9) if isinstance(value, float) else value
        for path, value in expected.items()
    }


@pytest.mark.filterwarnings("ignore::paraphrase_lab.errors.InputWarning")
@pytest.mark.parametrize("page", sorted(RELEASED.glob("docs/*.md")), ids=lambda page: page.name)
def test_the_frozen_examples_run(page, tmp_path, monkeypatch):
    for folder in ("notebooks", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "__main__"}
    for example in re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")):
        exec(example, namespace)
