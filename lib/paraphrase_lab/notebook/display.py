"""Text and tables in a notebook. What comes from a corpus is shown as text, never as markup."""

import html
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from IPython.display import Image, display

from paraphrase_lab.estimates import Estimate

Formats = Mapping[Any, str] | str  # One pattern for all fractions, or a pattern for each named column


def say(text: str) -> None:
    """Display a sentence as text, never as markup."""
    _display(f"<p>{html.escape(text)}</p>", text)


def written(value: Any, pattern: str = "{:.3f}") -> str:
    """A number, an estimate with its interval, or several numbers; a dash where there is none."""
    if isinstance(value, Mapping | pd.Series) and "value" in value:
        return pattern.format(Estimate(*pd.Series(value).reindex(Estimate._fields).astype(float)))
    if isinstance(value, Mapping):
        return " / ".join(written(each, pattern) for each in value.values()) or "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if pd.isna(value) else pattern.format(value)


def formatted(table: pd.DataFrame, formats: Formats = "{:.3g}") -> pd.DataFrame:
    """The table with its cells as text."""

    def cell(value: Any, column: Any) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return "–"
        if not isinstance(formats, str) and column in formats and not isinstance(value, str):
            return formats[column].format(value)
        if isinstance(value, Estimate) or (isinstance(value, float) and abs(value) < 1000):
            return (formats if isinstance(formats, str) else "{:.3g}").format(value)
        return (
            f"{value:,.0f}" if isinstance(value, int | float) and not isinstance(value, bool) else str(value)
        )

    rows = table.astype(object).itertuples(index=False, name=None)
    cells = [[cell(value, column) for value, column in zip(row, table.columns, strict=True)] for row in rows]
    return pd.DataFrame(cells, index=table.index, columns=table.columns)


def show(table: pd.DataFrame, formats: Formats = "{:.3g}", *, index: bool = True) -> None:
    """A whole table, however long its texts."""
    if table.empty:
        return say("(No rows.)")
    shown = formatted(table, formats)
    with pd.option_context("display.max_colwidth", None):
        markup = re.sub(r"<t[dh]\b", r'\g<0> style="text-align:left"', shown.to_html(index=index, border=0))
        _display(markup, shown.to_string(index=index))


def show_picture(picture: bytes, description: str, caption: str = "") -> None:
    """Display a PNG, with its alternative text and a caption below it."""
    display(Image(picture), metadata={"image/png": {"alt": description}})
    if caption:
        _display(f'<p class="caption"><small>{html.escape(caption)}</small></p>', caption)


def _display(markup: str, text: str) -> None:
    # The classes keep MathJax from reading two prices in dollars as a formula.
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{markup.replace("$", "<span>$</span>")}</div>'
    display({"text/html": wrapped, "text/plain": text}, raw=True)
