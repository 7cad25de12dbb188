"""The gold standard's figures: two documents with their matches, and the similarities by label."""

import textwrap
import unicodedata

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from paraphrase_lab import wang
from paraphrase_lab.plots.extraction import NAMES
from paraphrase_lab.plots.theme import GREY, WIDTH, looks, new_figure

MOST_SENTENCES = 30  # of a document, in the picture
LINE_WIDTH = 45  # characters, which must also fit the narrower PDF
LINE_HEIGHT = 0.14  # inches
GUTTER = (0.46, 0.54)  # where the matches are drawn, as shares of the picture's width
LINKS: dict[str, dict] = {
    "paraphrase": {"color": "black", "linewidth": 2.0},
    "related": {"color": "black", "linewidth": 1.2, "linestyle": "--"},
}


def two_documents_figure(first: pd.DataFrame, second: pd.DataFrame, labelled: pd.DataFrame) -> Figure:
    """Return two documents side by side, with a line for each match.

    `labelled` has a row for each of their pairs with a label: `sentence_a`, `sentence_b` and `label`.
    """
    matches = labelled[labelled.label != "unrelated"]
    total = len(first) * len(second)
    if labelled.empty:
        title = f"Two documents make {total:,} sentence pairs, of which none is labelled yet"
    elif len(labelled) < total:
        title = f"Matches between two documents: {len(matches):,} so far, with {len(labelled):,} of "
        title += f"{total:,} pairs labelled"
    else:
        title = f"Matches between two documents on one topic: {len(matches):,} of {total:,} sentence pairs"

    left, right = _wrapped(first), _wrapped(second)
    height = max(sum(len(lines) + 0.5 for lines in side.values()) for side in (left, right))
    figure, axes = new_figure(title, size=(WIDTH, 1.2 + LINE_HEIGHT * height))
    axes.set(xlim=(0, 1), ylim=(height, -2))
    axes.set_axis_off()
    middles_a = _draw_document(axes, first, left, matches.sentence_a, (0, GUTTER[0]), height)
    middles_b = _draw_document(axes, second, right, matches.sentence_b, (GUTTER[1], 1), height)
    for i, j, label in matches[["sentence_a", "sentence_b", "label"]].itertuples(index=False):
        if i in middles_a and j in middles_b:
            axes.plot(GUTTER, (middles_a[i], middles_b[j]), marker="o", markersize=3, **LINKS[label])
    keys = [Line2D([], [], label=label, **style) for label, style in LINKS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, fontsize=10)
    return figure


def _wrapped(document: pd.DataFrame) -> dict[int, list[str]]:
    """Return the lines of each sentence that is shown, by its number."""
    shown = document.head(MOST_SENTENCES)
    lines = {}
    for number, text in zip(shown.sentence, shown.text, strict=True):
        is_wide = any(unicodedata.east_asian_width(character) == "W" for character in text)
        width = LINE_WIDTH // 2 if is_wide else LINE_WIDTH
        lines[number] = textwrap.wrap(text, width, max_lines=6, placeholder=" …")
    return lines


def _draw_document(
    axes: Axes,
    document: pd.DataFrame,
    lines: dict[int, list[str]],
    matched: pd.Series,
    edges: tuple[float, float],
    height: float,
) -> dict[int, float]:
    """Return the height of each sentence's middle, having spread the sentences down one column."""
    left, right = edges
    heading = textwrap.fill(document.document.iloc[0], 24, max_lines=1, placeholder="…")
    if len(document) > len(lines):
        heading += f" ({len(lines)} of {len(document):,})"
    axes.text(left, -1, heading, fontweight="bold", fontsize=10, va="center")
    gap = (height - sum(map(len, lines.values()))) / len(lines)
    top, middles = 0.0, {}
    for number, own in lines.items():
        bottom = top + len(own) + gap
        middles[number] = (top + bottom) / 2
        shade = "#FCE9B8" if number in set(matched) else "#F4F4F4"
        axes.fill_between([left, right], top + 0.1, bottom - 0.1, color=shade, linewidth=0)
        axes.text(left + 0.03, middles[number], str(number), fontsize=8, color=GREY, ha="right", va="center")
        axes.text(left + 0.038, middles[number], "\n".join(own), fontsize=8, va="center", in_layout=False)
        top = bottom
    return middles


def scores_by_label_figure(pairs: pd.DataFrame) -> Figure:
    """Return each system's scores of the labelled pairs, a row for each label. Random pairs are crosses."""
    is_match = wang.is_match(pairs)
    scores = pairs[list(wang.SYSTEMS)]
    title = "Each system's scores, by the pairs' label"
    is_higher = scores[is_match].median() > scores[~is_match].median()
    overlaps = scores[is_match].min() < scores[~is_match].max()
    if is_higher.all() and overlaps.all():
        title = "Matches tend to score higher, but no threshold separates them"

    figure, panels = new_figure(title, 1, len(wang.SYSTEMS), size=(WIDTH, 3.4), sharex=True, sharey=True)
    labels = list(wang.LABELS)
    rows = pairs.label.map(labels.index).to_numpy()
    heights = rows + np.random.default_rng(0).uniform(-0.28, 0.28, len(pairs))
    is_random = (pairs.origin == "random").to_numpy()
    for axes, (system, look) in zip(panels, looks(wang.SYSTEMS).items(), strict=True):
        own = pairs[system].to_numpy()
        style = {"s": 12, "alpha": 0.55, "rasterized": len(pairs) > 2000}
        axes.scatter(own[~is_random], heights[~is_random], c=look.colour, marker=look.marker, lw=0, **style)
        axes.scatter(own[is_random], heights[is_random], c="0.3", marker="x", lw=0.8, **style)
        medians = pairs[system].groupby(rows).median()
        axes.vlines(medians, medians.index - 0.38, medians.index + 0.38, color="black")
        axes.set(title=NAMES[system], xlabel="Similarity", yticks=range(3), yticklabels=labels)
        axes.set_ylim(2.5, -0.5)
    keys = [Line2D([], [], color="black", marker="|", markersize=12, linestyle="", label="Median")]
    if is_random.any():
        keys.append(Line2D([], [], color="0.3", marker="x", linestyle="", label="A pair drawn at random"))
    figure.legend(handles=keys, loc="outside lower center", ncols=2, fontsize=10)
    return figure
