import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd

from paraphrase_lab.cli.main import main

ROOT = Path(__file__).resolve().parents[1]


def test_the_worked_page_leads_to_both_latex_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = [
        "-p",
        "groups",
        str(ROOT / "tests/inputs/own-system-groups.csv"),
    ]  # The page's own corpus is slower.
    page = (ROOT / "docs/own-system.md").read_text(encoding="utf-8")
    for kind, code in re.findall(r"(?s)```(\w+)\n(.*?)```", page):
        if kind == "sh":
            assert main([*shlex.split(code)[1:], *small]) == 0
        elif kind == "latex" or "def jaccard" in code:
            Path("main.tex" if kind == "latex" else "overlap.py").write_text(code, encoding="utf-8")
        else:
            exec(code, {})
    for name, row in {"08_own_systems": "Jaccard with DS", "05_table1": "After the comma"}.items():
        assert row in Path(f"paper/tables/{name}.tex").read_text(encoding="utf-8")
        numbers = pd.read_csv(f"paper/tables/{name}_numbers.csv")
        assert numbers.loc[numbers["row"].str.contains(row), "high"].notna().any()
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "main.tex"], check=True, capture_output=True)
