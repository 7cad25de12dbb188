"""Keeps released import paths working. What they lead to is in `compat`, which mirrors this package."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def released_modules(package: str) -> str:
    """For a package's `__path__`: the folder of its modules that have moved whole."""
    return str(Path(__file__).with_name("compat") / package.rpartition(".")[2])


def released_names(module: str, *names: str) -> Callable[[str], Any]:
    """For a module's `__getattr__`: these names of it have moved."""

    def moved(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(module.replace(".", ".compat.", 1)), name)

    return moved
