"""Finch's Table 1 as a figure."""

import textwrap
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from paraphrase_lab.finch import TABLE_1
from paraphrase_lab.plots.theme import GREY, WIDTH, looks, new_figure

_BAR = 0.36
_PAPER: dict[str, Any] = {"facecolor": "white", "edgecolor": GREY, "hatch": "////"}


def table_1_figure(summary: pd.DataFrame, *, set_by_us: Collection[str] = ()) -> Figure:
    """Return each system's compression and mean adequacy as bars, above the paper's.

    `summary` has `compression`, `mean`, `low` and `high`, and its first row is the references'. Where nothing
    is graded, there is no panel for adequacy.
    """
    is_graded = summary["mean"].notna().any()
    size = (WIDTH, 1.7 + 0.62 * len(summary))
    columns = 2 if is_graded else 1
    figure, panels = new_figure(_point_of_table_1(summary), 1, columns, size, sharey=True, squeeze=False)
    left, right = panels[0, 0], panels[0, -1]
    paper = TABLE_1.rename({"Human": summary.index[0]})
    for place, (name, look) in enumerate(looks(summary.index).items()):
        row = summary.loc[name].to_dict()
        ours = place - _BAR / 2 if name in paper.index else place
        remark = ", set by us" if name in set_by_us else ""
        left.barh(ours, row["compression"], _BAR, color=look.colour)
        _label(left, max(row["compression"], 0), ours, f"{row['compression']:.0%}{remark}")
        if np.isfinite(row["mean"]):
            right.barh(ours, row["mean"] - 1, _BAR, left=1, color=look.colour)
            right.plot([row["low"], row["high"]], [ours, ours], color="black")
            _label(right, np.nanmax([row["mean"], row["high"]]), ours, f"{row['mean']:.2f}")
        elif is_graded:
            _label(right, 1, ours, "awaits grades")
        if name in paper.index:
            printed, theirs = paper.loc[name].to_dict(), place + _BAR / 2
            left.barh(theirs, printed["compression"], _BAR, **_PAPER)
            _label(left, printed["compression"], theirs, f"{printed['compression']:.0%}", GREY)
            if is_graded:
                right.barh(theirs, printed["mean"] - 1, _BAR, left=1, **_PAPER)
                _label(right, printed["mean"], theirs, f"{printed['mean']:.2f}", GREY)
    left.set_yticks(
        range(len(summary)), [textwrap.fill(name, 16, break_on_hyphens=False) for name in summary.index]
    )
    widest = max(summary["compression"].max(), paper["compression"].max())
    left.set(xlabel="Compression", xlim=(min(0, summary["compression"].min()), 1.7 * widest))
    left.xaxis.set_major_formatter(PercentFormatter(1, 0))
    left.invert_yaxis()
    if is_graded:
        right.set(xlabel="Adequacy, with 95% interval", xlim=(1, 5.8), xticks=range(1, 6))
    figure.legend([Patch(**_PAPER)], ["The paper's Table 1"], loc="outside lower center")
    return figure


def _point_of_table_1(summary: pd.DataFrame) -> str:
    human, smt, baseline = summary["mean"].iloc[:3]
    if np.isnan([human, smt, baseline]).any():
        return "The share of words that each system drops"
    if not human > smt > baseline:
        return "The systems are not in the paper's order of adequacy"
    if summary["low"].iloc[0] > summary["high"].iloc[1]:
        return "SMT keeps more meaning than the baseline, less than the references"
    return "SMT keeps more meaning than the baseline"


def _label(axes: Axes, x: float, y: float, text: str, colour: str = "black") -> None:
    axes.annotate(text, (x, y), (4, 0), textcoords="offset points", va="center", size=10, color=colour)
