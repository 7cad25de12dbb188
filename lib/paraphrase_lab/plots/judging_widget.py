"""Judging inside a notebook, one blind item at a time."""

import html
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import ipywidgets as widgets
import pandas as pd

from paraphrase_lab.aliases import released_names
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
        self.answers: dict[str, str] = {}
        self.natural: dict[str, str] = {}
        self.clicked: set[str] = set()  # the keys that this judge has in the store

        self.name = widgets.Text(description="Your name")
        self.kind = widgets.Dropdown(
            description="You are", options=[("undeclared", ""), *((f"a {kind}", kind) for kind in KINDS)]
        )
        self.kind.observe(self.declare, "value")
        start = widgets.Button(description="Start")
        start.on_click(self.start)
        self.page, self.error = widgets.HTML("Type your name and press Start."), widgets.HTML()
        self.buttons: dict[str, widgets.Button] = {}
        questions = self.question(scale, self.answers)
        if scale == ADEQUACY:
            questions += self.question(NATURAL, self.natural)
        self.back = widgets.Button(description="Back", disabled=True)
        self.back.on_click(lambda _: self.show(self.position - 1))
        # The buttons come before the texts, so that they stay under the pointer whatever the texts' length.
        who = widgets.HBox([self.name, self.kind, start])
        super().__init__([who, *questions, self.back, self.error, self.page])

    def question(self, scale: Scale, answers: dict[str, str]) -> list[widgets.Widget]:
        for value in scale.values:
            self.buttons[value] = widgets.Button(description=value, disabled=True)
            self.buttons[value].on_click(partial(self.answer, answers, value))
        legend = "".join(f"<br><b>{value}</b>: {meaning}" for value, meaning in scale.choices)
        return [widgets.HTML(scale.question + legend), widgets.HBox([self.buttons[v] for v in scale.values])]

    def is_done(self, key: str) -> bool:
        return key in self.answers and (self.scale != ADEQUACY or bool(self.natural.get(key)))

    def start(self, _: object = None) -> None:
        judge = store.judge_name(self.name.value)
        if not judge:
            return
        try:
            judgements, _problems = self.gather()
            stored = store.load(self.path)
        except (InputError, OSError) as error:
            self.error.value = f"<b>Cannot start:</b> {html.escape(str(error))}"
            return
        self.judge = store.known_spelling(judge, judgements["judge"])
        own = judgements[judgements["judge"] == self.judge]
        self.clicked = set(stored["key"][stored["judge"].str.casefold() == judge.casefold()]) & set(
            own["key"]
        )
        for answers, column in ((self.answers, "value"), (self.natural, "natural")):
            answers.clear()
            answers.update(zip(own["key"], own[column], strict=True))
        # Answered items go first, where Back reaches them, and no later item needs skipping.
        self.items.sort(key=lambda item: not self.is_done(item[0]))
        self.show(sum(map(self.is_done, self.answers)))
        self.declare()

    def declare(self, _: object = None) -> None:
        """A judge may say what they are after they have answered."""
        if self.kind.value and store.judge_name(self.name.value).casefold() == self.judge.casefold():
            self.save(list(self.clicked))

    def save(self, keys: list[str]) -> bool:
        rows = [[k, self.judge, self.answers[k], self.kind.value, self.natural.get(k, "")] for k in keys]
        try:
            if rows:
                store.save(self.path, store.as_table(rows))
        except (InputError, OSError) as error:  # Jupyter would show it only in its log
            self.error.value = f"<b>Not saved:</b> {html.escape(str(error))}"
            return False
        return True

    def answer(self, answers: dict[str, str], value: str, _: object) -> None:
        if self.position == len(self.items):  # a second click that arrived before the buttons were disabled
            return
        key, before = self.items[self.position][0], answers.copy()
        answers[key] = value
        if key in self.answers:  # Naturalness alone waits for its grade.
            if not self.save([key]):
                answers.clear()
                answers.update(before)
                return
            self.clicked.add(key)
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
            given = [self.answers.get(key), self.natural.get(key)]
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


__getattr__ = released_names(__name__, "judging_widget")
