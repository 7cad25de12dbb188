"""The README's tables of results, written from the records in figures/."""

import re
from pathlib import Path

import pandas as pd

from paraphrase_lab.files import write_text
from paraphrase_lab.notebook.display import written
from paraphrase_lab.notebook.report import figures_table, value_at
from paraphrase_lab.notebook.results import records

README = Path(__file__).resolve().parents[1] / "README.md"
FINCH = [
    ("Human", "4.35 at 32%", "05/adequacy/Human/mean", "05/unseen/Human/compression"),
    ("SMT, compression set by us", "3.37 at 27%", "05/adequacy/SMT/mean", "05/unseen/SMT/compression"),
    (
        "Baseline, compression set by us",
        "1.96 at 36%",
        "05/adequacy/Baseline/mean",
        "05/unseen/Baseline/compression",
    ),
]
WANG = [
    ("F1 that DS adds to TF-IDF", "a gain", "08/figure2/T1/tfidf/f1/gain", "{:+.2f}"),
    ("F1 that DS adds to matrixJcn", "a small gain", "08/figure2/T1/matrix_jcn/f1/gain", "{:+.2f}"),
    (
        "Matches in the best 1.1%, by matrixJcn with DS",
        "not given",
        "09/precision_at_paper_share/matrix_jcn_ds",
        "{:.0%}",
    ),
    ("Precision that DS adds there", "not given", "09/ds_gain_at_paper_share/matrix_jcn", "{:+.0%}"),
]
TOOLS = [
    ("Edits: acceptable changes, `phrasebook`", "phrasebook", "10/reader/Edits/good_among_changed", "{:.1%}"),
    ("Edits: words dropped, `phrasebook`", "phrasebook", "10/reader/Edits/compression", "{:.1%}"),
    ("Edits: acceptable changes, `tatoeba`", "tatoeba", "10/reader/Edits/good_among_changed", "{:.1%}"),
    ("Edits: words dropped, `tatoeba`", "tatoeba", "10/reader/Edits/compression", "{:.1%}"),
    (
        "Edits: changes that an editor accepts, model-written prose",
        "phrasebook",
        "10/written/accepted",
        "{:.1%}",
    ),
    ("Finder: matches in its top 200, `argrewrite`", "argrewrite", "09/lists/lexical/precision", "{:.0%}"),
]


def markdown(table: pd.DataFrame, corner: str) -> str:
    rows = [
        [corner, *table.columns],
        ["---"] * (table.shape[1] + 1),
        *table.reset_index().to_numpy().tolist(),
    ]
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)


def finch_table() -> str:
    table = pd.DataFrame({"The paper": {heading: paper for heading, paper, _, _ in FINCH}})
    for corpus in ("tatoeba", "asset"):
        record = records()[corpus]
        table[f"`{corpus}`"] = [
            f"{value_at(record, adequacy):.2f} at {value_at(record, compression):.0%}"
            for _, _, adequacy, compression in FINCH
        ]
    return markdown(table, "Adequacy, 1 to 5, at a share of words dropped")


def wang_table() -> str:
    sources = {"`aesop`: fables": records()["aesop"], "`argrewrite`: essays": records()["argrewrite"]}
    return markdown(figures_table(WANG, sources), "Document structure (DS)")


def tools_table() -> str:
    figures = {
        heading: written(value_at(records()[corpus], path), form) for heading, corpus, path, form in TOOLS
    }
    return markdown(pd.DataFrame({"Measured": figures}), "Our tools")


def with_fresh_tables(text: str) -> str:
    for marker, table in {"finch": finch_table(), "wang": wang_table(), "tools": tools_table()}.items():
        place = re.search(rf"(?s)<!-- {marker} -->\n(.*)<!-- /{marker} -->", text)
        if not place:
            raise ValueError(f"README.md has lost its <!-- {marker} --> markers.")
        text = text[: place.start(1)] + table + text[place.end(1) :]
    return text


def refresh_tables() -> None:
    write_text(README, with_fresh_tables(README.read_text(encoding="utf-8")))


if __name__ == "__main__":
    refresh_tables()
