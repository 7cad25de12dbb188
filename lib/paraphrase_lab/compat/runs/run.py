"""One notebook's run: its checked parameters, its corpus, and the numbers and figures that it keeps."""

import ast
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Image, display
from matplotlib.figure import Figure

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.errors import InputWarning, TooSmall
from paraphrase_lab.files import resource
from paraphrase_lab.plots.theme import use_theme
from paraphrase_lab.runs import results
from paraphrase_lab.runs.display import say, show, written
from paraphrase_lab.runs.exports import spreadsheet_csv
from paraphrase_lab.runs.folder import RunFolder
from paraphrase_lab.runs.inputs import corpus_name, load_documents, load_groups
from paraphrase_lab.runs.memo import table_checksum, versions
from paraphrase_lab.runs.parameters import Parameters, check_parameters
from paraphrase_lab.runs.skipping import SkipDependents

_MODELS = {"04": "ibm4.npz", "09": "extractor.npz", "10": "phrase.npz", "11": "combined_extractor.npz"}
_GROUPS = "groups groups_columns language cluster_threshold"
_DOCUMENTS = "documents documents_columns topic regions labels labels_columns"
_DECLARED = {
    "00": "out",
    "01": f"{_GROUPS} seed out",
    "02": f"{_GROUPS} seed out",
    "03": f"{_GROUPS} schedule seed out",
    "04": f"{_GROUPS} schedule sentences compression seed out",
    "05": f"{_GROUPS} schedule grades judgements judge seed out",
    "06": f"{_DOCUMENTS} judgements judge seed out",
    "07": f"{_DOCUMENTS} bandwidth judgements seed out",
    "08": f"{_DOCUMENTS} bandwidth judgements seed out",
    "09": f"{_DOCUMENTS} bandwidth score_threshold judgements seed out",
    "10": f"{_GROUPS} schedule grades judgements judge seed out",
    "11": f"{_DOCUMENTS} bandwidth judgements judge seed out",
    "12": "runs out",
}


class Run:
    def __init__(self, number: str, namespace: dict[str, Any]) -> None:
        """Check the parameters in `namespace`, the notebook's globals, and parse those that came as text."""
        self.number, declared = number, _DECLARED[number].split()
        names = declared + _injected_names(namespace.get("In", []))
        checked = check_parameters({name: namespace[name] for name in names})
        self.parameters = {name: checked[name] for name in declared}
        namespace.update(self.parameters)
        self.out = Path(self.parameters["out"])
        source = self.parameters.get("groups") or self.parameters.get("documents")
        self.corpus = corpus_name(source) if source else ""
        self.named = source in CATALOGUE
        self.model_written = self.named and CATALOGUE[self.corpus].model_written
        self.title = self.corpus + (" (model-written)" if self.model_written else "")
        self.values: dict[str, Any] = {}
        self._entry: dict[str, Any] = {"checksums": {}, "figures": [], "skipped": []}
        self._folder = RunFolder(self.out)
        self._withdraw_earlier_output()
        _stop_skipping()
        use_theme()
        _show_input_warnings_as_notes()

    def groups(self) -> pd.DataFrame:
        return self.depends_on("groups", load_groups(Parameters(**self.parameters)))

    def documents(self) -> pd.DataFrame:
        documents = load_documents(Parameters(**self.parameters, splitting=1))
        if self.parameters["documents"] == "essays":  # The release had 30 on each side.
            number = documents["document"].str.rpartition("/")[2].astype(int)
            documents = documents[number <= 30].reset_index(drop=True)
        return self.depends_on("documents", documents)

    def depends_on(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Note the checksum of an input table, and hand it back."""
        self._entry["checksums"][name] = table_checksum(table)
        return table

    def judgement_folder(self, task: str) -> Path:
        """Where the user's sheets and judgements of this corpus live: outside the run folder."""
        return Path(self.parameters["judgements"]) / self.corpus / task

    @property
    def model_path(self) -> Path:
        return self.out / "models" / _MODELS[self.number]

    def awaits(self, sheet: Path | None) -> None:
        """Note a sheet that is still to be filled in, for the command line to name."""
        if sheet:
            self._entry["sheet"] = sheet.as_posix()

    def record(self, **values: Any) -> None:
        """Keep numbers for `results.json`. Records are published, so no corpus text belongs here."""
        self.values.update(results.plain(values))

    def figure(self, figure: Figure, name: str, *, publish: bool = True) -> None:
        """Show and save a figure. A lesson's, or one that quotes the corpus, stays out of the record."""
        buffer = BytesIO()
        figure.savefig(buffer, format="png", metadata={"Software": None})
        picture = buffer.getvalue()
        path = self._folder.write(f"figures/{self.number}_{name}.png", picture, self.number)
        self._name_backups()
        plt.close(figure)
        display(Image(picture, metadata={"alt": name.replace("_", " ")}))
        if publish and path.name not in self._entry["figures"]:
            self._entry["figures"].append(path.name)

    def recorded_figure(self, corpus: str, name: str) -> None:
        """Show the same figure from a public corpus's record, unless this run has just drawn it."""
        path = resource("figures", corpus, f"{self.number}_{name}.png")
        if corpus != self.corpus and path.is_file():
            say(f"For comparison, the recorded figure of {corpus}:")
            display(Image(path.read_bytes(), metadata={"alt": f"{name.replace('_', ' ')} on {corpus}"}))

    def save_table(self, table: pd.DataFrame, name: str, *, index: bool = False) -> Path:
        """Write a CSV file that Excel opens as UTF-8, with an apostrophe before text that it would run."""
        path = self._folder.write(
            f"tables/{self.number}_{name}.csv", spreadsheet_csv(table, index), self.number
        )
        self._name_backups()
        return path

    def findings(self, *rows: tuple[str, str, str, str]) -> None:
        """The paper, this run and the recorded public runs in one table.

        A row is its heading, the paper's figure, a path into the recorded values, and their format.
        """
        columns = {f"This run: {self.title}": self.values}
        for name, record in results.records().items():
            if self.number in record and not CATALOGUE[name].bundled:
                columns[f"Recorded: {name}"] = record[self.number]["values"]
        table = pd.DataFrame({"The paper": [row[1] for row in rows]}, index=[row[0] for row in rows])
        for heading, values in columns.items():
            table[heading] = [written(results.lookup(values, path), form) for *_, path, form in rows]
        show(table)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the corpus is too small for this step, explain why, and skip the later cells that need it."""
        try:
            yield
        except TooSmall as error:
            say(f"This step cannot run. {error}")
            self._entry["skipped"].append(str(error))
            if shell := get_ipython():
                _stop_skipping()
                shell.ast_transformers.append(SkipDependents(shell.user_ns))

    def finish(self) -> None:
        """Write this notebook's results and merge them into the run's `results.json`."""
        _stop_skipping()
        corpus = {"name": self.corpus, "named": self.named, "model_written": self.model_written}
        # Where output and sheets are kept changes no result.
        parameters = {
            key: value for key, value in self.parameters.items() if key not in ("out", "judgements")
        }
        entry = {"corpus": corpus, "parameters": parameters, "versions": versions(), **self._entry}
        self._folder.store(self.number, {**entry, "values": self.values})
        for name in self._written_by_the_notebook():
            if (self.out / name).is_file():
                content = (self.out / name).read_bytes()
                (self.out / name).unlink()
                self._folder.write(name, content, self.number)  # So that it is known to be a run's
        self._name_backups()

    def _written_by_the_notebook(self) -> list[str]:
        model = [f"models/{_MODELS[self.number]}"] if self.number in _MODELS else []
        return model + ["tables/04_shortened.txt"] * bool(self.parameters.get("sentences"))

    def _withdraw_earlier_output(self) -> None:
        """A figure of an earlier corpus must not pass for this one's when its step is skipped or fails."""
        inputs = [os.path.realpath(value) for value in self.parameters.values() if isinstance(value, str)]
        self._folder.withdraw(self.number, inputs)
        for name in self._written_by_the_notebook():
            path = self.out / name
            kept = path.read_bytes() if os.path.realpath(path) in inputs else None
            self._folder.remove(name)
            if kept is not None:
                path.write_bytes(kept)
        self._name_backups()

    def _name_backups(self) -> None:
        while self._folder.backups:
            say(f"Note: a file of yours was in the way, and is now {self._folder.backups.pop(0).as_posix()}.")


def assigned_names(source: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _injected_names(history: list[str]) -> list[str]:
    """papermill only warns about a mistyped parameter, so read the cell that it injected."""
    return [
        name for cell in history[-2:] if cell.startswith("# Parameters\n") for name in assigned_names(cell)
    ]


def _stop_skipping() -> None:
    if shell := get_ipython():
        shell.ast_transformers[:] = [t for t in shell.ast_transformers if not isinstance(t, SkipDependents)]


def _show_input_warnings_as_notes() -> None:
    usual = warnings.showwarning
    shown: set[str] = set()

    def show_warning(message: Warning | str, category: type[Warning], *where: Any, **options: Any) -> None:
        if not issubclass(category, InputWarning):
            usual(message, category, *where, **options)
        elif str(message) not in shown:
            shown.add(str(message))
            say(f"Note: {message}")

    warnings.showwarning = show_warning
    warnings.simplefilter("always", InputWarning)
