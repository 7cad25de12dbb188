"""The README's table of results, written from the records in figures/."""

import re
from pathlib import Path

import pandas as pd

from paraphrase_lab.files import write_text
from paraphrase_lab.runs.report import figures_table, of_part
from paraphrase_lab.runs.results import records

README = Path(__file__).resolve().parents[1] / "README.md"
SHORTENING = [
    ("Adequacy, 1 to 5: references", "4.35", "05/adequacy/Human/mean", "{:.2f}"),
    ("Adequacy: SMT", "3.37", "05/adequacy/SMT/mean", "{:.2f}"),
    ("Adequacy: baseline", "1.96", "05/adequacy/Baseline/mean", "{:.2f}"),
    ("Adequacy: our phrase system", "", "10/adequacy/Phrase/mean", "{:.2f}"),
    ("Compression: references", "32%", "05/unseen/Human/compression", "{:.0%}"),
    ("Compression: SMT", "27%", "05/unseen/SMT/compression", "{:.0%}"),
    ("Compression: baseline", "36%", "05/unseen/Baseline/compression", "{:.0%}"),
    ("Compression: our phrase system", "", "10/unseen/Phrase/compression", "{:.0%}"),
    ("Adequacy gap closed: SMT", "59%", "05/gap_closed", "{:.0%}"),
    ("Adequacy gap closed: phrase (aim 80%)", "", "10/gap_closed", "{:.0%}"),
    ("Phrase at 20%: content words kept (aim 95%)", "", "10/at_20_percent/recall", "{:.1%}"),
    ("Phrase at 20%: negation kept (aim 99%)", "", "10/at_20_percent/negation", "{:.1%}"),
    ("Phrase at 20%: chrF over copying's (aim 0.95)", "", "10/at_20_percent/chrf_of_copy", "{:.3f}"),
]
EXTRACTION = [
    ("Matching pairs in the test set", "about 79", "08/test_positives/T1", "{:,}"),
    ("T1 F1: TF-IDF", "", "08/figure2/T1/tfidf/f1/plain/value", "{:.2f}"),
    ("T1 F1: TF-IDF with document structure", "", "08/figure2/T1/tfidf/f1/ds/value", "{:.2f}"),
    ("The gain", "a gain", "08/figure2/T1/tfidf/f1/gain", "{:+.2f}"),
    ("T1 F1: our combined model (aim 0.67)", "", "11/combined/all/f1/value", "{:.3f}"),
    ("The same, on folds not used to design it", "", "11/combined/untouched/f1/value", "{:.3f}"),
    ("Precision of phrase pairs (model-labelled)", "", "11/fragment_precision/value", "{:.0%}"),
]


def markdown(table: pd.DataFrame, corner: str) -> str:
    rows = [
        [corner, *table.columns],
        ["---"] * (table.shape[1] + 1),
        *table.reset_index().to_numpy().tolist(),
    ]
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)


def with_fresh_tables(text: str) -> str:
    shortening = markdown(figures_table(SHORTENING, of_part(records(), "groups")), "Shortening")
    extraction = markdown(figures_table(EXTRACTION, of_part(records(), "documents")), "Extraction")
    fresh, found = re.subn(
        r"(?s)(?<=<!-- results -->\n).*(?=<!-- /results -->)", f"{shortening}\n{extraction}", text
    )
    if not found:
        raise ValueError("README.md has lost its <!-- results --> markers.")
    return fresh


def refresh_tables() -> None:
    write_text(README, with_fresh_tables(README.read_text(encoding="utf-8")))


if __name__ == "__main__":
    refresh_tables()
