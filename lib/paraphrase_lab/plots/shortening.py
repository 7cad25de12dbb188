"""Figures of the shorteners' results (Finch §6, §7, and beyond)."""

import re
import textwrap
from collections.abc import Mapping
from itertools import chain, cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from paraphrase_lab.finch import COMPRESSION_BY_LENGTH, TABLE_1
from paraphrase_lab.plots.theme import BLUE, GREEN, SKY, SYSTEM_COLOURS, WIDTH, new_figure


def _error_bars(table: pd.DataFrame, centre: str = "value") -> list[pd.Series]:
    return [(table[centre] - table["low"]).clip(lower=0), (table["high"] - table[centre]).clip(lower=0)]


def compression_by_length(by_length: pd.DataFrame, title: str) -> Figure:
    figure, axes = new_figure(title)
    axes.errorbar(
        by_length.index,
        by_length["value"],
        _error_bars(by_length),
        fmt="o-",
        color=BLUE,
        capsize=2,
        label="SMT, with 95% intervals",
    )
    axes.plot(list(COMPRESSION_BY_LENGTH), list(COMPRESSION_BY_LENGTH.values()), "kD", label="The paper")
    axes.set(xlabel="Words in the source", ylabel="Compression")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _colour(name: str) -> str:
    """A variant such as "SMT at 15%" has its system's colour, and a user's system has its own."""
    return SKY if name.endswith("(yours)") else SYSTEM_COLOURS.get(re.split(", | at ", name)[0], SKY)


def adequacy_bars(summary: pd.DataFrame, title: str) -> Figure:
    """Mean grades with their intervals. The first row is the references'."""
    figure, axes = new_figure(title, size=(WIDTH, 2 + 0.42 * len(summary)))
    places, colours = np.arange(len(summary)), list(map(_colour, summary.index))
    errors = _error_bars(summary, "mean")
    axes.barh(places, summary["mean"] - 1, 0.5, left=1, color=colours, xerr=errors, capsize=3)
    paper = TABLE_1["mean"].rename({"Human": summary.index[0]}).reindex(summary.index)
    axes.plot(
        paper,
        places + 0.25,
        "kD",
        markersize=5,
        markeredgecolor="white",
        label="The paper, with its own corpus and judge",
    )
    axes.set_yticks(places, [textwrap.fill(name, 16) for name in summary.index])
    axes.set(xlim=(1, 5.1), xticks=range(1, 6), xlabel="Mean adequacy, with 95% interval")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center")
    return figure


def good_against_compression(reader: pd.DataFrame, title: str) -> Figure:
    """Each graded row of a `reader_table` as a point with its intervals. The first is the references'."""
    figure, axes = new_figure(title, size=(WIDTH, 3.7 + 0.11 * len(reader)))
    for (name, row), marker in zip(reader.iterrows(), chain("*", cycle("osD^vP<>X")), strict=False):
        x, y, colour = row["compression"], row["good"], _colour(str(name))
        if not np.isnan(y.value):
            axes.plot(
                [x.low, x.high], [y.value] * 2, [x.value] * 2, [y.low, y.high], color=colour, alpha=0.35
            )
            size, label = 15 if marker == "*" else 8, textwrap.shorten(str(name), 28, placeholder="…")
            axes.plot(x.value, y.value, marker, color=colour, markersize=size, mew=0, zorder=3, label=label)
    axes.set(xlabel="Compression", ylabel="Good outputs, with 95% intervals", ylim=(-0.02, 1.05))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    return figure


def trade_off(curves: Mapping[str, pd.DataFrame], human: pd.Series, title: str) -> Figure:
    """What each system keeps against how much it drops. `human` is the references' row of measures."""
    tagged = pd.notna(human["recall"])
    figure, panels = new_figure(title, 1 + tagged, 1, (WIDTH, 3.6 + 2 * tagged), sharex=True, squeeze=False)
    top, bottom = panels[0, 0], panels[-1, 0]
    for name, curve in curves.items():
        look = {"marker": "o", "markersize": 4, "color": _colour(name), "label": name}
        bottom.plot(curve["compression"], curve["chrf"], **look)
        if tagged:
            top.plot(curve["compression"], curve["recall"], **look)
    if tagged:  # The references have no chrF to show: they score 100 against themselves.
        top.plot(human["compression"], human["recall"], "*", markersize=14, color=GREEN, label=human.name)
        top.set_ylabel("Content words kept")
        top.yaxis.set_major_formatter(PercentFormatter(1, 0))
    bottom.set(xlabel="Compression", ylabel="chrF against the reference")
    bottom.xaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(*top.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
