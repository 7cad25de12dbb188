"""Figures of the translator: its training (Finch §5), and its compression by length (§6)."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, MaxNLocator, NullFormatter, PercentFormatter

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.finch import COMPRESSION_BY_LENGTH
from paraphrase_lab.plots.theme import BLUE, GREY, LOOKS, ORANGE, WIDTH, new_figure
from paraphrase_lab.smt.alignment import Links


def generative_story(short: Sequence[str], long: Sequence[str], sources: Sequence[int]) -> Figure:
    """Return a diagram of Model 4's steps. `sources[j]` is the short word behind long word j; 0 is NULL."""
    figure, axes = new_figure(
        "Model 4 turns a short sentence into a long one in three steps", size=(WIDTH, 3.6)
    )
    given = ["NULL", *short]
    order = sorted(range(len(long)), key=lambda j: sources[j])  # The long words, before they move
    above_copies = [fmean(k for k, j in enumerate(order) if sources[j] == i) for i in range(len(given))]
    rows: list[list[tuple[float, str]]] = [
        list(zip(above_copies, given, strict=True)),
        list(enumerate(given[sources[j]] for j in order)),
        list(enumerate(long[j] for j in order)),
        list(enumerate(long)),
    ]
    steps: dict[str, Sequence[tuple[float, int]]] = {
        "1. Fertility n: how many?": [(above_copies[sources[j]], k) for k, j in enumerate(order)],
        "2. Translation t: which?": [(k, k) for k in range(len(long))],
        "3. Distortion d: where?": list(enumerate(order)),
    }
    for y, words in enumerate(rows):
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": BLUE if y < 2 else ORANGE}
        for x, word in words:
            axes.text(x, y, word, ha="center", va="center", bbox=box)
    for y, arrows in enumerate(steps.values()):
        for start, end in arrows:
            axes.annotate(
                "", (end, y + 0.82), (start, y + 0.18), arrowprops={"arrowstyle": "->", "color": GREY}
            )
    axes.set_yticks([0, 0.5, 1.5, 2.5, 3], ["Short sentence", *steps, "Long sentence"])
    axes.set(xticks=[], xlim=(-0.6, len(long) - 0.4), ylim=(3.3, -0.3))
    axes.tick_params(left=False)
    axes.spines[:].set_visible(False)
    return figure


def perplexity_curve(history: pd.DataFrame) -> Figure:
    """Return the perplexity in each EM iteration, with each model's name over its own."""
    first, last = history["perplexity"].iloc[[0, -1]]
    title = f"EM takes the perplexity from {first:,.0f} to {last:.1f}"
    figure, axes = new_figure(title, size=(WIDTH, 3.4))
    for stage, rows in history.groupby("stage", sort=False):
        iterations = rows.index.to_numpy() + 1
        perplexities = rows["perplexity"].to_numpy()
        own = 1 if stage in ("Model 3", "Model 4") else 0  # The first iteration that its own tables score
        axes.plot(iterations[own:], perplexities[own:], "o-", color=BLUE)
        (hollow,) = axes.plot(iterations[:own], perplexities[:own], "o", color=BLUE, markerfacecolor="white")
        axes.axvline(iterations[0] - 0.5, color="lightgrey", linewidth=1)
        label = f"{stage}\nends at {rows['perplexity'].iloc[-1]:.1f}"
        axes.text(iterations.mean(), 1, label, ha="center", va="top", transform=axes.get_xaxis_transform())
    axes.set(
        yscale="log", xlabel="EM iteration", ylabel="Perplexity (log scale)", xlim=(0.5, len(history) + 0.5)
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(
        [hollow], ["Still scored by the model before"], loc="center right", frameon=True, framealpha=1
    )
    return figure


def alignment_grids(short: Sequence[str], long: Sequence[str], links: Mapping[str, Links]) -> Figure:
    """Return one pair's alignment under each model, side by side. `short` and `long` label the words."""
    size = WIDTH, 2.4 + 0.24 * len(long)
    title = "Which short word generated each long word"
    figure, panels = new_figure(title, 1, len(links), size, sharey=True, squeeze=False)
    for axes, (name, linked) in zip(panels.flat, links.items(), strict=True):
        grid = np.zeros((len(long), 1 + len(short)))
        source_of = {j: i + 1 for i, j in linked}
        for j in range(len(long)):
            grid[j, source_of.get(j, 0)] = 1
        axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=1.3, edgecolors="lightgrey", linewidth=0.5)
        slanted = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(np.arange(1 + len(short)) + 0.5, ["NULL", *short], size=9, **slanted)
        axes.set_yticks(np.arange(len(long)) + 0.5, long, size=9)
        axes.set(title=name, ylim=(len(long), 0))
    figure.supxlabel("Short sentence", size="medium")
    panels[0, 0].set_ylabel("Long sentence")
    return figure


def compression_by_length(curves: Mapping[str, Mapping[int, Estimate]], title: str) -> Figure:
    """Return each system's compression by the length of the source, beside the paper's two values.

    A point with too few groups for an interval is hollow.
    """
    figure, axes = new_figure(title, size=(WIDTH, 3.8))
    for name, curve in curves.items():
        colour, marker = LOOKS[name]
        points = pd.DataFrame(list(curve.values()), list(curve))
        sure = points[points["high"] > points["low"]]
        axes.plot(points["value"], color=colour, marker=marker, markerfacecolor="white")
        axes.plot(sure["value"], color=colour, marker=marker, linestyle="none", label=name)
        if name == "SMT":
            axes.vlines(sure.index, sure["low"], sure["high"], color=colour, alpha=0.5)
    axes.plot(pd.Series(COMPRESSION_BY_LENGTH), "kD", label="SMT in the paper")
    axes.set(xlabel="Words in the source", ylabel="Compression", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
