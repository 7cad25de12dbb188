"""The `paraphrase-lab` command."""

import argparse
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from paraphrase_lab.cli import course
from paraphrase_lab.cli.plan import choose_notebooks, defaults_of, plan_run, read_parameters, typed
from paraphrase_lab.cli.runner import NotebookFailed, run_plan
from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch, state
from paraphrase_lab.errors import InputError
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.results import compare_with_records


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit code: 1 if a notebook fails, 2 for bad input, and 3 if `--check` fails."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console that cannot show Japanese must not crash on it.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args(arguments)
    try:
        return options.command(options) or 0
    except (InputError, NotebookFailed, OSError) as error:
        print(f"paraphrase-lab: {error}", file=sys.stderr)
        return 1 if isinstance(error, NotebookFailed) else 2
    except KeyboardInterrupt:
        print(
            "paraphrase-lab: stopped. What had finished is kept, and a sweep resumes from it.",
            file=sys.stderr,
        )
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="paraphrase-lab", description="Run two papers on paraphrasing as notebooks."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="run notebooks with papermill")
    run.add_argument(
        "notebooks", nargs="*", metavar="NN", help="numbers, or paths of your own; all by default"
    )
    run.add_argument("--check", action="store_true", help="fail unless the values are the recorded ones")
    run.set_defaults(command=_run)
    grid = commands.add_parser("sweep", help="run one notebook over a grid: -p NAME A,B,C")
    grid.add_argument("notebook", metavar="NN")
    grid.add_argument("--plot", action="append", default=[], metavar="KEY", help="a key of sweep.csv to draw")
    grid.set_defaults(command=_sweep)
    for each, folder in ((run, "runs/default"), (grid, "runs/sweep-NN")):
        each.add_argument(
            "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a parameter"
        )
        each.add_argument(
            "-f", action="append", default=[], metavar="FILE.yaml", help="parameters; -p outranks them"
        )
        each.add_argument("--out", metavar="DIR", help=f"the folder for all output; {folder} by default")
        each.add_argument(
            "--papers", action="store_true", help='the papers alone: 01 to 09 and 12, up to "Going further"'
        )
    data = commands.add_parser("data", help="list the named corpora, or download some")
    data.add_argument("names", nargs="*", metavar="NAME")
    data.set_defaults(command=_data)
    course.add_commands(commands)
    return parser


def _run(options: argparse.Namespace) -> int:
    defaults = defaults_of(choose_notebooks(options.notebooks, papers=options.papers))
    parameters = {name: value for file in options.f for name, value in read_parameters(file).items()}
    for name, text in options.p:
        if len({other for same, other in options.p if same == name}) > 1:
            raise InputError(
                f"-p gives {name} two values; keep one, or try both with `paraphrase-lab sweep`."
            )
        parameters[name] = typed(name, text, defaults.get(name))
    if options.out:
        parameters["out"] = options.out
    plan = plan_run(options.notebooks, parameters, papers=options.papers)
    entries = run_plan(plan, print)
    comparison, agrees = compare_with_records(entries, partial=options.papers)
    for line in (*dict.fromkeys(_remarks(entries)), *comparison):
        print(line)
    print(f"The notebooks and all their output are in {plan.out}.")
    if options.check and not agrees:
        print(
            "paraphrase-lab: the values differ from the record, or none could be compared.", file=sys.stderr
        )
        return 3
    return 0


def _remarks(entries: Mapping[str, Any]) -> Iterator[str]:
    """Yield what the notebooks left out, noted or are waiting for."""
    for name, entry in entries.items():
        for reason in entry["skipped"]:
            what = "stopped early" if reason == entry.get("stopped") else "skipped a step"
            yield f"{name} {what}. {reason}"
        for note in entry.get("notes", []):
            yield f"Note: {note}"
        if "sheet" in entry:
            yield f"{entry['sheet']} awaits a judge."


def _sweep(options: argparse.Namespace) -> int:
    from paraphrase_lab.cli.sweep import read_grid, sweep  # It draws, and matplotlib is slow to import.

    grid = read_grid(options.notebook, options.f, options.p)
    folders = grid.pop("out", [f"runs/sweep-{Path(options.notebook).stem}"])
    if len(folders) != 1:
        raise InputError(
            "out cannot vary in a sweep; give one folder, which gets a subfolder for each point."
        )
    out = Path(Parameters(out=options.out or folders[0]).out)
    failures = sweep(options.notebook, grid, out, options.plot, print, papers=options.papers)
    return 1 if failures else 0


def _data(options: argparse.Namespace) -> None:
    for name in options.names:
        print(f"{name}: {fetch(name)}")
    for name, corpus in () if options.names else CATALOGUE.items():
        print(
            f"{name:<13} {state(name)}\n  {corpus.description}\n  {corpus.credit}. Licence: {corpus.licence}"
        )


if __name__ == "__main__":
    sys.exit(main())
