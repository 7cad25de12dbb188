"""The `paraphrase-lab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch, state
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.errors import InputError
from paraphrase_lab.runs.notebooks import find_notebook
from paraphrase_lab.runs.results import compare_with_records, read_results
from paraphrase_lab.runs.runner import NotebookFailed, run_notebooks


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 2 for bad input, before any notebook starts, and with 1 when a notebook fails."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console that cannot show Japanese must not crash on it.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except (InputError, NotebookFailed, OSError) as error:
        print(f"paraphrase-lab: {error}", file=sys.stderr)
        return 1 if isinstance(error, NotebookFailed) else 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="paraphrase-lab", description="Run two papers on paraphrasing as notebooks."
    )
    commands = parser.add_subparsers(required=True, metavar="{run,data}")
    run = commands.add_parser("run", help="run notebooks with papermill")
    run.add_argument("notebooks", nargs="*", metavar="NN", help="notebook numbers; all by default")
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.add_argument(
        "-f", action="append", default=[], metavar="FILE.yaml", help="read parameters; -p outranks them"
    )
    run.add_argument("--out", metavar="DIR", help="the run folder; runs/default by default")
    run.set_defaults(command=_run)
    data = commands.add_parser("data", help="list the named corpora, or download some")
    data.add_argument("names", nargs="*", metavar="NAME")
    data.set_defaults(command=_data)
    return parser


def _run(options: argparse.Namespace) -> None:
    parameters = {name: value for file in options.f for name, value in _read_parameters(Path(file)).items()}
    parameters |= dict(options.p) | ({"out": options.out} if options.out else {})
    out = run_notebooks(options.notebooks, parameters, print)
    chosen = {find_notebook(name).name[:2] for name in options.notebooks}
    entries = {n: entry for n, entry in read_results(out).items() if n in chosen or not chosen}
    notes = [f"{n} skipped a step. {why}" for n, entry in entries.items() for why in entry["skipped"]]
    notes += [f"{entry['sheet']} awaits a judge." for entry in entries.values() if "sheet" in entry]
    for line in (*dict.fromkeys(notes), *compare_with_records(out)):
        print(line)
    print(f"The notebooks, figures, tables and results.json are in {out}.")


def _read_parameters(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; give -f a YAML file of parameters.")
    try:
        parameters = yaml.safe_load(read_text(path)) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML ({' '.join(str(error).split())}); mend it.") from error
    if not isinstance(parameters, dict):
        raise InputError(f"{path} holds no mapping; write one `name: value` a line.")
    return parameters


def _data(options: argparse.Namespace) -> None:
    for name in options.names:
        print(f"{name}: {fetch(name)}")
    for name, corpus in () if options.names else CATALOGUE.items():
        print(
            f"{name:<11} {state(name)}\n  {corpus.description}\n  {corpus.credit}. Licence: {corpus.licence}"
        )


if __name__ == "__main__":
    sys.exit(main())
