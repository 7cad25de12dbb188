"""Figures of Finch §2 and §4."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from paraphrase_lab.finch import Tree, cut
from paraphrase_lab.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, WIDTH, new_figure

_MOST_LABELS = 60


def dendrogram(tree: Tree, threshold: float, title: str) -> Figure:
    """Each cluster in a colour, with a dot at its cut. SciPy's own drawing overflows on a deep tree."""
    n = len(tree.sentences)
    order = cut(tree, 0)
    row = np.zeros(2 * n - 1)
    row[order] = np.arange(n)
    height = np.array(tree.height)
    for node in range(n, 2 * n - 1):
        row[node] = row[list(tree.children[node])].mean()
    taken, colour, shortest = [node for node in cut(tree, threshold) if node >= n], [GREY] * len(row), set()
    for node, shade in zip(taken, cycle([BLUE, RED, GREEN, PURPLE]), strict=False):
        shortest.add(tree.leaves(node)[0])
        below = [node]
        for each in below:
            colour[each] = shade
            below += tree.children[each]
    labelled = n <= _MOST_LABELS
    figure, axes = new_figure(title, size=(WIDTH, 1.9 + 0.3 * n if labelled else 5))
    brackets = [
        [(height[a], row[a]), (height[node], row[a]), (height[node], row[b]), (height[b], row[b])]
        for node in range(n, 2 * n - 1)
        for a, b in [tree.children[node]]
    ]
    axes.add_collection(LineCollection(brackets, colors=colour[n:], linewidths=1.5 if labelled else 0.5))
    label = f"cut: mean distance inside is below {threshold:g}" + (
        "\n★ the cluster's shortest" if labelled else ""
    )
    axes.scatter(height[taken], row[taken], c="black", s=25, zorder=3, label=label)
    axes.set(xlim=(1.05 * max(height.max(), 1), 0), ylim=(n - 0.5, -0.5), yticks=[])
    axes.set_xlabel("Mean edit distance\nbetween merged clusters")
    axes.spines["left"].set_visible(False)
    for place, leaf in enumerate(order if labelled else []):
        width = 22 if max(tree.sentences[leaf]) > "\u2e7f" else 42  # Japanese and Korean are twice as wide.
        text = fill(tree.sentences[leaf], width, max_lines=2, placeholder="…")
        axes.annotate(
            text + " ★" * (leaf in shortest),
            (0, place),
            (4, 0),
            textcoords="offset points",
            va="center",
            color=colour[leaf],
            size=9,
            linespacing=0.9,
            annotation_clip=False,
        )
    figure.legend(loc="outside lower center")
    return figure


def length_histograms(lengths: Mapping[str, pd.Series], title: str) -> Figure:
    figure, axes = new_figure(title)
    bins = np.arange(0.5, max(series.quantile(0.999) for series in lengths.values()) + 2)
    for (name, series), colour in zip(lengths.items(), (BLUE, ORANGE), strict=False):
        axes.hist(series, bins, color=colour, alpha=0.6, label=f"{name}: mean {series.mean():.1f}")
    axes.set(xlabel="Words in the sentence", ylabel="Pairs")
    axes.legend()
    return figure


def threshold_sweep(sweep: pd.DataFrame, chosen: float, title: str) -> Figure:
    figure, (top, bottom) = new_figure(title, 2, 1, (WIDTH, 5), sharex=True)
    for axes, column, label in (
        (top, "kept", "Possible pairs kept"),
        (bottom, "compression", "Compression of the pairs"),
    ):
        axes.plot(sweep.index, sweep[column], "o-", color=BLUE)
        axes.set(ylabel=label, ylim=(0, None))
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        if np.isfinite(chosen):
            axes.axvline(chosen, color=GREY, linestyle=":", label="this run")
    bottom.axhline(0.32, color=ORANGE, linestyle="--", label="the paper's 32%")
    bottom.set_xlabel("Threshold (mean edit distance in a cluster)")
    bottom.set_ylim(0, max(0.36, 1.1 * sweep["compression"].max()))
    figure.legend(*bottom.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
