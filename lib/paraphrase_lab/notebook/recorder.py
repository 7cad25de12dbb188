"""What a notebook keeps in its run folder: numbers, figures, tables and models."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.estimates import Estimate
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.display import STOPS, Formats, formatted, say, show, show_picture
from paraphrase_lab.notebook.exports import latex, numbers_of, spreadsheet_csv
from paraphrase_lab.notebook.folder import RunFolder
from paraphrase_lab.notebook.inputs import corpus_name, load_documents, load_groups
from paraphrase_lab.notebook.memo import table_checksum, versions
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.report import figures_table, values_table
from paraphrase_lab.notebook.results import leaves, plain, records
from paraphrase_lab.plots.theme import as_pdf, as_png


class Recorder:
    """Saves one notebook's output under its `name`, with the parameters and the inputs' checksums."""

    def __init__(self, name: str, parameters: Parameters) -> None:
        self.name, self.parameters, given = name, parameters, parameters.given()
        source = given.get("groups") or given.get("documents")
        self.corpus = corpus_name(source) if source else ""
        self.named = source in CATALOGUE
        self.model_written = self.named and CATALOGUE[self.corpus].model_written
        self.title = self.corpus + (" (model-written)" if self.model_written else "")
        self.values: dict[str, Any] = {}
        self._entry: dict[str, Any] = {"checksums": {}, "figures": [], "skipped": []}
        self._notes: set[str] = set()
        self._folder = RunFolder(parameters.out)
        inputs = [os.path.realpath(value) for _, value in leaves(given) if isinstance(value, str)]
        self._folder.withdraw(name, inputs)
        self._name_backups()

    def groups(self) -> pd.DataFrame:
        """`read_groups` on the parameter `groups`."""
        with self.guarded():
            return self.depends_on("groups", load_groups(self.parameters))

    def documents(self) -> pd.DataFrame:
        """`read_documents` on the parameter `documents`."""
        with self.guarded():
            return self.depends_on("documents", load_documents(self.parameters))

    def depends_on(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Note the checksum of an input table, and hand it back."""
        self._entry["checksums"][name] = table_checksum(table)
        return table

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Show warnings about the input as notes, and end the notebook cleanly if the corpus is too small."""
        try:
            with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
                yield
        except TooSmall as reason:
            self._show_notes(caught)
            self.skip(str(reason), STOPS)
            self.finish()
            warnings.filterwarnings("ignore", "To exit")  # IPython's advice on SystemExit
            raise SystemExit(0) from None  # papermill takes this for an early end, and no failure.
        self._show_notes(caught)

    def note(self, text: str) -> None:
        """Tell the reader something about the input, here and on the command line."""
        say(f"Note: {text}")
        self._entry.setdefault("notes", []).append(text)

    def skip(self, reason: str, lead: str = "This step cannot run.") -> None:
        """Say why a step is left out, here and in the results."""
        say(f"{lead} {reason}")
        self._entry["skipped"].append(reason)

    def awaits(self, sheet: Path | None) -> None:
        """Name a blind sheet that is still to be filled in, here and on the command line."""
        if sheet:
            say(f"The blind sheet {sheet.as_posix()} awaits a judge. Fill it in, and run the notebook again.")
            self._entry["sheet"] = sheet.as_posix()

    def record(self, **values: Any) -> None:
        """Keep numbers for `results.json`. Records are published, so no corpus text belongs here."""
        self.values.update(plain(values))

    def figure(self, figure: Figure, name: str, caption: str = "", *, publish: bool = True) -> None:
        """Show a figure over its caption, and save it as PNG and PDF.

        The caption names the corpus and the judge. A figure that quotes the corpus is not published.
        """
        picture = as_png(figure)
        self.save(f"figures/{self.name}_{name}.pdf", as_pdf(figure))
        path = self.save(f"figures/{self.name}_{name}.png", picture)
        show_picture(picture, figure.get_suptitle(), caption)
        if publish and path.name not in self._entry["figures"]:
            self._entry["figures"].append(path.name)

    def recorded_figure(self, corpus: str, name: str, caption: str = "") -> None:
        """Show the same figure from a public corpus's record, unless this run has just drawn it."""
        path = resource("figures", corpus, f"{self.name}_{name}.png")
        if corpus != self.corpus and path.is_file():
            caption = caption or f"The same figure on {corpus}, from the saved results."
            show_picture(path.read_bytes(), caption, caption)

    def save(self, name: str, content: bytes | str) -> Path:
        """Write any file, named by its path in the run folder."""
        path = self._folder.write(name, content, self.name)
        self._name_backups()
        return path

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        formats: Formats = "{:.3g}",
        *,
        judged: str = "no judge",
        numbers: pd.DataFrame | None = None,
    ) -> None:
        """Show a table of results, and save it as CSV, as LaTeX and as plain numbers, with a signature.

        Cells may be estimates. Where they are text, `numbers` is the table of the figures behind them.
        """
        shown, stem = formatted(table, formats), f"tables/{self.name}_{name}"
        show(shown)
        checksums = ", ".join(f"{key} {digest[:12]}" for key, digest in self._entry["checksums"].items())
        parts = [self.title, checksums, json.dumps(self._settings(), ensure_ascii=False, default=repr)]
        parts += [f"paraphrase-lab {versions()['paraphrase-lab']}", judged]
        signature = " ".join(" | ".join(filter(None, parts)).split())
        self.save_table(
            table.mask(table.map(lambda cell: isinstance(cell, Estimate)), shown), name, index=True
        )
        self.save_table(numbers_of(table if numbers is None else numbers), f"{name}_numbers")
        self.save(f"{stem}.tex", latex(shown, signature))
        self.save(f"{stem}_signature.txt", signature + "\n")

    def save_table(self, table: pd.DataFrame, name: str, *, index: bool = False) -> Path:
        """Save a table of data, such as extracted pairs, as CSV alone."""
        return self.save(f"tables/{self.name}_{name}.csv", spreadsheet_csv(table, index))

    def save_model(self, model: Any, name: str) -> Path:
        with tempfile.TemporaryDirectory() as scratch:
            model.save(Path(scratch, "model.npz"))
            return self.save(f"models/{name}.npz", Path(scratch, "model.npz").read_bytes())

    def findings(
        self, *rows: tuple[str, str, str, str], beside: str | None = None, judged: str = "no judge"
    ) -> None:
        """Show the paper, this run and the record of the corpus `beside` in one table, and save it.

        A row is its heading, the paper's figure, a path into the recorded values, and their format.
        """
        columns = {f"This run: {self.title}": {self.name: {"values": self.values}}}
        if beside != self.corpus and beside in records():
            columns[f"Saved: {beside}"] = records()[beside]
        self._entry["headlines"] = {path.removesuffix("/value"): heading for heading, _, path, _ in rows}
        placed = [(heading, paper, f"{self.name}/{path}", form) for heading, paper, path, form in rows]
        self.table(
            figures_table(placed, columns), "findings", judged=judged, numbers=values_table(placed, columns)
        )

    def finish(self) -> None:
        """Write this notebook's results and merge them into the run's `results.json`."""
        corpus = {"name": self.corpus, "named": self.named, "model_written": self.model_written}
        entry = {"corpus": corpus, "parameters": self._settings(), "versions": versions(), **self._entry}
        self._folder.store(self.name, {**entry, "values": self.values})
        self._name_backups()

    def _settings(self) -> dict[str, Any]:
        """Where output and sheets are kept changes no result."""
        return self.parameters.model_dump(exclude_unset=True, exclude={"out", "judgements"})

    def _show_notes(self, caught: list[warnings.WarningMessage]) -> None:
        for warning in caught:
            if (note := str(warning.message)) not in self._notes:
                self._notes.add(note)
                if len(places := getattr(warning.message, "places", ())) > 3:
                    name = f"notes/{self.name}_{len(self._notes)}.txt"
                    self.save(name, "".join(f"{line}\n" for line in (note, *places)))
                    note += f" All are listed in {name}."
                self.note(note)

    def _name_backups(self) -> None:
        while self._folder.backups:
            say(f"Note: a file of yours was in the way, and is now {self._folder.backups.pop(0).as_posix()}.")
