"""Pictures of the document structure model: Wang's Figure 1, and what leads up to it."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from paraphrase_lab.extraction.structure import StructureModel, chance_curve
from paraphrase_lab.plots.theme import BLUE, DS_COLOUR, GREY, ORANGE, WIDTH, new_figure

RD = "Relative distance (RD)"
GRID = np.linspace(0, 1, 201)
NEAR = 0.2  # The relative distance that the titles count as near


def _share_near(distances: np.ndarray) -> float:
    return float(np.mean(np.round(distances, 9) <= NEAR))


def matches_figure(matches: pd.DataFrame) -> Figure:
    """Return a dot for each match, at its two sentences' normalized positions."""
    figure, axes = new_figure("Where the two sentences of each match stand", size=(WIDTH, 4.8))
    near = f"RD of {NEAR} or less"
    axes.fill_between([0, 1], [-NEAR, 1 - NEAR], [NEAR, 1 + NEAR], color=GREY, alpha=0.2, lw=0, label=near)
    size = 36 if len(matches) < 300 else 12
    x, y = matches.position_a, matches.position_b
    axes.scatter(x, y, size, DS_COLOUR, alpha=0.45, lw=0, clip_on=False, label="A match")
    axes.set(xlabel="Position in one document (np1)", ylabel="Position in the other (np2)")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1.03, 0.5))
    return figure


def kernels_figure(model: StructureModel) -> Figure:
    """Return a few distances, the kernel on each, and their sum."""
    figure, axes = new_figure("The curve is the sum of one kernel on each known distance", size=(WIDTH, 3.4))
    x = np.linspace(-0.3, 1, 300)
    [total] = axes.plot(x, model.density(x), color=DS_COLOUR, linewidth=3)
    for distance in model.distances:
        kernel = StructureModel([distance], bandwidth=model.bandwidth).density(x) / len(model.distances)
        [each] = axes.plot(x, kernel, color="black", linestyle="--", linewidth=1)
    [dots] = axes.plot(model.distances, np.zeros(len(model.distances)), "o", color="black", clip_on=False)
    lost = axes.fill_between(x[x <= 0], model.density(x[x <= 0]), color=GREY, alpha=0.3, linewidth=0)
    axes.legend(
        [dots, each, total, lost], ["A known distance", "Its kernel", "Their sum, ψ", "Lost below zero"]
    )
    axes.set(xlabel=RD, ylabel="Density", ylim=(0, None))
    return figure


def curve_figure(model: StructureModel, *, band: np.ndarray | None = None) -> Figure:
    """Return Wang's Figure 1, beside chance. `band` has the low and the high curve on GRID."""
    by_chance = 1 - (1 - NEAR) ** 2
    title = f"Figure 1: {_share_near(model.distances):.0%} of matches have RD ≤ {NEAR}"
    figure, axes = new_figure(f"{title}, against {by_chance:.0%} by chance")
    name = f"The DS curve ψ, from {len(model.distances):,} matches (h = {model.bandwidth:g})"
    axes.plot(GRID, model.density(GRID), color=DS_COLOUR, linewidth=2.5, label=name)
    if band is not None and np.isfinite(band).all():
        axes.fill_between(GRID, *band, color=DS_COLOUR, alpha=0.15, linewidth=0, label="Its 95% interval")
    chance = chance_curve(model.bandwidth).density(GRID)
    axes.plot(GRID, chance, color="0.3", linestyle="--", label="Random positions, with the same kernel")
    axes.set(xlabel=RD, ylabel="Density", xlim=(0, 1), ylim=(0, None))
    axes.legend(loc="best")
    return figure


def curves_figure(curves: Mapping[str, Callable[[np.ndarray], np.ndarray]], title: str, label: str) -> Figure:
    """Return up to four functions of the relative distance, by name. `label` names their height."""
    figure, axes = new_figure(title, size=(WIDTH, 3.6))
    styles = [(DS_COLOUR, "-"), (BLUE, "--"), ("black", "-."), (ORANGE, ":")]
    for (name, curve), (colour, style) in zip(curves.items(), styles, strict=False):
        axes.plot(GRID, curve(GRID), label=name, color=colour, linestyle=style)
    axes.set(xlabel=RD, ylabel=label, xlim=(0, 1), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=len(curves))
    return figure
