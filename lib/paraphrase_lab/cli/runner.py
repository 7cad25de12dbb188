"""papermill over the notebooks, with the checks that papermill leaves out."""

import asyncio
import errno
import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any
from weakref import WeakSet

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from papermill.engines import papermill_engines
from papermill.parameterize import parameterize_notebook

from paraphrase_lab.cli.notebooks import all_notebooks, declared_parameters, paper_cells, read_notebook
from paraphrase_lab.cli.plan import Plan, plan_run
from paraphrase_lab.errors import InputError
from paraphrase_lab.notebook.folder import CannotWrite, RunFolder, describe_backups, same_corpus

Tell = Callable[[str], None]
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
    names: Sequence[str],
    parameters: Mapping[str, Any],
    tell: Tell = lambda line: None,
    *,
    papers: bool = False,
) -> Path:
    """Return the run folder, after running the named notebooks, or all, into it."""
    plan = plan_run(names, parameters, papers=papers)
    run_plan(plan, tell)
    return plan.out


def run_plan(plan: Plan, tell: Tell) -> dict[str, Any]:
    """Return the results that the plan's notebooks wrote. It waits for any other command in the folder."""
    folder = RunFolder(plan.out)
    if folder.is_reserved():
        tell(f"Waiting for another run in {plan.out} to finish.")
    with folder.reserved():
        earlier_results = _states(plan.out, "results/*.json")
        earlier_backups = _states(plan.out, "backups/**/*")
        try:
            _run_both_parts(plan, tell)
        finally:
            if backups := _states(plan.out, "backups/**/*") - earlier_backups:
                tell(describe_backups([path for path, _ in backups]))
        fresh = {path.stem for path, _ in _states(plan.out, "results/*.json") - earlier_results}
        return {name: entry for name, entry in sorted(folder.entries().items()) if name in fresh}


def _states(folder: Path, pattern: str) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.glob(pattern) if path.is_file()}


def _run_both_parts(plan: Plan, tell: Tell) -> None:
    """Run the two parts side by side, and then the report, which reads what they wrote."""
    stop = Event()

    def work_through(take: Callable[[], Path]) -> None:
        while not stop.is_set():
            try:
                path = take()
            except IndexError:
                return
            start = time.monotonic()
            finished = execute(path, plan.parameters_of(path), RunFolder(plan.out), papers=plan.papers)
            tell(
                f"{path.stem}: {'done' if finished else 'stopped early'} in {time.monotonic() - start:.0f} s"
            )

    reports = deque(path for path, declared in plan.notebooks.items() if "runs" in declared)
    others = [path for path in plan.notebooks if path not in reports]
    first = [path for path in others if "groups" in plan.notebooks[path]]
    second = [path for path in others if path not in first]
    # A worker starts at each end. Notebooks with a test set train the same systems, so they go first: one
    # worker then runs them in turn and they share that work, while the other helps with the rest.
    first.sort(key=lambda path: "test_groups" not in plan.notebooks[path])
    queue = deque(first + second[::-1])
    lanes = []
    if first:
        lanes.append(queue.popleft)
    if second:
        lanes.append(queue.pop)
    _in_parallel(work_through, lanes, stop)
    _in_parallel(work_through, [reports.popleft], stop)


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


def execute(source: Path, parameters: Mapping[str, Any], folder: RunFolder, *, papers: bool = False) -> bool:
    """Return whether a notebook ran to its end, and did not exit early. It is kept however far it got."""
    notebook = _parameterized(source, parameters, papers)
    name = f"notebooks/{source.name}"
    _withdraw_copy(source, parameters, folder, name)
    crash = _run_cells(notebook, ours=source in all_notebooks().values())
    target = folder.write(name, nbformat.writes(notebook) + "\n", "runner")

    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    ran = [cell for cell in code if cell.metadata.get("papermill", {}).get("start_time")]
    failed = ran and ran[-1].metadata.papermill.get("exception")  # papermill stops at the first that fails.
    cause = _cause(ran[-1]) if failed else crash
    if not cause:
        return True
    if cause in ("SystemExit: 0", "SystemExit:"):
        return False
    if cause.startswith(("CannotWrite: ", f"OSError: [Errno {errno.ENOSPC}]")):
        raise CannotWrite(f"{source.name}: {cause.partition(': ')[2]}")
    cause = cause.removeprefix("InputError: ")
    raise NotebookFailed(f"{source.name} failed in cell [{len(ran)}]: {cause} (What ran is in {target}.)")


def _parameterized(source: Path, parameters: Mapping[str, Any], papers: bool) -> Any:
    """Return the notebook with its parameters, and with the metadata that papermill's own loader adds."""
    notebook = nbformat.v4.upgrade(read_notebook(source))
    if papers:
        notebook.cells = paper_cells(notebook.cells)
    notebook.metadata.setdefault("papermill", nbformat.NotebookNode(parameters={}))
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
        cell.metadata.setdefault("papermill", nbformat.NotebookNode())
    if not parameters:
        return notebook
    return parameterize_notebook(notebook, dict(parameters), kernel_name="python3", language="python")


def _withdraw_copy(source: Path, parameters: Mapping[str, Any], folder: RunFolder, name: str) -> None:
    """Remove the last run's copy of the notebook, so that a killed run cannot leave it beside new tables."""
    copy = folder.path / name
    if not copy.is_file() or copy.samefile(source):
        return
    defaults = declared_parameters(source)
    earlier = {}
    with suppress(InputError, AttributeError):  # Then it is not a run's, and is backed up in any case.
        earlier = read_notebook(copy).metadata.papermill.parameters
    folder.remove(name, back_up=not same_corpus(defaults | dict(parameters), defaults | earlier))


def _run_cells(notebook: Any, *, ours: bool) -> str:
    """Return what went wrong outside the cells, if anything, after running them in place."""
    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    options = {"kernel_manager_class": _OwnKernel, "progress_bar": False, "start_timeout": 300}
    # Freeing a notebook's objects is slow. Ours leave no file open, as somebody else's might.
    options["shutdown_kernel"] = "immediate" if ours else "graceful"
    try:
        papermill_engines.execute_notebook_with_engine(None, notebook, "python3", **options)
    except Exception as error:
        return " ".join(f"{type(error).__name__}: {error}".split())
    return ""


def _cause(cell: Any) -> str:
    """Return why a cell failed, in one line. IPython prints a mistyped magic's error, and raises none."""
    errors = [f"{each.ename}: {each.evalue}" for each in cell.outputs if each.output_type == "error"]
    printed = "".join(each.text for each in cell.outputs if each.get("name") == "stderr")
    causes = errors or printed.strip().splitlines() or ["It gave no reason."]
    return " ".join(causes[-1].split())
