"""Wang's Figure 2, and the bias of the sample that it is measured on."""

from collections.abc import Mapping, Sequence
from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.plots.theme import (
    DS_COLOUR,
    WIDTH,
    looks,
    new_figure,
)
from paraphrase_lab.wang import SYSTEMS

NAMES = {"tfidf": "TF-IDF", "bleu": "BLEU", "matrix_jcn": "matrixJcn", "matched_jcn": "matchedJcn"}
ALL_NAMES = NAMES | {"minilm": "MiniLM"}
TEST_SET_NAMES = {"T1": "T1: paraphrase or related", "T2": "T2: paraphrase only"}
METRICS = {"f1": "F1", "accuracy": "Accuracy"}
ALONE_COLOUR = "0.7"


def figure_2(
    results: Mapping[str, Any],
    measures: Sequence[str],
    variants: Mapping[str, Any],
    *,
    same_task: bool = False,
) -> Figure:
    """Return Wang's Figure 2: each system's F1 and accuracy, alone and with DS, on each test set.

    `results[test set][measure][metric]` has the estimates "plain", "ds" and "gain". `variants` maps names
    to results of the same shape, and each gets a column of its own colour beside the red one.
    """
    gains = [results[test_set][measure]["f1"]["gain"] for test_set in results for measure in SYSTEMS]
    title = "Figure 2: each system alone, and with the DS model"
    if np.isfinite(gains[0].low):
        raised = sum(gain.low > 0 for gain in gains)
        title = f"Figure 2: DS clearly raises F1 in {raised or 'none'} of {len(gains)} comparisons"
    figure, panels = new_figure(title, 2, len(results), size=(WIDTH + 1, 6), sharey=True, squeeze=False)
    models = [("With DS", DS_COLOUR, results)]
    models += [(name, look.colour, variants[name]) for name, look in looks(variants).items()]
    width = 0.8 / (1 + len(models))
    upright = len(results) * len(measures) * (1 + len(models)) <= 12
    x = np.arange(len(measures)) - 0.4 + width / 2

    for axes, (metric, test_set) in zip(panels.flat, product(METRICS, results), strict=True):
        alone = np.array([results[test_set][measure][metric]["plain"].value for measure in measures])
        _columns(axes, x, alone, width, ALONE_COLOUR, upright)
        for place, (_, colour, found) in enumerate(models, 1):
            gain, low, high = np.array([found[test_set][measure][metric]["gain"] for measure in measures]).T
            _columns(axes, x + place * width, alone + gain, width, colour, upright)
            axes.vlines(x + place * width, alone + low, alone + high, color="black", linewidth=1.2)
        if metric == "accuracy":
            accuracy = results[test_set][measures[0]]["accuracy"]
            refusing = accuracy["ds"].value - accuracy["over_refusing"].value
            axes.axhline(refusing, color="black", linestyle=":", linewidth=1.2)
        names = [fill(ALL_NAMES.get(measure, measure), 10) for measure in measures]
        axes.set_xticks(range(len(measures)), names, fontsize=10 if len(measures) < 5 else 8)
        axes.set(ylim=(0, 1.02), yticks=np.linspace(0, 1, 6))
    for axes, test_set in zip(panels[0], results, strict=True):
        axes.set_title("T1 and T2, which are the same task here" if same_task else TEST_SET_NAMES[test_set])
    for axes, name in zip(panels[:, 0], METRICS.values(), strict=True):
        axes.set_ylabel(name)

    keys: dict[str, Artist] = {"Similarity alone": Patch(color=ALONE_COLOUR)}
    keys |= {name: Patch(color=colour) for name, colour, _ in models}
    if np.isfinite(gains[0].low):
        keys["95% interval of the gain over grey"] = Line2D(
            [], [], color="black", marker="|", markersize=12, lw=0
        )
    keys["Refusing every pair"] = Line2D([], [], color="black", linestyle=":")
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=2)
    return figure


def _columns(
    axes: Axes, x: np.ndarray, heights: np.ndarray, width: float, colour: str, upright: bool
) -> None:
    """Draw columns, each with its value at its foot, where no line crosses it."""
    axes.bar(x, heights, width, color=colour)
    for place, height in zip(x, heights, strict=True):
        fits = height > 0.2
        axes.text(
            place,
            0.02 if fits else height + 0.02,
            f"{height:.2f}",
            color="white" if fits and colour != ALONE_COLOUR else "black",
            rotation=0 if upright else 90,
            fontsize=9,
            ha="center",
            va="bottom",
        )


def sample_bias_figure(bias: Mapping[str, Mapping[str, Estimate]]) -> Figure:
    """Return each system's F1 on a "sample" of the paper's kind, and on the "complete" labels."""
    gaps = [each["overstatement"].value for each in bias.values()]
    title = "F1 on a sample of the paper's kind, and on all pairs"
    if min(gaps) > 0.01:
        title = f"A sample of the paper's kind overstates F1 by {min(gaps):.2f} to {max(gaps):.2f}"
    figure, axes = new_figure(title, size=(WIDTH, 3.6))
    for row, (system, found) in enumerate(bias.items()):
        colour = DS_COLOUR if system.endswith("_ds") else "0.4"
        for key, face in (("complete", colour), ("sample", "white")):
            axes.hlines(row, found[key].low, found[key].high, color=colour)
            axes.plot(found[key].value, row, "o", color=colour, markerfacecolor=face, markersize=8)
    axes.set_yticks(range(len(bias)), [system_name(system) for system in bias])
    axes.set(xlabel="F1 on T1; a line holds 95% of the samples", xlim=(0, 1), ylim=(len(bias) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.4)
    keys = [Line2D([], [], color="0.4", marker="o", markerfacecolor=face, lw=0) for face in ("0.4", "white")]
    figure.legend(keys, ["On all pairs", "On the sample's test set"], loc="outside lower center", ncols=2)
    return figure


def system_name(system: str) -> str:
    """Return the printed name of a key such as "tfidf" or "tfidf_ds"."""
    name = NAMES[system.removesuffix("_ds")]
    return f"{name} with DS" if system.endswith("_ds") else name
