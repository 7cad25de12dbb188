"""A run folder. A run replaces or removes only what a run wrote there and nobody has changed since."""

import hashlib
import json
import os
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import atomic, write_text
from paraphrase_lab.notebook.results import read_results, results_text

LEDGER = ".paraphrase-lab.json"
Ledger = dict[str, list[str]]  # Each file that a run wrote → who wrote it, and its checksum


class CannotWrite(InputError):
    """The run folder is full, read-only or blocked, or another run has taken it."""


def same_corpus(parameters: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    """Return whether two runs' parameters name the same corpus."""
    names = ("groups", "test_groups", "documents", "topic", "regions")
    return all(parameters.get(name) == others.get(name) for name in names)


class RunFolder:
    """A folder whose files are named by their path inside it. `backups` lists those that were moved aside."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.backups: list[Path] = []
        self._lock = FileLock(self.path / f"{LEDGER}.lock")
        self._claims: dict[str, str] = {}

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep other commands out of the folder, after waiting for one that is at work there."""
        lock = FileLock(self.path / f"{LEDGER}.command.lock")
        with self._writing():
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def is_reserved(self) -> bool:
        """Return whether another command is at work in the folder."""
        with self._writing():
            try:
                with FileLock(self.path / f"{LEDGER}.command.lock", blocking=False):
                    return False
            except Timeout:
                return True

    def claim(self, notebook: str) -> None:
        """Take over a notebook's output. An earlier run of it that is still going can write no more."""
        self._claims[notebook] = uuid.uuid4().hex
        with self._locked():
            write_text(self._claim_file(notebook), self._claims[notebook])

    def write(self, name: str, content: bytes | str, writer: str) -> Path:
        """Return the path of the file that was written."""
        data = content.encode() if isinstance(content, str) else content
        with self._ledger() as ledger, self._writing(name):
            self._require_claim(writer)
            self._make_room(name, ledger)
            with atomic(self.path / name) as temporary:
                temporary.write_bytes(data)
            ledger[name] = [writer, hashlib.sha256(data).hexdigest()]
        return self.path / name

    def remove(self, name: str, *, back_up: bool = False) -> None:
        """Remove a file. It goes to `backups/` if it is not a run's, or if `back_up` is true."""
        with self._ledger() as ledger, self._writing(name):
            self._make_room(name, {} if back_up else ledger)
            (self.path / name).unlink(missing_ok=True)

    def withdraw(self, notebook: str, parameters: Mapping[str, Any], inputs: Collection[str] = ()) -> None:
        """Remove a notebook's earlier output, which must not pass for this run's.

        Output on another corpus than that of `parameters` goes to `backups/`. The files `inputs` are left.
        """
        earlier = self.entries().get(notebook, {}).get("parameters", parameters)
        self.withdraw_files(notebook, inputs, back_up=not same_corpus(parameters, earlier))
        self.store(notebook, None)

    def withdraw_files(self, writer: str, inputs: Collection[str] = (), *, back_up: bool = False) -> None:
        """Remove the files that `writer` wrote and nobody has changed, but for `inputs`."""
        with self._ledger() as ledger:
            written = [name for name, (who, _) in ledger.items() if who == writer]
            unchanged = [name for name in written if self._is_ours(name, ledger)]
            leaving = [name for name in unchanged if str((self.path / name).resolve()) not in inputs]
            if back_up:
                self._back_up(leaving)
            for name in leaving:
                (self.path / name).unlink(missing_ok=True)
            for name in written:
                del ledger[name]

    def store(self, notebook: str, entry: Mapping[str, Any] | None) -> None:
        """Write or remove one notebook's results, and merge those of all into `results.json`."""
        with self._locked():
            if entry is None:
                self.remove(f"results/{notebook}.json")
            else:
                self.write(f"results/{notebook}.json", results_text({notebook: entry}), notebook)
            self.write("results.json", results_text(self.entries()), "")

    def entries(self) -> dict[str, Any]:
        """Return each finished notebook's results, by its name."""
        entries = {}
        for path in self.path.glob("results/*.json"):
            with suppress(InputError, KeyError):  # Somebody else's file
                entries[path.stem] = read_results(path)[path.stem]
        return entries

    def _claim_file(self, notebook: str) -> Path:
        return self.path / f"{LEDGER}.{notebook}.claim"

    def _require_claim(self, writer: str) -> None:
        file = self._claim_file(writer)
        if writer in self._claims and file.is_file() and file.read_text() != self._claims[writer]:
            raise CannotWrite(
                f"Another run of notebook {writer} has started in {self.path} since this one did; "
                "run this one again from the top, or give it another run folder."
            )

    def _is_ours(self, name: str, ledger: Ledger) -> bool:
        path = self.path / name
        if name not in ledger or not path.is_file() or path.is_symlink():
            return False
        _, checksum = ledger[name]
        return hashlib.sha256(path.read_bytes()).hexdigest() == checksum

    def _make_room(self, name: str, ledger: Ledger) -> None:
        if os.path.lexists(self.path / name) and not self._is_ours(name, ledger):
            self._back_up([name])

    def _back_up(self, names: Collection[str]) -> None:
        """Move the files together into the first numbered folder that has none of them."""
        folders = (self.path / "backups" / str(number) for number in count(1))
        folder = next(each for each in folders if not any(os.path.lexists(each / name) for name in names))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.backups.append((self.path / name).rename(folder / name))

    @contextmanager
    def _writing(self, name: str = "") -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = self.path / name if name else error.filename or self.path
            if isinstance(error, FileExistsError):
                cause = f"the file {error.filename} is in the way"
            else:
                cause = str(error.strerror)
            raise CannotWrite(f"Cannot write {place} ({cause}); mend that, or use another folder.") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._writing():
            self.path.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield

    @contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        with self._locked():
            try:
                stored = json.loads((self.path / LEDGER).read_bytes())
                ledger = {name: [writer, checksum] for name, (writer, checksum) in stored.items()}
            except (FileNotFoundError, ValueError, TypeError, AttributeError):
                ledger = {}  # Missing or damaged, so no file is known to be ours.
            yield ledger
            write_text(self.path / LEDGER, json.dumps(ledger, indent=1))


def describe_backups(paths: Collection[Path]) -> str:
    """Return a sentence on where files were moved to."""
    first, *others = sorted(paths)
    more = f" and {len(others):,} more" if others else ""
    return f"Files of yours, or of a run on another corpus, were in the way. See {first.as_posix()}{more}."
