"""The files of a user's own Python code, found without running it."""

import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path

from paraphrase_lab.files import paths_behind


def code_file(place: str) -> Path | None:
    """Return the file behind `file.py` or a module's name, if there is one."""
    if place.endswith(".py"):
        return next((path for path in paths_behind(place) if path.suffix == ".py"), None)
    folders = [str(Path.cwd()), *sys.path]
    module = None
    for part in place.split("."):
        # An editable install is found by a finder of its own, which only `find_spec` asks.
        module = PathFinder.find_spec(part, folders) or (None if module else _installed(part))
        if module is None:
            return None
        folders = list(module.submodule_search_locations or [])
    return Path(module.origin) if module and module.origin else None


def _installed(name: str) -> ModuleSpec | None:
    return find_spec(name) if name.isidentifier() else None


def with_imports(file: Path) -> list[Path]:
    """Return a Python file and those that it imports from its own folder or the working folder."""
    finder = ModuleFinder([str(file.parent), str(Path.cwd())])
    # A file that cannot be followed still counts itself, and its run reports any fault.
    with suppress(Exception):
        finder.run_script(str(file))
    imported = [getattr(module, "__file__", None) for module in finder.modules.values()]
    return [file, *map(Path, filter(None, imported))]
