"""The `paraphrase-lab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from paraphrase_lab.cli import course
from paraphrase_lab.cli.runner import NotebookFailed, run_notebooks
from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch, state
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.errors import InputError
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.notebook.results import compare_with_records, read_results


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 2 for bad input, with 1 when a notebook fails, and with 3 when `--check` does."""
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
    data = commands.add_parser("data", help="list the named corpora, or download some")
    data.add_argument("names", nargs="*", metavar="NAME")
    data.set_defaults(command=_data)
    course.add_commands(commands)
    return parser


def _run(options: argparse.Namespace) -> int:
    parameters = {name: value for file in options.f for name, value in _read_parameters(Path(file)).items()}
    parameters |= dict(options.p) | ({"out": options.out} if options.out else {})
    earlier = _results_files(Path(Parameters(**parameters).out))
    out = run_notebooks(options.notebooks, parameters, print)
    fresh = sorted(path for path, _ in _results_files(out) - earlier)
    entries = {name: entry for path in fresh for name, entry in read_results(path).items()}
    notes = [f"{n} skipped a step. {why}" for n, entry in entries.items() for why in entry["skipped"]]
    notes += [f"Note: {note}" for entry in entries.values() for note in entry.get("notes", [])]
    notes += [f"{entry['sheet']} awaits a judge." for entry in entries.values() if "sheet" in entry]
    comparison, agrees = compare_with_records(entries)
    print(*dict.fromkeys(notes), *comparison, f"The notebooks and all their output are in {out}.", sep="\n")
    if options.check and not agrees:
        print(
            "paraphrase-lab: the values differ from the record, or none could be compared.", file=sys.stderr
        )
    return 3 if options.check and not agrees else 0


def _sweep(options: argparse.Namespace) -> int:
    from paraphrase_lab.cli.sweep import sweep

    grid = {name: [value] for file in options.f for name, value in _read_parameters(Path(file)).items()}
    for name, text in options.p:  # A list or mapping has commas of its own, and is one value.
        values = [text] if text.startswith(("{", "[")) else [value.strip() for value in text.split(",")]
        grid[name] = list(dict.fromkeys(filter(None, values))) or [text]
    [default] = grid.pop("out", [f"runs/sweep-{Path(options.notebook).stem}"])[:1]
    return int(
        sweep(options.notebook, grid, Path(Parameters(out=options.out or default).out), options.plot, print)
        > 0
    )


def _results_files(out: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in out.glob("results/*.json")}


def _read_parameters(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; give -f a YAML file of parameters.")
    try:
        parsed, typed = (yaml.load(read_text(path), way) or {} for way in (yaml.SafeLoader, yaml.BaseLoader))
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML ({' '.join(str(error).split())}); mend it.") from error
    if not isinstance(parsed, dict):
        raise InputError(f"{path} holds no mapping; write one `name: value` a line.")
    # YAML reads 010 as 8 and `no` as False. `Parameters` knows which are text, so it gets them as typed.
    pairs = zip(typed.items(), parsed.values(), strict=False)
    return {name: value if isinstance(value, dict | None) else text for (name, text), value in pairs}


def _data(options: argparse.Namespace) -> None:
    for name in options.names:
        print(f"{name}: {fetch(name)}")
    for name, corpus in () if options.names else CATALOGUE.items():
        print(
            f"{name:<11} {state(name)}\n  {corpus.description}\n  {corpus.credit}. Licence: {corpus.licence}"
        )


if __name__ == "__main__":
    sys.exit(main())
