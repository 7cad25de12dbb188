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

from paraphrase_lab.corpora.catalogue import named_corpus
from paraphrase_lab.corpora.documents import describe_documents
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.estimates import Estimate
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.display import Formats, formatted, say, show, show_picture
from paraphrase_lab.notebook.exports import json_lines, latex, numbers_of, spreadsheet_csv
from paraphrase_lab.notebook.folder import RunFolder, describe_backups
from paraphrase_lab.notebook.inputs import corpus_name, load_documents, load_groups, load_test_groups
from paraphrase_lab.notebook.memo import table_checksum, versions
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.report import figures_table, values_table
from paraphrase_lab.notebook.results import leaves, plain, records
from paraphrase_lab.plots.theme import as_pdf, as_png


class Recorder:
    """Reads one notebook's corpus, and saves its output with the parameters and the inputs' checksums.

    The name starts each file's name. What an earlier run saved under it is withdrawn at once.
    """

    def __init__(self, name: str, params: Parameters) -> None:
        self.name = name
        self.parameters = params
        given = params.given()
        source = given.get("groups") or given.get("documents")
        self.corpus = corpus_name(source) if source else ""
        named = named_corpus(source) if source else None
        self.named = named is not None
        self.model_written = named is not None and named.model_written
        self.title = f"{self.corpus} (model-written)" if self.model_written else self.corpus
        self.values: dict[str, Any] = {}
        self._entry: dict[str, Any] = {"checksums": {}, "figures": [], "skipped": []}
        self._notes: set[str] = set()
        self._folder = RunFolder(params.out)
        inputs = [os.path.realpath(value) for _, value in leaves(given) if isinstance(value, str)]
        self._folder.claim(name)
        self._folder.withdraw(name, self._settings(), inputs)
        self._name_backups()

    def groups(self) -> pd.DataFrame:
        """Return the table of the parameter groups."""
        with self.guarded():
            return self.depends_on("groups", load_groups(self.parameters))

    def test_groups(self) -> pd.DataFrame | None:
        """Return the table of the parameter test_groups, or a named corpus's own test set, or None."""
        with self.guarded():
            table = load_test_groups(self.parameters)
        return None if table is None else self.depends_on("test_groups", table)

    def documents(self) -> pd.DataFrame:
        """Return the table of the parameter documents."""
        with self.guarded():
            documents = load_documents(self.parameters)
        if not self.named:
            self.note(describe_documents(documents))
        return self.depends_on("documents", documents)

    def depends_on(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Return an input table as it is, after noting its checksum in the results."""
        self._entry["checksums"][name] = table_checksum(table)
        return table

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Return a context in which input warnings show as notes, and TooSmall ends the notebook cleanly."""
        try:
            with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
                yield
        except TooSmall as reason:
            self._show_notes(caught)
            self.skip(str(reason), "This notebook stops here.")
            self._entry["stopped"] = str(reason)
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
        """Return the path of a file that is written under this name in the run folder."""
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
        shown = formatted(table, formats)
        stem = f"tables/{self.name}_{name}"
        show(shown)
        checksums = ", ".join(f"{key} {digest[:12]}" for key, digest in self._entry["checksums"].items())
        parts = [self.title, checksums, json.dumps(self._settings(), ensure_ascii=False, default=repr)]
        parts += [f"paraphrase-lab {versions()['paraphrase-lab']}", judged]
        signature = " ".join(" | ".join(filter(None, parts)).split())
        estimates_as_text = table.mask(table.map(lambda cell: isinstance(cell, Estimate)), shown)
        self.save(f"{stem}.csv", spreadsheet_csv(estimates_as_text, index=True))
        self.save(f"{stem}_numbers.csv", spreadsheet_csv(numbers_of(table if numbers is None else numbers)))
        self.save(f"{stem}.tex", latex(shown, signature))
        self.save(f"{stem}_signature.txt", signature + "\n")

    def save_table(self, table: pd.DataFrame, name: str, *, index: bool = False) -> Path:
        """Return the path of the CSV file in which a table of data, such as extracted pairs, is saved.

        The CSV file is safe to open in a spreadsheet. A JSON Lines twin has the exact text, for programs.
        """
        self.save(f"tables/{self.name}_{name}.jsonl", json_lines(table, index=index))
        return self.save(f"tables/{self.name}_{name}.csv", spreadsheet_csv(table, index=index))

    def save_model(self, model: Any, name: str) -> Path:
        """Return the path under models/ at which a shortener or an extractor is saved."""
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
        """Return the parameters to record. Where output and sheets are kept changes no result."""
        settings = self.parameters.model_dump(exclude_unset=True, exclude={"out", "judgements"})
        for name in {"groups", "test_groups", "documents"} & settings.keys():
            if named := named_corpus(settings[name]):
                settings[name] = named.name  # catalogue:essays is essays.
        return settings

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
        if self._folder.backups:
            say(f"Note: {describe_backups(self._folder.backups)}")
            self._folder.backups.clear()
