"""Figures that set several runs side by side."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from paraphrase_lab.plots.theme import BLUE, GREY, RED, WIDTH, new_figure

VERDICT_MARKS = {
    "supported": {"color": BLUE, "marker": "o"},
    "contradicted": {"color": RED, "marker": "X"},
    "inconclusive": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
    "untested": {"color": "#BBBBBB", "marker": "|"},
}


def forest_figure(claims: pd.DataFrame, title: str) -> Figure:
    """Return a panel for each claim of `weigh_claims` that has a `unit`, and a row for each corpus."""
    measured = claims["estimate"].map(lambda found: pd.notna(found.value))
    panels = [rows for _, rows in claims[measured & (claims["unit"] != "")].groupby("id", sort=False)]
    if not panels:
        return new_figure("No claim has been measured yet")[0]
    heights = [len(rows) + 0.4 for rows in panels]
    size = WIDTH, 0.9 + 0.85 * len(panels) + 0.2 * sum(heights)
    figure, column = new_figure(title, len(panels), 1, size, height_ratios=heights, squeeze=False)
    figure.get_layout_engine().set(h_pad=0.1)  # type: ignore[union-attr, call-arg]
    first_of_unit: dict[str, Axes] = {}
    for axes, rows in zip(column.flat, panels, strict=True):
        claim = rows.iloc[0]
        if first_of_unit.setdefault(claim["unit"], axes) is not axes:
            axes.sharex(first_of_unit[claim["unit"]])
        for y, row in enumerate(rows.itertuples()):
            mark: dict[str, Any] = VERDICT_MARKS[row.verdict]
            axes.plot([row.estimate.low, row.estimate.high], [y, y], color=mark["color"])
            axes.plot(row.estimate.value, y, markersize=7, **mark)
        axes.axvline(claim["bound"], color="black", linestyle="--", linewidth=0.8)
        names = [fill(name, 30) for name in rows["corpus"]]
        axes.set(yticks=range(len(rows)), yticklabels=names, ylim=(len(rows) - 0.4, -0.6))
        axes.set_title(claim["text"], loc="left")
        axes.set_xlabel(claim["unit"], labelpad=1, fontsize="small")
        if "%" in claim["pattern"]:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    marks: dict[str, Any] = VERDICT_MARKS
    keys = [Line2D([], [], **mark) for mark in marks.values()]
    figure.legend(keys, [*list(marks)[:3], "no verdict"], loc="outside lower center", ncols=4)
    return figure


def grid_figure(panels: Mapping[str, pd.DataFrame], varied: Sequence[str], title: str) -> Figure:
    """Return each table's estimates against the first varied parameter, a line for each other setting."""
    figure, column = new_figure(title, len(panels), 1, (WIDTH, 1.2 + 1.6 * len(panels)), squeeze=False)
    for axes, (name, table) in zip(column.flat, panels.items(), strict=True):
        places = pd.to_numeric(table[varied[0]], errors="coerce")
        places = places if places.notna().all() else table[varied[0]].astype(str)
        settings = [", ".join(f"{key} {row[key]}" for key in varied[1:]) for _, row in table.iterrows()]
        for setting, rows in table.groupby(pd.Series(settings, table.index), sort=False):
            [line] = axes.plot(places[rows.index], rows["value"], "o-", label=setting)
            axes.vlines(places[rows.index], rows["low"], rows["high"], color=line.get_color(), alpha=0.6)
        axes.set(title=fill(name, 50), ylabel="Value", xlabel=varied[0])
    if varied[1:]:
        figure.legend(*column[0, 0].get_legend_handles_labels(), loc="outside lower center")
    return figure
