"""Trying a student's function: in the notebook, where it never raises, and in a process for marking."""

import ast
import copy
import json
import re
import subprocess
import symtable
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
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


def program_for(expression: str, cells: Iterable[str]) -> tuple[str, ...]:
    """The statements of these cells that `expression` depends on, then itself. No experiment is rerun."""
    statements: list[tuple[str, set[str], set[str]]] = []
    for cell in cells:
        with suppress(Exception):  # Jupyter would run none of a cell that does not compile either.
            statements += [_effects(line) for line in ast.parse(re.sub(r"(?m)^[%!].*", "", cell)).body]
    needed, known = _globals_read(symtable.symtable(expression, "", "eval")), set[str]()
    while needed != known:
        known = set(needed)
        needed.update(*(reads for _, writes, reads in statements if writes & known))
    return *(code for code, writes, _ in statements if writes & needed or "*" in writes), expression


def _effects(statement: ast.stmt) -> tuple[str, set[str], set[str]]:
    """A statement's code, and the names that it writes and reads."""
    code = ast.unparse(statement)
    scope = symtable.symtable(code, "", "exec")
    writes = {name.get_name() for name in scope.get_symbols() if name.is_assigned() or name.is_imported()}
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):  # A container may be filled in place.
        writes.update(re.findall(r"(?m)^ *(\w+)(?:\[.*\] \S?= |\.(?:add|append|extend|sort|update)\()", code))
        writes.update(re.findall(r" import (\*)$", code))
    return code, writes, _globals_read(scope)


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    own = {name.get_name() for name in scope.get_symbols() if name.is_referenced() and name.is_global()}
    return own.union(*map(_globals_read, scope.get_children()))


def attempt(cases: tuple[str, ...], function: tuple[str, ...], timeout: float) -> tuple[str, str]:
    """The mark, and the reason for it. The student's code runs in an empty folder."""
    if not any(function[-1] in statement for statement in function[:-1]):
        return "missing", f"{function[-1]} is not defined, or its cell has a syntax error."
    command = [sys.executable, "-m", "paraphrase_lab.notebook.exercises"]
    job, unheard = json.dumps([cases, function]).encode(), subprocess.DEVNULL
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            subprocess.run(command, input=job, cwd=folder, timeout=timeout, stdout=unheard, stderr=unheard)
            fault = json.loads(Path(folder, "verdict.json").read_bytes())
        except (subprocess.TimeoutExpired, FileNotFoundError) as error:
            return "crashed" if isinstance(error, FileNotFoundError) else "timed out", ""
    if fault.startswith("Not yet: "):
        return "wrong", fault.removeprefix("Not yet: ").partition("\nHint")[0]
    return "to do" if fault else "correct", ""


def _value(*program: str) -> Any:
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for statement in program[:-1]:
        with suppress(Exception):  # What it failed to define is reported where it is missed.
            exec(statement, namespace)
    return eval(program[-1], namespace)


if __name__ == "__main__":  # The process that `attempt` starts
    verdict = Path("verdict.json").resolve()
    ours, theirs = json.load(sys.stdin)
    our_cases = _value(*ours)
    verdict.write_text(json.dumps(first_fault(_value(*theirs), *our_cases)))
