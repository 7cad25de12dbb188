"""One attempt at an exercise, tried in a process and a folder of its own."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import MagicMock

from paraphrase_lab.notebook.exercises import first_fault

VERDICT = "verdict.json"


def attempt(
    cases: Sequence[str], function: Sequence[str], modules: Mapping[str, bytes], timeout: float
) -> tuple[str, str]:
    """Return the mark and the reason for it, given the programs for our cases and the student's function.

    `modules` are the Python files that were handed in with the notebook.
    """
    name = function[-1]
    command = [sys.executable, "-P", "-m", "paraphrase_lab.cli.attempt"]
    job = json.dumps([cases, function]).encode()
    unheard = subprocess.DEVNULL
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for file, content in modules.items():
            Path(folder, file).write_bytes(content)
        try:
            subprocess.run(command, input=job, cwd=folder, timeout=timeout, stdout=unheard, stderr=unheard)
            mark, reason = json.loads(Path(folder, VERDICT).read_bytes())
        except subprocess.TimeoutExpired:
            return "timed out", f"{name} took over {timeout:g} seconds, and may never end."
        except (FileNotFoundError, ValueError):
            return "crashed", f"{name} ended Python, as exit() or too much memory does."
    return mark, reason


def _value(program: Sequence[str]) -> Any:
    """Return the value of a program's last line. Lines for IPython, such as %pip, do nothing."""
    namespace = {"__name__": "__main__", "get_ipython": MagicMock(), "display": MagicMock()}
    for statement in program[:-1]:
        with suppress(Exception):  # What it failed to define is reported where it is missed.
            exec(statement, namespace)
    return eval(program[-1], namespace)


def _mark(our_program: Sequence[str], their_program: Sequence[str]) -> tuple[str, str]:
    cases = _value(our_program)
    sys.path.append(str(Path.cwd()))
    try:
        function = _value(their_program)
    except NameError:
        return "missing", f"The definition of {their_program[-1]} raises an error."
    fault = first_fault(function, *cases)
    if fault is None:
        return "correct", ""
    return ("to do", "") if fault.unfinished else ("wrong", fault.description)


if __name__ == "__main__":  # The process that `attempt` starts
    verdict = Path(VERDICT).resolve()
    verdict.write_text(json.dumps(_mark(*json.load(sys.stdin))))
