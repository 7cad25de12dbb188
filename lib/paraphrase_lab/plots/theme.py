"""The one look of every figure."""

import copy
import logging
import textwrap
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from io import BytesIO
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import matplotlib_fontja
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F",
)  # fmt: skip
WIDTH = 7.5  # Inches, on a screen
PRINT_WIDTH = 5.0  # Inches, in the PDF. Shrunk to a paper's column, text is still over 6 points.
_PRINT_SCALE = 0.75  # Of the type and the height, where a figure is narrowed for print
DS_COLOUR = "#C81E1E"  # Red, as in Wang's Figure 2. No system has it.


class Look(NamedTuple):
    colour: str
    marker: str


LOOKS = {
    "Human": Look(GREEN, "s"),
    "SMT": Look(BLUE, "o"),
    "Baseline": Look(ORANGE, "^"),
    "Phrase": Look(SKY, "D"),
    "Edits": Look("black", "*"),
    "Random deletion": Look(PURPLE, "X"),
    "Copy": Look(GREY, "."),
    "tfidf": Look(BLUE, "o"),
    "bleu": Look(ORANGE, "^"),
    "matrix_jcn": Look(GREEN, "s"),
    "matched_jcn": Look(PURPLE, "v"),
    "combined": Look("black", "*"),
    "minilm": Look(GREY, "D"),
}
LOOKS["Reference"] = LOOKS["Reference (model-written)"] = LOOKS["Human"]
_OWN_LOOKS = [Look("#6A3D9A", "P"), Look("#8C510A", "h"), Look("#999933", "<"), Look("#882255", ">")]


def looks(names: Iterable[str]) -> dict[str, Look]:
    """Return each system's colour and marker. Ours never change, and a user's take the spare ones in turn."""
    spare = cycle(_OWN_LOOKS)
    return {name: LOOKS.get(name) or next(spare) for name in dict.fromkeys(names)}


@cache
def _korean_font() -> str:
    """Only the package's font is wanted: importing it would reset the theme."""
    package = metadata.distribution("koreanize-matplotlib")
    fontManager.addfont(str(package.locate_file("koreanize_matplotlib/fonts/NanumGothic.ttf")))
    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)  # It lists this font's editing tables.
    return "NanumGothic"


def use_theme() -> None:
    sns.set_theme(style="ticks", palette=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY], font_scale=1.0)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # The CJK fonts have no bold.
    matplotlib_fontja.japanize()  # After seaborn, whose theme resets the font.
    plt.rcParams.update(
        {
            "font.family": ["DejaVu Sans", *plt.rcParams["font.family"], _korean_font()],
            "text.parse_math": False,  # A corpus's dollar signs are text.
            "axes.formatter.use_mathtext": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "figure.constrained_layout.w_pad": 0.08,
            "figure.constrained_layout.h_pad": 0.06,
            "savefig.dpi": 110,
            "pdf.fonttype": 42,  # Embedded as TrueType, which publishers ask for
        }
    )


def new_figure(
    title: str, rows: int = 1, columns: int = 1, size: tuple[float, float] = (WIDTH, 4.0), **options: Any
) -> tuple[Figure, Any]:
    """Return a figure, titled with its point, and its axes. It appears only where it is displayed."""
    use_theme()
    figure = Figure(figsize=size, layout="constrained")
    # Matplotlib's own wrapping measures text between two dollar signs as a formula.
    figure.suptitle(
        textwrap.fill(title, round(9 * size[0]), break_on_hyphens=False), fontweight="bold", fontsize=12
    )
    return figure, figure.subplots(rows, columns, **options)


def as_png(figure: Figure) -> bytes:
    """Return the figure as a picture for a screen."""
    picture = BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def as_pdf(figure: Figure) -> bytes:
    """Return the figure for print: at column width, and without its title, which a caption replaces."""
    printed = copy.deepcopy(figure)
    for title in printed.texts:
        if title.get_text() == figure.get_suptitle():
            title.set(visible=False, in_layout=False)
    width, height = figure.get_size_inches()
    if width > PRINT_WIDTH:
        printed.set_size_inches(PRINT_WIDTH, height * _PRINT_SCALE)
        for text in printed.findobj(Text):
            text.set_fontsize(float(text.get_fontsize()) * _PRINT_SCALE)
    drawing = BytesIO()
    printed.savefig(drawing, format="pdf", metadata={"CreationDate": None})
    return drawing.getvalue()
