"""A table as files for other programs: a spreadsheet, a plotting script and LaTeX."""

import re
from numbers import Real
from typing import Any

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.notebook.results import plain

# An interval goes under its value, or a table of several would not fit a page.
BRACKET = re.compile(r"^(\S+) (\(\S+ to \S+\))$")


def spreadsheet_csv(table: pd.DataFrame, index: bool = False) -> bytes:
    """CSV that Excel opens as UTF-8, with an apostrophe before any text that it would run."""

    def inert(cell: Any) -> Any:
        return re.sub(r"^(?=[=+\-@\t\r])", "'", cell) if isinstance(cell, str) else cell

    safe = table.map(inert).rename(columns=inert, index=inert if index else None)
    return safe.to_csv(index=index).encode("utf-8-sig")


def numbers_of(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell that holds a number or an estimate: `row`, `column`, `value`, `low`, `high`."""
    rows = []
    for row, cells in table.astype(object).iterrows():
        for column, cell in cells.items():
            fields = {"value": cell} if isinstance(cell, Real) else plain(cell)
            if isinstance(fields, dict) and pd.notna(fields.get("value")):
                rows.append({"row": _heading(row), "column": _heading(column), **fields})
    return pd.DataFrame(rows, columns=["row", "column", *Estimate._fields])


def latex(shown: pd.DataFrame, signature: str) -> str:
    """A booktabs `tabular` of a table of text."""

    def line(*cells: Any) -> str:
        signed = (re.sub(r"(?<![^ (])-(?=\d)", "−", _heading(cell)) for cell in cells)
        escaped = (unicode_to_latex(cell, unknown_char_warning=False) for cell in signed)
        stacked = (BRACKET.sub(r"\\shortstack[r]{\1\\\\{\\footnotesize\2}}", cell) for cell in escaped)
        # The braces keep a row that starts with [ or * from reading as an option of the \\ before it.
        return " & ".join(f"{{{cell}}}" for cell in stacked) + r" \\"

    body = [line(*row) for row in shown.itertuples(name=None)]
    head = [f"% {signature}", rf"\begin{{tabular}}{{l{'r' * shown.shape[1]}}}", r"\toprule"]
    return "\n".join(
        [*head, line("", *shown.columns), r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def _heading(name: Any) -> str:
    return " ".join((", ".join(map(str, name)) if isinstance(name, tuple) else str(name)).split())
