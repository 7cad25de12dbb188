"""Figures of Finch §4: a dendrogram, the pairs' lengths, and what the threshold costs."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import cycle
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from paraphrase_lab import finch
from paraphrase_lab.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, WIDTH, new_figure
from paraphrase_lab.text.glosses import gloss
from paraphrase_lab.text.words import Word, analyse

_MOST_LABELS = 24
_LINE_WIDTH = 88  # A leaf's words and glosses, in Latin letters
_SHADED = {"boxstyle": "square,pad=0.15", "facecolor": "#FBE9B7", "edgecolor": "#8A6D1A", "linewidth": 0.6}
_BESIDE: dict[str, Any] = {"textcoords": "offset points", "annotation_clip": False, "in_layout": False}
_PAPERS_WORDS = {"long": 10.8, "short": 7.3}


def dendrogram(tree: finch.Tree, threshold: float, title: str, *, language: str = "ja") -> Figure:
    """Return a tree with each cluster in a colour. SciPy's own drawing overflows on a deep tree.

    A small tree also shows each node's spread, and each leaf's words with their glosses. Words that are
    not in the cluster's shortest sentence are boxed.
    """
    count = len(tree.sentences)
    merges = range(count, len(tree.children))
    row = np.zeros(len(tree.children))
    row[finch.cut(tree, 0)] = np.arange(count)  # A cut at zero gives the leaves in order.
    for node in merges:
        row[node] = row[list(tree.children[node])].mean()
    taken = [node for node in finch.cut(tree, threshold) if tree.children[node]]
    colour = _colours(tree, taken)

    is_small = count <= _MOST_LABELS
    size = (WIDTH, 1.7 + 0.37 * count if is_small else 5)
    figure, (axes, margin) = new_figure(title, 1, 2, size, width_ratios=[2, 5] if is_small else [20, 1])
    margin.set_axis_off()
    brackets = []
    for node in merges:
        first, second = tree.children[node]
        upright = [(tree.height[node], row[first]), (tree.height[node], row[second])]
        brackets.append([(tree.height[first], row[first]), *upright, (tree.height[second], row[second])])
    axes.add_collection(LineCollection(brackets, colors=colour[count:], linewidths=1.5 if is_small else 0.5))
    axes.set(xlim=(1.12 * max(*tree.height, 1), 0), ylim=(count - 0.5, -0.5), yticks=[])
    axes.set_xlabel("Distance of the merge")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.spines["left"].set_visible(False)
    if not is_small:
        return figure

    for node in merges:
        fill, ink = (colour[node], "white") if node in taken else ("white", "black")
        box = {"boxstyle": "round,pad=0.2", "facecolor": fill, "edgecolor": colour[node]}
        spread = f"{tree.spread[node]:.1f}"
        axes.text(tree.height[node], row[node], spread, ha="center", va="center", size=8, color=ink, bbox=box)
    for cluster in finch.clusters(tree, threshold):
        shortest = cluster[0]
        if len(cluster) > 1:
            axes.annotate("★", (0, row[shortest]), (2, -3), size=10, **_BESIDE)
        for leaf in cluster:
            words = analyse(tree.sentences[leaf], language=language)
            _write_leaf(axes, row[leaf], words, tree.words[shortest], language)
    key = f"Numbers are spreads. The cut takes the filled ones, the first below {threshold:g}.\n"
    figure.supxlabel(key + "★ is a cluster's shortest sentence, and boxed words differ from it.", size=10)
    return figure


def _colours(tree: finch.Tree, taken: Sequence[int]) -> list[str]:
    """Return each node's colour, which is its cluster's."""
    colour = [GREY] * len(tree.children)
    for top, shade in zip(taken, cycle([BLUE, RED, GREEN, PURPLE]), strict=False):
        waiting = [top]
        while waiting:
            node = waiting.pop()
            colour[node] = shade
            waiting.extend(tree.children[node])
    return colour


def _write_leaf(
    axes: Axes, row: float, words: Sequence[Word], shortest: Sequence[str], language: str
) -> None:
    """Write a sentence word by word, each to the right of the one before."""
    surfaces = [word.surface for word in words]
    shared: set[int] = set()
    for block in SequenceMatcher(a=surfaces, b=shortest, autojunk=False).get_matching_blocks():
        shared.update(range(block.a, block.a + block.size))
    if language == "ja":
        labels = [f"{word.surface}\n{gloss(word) or ' '}" for word in words]
        size, drop = 7.5, -7
    else:
        labels = surfaces
        size, drop = 8, -3
    look: dict[str, Any] = {"size": size, "multialignment": "center", "linespacing": 1.1, **_BESIDE}
    previous = axes.annotate(" ", (0, row), (8, drop), **look)
    used = 0
    for position, label in enumerate(labels):
        used += max(map(_width, label.split("\n"))) + 1
        after_previous: Any = (previous, "data")
        if used > _LINE_WIDTH:
            axes.annotate("…", (1, row), (4, 0), xycoords=after_previous, **look)
            break
        box = None if position in shared else _SHADED
        previous = axes.annotate(label, (1, row), (4, drop), xycoords=after_previous, bbox=box, **look)


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) == "W" else 1 for letter in text)


def length_histograms(pairs: pd.DataFrame) -> Figure:
    """Return the lengths of the pairs' long and short sides, with their means and the paper's."""
    means = {side: pairs[f"{side}_words"].mean() for side in _PAPERS_WORDS}
    title = f"Pairing takes the average sentence from {means['long']:.1f} words to {means['short']:.1f}"
    figure, panels = new_figure(title, 2, 1, (WIDTH, 4.2), sharex=True, sharey=True)
    bins = np.arange(0.5, max(pairs["long_words"].quantile(0.999), 11) + 2)
    for axes, side, colour in zip(panels, _PAPERS_WORDS, (GREY, BLUE), strict=True):
        axes.hist(pairs[f"{side}_words"], bins, color=colour, alpha=0.55)
        axes.axvline(means[side], color="black", label="Our mean")
        axes.axvline(_PAPERS_WORDS[side], color=RED, linestyle="--", label="The paper's mean")
        axes.set_ylabel("Pairs")
        axes.set_title(f"{side.capitalize()} side", loc="left", size=11)
    panels[-1].set_xlabel("Words in the sentence")
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def threshold_sweep(sweep: pd.DataFrame, chosen: float) -> Figure:
    """Return the share of pairs kept and their compression at each threshold of `sweep_threshold`."""
    title = "What each threshold keeps of the pairs and of their compression"
    with_the_pairs = sweep.index[sweep["kept"] >= finch.NEARLY_ALL]
    with_the_compression = sweep.index[sweep["compression"] >= finch.NEARLY_ALL * sweep["compression"].max()]
    if len(with_the_pairs) and with_the_pairs.min() < with_the_compression.min():
        title = "A low threshold keeps the pairs, but not their compression"
    figure, axes = new_figure(title)
    axes.plot(sweep.index, sweep["kept"], "s-", color=ORANGE, label="Possible pairs kept")
    axes.plot(sweep.index, sweep["compression"], "o-", color=BLUE, label="Compression of the pairs")
    axes.axhline(0.32, color=RED, linestyle="--", label="The paper's compression, 32%")
    if np.isfinite(chosen):
        axes.axvline(chosen, color=GREY, linestyle=":", label=f"This run's threshold, {chosen:g}")
    axes.set(xlabel="Threshold (average edit distance in a cluster)", ylabel="Share", ylim=(-0.04, 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside lower center", ncols=2)
    return figure
