"""The one look of every figure."""

import logging
import textwrap
from functools import cache
from importlib import metadata
from typing import Any

import matplotlib.pyplot as plt
import matplotlib_fontja
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F",
)  # fmt: skip
WIDTH = 5.0  # Inches. Shrunk to a paper's column, text is still over 6 points.
SYSTEM_COLOURS = {
    "Human": GREEN,
    "Reference (model-written)": GREEN,
    "SMT": BLUE,
    "Baseline": ORANGE,
    "Phrase": RED,
    "Edits": "black",
    "Random deletion": PURPLE,
    "Copy": GREY,
    "tfidf": BLUE,
    "bleu": ORANGE,
    "matrix_jcn": GREEN,
    "matched_jcn": PURPLE,
    "combined": RED,
    "minilm": SKY,
}


@cache
def _korean_font() -> str:
    """Only the package's font is wanted: importing it would reset the theme."""
    package = metadata.distribution("koreanize-matplotlib")
    fontManager.addfont(str(package.locate_file("koreanize_matplotlib/fonts/NanumGothic.ttf")))
    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)  # It lists this font's editing tables.
    return "NanumGothic"


def use_theme() -> None:
    sns.set_theme(style="ticks", palette=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY], font_scale=0.9)
    matplotlib_fontja.japanize()  # After seaborn, whose theme resets the font.
    plt.rcParams.update(
        {
            "font.family": ["DejaVu Sans", *plt.rcParams["font.family"], _korean_font()],
            "text.parse_math": False,  # A corpus's dollar signs are text.
            "axes.formatter.use_mathtext": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "savefig.dpi": 120,
            "pdf.fonttype": 42,  # Embedded as TrueType, which publishers ask for
        }
    )


def new_figure(
    title: str, rows: int = 1, columns: int = 1, size: tuple[float, float] = (WIDTH, 3.6), **options: Any
) -> tuple[Figure, Any]:
    """A titled figure and its axes. It is not pyplot's, so it appears only where it is displayed."""
    use_theme()
    figure = Figure(figsize=size, layout="constrained")
    # Matplotlib's own wrapping measures text between two dollar signs as a formula.
    figure.suptitle(textwrap.fill(title, round(10 * size[0]), break_on_hyphens=False))
    return figure, figure.subplots(rows, columns, **options)
