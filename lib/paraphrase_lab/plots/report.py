"""Figures that set several runs side by side."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from paraphrase_lab.plots.theme import BLUE, GREY, RED, WIDTH, new_figure

VERDICT_MARKS = {"supported": (BLUE, "o"), "contradicted": (RED, "X"), "inconclusive": ("black", "s")}


def forest_figure(claims: pd.DataFrame, title: str) -> Figure:
    """A panel for each main claim of `weigh_claims`, with a row for each corpus that measured it."""
    shown = claims[(claims["headline"] != "") & (claims["why"] != "not measured")]
    panels = dict(list(shown.groupby("headline", sort=False)))
    heights = [len(rows) + 0.4 for rows in panels.values()]
    size = WIDTH, 1.1 + 0.66 * len(panels) + 0.16 * sum(heights)
    figure, column = new_figure(title, len(panels), 1, size, height_ratios=heights, squeeze=False)
    for axes, (claim, rows) in zip(column.flat, panels.items(), strict=True):
        for y, row in enumerate(rows.itertuples()):
            colour, marker = VERDICT_MARKS.get(row.verdict, (GREY, "."))
            axes.plot(row.estimate[1:], [y, y], color=colour)
            axes.plot(row.estimate.value, y, marker, color=colour, markersize=5)
        names = [fill(name.replace(", model-labelled", ""), 28) for name in rows["corpus"]]
        axes.axvline(rows["bound"].iloc[0], color=GREY, linestyle="--", linewidth=1)
        axes.set(yticks=range(len(rows)), yticklabels=names, ylim=(len(rows) - 0.4, -0.6))
        axes.set_title(claim, loc="right", color=BLUE)
        axes.locator_params("x", nbins=5)
        axes.set_xlabel(rows["unit"].iloc[0], labelpad=1)
    marks = VERDICT_MARKS | {"shown without a verdict": (GREY, ".")}
    keys = [Line2D([], [], color=colour, marker=marker) for colour, marker in marks.values()]
    figure.legend(keys, marks, loc="outside lower center", ncols=2, title="Lines are 95% intervals")
    return figure


def grid_figure(panels: Mapping[str, pd.DataFrame], varied: Sequence[str], title: str) -> Figure:
    """Each table's estimates against the first varied parameter, a line for each setting of the others."""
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
