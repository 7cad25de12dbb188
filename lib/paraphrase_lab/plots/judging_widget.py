"""Judging inside a notebook, one blind item at a time."""

import html
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import ipywidgets as widgets
import pandas as pd

from paraphrase_lab.errors import InputError
from paraphrase_lab.judging import store
from paraphrase_lab.judging.collect import gather
from paraphrase_lab.judging.scales import ADEQUACY, KINDS, NATURAL, Scale
from paraphrase_lab.judging.sheet_writing import blind_items


class JudgingBox(widgets.VBox):
    def __init__(self, items: pd.DataFrame, scale: Scale, folder: Path, shipped: list[str | Path]) -> None:
        self.scale, self.path = scale, folder / store.STORE_NAME
        self.gather = partial(gather, items, scale, folder, shipped=shipped)
        self.items = blind_items(items, scale)
        self.judge, self.position = "", 0
        self.questions = {"value": scale} | ({"natural": NATURAL} if scale == ADEQUACY else {})
        self.answers: dict[str, dict] = {}  # by key, this judge's answer to each question

        self.name = widgets.Text(description="Your name")
        self.kind = widgets.Dropdown(
            description="You are", options=[("undeclared", ""), *((f"a {kind}", kind) for kind in KINDS)]
        )
        self.kind.observe(self.declare, "value")
        start = widgets.Button(description="Start")
        start.on_click(self.start)
        self.page, self.error = widgets.HTML("Type your name and press Start."), widgets.HTML()
        self.buttons: dict[str, widgets.Button] = {}
        questions = [row for column in self.questions for row in self.question(column)]
        self.back = widgets.Button(description="Back", disabled=True)
        self.back.on_click(lambda _: self.show(self.position - 1))
        # The buttons come before the texts, so that they stay under the pointer whatever the texts' length.
        who = widgets.HBox([self.name, self.kind, start])
        super().__init__([who, *questions, self.back, self.error, self.page])

    def question(self, column: str) -> list[widgets.Widget]:
        scale = self.questions[column]
        for value in scale.values:
            self.buttons[value] = widgets.Button(description=value, disabled=True)
            self.buttons[value].on_click(partial(self.answer, column, value))
        legend = "".join(f"<br><b>{value}</b>: {meaning}" for value, meaning in scale.choices)
        return [widgets.HTML(scale.question + legend), widgets.HBox([self.buttons[v] for v in scale.values])]

    def is_done(self, key: str) -> bool:
        return all(map(self.answers.get(key, {}).get, self.questions))

    @contextmanager
    def showing_errors(self, outcome: str) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:  # Jupyter would show it only in its log
            self.error.value = f"<b>{outcome}:</b> {html.escape(str(error))}"

    def start(self, _: object = None) -> None:
        if not (judge := store.judge_name(self.name.value)):
            return
        with self.showing_errors("Cannot start"):
            judgements, _problems = self.gather()
            self.judge = store.known_spelling(judge, judgements["judge"])
            own = judgements[judgements["judge"] == self.judge]
            self.answers = {row["key"]: row for row in own.to_dict("records")}
            # Answered items go first, where Back reaches them, and no later item needs skipping.
            self.items.sort(key=lambda item: not self.is_done(item[0]))
            self.show(sum(map(self.is_done, self.answers)))
            self.declare()

    def declare(self, _: object = None) -> None:
        """A judge may say what they are after they have answered."""
        if self.kind.value and store.judge_name(self.name.value).casefold() == self.judge.casefold():
            with self.showing_errors("Not saved"):
                stored = store.load(self.path)
                if len(own := stored[stored["judge"].str.casefold() == self.judge.casefold()]):
                    store.save(self.path, own.assign(kind=self.kind.value))

    def answer(self, column: str, value: str, _: object) -> None:
        if self.position == len(self.items):  # a second click that arrived before the buttons were disabled
            return
        key = self.items[self.position][0]
        row = self.answers.get(key, {"key": key}) | {column: value}
        with self.showing_errors("Not saved"):
            if "value" in row:  # Naturalness alone waits for its grade.
                store.save(self.path, pd.DataFrame([row]).assign(judge=self.judge, kind=self.kind.value))
            self.answers[key] = row
            self.show(self.position + self.is_done(key))

    def show(self, position: int) -> None:
        self.position = max(0, position)
        finished = self.position == len(self.items)
        done = sum(map(self.is_done, self.answers))
        page = f"{done} of {len(self.items)} judged by {html.escape(self.judge)}."
        if finished:
            given, page = [], page + " Run the notebook again to use the answers."
        else:
            key, *texts = self.items[self.position]
            given = list(map(self.answers.get(key, {}).get, self.questions))
            for heading, text in zip(self.scale.headings, texts, strict=True):
                page += f"<p style='font-size: 1.2em'><b>{heading}</b><br>{html.escape(text)}</p>"
        for value, button in self.buttons.items():
            button.disabled, button.button_style = finished, "info" if value in given else ""
        self.back.disabled = self.position == 0
        self.page.value, self.error.value = page, ""


def judging_box(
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
