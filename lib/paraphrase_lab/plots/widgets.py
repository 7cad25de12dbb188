"""Things to move in a live notebook. None waits for input, so papermill passes straight over them."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import ipywidgets as widgets
from matplotlib.figure import Figure

from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.plots.glossed import escaped, glossed_shortening
from paraphrase_lab.plots.theme import as_png
from paraphrase_lab.shortening.edits import EditModel
from paraphrase_lab.shortening.shortener import Shortener
from paraphrase_lab.smt.channel import Channel
from paraphrase_lab.text.words import tokenize

_MOST_COMPRESSION = 0.6


def figure_slider(
    label: str, choices: Sequence[float], value: float, draw: Callable[[float], Figure]
) -> widgets.VBox:
    """Return a slider that redraws a figure. The figure shrinks until both fit in the window."""
    slider = widgets.SelectionSlider(
        options=sorted({*choices, value}), value=value, description=label, continuous_update=False
    )
    fitting = {"width": "fit-content", "max_width": "100%", "max_height": "65vh", "object_fit": "contain"}
    picture = widgets.Image(format="png", layout=fitting)

    def redraw(_: object = None) -> None:
        picture.value = as_png(draw(slider.value))

    slider.observe(redraw, "value")
    redraw()
    return widgets.VBox([slider, picture])


def shortening_widget(
    shortener: Shortener, examples: str | Sequence[str], style: str = "keep"
) -> widgets.VBox:
    """Return a sentence to type and a compression to choose, with what became of each word.

    It opens on the first of `examples` that the shortener changes.
    """
    examples = [examples] if isinstance(examples, str) else list(examples)
    changing = (text for text in examples if shortener.shorten([text], style=style) != [text])
    # The browser sends the text only once it is complete, and we never write to the box. So the Enter that
    # confirms a conversion in a Japanese input method neither runs the shortener nor disturbs the typing.
    box = widgets.Text(
        next(changing, examples[0]), description="Sentence", continuous_update=False, layout={"width": "90%"}
    )
    most = min(max(*shortener.calibration.compressions, 0.01), _MOST_COMPRESSION)
    slider = widgets.FloatSlider(
        min(shortener.compression, most),
        min=0,
        max=most,
        step=0.01,
        description="Compression",
        readout_format=".0%",
        continuous_update=False,
        style={"description_width": "initial"},
    )
    default = slider.value
    result = widgets.HTML(layout={"max_width": "100%"})

    def update(_: object = None) -> None:
        share = None if slider.value == default else slider.value
        try:
            with warnings.catch_warnings(
                action="ignore", category=InputWarning
            ):  # One sentence misses often.
                result.value = _shortened(shortener, box.value, share, style)
        except InputError as error:
            result.value = _paragraph(str(error))

    box.observe(update, "value")
    slider.observe(update, "value")
    update()
    return widgets.VBox([box, slider, result])


def choice_of_widgets(
    label: str, makers: Mapping[str, Callable[[], widgets.Widget]], first: str
) -> widgets.VBox:
    """Return a menu over one widget. Each is made when it is first chosen, since that may train a model."""
    menu = widgets.Dropdown(options=list(makers), value=first, description=label)
    both = widgets.VBox([menu])
    made = {name: cache(make) for name, make in makers.items()}

    def choose(_: object = None) -> None:
        both.children = [menu, widgets.Label("Training, which takes a few seconds…")]
        both.children = [menu, made[menu.value]()]

    menu.observe(choose, "value")
    choose()
    return both


def _shortened(shortener: Shortener, text: str, share: float | None, style: str) -> str:
    """Return the output as HTML, with the reasons for its edits or for having none."""
    steps = shortener.explain(text, compression=share, style=style)
    (output,) = shortener.shorten([text], compression=share, style=style)
    if output == text:
        reasons = [_why_unchanged(shortener, text, share, style)]
    else:
        reasons = [reason for reason in steps.get("reason", []) if reason]
    shown = glossed_shortening(text, {"Output": output}, language=shortener.language)
    return _paragraph(output) + shown._repr_html_() + "".join(map(_paragraph, reasons))


def _why_unchanged(shortener: Shortener, text: str, share: float | None, style: str) -> str:
    model = shortener.model
    if share == 0:
        return "A compression of 0% asks for no change."
    if isinstance(model, EditModel):
        return model.why_unchanged(text, bar=shortener.weights_at(share)["bar"], style=style)
    if shortener.shorten([text], compression=_MOST_COMPRESSION) != [text]:
        return "At this compression the sentence scores better than any shorter one. Move the slider right."
    if isinstance(model, Channel):
        unknown = [word for word in tokenize(text, language=shortener.language) if word not in model.number]
        if unknown:
            return f"The model can only copy the words that it never saw in training: {', '.join(unknown)}."
    return "At no compression does the model have a way to shorten this sentence."


def _paragraph(text: str) -> str:
    return f'<p class="tex2jax_ignore mathjax_ignore">{escaped(text)}</p>'
