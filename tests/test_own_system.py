import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd

from paraphrase_lab.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
SMALL = ["-p", "groups", str(ROOT / "tests/inputs/own-system-groups.csv")]  # The page's corpus is slower.
# What each of the page's commands adds: its table, and the row in it.
ADDED = {
    "nearest.py": ("05_paired", "Nearest"),
    "in_words.py": ("08_variants", "In words"),
    "overlap:": ("08_own_systems", "Jaccard with DS"),
    "shortened.txt": ("05_table1", "After the comma"),
}


def test_the_worked_page_leads_to_each_latex_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/own-system.md").read_text(encoding="utf-8")
    waiting = dict(ADDED)
    for file, kind, code in re.findall(r"(?s)(?:Save this as\s`(\S+)`[^`]*)?```(\w+)\n(.*?)```", page):
        if file or kind == "latex":
            Path(file or "main.tex").write_text(code, encoding="utf-8")
        elif kind == "python":
            exec(code, {})
        else:
            assert main([*shlex.split(code)[1:], *(SMALL if "run 05" in code else [])]) == 0
            for given in [given for given in waiting if given in code]:
                table, row = waiting.pop(given)
                assert row in Path(f"paper/tables/{table}.tex").read_text(encoding="utf-8")
                numbers = pd.read_csv(f"paper/tables/{table}_numbers.csv")
                assert numbers["row"].str.contains(row).any()
    assert not waiting
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "main.tex"], check=True, capture_output=True)
