"""Things to move in a live notebook. None waits for input, so papermill passes straight over them."""

import html
import warnings
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING

import ipywidgets as widgets
from matplotlib.figure import Figure

from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.text.glosses import glossed_edits

if TYPE_CHECKING:
    from paraphrase_lab.shortening.shortener import Shortener


def figure_slider(
    label: str, choices: Sequence[float], value: float, draw: Callable[[float], Figure]
) -> widgets.VBox:
    """A slider that redraws a figure."""
    slider = widgets.SelectionSlider(
        options=sorted({*choices, value}), value=value, description=label, continuous_update=False
    )
    picture = widgets.Image(format="png", layout={"width": "fit-content", "max_width": "100%"})

    def redraw(_: object = None) -> None:
        png = BytesIO()
        draw(slider.value).savefig(png)
        picture.value = png.getvalue()

    slider.observe(redraw, "value")
    redraw()
    return widgets.VBox([slider, picture])


def shortening_widget(shortener: "Shortener", sentence: str, style: str = "keep") -> widgets.VBox:
    """A sentence to type and a compression to choose, with what became of each word."""
    text = widgets.Text(sentence, description="Sentence", continuous_update=False, layout={"width": "90%"})
    most = max(0.01, min(0.6, max(shortener.calibration.compressions)))
    slider = widgets.FloatSlider(
        min(shortener.compression, most), min=0, max=most, step=0.01, readout_format=".0%"
    )
    start = slider.value
    slider.description, slider.continuous_update = "Compression", False
    slider.style.description_width = "initial"
    result = widgets.HTML()

    def update(_: object = None) -> None:
        try:
            share = None if slider.value == start else slider.value  # The default bar is not a compression.
            # One sentence often misses its compression.
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                output = shortener.shorten([text.value], compression=share, style=style)[0]
            lines = [output, *glossed_edits(shortener.explain(text.value, compression=share, style=style))]
        except InputError as error:
            lines = [str(error)]
        first, *rest = (html.escape(line).replace("$", "<span>$</span>") for line in lines)
        result.value = f'<div class="mathjax_ignore"><big>{first}</big><br>{"<br>".join(rest)}</div>'

    text.observe(update, "value")
    slider.observe(update, "value")
    update()
    return widgets.VBox([text, slider, result])
