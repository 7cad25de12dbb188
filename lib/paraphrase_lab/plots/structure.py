"""Pictures of the document structure model."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from paraphrase_lab.extraction.structure import StructureModel, chance_density
from paraphrase_lab.plots.theme import BLUE, GREY, ORANGE, WIDTH, new_figure

RD = "Relative distance (RD)"
GRID = np.linspace(0, 1, 201)


def kernels_figure(model: StructureModel) -> Figure:
    figure, axes = new_figure("One kernel for each known distance, and their sum")
    x = np.linspace(-0.3, 1, 300)
    for distance in model.distances:
        kernel = StructureModel([distance], bandwidth=model.bandwidth).density(x) / len(model.distances)
        [each] = axes.plot(x, kernel, color=ORANGE, linestyle="--")
    [total] = axes.plot(x, model.density(x), color=BLUE)
    lost = axes.fill_between(x[x <= 0], model.density(x[x <= 0]), color=GREY, alpha=0.3)
    axes.legend([each, total, lost], ["One kernel", "Their sum, ψ", "Lost below zero"])
    axes.set(xlabel=RD, ylabel="Density")
    return figure


def curve_figure(model: StructureModel, title: str, band: np.ndarray | None = None) -> Figure:
    """Wang's Figure 1, over the distances that it smooths. `band` has the low and high curve on GRID."""
    figure, axes = new_figure(title, size=(WIDTH, 4))
    count = f"RDs of {len(model.distances):,} matches"
    axes.hist(model.distances, np.linspace(0, 1, 21), density=True, color=BLUE, alpha=0.15, label=count)
    axes.plot(GRID, model.density(GRID), color=BLUE, label=f"ψ with h = {model.bandwidth:g}")
    if band is not None:
        axes.fill_between(GRID, *band, color=BLUE, alpha=0.3, linewidth=0, label="95% interval of ψ")
    axes.plot(GRID, chance_density(GRID), color=GREY, linestyle="--", label="Chance: 2 (1 − RD)")
    axes.set(xlabel=RD, ylabel="Density", xlim=(0, 1))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def curves_figure(curves: Mapping[str, Callable[[np.ndarray], np.ndarray]], title: str, label: str) -> Figure:
    figure, axes = new_figure(title)
    for (name, curve), style in zip(curves.items(), ["-", "--", "-.", ":"], strict=False):
        axes.plot(GRID, curve(GRID), label=name, linestyle=style)
    axes.set(xlabel=RD, ylabel=label, xlim=(0, 1), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=len(curves))
    return figure


def positions_figure(density: np.ndarray, pairs: pd.DataFrame, title: str) -> Figure:
    """A density over (np1, np2), with the pairs that it was estimated from."""
    figure, axes = new_figure(title, size=(WIDTH, 4.6))
    image = axes.imshow(density.T, origin="lower", extent=(0, 1, 0, 1), cmap="Blues", vmin=0)
    size = 12 if len(pairs) < 300 else 2  # A crowd of large dots would hide the density.
    axes.scatter(
        pairs.position_a, pairs.position_b, s=size, color=ORANGE, clip_on=False, label="A known match"
    )
    axes.set(xlabel="Position in one document (np1)", ylabel="Position in the other (np2)")
    figure.colorbar(image, label="Density")
    figure.legend(loc="outside lower center")
    return figure
