"""The checker behind each exercise. It prints a verdict and never raises, so a run goes on."""

import copy
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

Case = tuple[tuple[Any, ...], Any, str]


class Verdict(int):
    """True or false, as in `if lab.check(...):`. A cell that ends in one displays nothing more."""

    def __repr__(self) -> str:
        return repr(bool(self))

    def _ipython_display_(self) -> None:
        pass


def check(function: Callable[..., Any], *cases: Case) -> Verdict:
    """Whether `function` passes each case: its arguments, the right result, and a hint if it is wrong."""
    fault = first_fault(function, *cases)
    print(fault or f"Correct: {function.__name__} passes all {len(cases)} cases.")
    return Verdict(not fault)


def first_fault(function: Callable[..., Any], *cases: Case) -> str:
    """What to tell the student about the first case that fails, or nothing."""
    for arguments, expected, hint in cases:
        call = f"{function.__name__}({', '.join(map(repr, arguments))})"
        try:
            result = function(*copy.deepcopy(arguments))
        except Exception as error:
            return f"Not yet: {call} raised {type(error).__name__}: {error}\nHint: {hint}"
        if result is ...:
            return f"To do: replace the ... in {function.__name__} and run this cell again."
        if not _same(result, expected):
            return f"Not yet: {call} gave {result!r}, not {expected!r}.\nHint: {hint}"
    return ""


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
