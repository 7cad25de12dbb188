"""Judging inside a notebook, one blind item at a time."""

import html
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import ipywidgets as widgets
import pandas as pd

from paraphrase_lab.errors import InputError
from paraphrase_lab.judging import store
from paraphrase_lab.judging.collect import gather
from paraphrase_lab.judging.scales import Scale
from paraphrase_lab.judging.sheet_writing import blind_items


class JudgingBox(widgets.VBox):
    def __init__(self, items: pd.DataFrame, scale: Scale, folder: Path, shipped: list[str | Path]) -> None:
        self.scale, self.path = scale, folder / store.STORE_NAME
        self.gather = partial(gather, items, scale, folder, shipped=shipped)
        self.items = blind_items(items, scale)
        self.judge, self.position = "", 0
        self.answers: dict[str, str] = {}

        self.name = widgets.Text(description="Your name")
        start = widgets.Button(description="Start")
        start.on_click(self.start)
        self.page, self.error = widgets.HTML("Type your name and press Start."), widgets.HTML()
        self.buttons = {value: widgets.Button(description=value, disabled=True) for value in scale.values}
        for value, button in self.buttons.items():
            button.on_click(partial(self.answer, value))
        self.back = widgets.Button(description="Back", disabled=True)
        self.back.on_click(lambda _: self.show(self.position - 1))
        legend = "".join(f"<br><b>{value}</b>: {meaning}" for value, meaning in scale.choices)
        # The buttons come before the texts, so that they stay under the pointer whatever the texts' length.
        controls = widgets.HBox([*self.buttons.values(), self.back])
        question = widgets.HTML(scale.question + legend)
        super().__init__([widgets.HBox([self.name, start]), question, controls, self.error, self.page])

    def start(self, _: object = None) -> None:
        judge = store.judge_name(self.name.value)
        if not judge:
            return
        try:
            judgements, _problems = self.gather()
        except (InputError, OSError) as error:
            self.error.value = f"<b>Cannot start:</b> {html.escape(str(error))}"
            return
        own = judgements[judgements["judge"] == judge]
        self.judge, self.answers = judge, dict(zip(own["key"], own["value"], strict=True))
        # Answered items go first, where Back reaches them, and no later item needs skipping.
        self.items.sort(key=lambda item: item[0] not in self.answers)
        self.show(len(self.answers))

    def answer(self, value: str, _: object) -> None:
        if self.position == len(self.items):  # a second click that arrived before the buttons were disabled
            return
        key = self.items[self.position][0]
        try:
            store.save(self.path, store.as_table([[key, self.judge, value]]))
        except (InputError, OSError) as error:  # Jupyter would show it only in its log
            self.error.value = f"<b>Not saved:</b> {html.escape(str(error))}"
            return
        self.answers[key] = value
        self.show(self.position + 1)

    def show(self, position: int) -> None:
        self.position = max(0, position)
        finished = self.position == len(self.items)
        page = f"{len(self.answers)} of {len(self.items)} judged by {html.escape(self.judge)}."
        if finished:
            given, page = None, page + " Run the notebook again to use the answers."
        else:
            key, *texts = self.items[self.position]
            given = self.answers.get(key)
            for heading, text in zip(self.scale.headings, texts, strict=True):
                page += f"<p style='font-size: 1.2em'><b>{heading}</b><br>{html.escape(text)}</p>"
        for value, button in self.buttons.items():
            button.disabled, button.button_style = finished, "info" if value == given else ""
        self.back.disabled = self.position == 0
        self.page.value, self.error.value = page, ""


def judging_widget(
    items: pd.DataFrame,
    scale: Scale,
    folder: str | Path,
    *,
    shipped: Iterable[str | Path] = (),
    judge: str | None = "",
) -> JudgingBox:
    """A box that saves to the folder's store after every click, and resumes where this judge stopped."""
    box = JudgingBox(items, scale, Path(folder).resolve(), list(shipped))
    box.name.value = judge or ""
    box.start()
    return box
