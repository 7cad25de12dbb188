"""Figures of the translation model's training (Finch §5)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from paraphrase_lab.alignment.training import Links
from paraphrase_lab.plots.theme import BLUE, GREY, ORANGE, new_figure
from paraphrase_lab.text.glosses import glossed


def perplexity_curve(history: pd.DataFrame, title: str) -> Figure:
    figure, axes = new_figure(title)
    for stage, rows in history.groupby("stage", sort=False):
        axes.plot(rows.index + 1, rows["perplexity"], "o-", label=stage)
    axes.set(
        yscale="log",
        xlabel="EM iteration",
        ylabel="Perplexity per long word (log scale)",
        xticks=history.index + 1,
    )
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend()
    return figure


def alignment_grids(
    short: Sequence[str], long: Sequence[str], links: Mapping[str, Links], title: str
) -> Figure:
    size = (min(3 + len(links) * (0.4 + 0.2 * len(short)), 14), 3.4 + 0.22 * len(long))
    figure, panels = new_figure(
        title, 1, len(links), (max(size[0], 7.5), size[1]), sharey=True, squeeze=False
    )
    for axes, (name, linked) in zip(panels[0], links.items(), strict=True):
        grid = np.zeros((len(long), len(short)))
        for i, j in linked:
            grid[j, i] = 1
        axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=1.3, edgecolors="lightgrey", linewidth=0.5)
        axes.set_xticks(np.arange(len(short)) + 0.5, map(glossed, short), rotation=90, size=8)
        axes.set_yticks(np.arange(len(long)) + 0.5, map(glossed, long), size=8)
        axes.set(title=name, xlabel="Short sentence", ylim=(len(long), 0))
    panels[0, 0].set_ylabel("Long sentence (an empty row is NULL's)")
    return figure


def fertility_grid(fertilities: Mapping[str, np.ndarray], title: str) -> Figure:
    shares = np.array([[*row[:5], row[5:].sum()] for row in fertilities.values()])
    figure, axes = new_figure(title, size=(7.5, 1.4 + 0.3 * len(shares)))
    table = pd.DataFrame(shares, list(map(glossed, fertilities)), [*"01234", "5 to 9"])
    sns.heatmap(table, ax=axes, cmap="Blues", vmin=0, vmax=1, annot=True, fmt=".2f", cbar=False)
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="Fertility: the number of long words that it generates", ylabel="Short word")
    return figure


def generative_story(short: Sequence[str], long: Sequence[str], sources: Sequence[int]) -> Figure:
    """Model 4's three steps. `sources[j]` is the short word, from 1, behind long word j; 0 is NULL."""
    figure, axes = new_figure("How Model 4 tells the story of one pair", size=(10.5, 4.8))
    given, copies = ["NULL", *short], sorted(range(len(long)), key=lambda j: sources[j])
    rows = [given, [given[sources[j]] for j in copies], [long[j] for j in copies], list(long)]
    arrows = [
        [(sources[j], k) for k, j in enumerate(copies)],
        [(k, k) for k in range(len(long))],
        list(enumerate(copies)),
    ]
    for y, words in enumerate(rows):
        for k, word in enumerate(words):
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": BLUE if y < 2 else ORANGE}
            label = glossed(word).replace(" [", "\n[") if y in (0, 3) else word
            axes.text((k + 0.5) / len(words), y, label, ha="center", va="center", bbox=box, size=9)
    for y, pairs in enumerate(arrows):
        for a, b in pairs:
            ends = ((b + 0.5) / len(rows[y + 1]), y + 0.76), ((a + 0.5) / len(rows[y]), y + 0.24)
            axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "color": GREY})
    steps = ["Short sentence", "1. Fertility n", "2. Translation t", "3. Distortion d", "Long sentence"]
    axes.set_yticks([0, 0.5, 1.5, 2.5, 3], steps)
    axes.set(xticks=[], ylim=(3.35, -0.35))
    axes.tick_params(left=False)
    axes.spines[:].set_visible(False)
    return figure
