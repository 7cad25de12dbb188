"""Pictures for notebooks 09 and 11. An estimate is a mapping with `value`, `low` and `high`."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from paraphrase_lab.extraction.yields import PAPER_SHARE
from paraphrase_lab.plots.extraction import NAMES
from paraphrase_lab.plots.theme import BLUE, DS_COLOUR, GREY, LOOKS, ORANGE, WIDTH, new_figure


def precision_figure(curves: Mapping[str, list[dict[str, Any]]], title: str) -> Figure:
    """Return precision against yield, with a panel for each measure. `curves` is `precision_by_yield`'s."""
    measures = list(dict.fromkeys(system.removesuffix("_ds") for system in curves))
    figure, panels = new_figure(title, 1, len(measures), size=(WIDTH, 4.2), sharey=True, squeeze=False)
    for axes, measure in zip(panels.flat, measures, strict=True):
        look = LOOKS[measure]
        # The two are moved a little apart, so that neither's intervals hide the other's.
        lines = [
            (measure, "Alone", look.colour, "--", 0.96),
            (f"{measure}_ds", "With DS", DS_COLOUR, "-", 1.04),
        ]
        for system, label, colour, style, shift in lines:
            if system in curves:
                shares = shift * np.array([point["share"] for point in curves[system]])
                precision = pd.DataFrame([point["precision"] for point in curves[system]], dtype=float)
                axes.plot(shares, precision["value"], style, marker=look.marker, color=colour, label=label)
                axes.vlines(shares, precision["low"], precision["high"], color=colour, linewidth=1)
        axes.axvline(PAPER_SHARE, color=GREY, linewidth=8, alpha=0.2, label="The paper's 1.1%")
        axes.set(title=NAMES[measure], xscale="log", ylim=(0, 1.03))
        axes.xaxis.set(major_formatter=lambda share, _: f"{100 * share:g}%", minor_formatter="")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="lower left", fontsize="small")
    panels[0, 0].set_ylabel("Precision, with 95% interval")
    figure.supxlabel("Yield: the share of all candidates that is extracted", fontsize="medium")
    return figure


def repairs_figure(distances: np.ndarray, weights: Mapping[str, np.ndarray]) -> Figure:
    """Return the paper's curve, which comes first in `weights`, beside two repairs of it."""
    figure, axes = new_figure("Reflection lifts the curve at its edges; dividing by chance tilts it")
    styles = [(DS_COLOUR, "-"), (BLUE, "--"), ("black", "-.")]
    for (name, weight), (colour, style) in zip(weights.items(), styles, strict=True):
        axes.plot(distances, weight, style, color=colour, label=name)
    axes.axhline(1, color=GREY, linewidth=1, label="A weight of 1 changes nothing")
    axes.set(xlabel="Relative distance (RD)", ylabel="Weight", xlim=(0, 1), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=4, fontsize="small")
    return figure


def positions_figure(density: np.ndarray, matches: pd.DataFrame) -> Figure:
    """Return a heat map of a density over two positions, with the matches that it was estimated from."""
    close = (matches.distance <= 0.2).mean()
    title = f"{close:.0%} of the matches stand within a fifth of a document of each other"
    figure, axes = new_figure(title, size=(WIDTH, 4.6))
    image = axes.imshow(density.T, origin="lower", extent=(0, 1, 0, 1), cmap="Blues", vmin=0)
    size = 12 if len(matches) < 300 else 2  # A crowd of large dots would hide the density.
    axes.scatter(matches.position_a, matches.position_b, size, ORANGE, clip_on=False, label="A known match")
    axes.set(xlabel="Position in one document", ylabel="Position in the other")
    figure.colorbar(image, cax=axes.inset_axes((1.05, 0, 0.05, 1)), label="Density")
    figure.legend(loc="outside lower center")
    return figure


def paths_figure(
    similarity: np.ndarray, probability: np.ndarray, rows: list[str], columns: list[str]
) -> Figure:
    """Return the similarities of two stories' sentences beside the probabilities of their links."""
    title = "Order can link two sentences that are not alike"
    grids = {"Similarity": similarity, "Probability of a link": probability}
    figure, panels = new_figure(title, 1, len(grids), size=(WIDTH, 3.9), sharey=True)
    for axes, (name, grid) in zip(panels, grids.items(), strict=True):
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (i, j), value in np.ndenumerate(grid):
            axes.text(
                j, i, f"{value:.2f}", ha="center", va="center", color="white" if value > 0.6 else "black"
            )
        axes.set_xticks(range(len(columns)), [textwrap.fill(text, 11) for text in columns], fontsize=9)
        axes.set_yticks(range(len(rows)), [textwrap.fill(text, 16) for text in rows], fontsize=9)
        axes.set_title(name)
    return figure


def links_figure(outcomes: Mapping[str, pd.DataFrame], chosen: list[tuple[str, str]], title: str) -> Figure:
    """Return a row of grids for each system, and a column for each `chosen` pair of documents.

    Each table has the pairs' documents and sentence numbers, `score`, `truth` and `predicted`.
    """
    figure, panels = new_figure(title, len(outcomes), len(chosen), size=(WIDTH, 5.6), squeeze=False)
    for row, (name, outcome) in zip(panels, outcomes.items(), strict=True):
        for axes, (first, second) in zip(row, chosen, strict=True):
            grid = outcome[(outcome.document_a == first) & (outcome.document_b == second)]
            scores = grid.pivot(index="sentence_a", columns="sentence_b", values="score")
            axes.pcolormesh(scores.columns, scores.index, scores, cmap="Blues", vmin=0, shading="nearest")
            size = min(150, 9000 / max(scores.shape) ** 2)
            true, accepted = grid[grid.truth], grid[grid.predicted]
            ring = axes.scatter(
                true.sentence_b, true.sentence_a, size, "none", edgecolors=ORANGE, linewidths=2
            )
            dot = axes.scatter(
                accepted.sentence_b, accepted.sentence_a, size / 3, "black", edgecolors="white"
            )
            axes.set_title(f"Errors: {(grid.truth != grid.predicted).sum()}", fontsize="medium")
            axes.invert_yaxis()
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(5, integer=True))
        row[0].set_ylabel(name)
    key = "Rows are one document's sentences, and columns the other's"
    figure.legend([ring, dot], ["A true match", "Accepted"], loc="outside lower center", ncols=2, title=key)
    return figure
