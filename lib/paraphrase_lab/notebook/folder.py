"""A run folder. A run replaces or removes only what a run wrote there and nobody has changed since."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from paraphrase_lab.errors import InputError
from paraphrase_lab.files import atomic, write_text
from paraphrase_lab.notebook.results import read_results, results_text

LEDGER = ".paraphrase-lab.json"  # Each file that a run wrote → who wrote it, and its checksum


class RunFolder:
    """Files are named by their path inside it. `backups` lists the other files that were moved aside."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.backups: list[Path] = []
        self._lock = FileLock(self.path / f"{LEDGER}.lock")

    def write(self, name: str, content: bytes | str, writer: str) -> Path:
        data = content.encode() if isinstance(content, str) else content
        with self._ledger() as ledger, atomic(self.path / name) as temporary:
            temporary.write_bytes(data)
            self._make_room(name, ledger)
            ledger[name] = [writer, hashlib.sha256(data).hexdigest()]
        return self.path / name

    def remove(self, name: str) -> None:
        with self._ledger() as ledger:
            self._make_room(name, ledger)
            (self.path / name).unlink(missing_ok=True)

    def withdraw(self, notebook: str, inputs: Collection[str] = ()) -> None:
        """Remove a notebook's earlier output, which must not pass for this run's. `inputs` are left."""
        self.withdraw_files(notebook, inputs)
        self.store(notebook, None)

    def withdraw_files(self, writer: str, inputs: Collection[str] = ()) -> None:
        with self._ledger() as ledger:
            for name in [name for name, (who, _) in ledger.items() if who == writer]:
                if self._is_ours(name, ledger) and str((self.path / name).resolve()) not in inputs:
                    (self.path / name).unlink()
                del ledger[name]

    def store(self, notebook: str, entry: Mapping[str, Any] | None) -> None:
        """Write or remove one notebook's results, and merge those of all into `results.json`."""
        with self._ledger_lock():
            if entry is None:
                self.remove(f"results/{notebook}.json")
            else:
                self.write(f"results/{notebook}.json", results_text({notebook: entry}), notebook)
            merged = {}
            for path in self.path.glob("results/*.json"):
                with suppress(InputError, KeyError):  # Somebody else's file
                    merged[path.stem] = read_results(path)[path.stem]
            self.write("results.json", results_text(merged), "")

    def _is_ours(self, name: str, ledger: Mapping[str, list[str]]) -> bool:
        path = self.path / name
        known = name in ledger and path.is_file() and not path.is_symlink()
        return known and hashlib.sha256(path.read_bytes()).hexdigest() == ledger[name][1]

    def _make_room(self, name: str, ledger: Mapping[str, list[str]]) -> None:
        path = self.path / name
        if (path.exists() or path.is_symlink()) and not self._is_ours(name, ledger):
            places = (self.path / "backups" / str(number) / name for number in count(1))
            backup = next(place for place in places if not place.exists() and not place.is_symlink())
            backup.parent.mkdir(parents=True, exist_ok=True)
            self.backups.append(path.rename(backup))

    @contextmanager
    def _ledger_lock(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield
        except OSError as error:
            remedy = "mend that, or choose another run folder"
            raise InputError(f"Cannot write in {self.path} ({error.strerror}); {remedy}.") from error

    @contextmanager
    def _ledger(self) -> Iterator[dict[str, list[str]]]:
        with self._ledger_lock():
            ledger = {}
            with suppress(FileNotFoundError, ValueError):  # Then no file is known to be ours.
                ledger = json.loads((self.path / LEDGER).read_bytes())
            yield ledger
            write_text(self.path / LEDGER, json.dumps(ledger, indent=1))
