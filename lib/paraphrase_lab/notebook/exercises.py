"""Trying a student's function on an exercise's cases. Whatever the function does, this never raises."""

import copy
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

Case = tuple[tuple[Any, ...], Any, str]  # The arguments, the right result, and a hint
NAME_HINT = "Check that name's spelling, and run the cell that defines or imports it."
RETURN_HINT = "The function returned nothing. End it with `return`, since `print` only shows a value."


class Fault(NamedTuple):
    """What went wrong in one case. `unfinished` means that the stub's ... is still there."""

    description: str
    hint: str
    unfinished: bool = False


class Verdict(int):
    """True or false, as in `if lab.check(...):`. A cell that ends in one displays nothing more."""

    def __repr__(self) -> str:
        return repr(bool(self))

    def _ipython_display_(self) -> None:
        pass


def check(function: Callable[..., Any], *cases: Case) -> Verdict:
    """Return whether the function passes every case, and print a hint at the first that it fails.

    A case is the arguments, the right result, and the hint.
    """
    fault = first_fault(function, *cases)
    if fault is None:
        print(f"Correct: {_name(function)} passes all {len(cases)} cases.")
    elif fault.unfinished:
        print(f"To do: replace the ... in {_name(function)} and run this cell again.")
    else:
        print(f"Not yet: {fault.description}\nHint: {fault.hint}")
    return Verdict(fault is None)


def first_fault(function: Callable[..., Any], *cases: Case) -> Fault | None:
    """Return the fault in the first case that fails, or None."""
    for arguments, expected, hint in cases:
        call = f"{_name(function)}({', '.join(map(repr, arguments))})"
        try:
            result = function(*copy.deepcopy(arguments))
        except Exception as error:
            description = f"{call} raised {type(error).__name__}: {error}"
            return Fault(description, NAME_HINT if isinstance(error, NameError) else hint)
        if result is ...:
            return Fault(f"{call} gave ...", hint, unfinished=True)
        if not _same(result, expected):
            description = f"{call} gave {result!r}, not {expected!r}."
            return Fault(description, RETURN_HINT if result is None else hint)
    return None


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", "the function")


def _same(result: Any, expected: Any) -> bool:
    if isinstance(result, np.ndarray | np.generic):
        result = result.tolist()
    if isinstance(expected, Mapping):
        same_keys = isinstance(result, Mapping) and set(result) == set(expected)
        return same_keys and all(_same(result[key], value) for key, value in expected.items())
    if isinstance(expected, list | tuple):
        same_length = isinstance(result, list | tuple) and len(result) == len(expected)
        return same_length and all(map(_same, result, expected))
    if isinstance(expected, float):
        return isinstance(result, Real) and abs(float(result) - expected) <= 1e-3
    return (result == expected) is True
