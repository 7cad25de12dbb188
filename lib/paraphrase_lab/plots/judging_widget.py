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
    """An answer is saved at once, but only Next moves on, so a double click cannot answer an unread item."""

    def __init__(self, items: pd.DataFrame, scale: Scale, folder: Path, shipped: list[str | Path]) -> None:
        self.scale = scale
        self.path = folder / store.STORE_NAME
        self.gather = partial(gather, items, scale, folder, shipped=shipped)
        self.items = blind_items(items, scale)
        self.questions = {"value": scale, "natural": NATURAL} if scale == ADEQUACY else {"value": scale}
        self.judge = ""  # Nobody, until Start is pressed
        self.position = 0
        self.answers: dict[str, dict] = {}  # by key, this judge's answer to each question

        self.name = widgets.Text(description="Your name")
        self.name.observe(self.rename, "value")
        kinds = [("undeclared", ""), *((f"a {kind}", kind) for kind in KINDS)]
        self.kind = widgets.Dropdown(description="You are", options=kinds, layout={"width": "14em"})
        self.kind.observe(self.declare, "value")
        self.begin = widgets.Button(description="Start")
        self.begin.on_click(self.start)
        # The texts have room for most pairs, so that the buttons below them stay under the pointer.
        self.page = widgets.HTML(layout={"min_height": "11em"})
        self.buttons: dict[str, widgets.Button] = {}
        questions = [row for column in self.questions for row in self.question(column)]
        self.back = widgets.Button(description="Back")
        self.back.on_click(lambda _: self.show(self.position - 1))
        self.next = widgets.Button(description="Next")
        self.next.on_click(self.move_on)
        self.error = widgets.HTML()
        who = widgets.HBox([self.name, self.kind, self.begin])
        super().__init__([who, self.page, *questions, widgets.HBox([self.back, self.next]), self.error])
        self.show(0)

    def question(self, column: str) -> list[widgets.Widget]:
        """Return a question with the meaning of each answer, and a row of its buttons."""
        scale = self.questions[column]
        for value in scale.values:
            self.buttons[value] = widgets.Button(description=value)
            self.buttons[value].on_click(partial(self.answer, column, value))
        legend = " · ".join(f"<b>{value}</b>: {meaning}" for value, meaning in scale.choices)
        asked = widgets.HTML(f"<div style='line-height: 1.4'><b>{scale.question}</b><br>{legend}</div>")
        return [asked, widgets.HBox([self.buttons[value] for value in scale.values])]

    @property
    def key(self) -> str | None:
        """The item in view, if there is one."""
        if self.judge and self.position < len(self.items):
            return self.items[self.position][0]
        return None

    def is_done(self, key: str | None) -> bool:
        return key in self.answers and all(self.answers[key].get(column) for column in self.questions)

    @contextmanager
    def showing_errors(self, outcome: str) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:  # Jupyter would show it only in its log
            self.error.value = f"<b>{outcome}:</b> {html.escape(str(error))}"

    def rename(self, _: object) -> None:
        """Lock the box once another name is typed, and forget what the last judge declared."""
        if self.judge and store.judge_name(self.name.value).casefold() != self.judge.casefold():
            self.judge = ""
            self.kind.value = ""
            self.show(0)

    def start(self, _: object = None) -> None:
        if not (judge := store.judge_name(self.name.value)):
            self.error.value = "<b>Cannot start:</b> type your name first."
            return
        with self.showing_errors("Cannot start"):
            judgements, _problems = self.gather()
            self.judge = store.known_spelling(judge, judgements["judge"])
            own = judgements[judgements["judge"] == self.judge]
            self.answers = {row["key"]: row for row in own.to_dict("records")}
            # Answered items go first, where Back reaches them, and no later item needs skipping.
            self.items.sort(key=lambda item: not self.is_done(item[0]))
            self.show(len(list(filter(self.is_done, self.answers))))
            if len(own) and not self.kind.value:
                self.kind.value = own["kind"].iloc[0]
            self.declare()

    def declare(self, _: object = None) -> None:
        """Store the judge's kind, which they may choose after they have answered."""
        if self.judge and self.kind.value:
            with self.showing_errors("Not saved"):
                stored = store.load(self.path)
                own = stored[stored["judge"].str.casefold() == self.judge.casefold()]
                if (own["kind"] != self.kind.value).any():
                    store.save(self.path, own.assign(kind=self.kind.value))

    def answer(self, column: str, value: str, _: object) -> None:
        if not (key := self.key):  # a click that arrived before the buttons were disabled
            return
        row = self.answers.get(key, {"key": key}) | {column: value}
        with self.showing_errors("Not saved"):
            if "value" in row:  # Naturalness alone waits for its grade.
                store.save(self.path, pd.DataFrame([row]).assign(judge=self.judge, kind=self.kind.value))
            self.answers[key] = row
            self.show(self.position)

    def move_on(self, _: object) -> None:
        if self.is_done(self.key):
            self.show(self.position + 1)

    def show(self, position: int) -> None:
        self.position = max(0, position)
        done = len(list(filter(self.is_done, self.answers)))
        page = f"{done} of {len(self.items)} judged by {html.escape(self.judge)}."
        given = []
        if not self.judge:
            page = "Type your name, say what you are, and press Start."
        elif not self.key:
            page += " Run the notebook again to use the answers."
        else:
            key, *texts = self.items[self.position]
            given = [self.answers.get(key, {}).get(column) for column in self.questions]
            for heading, text in zip(self.scale.headings, texts, strict=True):
                page += f"<p style='font-size: 1.2em; line-height: 1.4; margin: 0.4em 0'><b>{heading}:</b> "
                page += f"<span class='tex2jax_ignore mathjax_ignore'>{html.escape(text)}</span></p>"
        for value, button in self.buttons.items():
            button.disabled = not self.key
            button.button_style = "info" if value in given else ""
        self.back.disabled = self.position == 0
        self.next.disabled = not self.is_done(self.key)
        self.page.value = page
        self.error.value = ""


def judging_box(
    items: pd.DataFrame,
    scale: Scale,
    folder: str | Path,
    *,
    shipped: Iterable[str | Path] = (),
    judge: str | None = None,
) -> JudgingBox:
    """Return a box that saves to the folder's store after every click, and resumes where a judge stopped."""
    box = JudgingBox(items, scale, Path(folder).expanduser().resolve(), list(shipped))
    if judge:
        box.name.value = judge
        box.start()
    return box
