"""The README's table of results, written from the records in figures/."""

import re
from pathlib import Path

import pandas as pd

from paraphrase_lab import read_groups
from paraphrase_lab.files import write_text
from paraphrase_lab.notebook.report import figures_table, of_part, value_at
from paraphrase_lab.notebook.results import records

README = Path(__file__).resolve().parents[1] / "README.md"
SHORTENING = [
    ("References: good", "not asked", "10/reader/Human/good/value", "{:.0%}"),
    ("References: compression", "32%", "10/reader/Human/compression/value", "{:.0%}"),
    ("The paper's SMT: adequacy, 1 to 5", "3.37", "05/adequacy/SMT/mean", "{:.2f}"),
    ("The paper's SMT: good", "not asked", "05/reader/SMT/good/value", "{:.0%}"),
    ("The paper's SMT: compression, set by us", "27%", "05/reader/SMT/compression/value", "{:.0%}"),
    ("Our edits: good among changed", "", "10/reader/Edits/good_among_changed/value", "{:.0%}"),
    ("Our edits: changed", "", "10/reader/Edits/changed/value", "{:.0%}"),
    ("Our edits: compression", "", "10/reader/Edits/compression/value", "{:.1%}"),
]
EXTRACTION = [
    ("Matching pairs in the test set", "about 79", "08/test_positives/T1", "{:,}"),
    ("F1 of TF-IDF", "", "08/figure2/T1/tfidf/f1/plain/value", "{:.2f}"),
    ("What document structure adds", "a gain", "08/figure2/T1/tfidf/f1/gain", "{:+.2f}"),
    ("F1 of our combined model", "", "11/combined/all/f1/value", "{:.2f}"),
    ("The same with MiniLM", "", "11/combined_minilm/all/f1/value", "{:.2f}"),
    ("Precision of the top 200, without labels", "", "09/lists/lexical/precision/value", "{:.0%}"),
    ("That precision with MiniLM", "", "09/lists/hybrid/precision/value", "{:.0%}"),
]


def markdown(table: pd.DataFrame, corner: str) -> str:
    rows = [
        [corner, *table.columns],
        ["---"] * (table.shape[1] + 1),
        *table.reset_index().to_numpy().tolist(),
    ]
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)


def replaced(text: str, marker: str, content: str) -> str:
    fresh, found = re.subn(rf"(?s)(?<=<!-- {marker} -->\n).*(?=<!-- /{marker} -->)", lambda _: content, text)
    if not found:
        raise ValueError(f"README.md has lost its <!-- {marker} --> markers.")
    return fresh


def with_fresh_tables(text: str) -> str:
    recorded = records()
    graded = {name: recorded[name] for name in ("tatoeba", "phrasebook")}
    shortening = markdown(figures_table(SHORTENING, of_part(graded, "groups")), "Shortening")
    extraction = markdown(figures_table(EXTRACTION, of_part(recorded, "documents")), "Extraction")
    phrasebook, tatoeba = (
        value_at(recorded[name], "10/reader/Edits/good/value") for name in reversed(graded)
    )
    share = (
        f"Graded blind by a model, {phrasebook:.0%} of its outputs on such travel phrases are *good*: "
        f"natural with most of the meaning kept, and {tatoeba:.0%} on everyday sentences that people wrote.\n"
    )
    return replaced(replaced(text, "results", f"{shortening}\n{extraction}"), "good", share)


def refresh_tables() -> None:
    write_text(README, with_fresh_tables(README.read_text(encoding="utf-8")))


def refresh_examples(run: Path) -> None:
    """The first three test sentences of a default run, whose order is random."""
    drawn = pd.read_csv(run / "tables" / "10_outputs.csv").head(3).set_index("source")
    glosses = read_groups("phrasebook").set_index("text")["gloss"]
    table = markdown(pd.DataFrame({"After": drawn["Edits"], "Meaning": glosses[drawn.index]}), "Before")
    write_text(README, replaced(README.read_text(encoding="utf-8"), "examples", table))


if __name__ == "__main__":
    refresh_tables()
