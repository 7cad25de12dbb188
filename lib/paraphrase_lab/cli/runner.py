"""papermill over the notebooks, with the checks that papermill leaves out."""

import asyncio
import difflib
import logging
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any
from weakref import WeakSet

import nbformat
import yaml
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from papermill.engines import papermill_engines
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from paraphrase_lab.cli.notebooks import all_notebooks, declared_parameters, find_notebook
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.notebook.display import STOPS
from paraphrase_lab.notebook.folder import RunFolder
from paraphrase_lab.notebook.inputs import load_documents, load_groups, read_lines
from paraphrase_lab.notebook.parameters import Parameters

_kernels: WeakSet[AsyncKernelManager] = WeakSet()


class NotebookFailed(Exception):
    """Names the notebook, the cell and the cause."""


class _OwnKernel(AsyncKernelManager):
    """This very interpreter, whatever kernels are installed."""

    @property
    def kernel_spec(self) -> KernelSpec:
        _kernels.add(self)
        # Jupyter interrupts a kernel to stop it, which would log an error.
        command = ["-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
        quiet = {"PARAPHRASE_LAB_QUIET": "1", "PYDEVD_DISABLE_FILE_VALIDATION": "1"}  # ipykernel 6's debugger
        return KernelSpec(argv=[sys.executable, *command], env=quiet)


def run_notebooks(
    names: Sequence[str], parameters: Mapping[str, Any], tell: Callable[[str], None] = lambda line: None
) -> Path:
    """Run the named notebooks, or all, and return the run folder. The two parts run side by side."""
    paths = sorted({find_notebook(name) for name in names} or all_notebooks().values())
    declared = {path: declared_parameters(path) for path in paths}
    defaults = {name: value for each in declared.values() for name, value in each.items()}
    given = checked(parameters, defaults)
    if unused := sorted(set(given) - set(defaults)):
        tell(f"Note: none of these notebooks uses {', '.join(unused)}.")
    _read_inputs(
        Parameters(**{name: value for name, value in (defaults | given).items() if name in defaults})
    )
    out, stop = Path(given.get("out") or defaults.get("out") or Parameters().out), Event()
    earlier_backups = set(out.glob("backups/**/*.*"))

    def work_through(take: Callable[[], Path]) -> None:
        while not stop.is_set():
            try:
                path, start = take(), time.monotonic()
            except IndexError:
                return
            execute(path, {name: given[name] for name in given if name in declared[path]}, RunFolder(out))
            tell(f"{path.stem}: done in {time.monotonic() - start:.0f} s")

    report = deque(path for path in paths if "runs" in declared[path])  # It reads what the others wrote.
    first = [path for path in paths if "groups" in declared[path] and path not in report]
    second = [path for path in paths if path not in [*first, *report]]
    # A worker starts at each end, so that a part's notebooks run in order and share their slow stages.
    queue = deque(first + second[::-1])
    try:
        _in_parallel(work_through, [queue.popleft] * bool(first) + [queue.pop] * bool(second), stop)
        _in_parallel(work_through, [report.popleft], stop)
    finally:
        for backup in sorted(set(out.glob("backups/**/*.*")) - earlier_backups):
            tell(f"A file of yours was in the way, and is now {backup}.")
    return out


def checked(parameters: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The values, parsed. A name must be one of ours, or have a default in the chosen notebooks."""
    require_known(parameters, [*Parameters.model_fields, *defaults])
    given = Parameters(**parameters).given()
    for name in set(given) - set(Parameters.model_fields):
        if isinstance(given[name], str) and not isinstance(defaults[name], str):
            with suppress(yaml.YAMLError):
                given[name] = yaml.safe_load(given[name])
    return given


def require_known(names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            remedy = (
                f"did you mean {near[0]!r}?" if near else f"use one of {', '.join(dict.fromkeys(known))}."
            )
            raise InputError(f"There is no parameter {name!r}; {remedy}")


def _read_inputs(parameters: Parameters) -> None:
    """So that a bad one stops the run before any notebook starts. The notebooks show the warnings."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        if "groups" in parameters.given():
            load_groups(parameters)
        if "documents" in parameters.given():
            load_documents(parameters)
        if parameters.sentences:
            read_lines(parameters.sentences, parameters.encoding)


def _in_parallel(work: Callable[[Any], None], lanes: list[Any], stop: Event) -> None:
    """After a failure no further notebook starts. Ctrl-C also kills the kernels, with their workers."""
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(work, lane) for lane in lanes]
        try:
            for lane in as_completed(running):
                if lane.exception():
                    stop.set()
        except KeyboardInterrupt:
            stop.set()
            while wait(running, timeout=0.1).not_done:
                for provisioner in filter(None, [kernel.provisioner for kernel in list(_kernels)]):
                    asyncio.run(provisioner.kill())
            raise
    for lane in running:
        lane.result()


def execute(source: Path, parameters: Mapping[str, Any], folder: RunFolder) -> None:
    """Run one notebook into the folder, where it is kept however far it got."""
    notebook, crash = run_cells(source, parameters)
    target = folder.write(f"notebooks/{source.name}", nbformat.writes(notebook) + "\n", "runner")
    ran = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.metadata.papermill.get("start_time")
    ]
    outputs = ran[-1].outputs if ran else []  # papermill stops at the first cell that fails.
    causes = [f"{each.ename}: {each.evalue}" for each in outputs if each.output_type == "error"] + [crash]
    stopped = any(each.get("data", {}).get("text/plain", "").startswith(STOPS) for each in outputs)
    if causes[0] and not stopped:
        cause = " ".join(causes[0].removeprefix("InputError: ").split())
        raise NotebookFailed(f"{source.name} failed in cell [{len(ran)}]: {cause} (What ran is in {target}.)")


def run_cells(source: Path, parameters: Mapping[str, Any], **options: Any) -> tuple[Any, str]:
    """The executed notebook, and what went wrong outside its cells. papermill writes no file here."""
    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    notebook = load_notebook_node(str(source.resolve()))
    if parameters:
        notebook = parameterize_notebook(notebook, dict(parameters), kernel_name="python3", language="python")
    options |= {"kernel_manager_class": _OwnKernel, "progress_bar": False, "start_timeout": 300}
    try:
        papermill_engines.execute_notebook_with_engine(None, notebook, "python3", **options)
    except Exception as error:
        return notebook, f"{type(error).__name__}: {' '.join(str(error).split())}"
    return notebook, ""
