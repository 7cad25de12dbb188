"""A table as files for other programs: a spreadsheet, a plotting script and LaTeX."""

import re
from numbers import Real
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pylatexenc.latexencode import RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.notebook.results import plain

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# An interval goes under its value, or a table of several would not fit a page.
BRACKET = re.compile(r"^(\S+) (\(\S+ to \S+\))$")
STACKED = r"\\begin{tabular}[t]{@{}r@{}}\1\\\\{\\footnotesize\2}\\end{tabular}"
AS_TYPED = [
    (re.compile(r"\|"), r"{\\textbar}"),
    (re.compile(r"`"), r"{\\textasciigrave}"),
    (re.compile(r'"'), r"{\\ttfamily\\char34}"),  # It is straight in every font encoding.
    (re.compile(r"([-',])(?=\1)"), r"\1{}"),  # Two of these would join into a dash or a quotation mark.
    (re.compile(r"[\u0400-\u04ff]"), r"\g<0>"),  # Cyrillic, like other scripts, is left for XeLaTeX.
]
ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_REGEX, AS_TYPED), "defaults"],
    unknown_char_warning=False,
)


def spreadsheet_csv(table: pd.DataFrame, index: bool = False) -> bytes:
    """Return CSV that Excel opens as UTF-8, with an apostrophe before any text that it would run."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell

    safe = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(inert))
    safe = safe.rename(columns=inert, index=inert if index else None)
    return safe.to_csv(index=index).encode("utf-8-sig")


def json_lines(table: pd.DataFrame, *, index: bool = False) -> str:
    """Return a JSON object a line, one for each row, with the text exactly as it is."""
    if table.empty:
        return ""
    rows = table.reset_index(allow_duplicates=True) if index else table
    names: list[str] = []
    for name in map(_heading, rows.columns):
        names.append(f"{name}.{len(names)}" if name in names else name)  # An object has each key once.
    rows = rows.set_axis(names, axis="columns")
    text = rows.to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
    # Python's `splitlines` would break a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def numbers_of(table: pd.DataFrame) -> pd.DataFrame:
    """Return `row`, `column`, `value`, `low` and `high` for each cell that holds a number or an estimate."""
    rows = []
    for row, cells in table.astype(object).iterrows():
        for column, cell in cells.items():
            fields = {"value": cell} if isinstance(cell, Real) else plain(cell)
            if isinstance(fields, dict) and pd.notna(fields.get("value")):
                rows.append({"row": _heading(row), "column": _heading(column), **fields})
    return pd.DataFrame(rows, columns=["row", "column", *Estimate._fields])


def latex(shown: pd.DataFrame, signature: str) -> str:
    """Return a booktabs `tabular` of a table of text."""

    def line(*cells: Any) -> str:
        signed = (re.sub(r"(?<![^ (])-(?=\d)", "−", _heading(cell)) for cell in cells)
        escaped = (ENCODER.unicode_to_latex(cell) for cell in signed)
        stacked = (BRACKET.sub(STACKED, cell) for cell in escaped)
        # The braces keep a row that starts with [ or * from reading as an option of the \\ before it.
        return " & ".join(f"{{{cell}}}" for cell in stacked) + r" \\"

    body = [line(*row) for row in shown.itertuples(name=None)]
    head = [f"% {signature}", rf"\begin{{tabular}}{{l{'r' * shown.shape[1]}}}", r"\toprule"]
    return "\n".join(
        [*head, line("", *shown.columns), r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def _heading(name: Any) -> str:
    return " ".join((", ".join(map(str, name)) if isinstance(name, tuple) else str(name)).split())
