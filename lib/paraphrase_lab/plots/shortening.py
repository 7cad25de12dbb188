"""Figures of the shorteners' results (Finch §6, §7, and beyond)."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from paraphrase_lab.aliases import released_names
from paraphrase_lab.plots.theme import BLUE, SYSTEM_COLOURS, new_figure
from paraphrase_lab.shortening.paper import COMPRESSION_BY_LENGTH, TABLE_1


def _error_bars(table: pd.DataFrame, centre: str = "value") -> list[pd.Series]:
    return [(table[centre] - table["low"]).clip(lower=0), (table["high"] - table[centre]).clip(lower=0)]


def compression_by_length(by_length: pd.DataFrame, title: str) -> Figure:
    figure, axes = new_figure(title)
    axes.errorbar(
        by_length.index,
        by_length["value"],
        _error_bars(by_length),
        fmt="o-",
        color=BLUE,
        capsize=2,
        label="SMT, with 95% intervals",
    )
    axes.plot(list(COMPRESSION_BY_LENGTH), list(COMPRESSION_BY_LENGTH.values()), "kD", label="The paper")
    axes.set(xlabel="Words in the source", ylabel="Compression")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def adequacy_bars(summary: pd.DataFrame, title: str) -> Figure:
    """Mean grades with their intervals. The first row is the references'."""
    figure, axes = new_figure(title)
    colours = [SYSTEM_COLOURS[name] for name in summary.index]
    axes.bar(
        summary.index,
        summary["mean"] - 1,
        0.6,
        bottom=1,
        color=colours,
        yerr=_error_bars(summary, "mean"),
        capsize=4,
    )
    paper = TABLE_1["mean"].rename({"Human": summary.index[0]}).reindex(summary.index)
    axes.plot(
        [k + 0.38 for k in range(len(paper))], paper, "kD", label="The paper, with its own corpus and judge"
    )
    axes.set(ylim=(1, 5.1), yticks=range(1, 6), xlabel="System", ylabel="Mean adequacy, with 95% interval")
    figure.legend(loc="outside lower center")
    return figure


def trade_off(curves: Mapping[str, pd.DataFrame], human: pd.Series, title: str) -> Figure:
    """What each system keeps against how much it drops. `human` is the references' row of measures."""
    figure, panels = new_figure(title, 1, 3, (11, 4))
    labels = {
        "recall": "Content words kept",
        "negation": "Negated sentences still negated",
        "chrf": "chrF against the reference",
    }
    for axes, (column, label) in zip(panels, labels.items(), strict=True):
        for name, curve in curves.items():
            axes.plot(
                curve["compression"],
                curve[column],
                "o-",
                markersize=4,
                color=SYSTEM_COLOURS[name],
                label=name,
            )
        if column != "chrf":  # The reference scores 100 against itself.
            axes.plot(
                human["compression"],
                human[column],
                "*",
                markersize=14,
                color=SYSTEM_COLOURS["Human"],
                label=human.name,
            )
            axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.set(xlabel="Compression", ylabel=label)
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


__getattr__ = released_names(__name__, "differences")
