"""papermill over the notebooks, with the checks that papermill leaves out."""

import json
import logging
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

import papermill
from papermill.iorw import local_file_io_cwd

from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.files import atomic
from paraphrase_lab.runs.inputs import check_inputs
from paraphrase_lab.runs.notebooks import all_notebooks, declared_parameters, find_notebook
from paraphrase_lab.runs.parameters import DEFAULTS, check_parameters

REPORT = "12"  # It reads what the others wrote, so it goes last.
_KERNEL = "paraphrase-lab-runner"


class NotebookFailed(Exception):
    """Names the notebook, the cell and the cause."""


def run_notebooks(
    names: Sequence[str], parameters: Mapping[str, Any], tell: Callable[[str], None] = lambda line: None
) -> Path:
    """Run the named notebooks, or all, and return the run folder. The two parts run side by side."""
    paths = sorted({find_notebook(name) for name in names} or all_notebooks().values())
    given = check_parameters(parameters)
    declared = {path: declared_parameters(path) for path in paths}
    used = {name for names in declared.values() for name in names}
    if unused := sorted(set(given) - used):
        tell(f"Note: none of these notebooks uses {', '.join(unused)}.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # The notebooks show these.
        check_inputs({name: value for name, value in {**DEFAULTS, **given}.items() if name in used})
    out, failed = Path(given.get("out", DEFAULTS["out"])), Event()

    def run_lane(lane: list[Path]) -> None:
        for path in lane:
            if failed.is_set():
                return
            start = time.monotonic()
            try:
                execute(
                    path,
                    out / "notebooks" / path.name,
                    {k: v for k, v in given.items() if k in declared[path]},
                )
            except BaseException:
                failed.set()
                raise
            tell(f"{path.stem}: done in {time.monotonic() - start:.0f} s")

    report = [path for path in paths if path.name.startswith(REPORT)]
    # Notebook 10 joins the quicker lane, so that both end at about the same time.
    first = [path for path in paths if "01" <= path.name[:2] <= "05"]
    second = sorted(set(paths) - {*first, *report}, key=lambda path: (path.name[:2] == "10", path))
    # papermill saves and restores one global folder, and two lanes would leave it stale for the next run.
    with _own_kernel(), local_file_io_cwd(), ThreadPoolExecutor(2) as pool:
        try:
            list(pool.map(run_lane, [first, second]))
            run_lane(report)
        finally:
            failed.set()  # After Ctrl-C, no further notebook starts.
    return out


def execute(source: Path, target: Path, parameters: Mapping[str, Any]) -> None:
    """Run one notebook into `target`, which is kept however far it got."""
    crash = ""
    with atomic(target) as temporary:
        try:
            papermill.execute_notebook(
                str(source),
                str(temporary),
                dict(parameters),
                kernel_name=_KERNEL,
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
            )
        except Exception as error:
            crash = f"{type(error).__name__}: {str(error).strip()}"
        notebook = json.loads((temporary if temporary.exists() else source).read_text(encoding="utf-8"))
        # The copy must open with the reader's ordinary kernel.
        notebook["metadata"]["kernelspec"] = {
            "display_name": "Python 3",
            "language": "python",
            "name": "python3",
        }
        notebook["metadata"].get("papermill", {})["output_path"] = target.as_posix()
        temporary.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for number, cell in enumerate(code, 1):
        errors = [output for output in cell["outputs"] if output["output_type"] == "error"]
        if errors or cell["metadata"].get("papermill", {}).get("status") != "completed":
            cause = f"{errors[0]['ename']}: {errors[0]['evalue']}" if errors else crash or "it did not finish"
            cause = re.sub(r"\s+", " ", cause.removeprefix(f"{InputError.__name__}: "))
            raise NotebookFailed(
                f"{source.name} failed in cell [{number}]: {cause} (What ran is in {target}.)"
            )
    if crash:
        raise NotebookFailed(f"{source.name} failed: {crash.splitlines()[0]} (What ran is in {target}.)")


@contextmanager
def _own_kernel() -> Iterator[None]:
    """Offer Jupyter a kernel that is this very interpreter, whatever others are installed."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "kernels", _KERNEL, "kernel.json")
        spec.parent.mkdir(parents=True)
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        command.append("--log-level=CRITICAL")  # Jupyter interrupts a kernel to stop it, which logs an error.
        kernel = {
            "argv": command,
            "display_name": "Python 3",
            "language": "python",
            "env": {"PARAPHRASE_LAB_QUIET": "1"},
        }
        spec.write_text(json.dumps(kernel), encoding="utf-8")
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [folder, before.get("JUPYTER_PATH")]))
        try:
            yield
        finally:
            os.environ["JUPYTER_PATH"] = before.get("JUPYTER_PATH", "")
