"""Notebook 10's figure."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from paraphrase_lab.plots.theme import LOOKS, WIDTH, looks, new_figure

_LINE = 0.06  # The height of a label, as a share of the vertical axis
_LABEL_WIDTH = 0.3  # And about its width, as a share of the horizontal one


def acceptable_against_compression(reader: pd.DataFrame) -> Figure:
    """Return each graded row of a `reader_table` as a point with its intervals, labelled where it stands."""
    graded = reader[[np.isfinite(share.value) for share in reader["good"]]]
    title = "Acceptable outputs against words dropped"
    if {"Edits", "SMT"} <= set(graded.index):
        edits, smt = graded.loc["Edits"], graded.loc["SMT"]
        title = (
            f"The edits drop {edits['compression'].value:.1%} of the words and are {edits['good'].value:.0%} "
            f"acceptable; SMT drops {smt['compression'].value:.0%} and is {smt['good'].value:.0%} acceptable"
        )
    figure, axes = new_figure(title, size=(WIDTH, 4.6))
    left = min(0, *(share.value for share in graded["compression"]))
    right = max(0.1, *(share.value for share in graded["compression"])) * 1.4
    # A form of one of our systems, such as "Edits, plain style", is that system's marker left hollow.
    family = {name: name.split(",")[0] if name.split(",")[0] in LOOKS else name for name in graded.index}
    look = looks(family.values())
    points = list(zip(graded["compression"], graded["good"], strict=True))
    labels: list[tuple[float, float]] = []
    for name in sorted(graded.index, key=lambda name: -graded["good"][name].value):
        x, y = graded["compression"][name], graded["good"][name]
        colour, marker = look[family[name]]
        axes.plot([x.low, x.high], [y.value] * 2, [x.value] * 2, [y.low, y.high], color=colour, alpha=0.35)
        face = colour if family[name] == name else "white"
        axes.plot(x.value, y.value, marker, color=colour, markerfacecolor=face, markersize=11, zorder=3)
        above = [height for other, height in labels if abs(other - x.value) < _LABEL_WIDTH * right]
        height = min([y.value + _LINE * 0.7, *(each - 1.4 * _LINE for each in above)])
        labels.append((x.value, height))
        text = textwrap.fill(name, 26)
        near = [
            a.value
            for a, b in points
            if abs(a.value - x.value) < 0.1 * right and abs(b.value - y.value) < 0.1
        ]
        place = max(near) + 0.04 * right
        axes.plot([x.value, place], [y.value, height], ":", color=colour, linewidth=0.8)
        axes.text(place, height, text, color=colour, va="center")
    axes.set(xlabel="Compression: the share of words dropped", xlim=(left - 0.02 * right, right))
    axes.set(ylabel="Acceptable outputs", ylim=(-0.04, 1.1))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure
