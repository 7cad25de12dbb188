"""Pictures of how well paraphrases are found. An estimate is a mapping with `value`, `low` and `high`."""

from collections.abc import Mapping, Sequence
from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Image
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.plots.theme import (
    BLUE,
    DS_COLOUR,
    GREY,
    ORANGE,
    RED,
    SYSTEM_COLOURS,
    WIDTH,
    as_png,
    looks,
    new_figure,
)
from paraphrase_lab.wang import SYSTEMS

NAMES = {"tfidf": "TF-IDF", "bleu": "BLEU", "matrix_jcn": "matrixJcn", "matched_jcn": "matchedJcn"}
ALL_NAMES = NAMES | {"minilm": "MiniLM"}
TEST_SET_NAMES = {"T1": "T1: paraphrase or related", "T2": "T2: paraphrase only"}
METRICS = {"f1": "F1", "accuracy": "Accuracy"}
ALONE_COLOUR = "0.7"


def _unpack(estimates: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    value, low, high = pd.DataFrame(list(estimates))[["value", "low", "high"]].to_numpy(float).T
    return value, low, high


def scores_by_label_figure(pairs: pd.DataFrame, title: str) -> Figure:
    figure, panels = new_figure(title, 2, 2, size=(WIDTH, 4.4), sharey=True)
    labels = ["unrelated", "related", "paraphrase"]
    for axes, (measure, name) in zip(panels.flat, NAMES.items(), strict=True):
        for row, label in enumerate(labels):
            scores = pairs[measure][pairs.label == label]
            heights = row + np.random.default_rng(0).uniform(-0.25, 0.25, len(scores))
            axes.scatter(scores, heights, s=12, alpha=0.5, linewidth=0, color=SYSTEM_COLOURS[measure])
            axes.vlines(scores.median(), row - 0.35, row + 0.35, color="black")
        axes.set(xlabel=name, yticks=range(3), yticklabels=labels)
    figure.supxlabel("A dot for each pair, and a bar at the median", fontsize="medium")
    return figure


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
    raised = sum(gain.value > 0 for gain in gains)
    title = f"Figure 2: F1 is higher with the DS model in {raised} of {len(gains)} comparisons"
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
        keys["95% interval of the gain"] = Line2D([], [], color="black", marker="|", markersize=12, lw=0)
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


def estimates_figure(estimates: Mapping[str, Any], title: str, label: str, rows: str = "") -> Figure:
    """A dot and an interval for each estimate, with a line at zero if any interval comes near it."""
    figure, axes = new_figure(title, size=(WIDTH, 1.6 + 0.28 * len(estimates)))
    names = list(map(str, estimates))
    value, low, high = _unpack(estimates.values())
    axes.hlines(names, low, high, color=BLUE)
    axes.plot(value, names, "o", color=BLUE)
    if (low < high - low).any():
        axes.axvline(0, color=GREY, linewidth=1)
    axes.set(xlabel=f"{label}, with 95% interval", ylabel=rows, ylim=(len(estimates) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.4)
    return figure


def yield_figure(scores: np.ndarray, title: str, weight: float = 1) -> Figure:
    """How many pairs each higher threshold would leave. A score stands for `weight` pairs."""
    figure, axes = new_figure(title, size=(WIDTH, 3.3))
    axes.plot(
        np.sort(scores)[::-1], weight * np.arange(1, len(scores) + 1), color=SYSTEM_COLOURS["matrix_jcn"]
    )
    axes.set(
        xlabel="Threshold",
        ylabel="Pairs extracted",
        yscale="log",
        ylim=(weight, weight * max(10, 2 * len(scores))),
    )
    axes.yaxis.set(major_formatter="{x:,.0f}", minor_formatter="")
    return figure


def links_figure(grids: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """Each table is one document pair's `sentence_a`, `sentence_b`, `score`, `predicted` and `label`."""
    figure, panels = new_figure(title, len(grids), size=(WIDTH, 7.6), sharex=True, squeeze=False)
    for axes, (name, grid) in zip(panels.flat, grids.items(), strict=True):
        scores = grid.pivot(index="sentence_a", columns="sentence_b", values="score")
        mesh = axes.pcolormesh(scores.columns, scores.index, scores, cmap="Blues", vmin=0, shading="nearest")
        size = min(160, 20_000 / max(scores.shape) ** 2)
        marks = {
            "Labelled a match": (grid.label.isin(["paraphrase", "related"]), "o", "none", ORANGE, size),
            "Labelled unrelated": (
                (grid.label == "unrelated") & grid.label.isna().any(),
                "s",
                "none",
                GREY,
                size,
            ),
            "Predicted": (grid.predicted, "o", RED, "none", size / 3),
        }
        for label, (chosen, marker, face, edge, area) in marks.items():
            if chosen.any():
                x, y = grid.sentence_b[chosen], grid.sentence_a[chosen]
                axes.scatter(x, y, area, face, marker, edgecolors=edge, linewidths=1.5, label=label)
        axes.set(title=name, ylabel="Sentence of the first document")
        axes.invert_yaxis()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        figure.colorbar(mesh, label="Score")
    panels[-1, 0].set_xlabel("Sentence of the second document")
    keys = {mark.get_label(): mark for axes in panels.flat for mark in axes.collections[1:]}
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=2)
    return figure


def picture(figure: Figure) -> Image:
    """Return a figure to `display` without saving it, as an exercise does."""
    return Image(as_png(figure), alt=figure.get_suptitle())
