"""Figures of the translation model's training (Finch §5)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from paraphrase_lab.plots.theme import BLUE, GREY, ORANGE, WIDTH, new_figure
from paraphrase_lab.smt.alignment import Links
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
    rows = (len(links) + 1) // 2
    size = WIDTH, 2.2 + rows * (0.4 + 0.18 * len(long))
    figure, panels = new_figure(title, rows, 2, size, sharex=True, sharey=True, squeeze=False)
    for axes, (name, linked) in zip(panels.flat, links.items(), strict=False):
        grid = np.zeros((len(long), len(short)))
        for i, j in linked:
            grid[j, i] = 1
        axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=1.3, edgecolors="lightgrey", linewidth=0.5)
        axes.set_xticks(np.arange(len(short)) + 0.5, map(glossed, short), rotation=90, size=9)
        axes.set_yticks(np.arange(len(long)) + 0.5, map(glossed, long), size=9)
        axes.set(title=name, ylim=(len(long), 0))
    figure.supxlabel("Short sentence", size="medium")
    figure.supylabel("Long sentence (an empty row is NULL's)", size="medium")
    return figure


def fertility_grid(fertilities: Mapping[str, np.ndarray], title: str) -> Figure:
    shares = np.array([[*row[:5], row[5:].sum()] for row in fertilities.values()])
    figure, axes = new_figure(title, size=(WIDTH, 1.4 + 0.3 * len(shares)))
    table = pd.DataFrame(shares, list(map(glossed, fertilities)), [*"01234", "5–9"])
    sns.heatmap(table, ax=axes, cmap="Blues", vmin=0, vmax=1, annot=True, fmt=".2f", cbar=False)
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="Long words that it generates", ylabel="Short word")
    return figure


def generative_story(short: Sequence[str], long: Sequence[str], sources: Sequence[int]) -> Figure:
    """Model 4's three steps. `sources[j]` is the short word, from 1, behind long word j; 0 is NULL."""
    figure, axes = new_figure("How Model 4 tells the story of one pair", size=(WIDTH, 1 + 0.5 * len(long)))
    given, copies = ["NULL", *short], sorted(range(len(long)), key=lambda j: sources[j])
    columns = [given, [given[sources[j]] for j in copies], [long[j] for j in copies], list(long)]
    arrows = [
        [(sources[j], k) for k, j in enumerate(copies)],
        [(k, k) for k in range(len(long))],
        list(enumerate(copies)),
    ]
    for x, words in enumerate(columns):
        for k, word in enumerate(words):
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": BLUE if x < 2 else ORANGE}
            label = glossed(word).replace(" [", "\n[") if x in (0, 3) else word
            axes.text(x, (k + 0.5) / len(words), label, ha="center", va="center", bbox=box, size=9)
    for x, pairs in enumerate(arrows):
        for a, b in pairs:
            ends = (x + 0.68, (b + 0.5) / len(columns[x + 1])), (x + 0.3, (a + 0.5) / len(columns[x]))
            axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "color": GREY})
    axes.set_xticks([0.5, 1.5, 2.5], ["1. Fertility n", "2. Translation t", "3. Distortion d"])
    axes.set(yticks=[], xlim=(-0.45, 3.5), ylim=(1, 0), xlabel="From the short sentence to the long one")
    axes.tick_params(bottom=False)
    axes.spines[:].set_visible(False)
    return figure
