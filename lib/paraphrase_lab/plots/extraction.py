"""Pictures of how well paraphrases are found. An estimate is a mapping with `value`, `low` and `high`."""

from collections.abc import Mapping
from io import BytesIO
from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Image
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import precision_recall_curve

from paraphrase_lab.plots.theme import BLUE, GREY, ORANGE, RED, SYSTEM_COLOURS, WIDTH, new_figure

NAMES = {"tfidf": "TF-IDF", "bleu": "BLEU", "matrix_jcn": "matrixJcn", "matched_jcn": "matchedJcn"}
ALL_NAMES = NAMES | {"minilm": "MiniLM"}
TEST_SET_NAMES = {"T1": "T1: paraphrase or related", "T2": "T2: paraphrase only"}


def _colour(measure: str) -> str:
    """A user's own systems share one colour."""
    return SYSTEM_COLOURS[measure] if measure in ALL_NAMES else RED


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


def figure_2(results: Mapping[str, Any], title: str) -> Figure:
    """`results[test set][measure][metric]["plain" or "ds"]` is an estimate."""
    height = 1.4 + sum(0.55 + 0.42 * len(systems) for systems in results.values())
    options: dict[str, Any] = {"sharex": True, "sharey": "row", "squeeze": False}
    figure, panels = new_figure(title, len(results), 2, size=(WIDTH, height), **options)
    for axes, (test_set, metric) in zip(panels.flat, product(results, ["f1", "accuracy"]), strict=True):
        systems = results[test_set]
        colours, y = [_colour(measure) for measure in systems], np.arange(len(systems))
        for shift, variant, alpha in ((-0.2, "plain", 0.35), (0.2, "ds", 1)):
            value, low, high = _unpack(system[metric][variant] for system in systems.values())
            axes.barh(y + shift, value, 0.38, color=colours, alpha=alpha)
            axes.hlines(y + shift, low, high, color="black", linewidth=1)
            for place, number, end in zip(y + shift, value, np.fmax(high, value), strict=True):
                axes.annotate(f"{number:.2f}", (end + 0.02, place), va="center", fontsize=9)
        axes.set_yticks(y, [fill(ALL_NAMES.get(measure, measure), 14) for measure in systems])
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set(xlim=(0, 1.25), ylim=(len(systems) - 0.5, -0.5))
        axes.set_title(f"{test_set}: {'F1' if metric == 'f1' else metric}")
    keys = [Patch(color="0.25", alpha=0.35, label="Similarity alone"), Patch(color="0.25", label="With DS")]
    note = ". ".join(TEST_SET_NAMES[name] for name in results) + ".\nLines are 95% intervals."
    figure.legend(handles=keys, loc="outside lower center", ncols=2, title=note)
    return figure


def sweep_figure(gains: Mapping[str, Mapping[float, Any]], title: str) -> Figure:
    """`gains[measure][bandwidth]` is an estimate."""
    figure, panels = new_figure(title, len(gains), size=(WIDTH, 5.4), sharex=True, sharey=True)
    for axes, (measure, sweep) in zip(panels, gains.items(), strict=True):
        value, low, high = _unpack(sweep.values())
        axes.plot(list(sweep), value, "o-", color=SYSTEM_COLOURS[measure])
        axes.fill_between(list(sweep), low, high, color=SYSTEM_COLOURS[measure], alpha=0.2, linewidth=0)
        axes.axhline(0, color=GREY, linewidth=1)
        axes.set(xscale="log", title=NAMES[measure])
        axes.set_xticks([0.01, 0.1, 1], ["0.01", "0.1", "1"])
    panels[-1].set_xlabel("Bandwidth h")
    figure.supylabel("Gain in F1, with 95% interval", fontsize="medium")
    return figure


def precision_recall_figure(outcomes: Mapping[str, Mapping[str, pd.DataFrame]], title: str) -> Figure:
    """`outcomes[measure]["plain" or "ds"]` comes from `cross_fit`."""
    rows = (len(outcomes) + 1) // 2
    figure, panels = new_figure(title, rows, 2, size=(WIDTH, 1.2 + 1.9 * rows), sharey=True)
    for axes, (measure, variants) in zip(panels.flat, outcomes.items(), strict=False):
        for variant, style in (("plain", ":"), ("ds", "-")):
            outcome = variants[variant]
            if outcome.truth.any():
                precision, recall, _ = precision_recall_curve(outcome.truth, outcome.score)
                axes.plot(recall[:-1], precision[:-1], style, color=_colour(measure))
        axes.set(
            xlabel="Recall", title=fill(ALL_NAMES.get(measure, measure), 20), xlim=(0, 1), ylim=(0, 1.03)
        )
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    panels.flat[-1].set_visible(len(outcomes) % 2 == 0)
    figure.supylabel("Precision", fontsize="medium")
    keys = [Line2D([], [], color="0.25", linestyle=":"), Line2D([], [], color="0.25")]
    figure.legend(keys, ["Similarity alone", "With DS"], loc="outside lower center", ncols=2)
    return figure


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
    """A figure to `display` without saving it, as an exercise does."""
    png = BytesIO()
    figure.savefig(png, format="png")
    return Image(png.getvalue(), alt=figure.get_suptitle())
