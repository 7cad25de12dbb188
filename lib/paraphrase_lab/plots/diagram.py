"""A method drawn as a column of steps."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from paraphrase_lab.plots.theme import BLUE, GREY, WIDTH, new_figure


def steps_diagram(title: str, steps: Sequence[tuple[str, str, str]]) -> Figure:
    """Return a box for each step, joined by arrows. A step is its name, an example, and where to read it."""
    figure, axes = new_figure(title, size=(WIDTH, 0.5 + 0.85 * len(steps)))
    axes.set(xlim=(0, 1), ylim=(len(steps) - 0.6, -0.4))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": BLUE, "shrinkA": 0, "shrinkB": 0}
    for row, (name, example, place) in enumerate(steps):
        axes.barh(row, 0.31, height=0.68, left=0.005, color="#E3F0F8", edgecolor=BLUE)
        axes.text(0.16, row - 0.11, name, ha="center", va="center", fontweight="bold", fontsize="small")
        axes.text(0.16, row + 0.17, place, ha="center", va="center", color=GREY, fontsize="small")
        axes.text(0.345, row, example, va="center", fontsize="small", linespacing=1.4)
        if row:
            axes.annotate("", (0.16, row - 0.34), (0.16, row - 0.66), arrowprops=arrow)
    return figure
