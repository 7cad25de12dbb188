"""Runs the frozen notebooks in one IPython shell, on small corpora with made-up judgements.

`python tests/replay_released.py FOLDER` writes FOLDER/values.json. With the released library on
PYTHONPATH, that file is tests/released/values.json.
"""

import contextlib
import io
import json
import os
import re
import shutil
import sys
from itertools import product
from pathlib import Path

import pandas as pd
from IPython.core.interactiveshell import InteractiveShell

from paraphrase_lab.judging.scales import ADEQUACY, FRAGMENT
from paraphrase_lab.judging.store import keys

RELEASED = Path(__file__).resolve().with_name("released")
ESSAYS = RELEASED.parents[1] / "data/essays"
SIDES = ("fluent", "learner")
RUNS = {
    "groups": ("00 01 02 03 04 05 10", {"groups": "groups.csv", "sentences": "lines.txt"}),
    "sampled": ("06 09", {"documents": "sixty", "labels": "essays-labels.csv"}),
    "complete": ("06 07 08 09 11", {"documents": "topics.csv", "labels": "complete.csv"}),
    "report": ("12", {"runs": ["groups", "complete"]}),
}
# What a notebook says in place of a step that its corpus cannot support.
EXCUSES = (
    r"Skipped:|cannot run|cannot train|too few|no test set|No length has|No file of|wait for grades"
    r"|one judge, so|No two (judges|people)|This needs|await a label"
)


def write_inputs():
    for name in ("groups.csv", "essays-labels.csv"):
        shutil.copy(RELEASED / name, name)
    Path("lines.txt").write_text("すみませんが、窓を開けていただけますか。\n", encoding="utf-8")
    rows = []
    for side, number in product(SIDES, range(1, 31)):
        name = f"{side}/{number:02}"
        Path("sixty", side).mkdir(parents=True, exist_ok=True)
        text = Path(shutil.copy(ESSAYS / f"{name}.txt", f"sixty/{name}.txt")).read_text(encoding="utf-8")
        sentences = enumerate(re.split(r"(?<=[.?!])\s+", text.strip())[:11], 1)
        rows += [(f"topic {number % 5}", side, name, *each) for each in sentences if number <= 10]
    table = pd.DataFrame(rows, columns=["topic", "side", "document", "sentence", "text"])
    table.to_csv("topics.csv", index=False)

    table["words"] = table.text.str.lower().str.findall(r"\w{4,}").map(set)
    first, second = (table[table.side == side] for side in SIDES)
    pairs = first.merge(second, on="topic", suffixes=("_a", "_b"))
    overlap = [len(a & b) / (len(a | b) or 1) for a, b in zip(pairs.words_a, pairs.words_b, strict=True)]
    ranks = pd.Series(overlap).groupby(pairs.topic).rank(method="first", pct=True)
    pairs = pairs[["document_a", "sentence_a", "document_b", "sentence_b"]]
    judged = [
        pairs.assign(judge=judge, label=[3 - (share > related) - (share > 0.97) for share in ranks])
        for judge, related in (("judge A", 0.9), ("judge B", 0.91))
    ]
    pd.concat(judged).to_csv("complete.csv", index=False)


def make_up_answers(items, scale, folder):
    """A store as the release wrote them. Two judges read their answers off the key, and often agree."""
    rows = [
        (key, judge, scale.values[min(int(key[1], 16), int(key[digit], 16)) % len(scale.values)])
        for key in sorted(set(keys(items, scale)))
        for judge, digit in (("judge A", 1), ("judge B", 2))
    ]
    if scale is ADEQUACY:  # The references must lead clearly, or there is no gap to close.
        best = set(keys(items[items.system == "Human"], scale))
        rows = [(key, judge, "5" if key in best else value) for key, judge, value in rows]
    else:  # A tie would leave the item unjudged.
        rows = rows[::2]
    Path(folder).mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows, columns=["key", "judge", "value"]).to_csv(f"{folder}/judgements.csv", index=False)


def replay(shell, number, parameters):
    """Run a notebook's cells as papermill would, and return what they said."""
    shell.reset()
    names, said = shell.user_ns, io.StringIO()
    for cell in json.loads(next(RELEASED.glob(f"notebooks/{number}_*")).read_bytes())["cells"]:
        code = "".join(cell["source"])
        if "study.grades(items)" in code:
            items = names["study"].grading_items(names["outputs"].get("unseen", names["outputs"]))
            make_up_answers(items, ADEQUACY, "judgements/groups.csv/adequacy")
        if "gather(asked" in code:
            make_up_answers(names["asked"], FRAGMENT, "judgements/topics.csv/fragments")
        with contextlib.redirect_stdout(said):
            shell.run_cell(code).raise_error()
        if "parameters" in cell["metadata"].get("tags", []):
            names.update({name: value for name, value in parameters.items() if name in names})
    return said.getvalue()


def main(folder):
    os.chdir(folder)
    write_inputs()
    shell, found = InteractiveShell.instance(), {}
    for out, (numbers, parameters) in RUNS.items():
        for number in numbers.split():
            said = replay(shell, number, parameters | {"out": out})
            entry = json.loads(Path(out, "results.json").read_bytes())["notebooks"][number]
            excuses = re.findall(f".*(?:{EXCUSES}).*", said) if number not in ("00", "12") else []
            found[f"{out}/{number}"] = {
                "skipped": entry["skipped"] + excuses,
                "figures": entry["figures"],
                "values": entry["values"] if number != "12" else {},  # These depend on the records.
            }
    Path("values.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
