"""What a run will do, checked before any notebook starts."""

import difflib
import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from papermill.iorw import NoDatesSafeLoader

from paraphrase_lab.cli.notebooks import (
    PAPERS,
    all_notebooks,
    declared_parameters,
    find_notebook,
    side_study_parameters,
)
from paraphrase_lab.cli.own_code import code_file
from paraphrase_lab.corpora.catalogue import named_corpus
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.corpora.sources import list_files
from paraphrase_lab.errors import InputError, InputWarning
from paraphrase_lab.notebook import inputs
from paraphrase_lab.notebook.parameters import COLUMNS, Parameters, read_yaml

Notebooks = dict[Path, dict[str, Any]]  # Each chosen notebook → its parameters and their defaults


@dataclass(frozen=True)
class Plan:
    notebooks: Notebooks
    given: dict[str, Any]
    out: Path
    papers: bool

    def parameters_of(self, path: Path) -> dict[str, Any]:
        """Return the given parameters that one notebook takes."""
        return {name: value for name, value in self.given.items() if name in self.notebooks[path]}


def choose_notebooks(names: Sequence[str], *, papers: bool = False) -> Notebooks:
    """Return the named notebooks, or else all of ours, or those on the papers."""
    names = names or (PAPERS if papers else list(all_notebooks()))
    return {path: declared_parameters(path) for path in sorted({find_notebook(name) for name in names})}


def defaults_of(notebooks: Notebooks) -> dict[str, Any]:
    """Return every parameter that one of the notebooks takes, with its default."""
    return {name: value for declared in notebooks.values() for name, value in declared.items()}


def plan_run(names: Sequence[str], parameters: Mapping[str, Any], *, papers: bool = False) -> Plan:
    """Return the plan of a run, or raise InputError for a bad parameter or input."""
    notebooks = choose_notebooks(names, papers=papers)
    require_taken(parameters, notebooks, papers=papers)
    given = Parameters(**parameters).given()
    # A default of None may stand for one that the cell computes.
    defaults = {name: value for name, value in defaults_of(notebooks).items() if value is not None}
    settings = Parameters(**defaults | given)
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # The notebooks show these.
        _read_inputs(settings)
        _require_own_systems(settings)
        _require_steps(settings, notebooks)
    return Plan(notebooks, given, Path(settings.out), papers)


def require_taken(names: Iterable[str], notebooks: Notebooks, *, papers: bool = False) -> None:
    """Refuse a parameter that would change nothing in these notebooks."""
    for name in names:
        takers = [path for path, declared in notebooks.items() if name in declared]
        if name == "out":  # It also says where the executed notebooks go.
            continue
        if not takers:
            raise InputError(_not_taken(name, defaults_of(notebooks)))
        if papers and all(name in side_study_parameters(path) for path in takers):
            raise InputError(f'Only "Going further" reads {name}, and --papers leaves that out; drop one.')


def _not_taken(name: str, taken: Collection[str]) -> str:
    if name in Parameters.model_fields:
        takers = [number for number, path in all_notebooks().items() if name in declared_parameters(path)]
        return f"None of the chosen notebooks takes {name}; leave it out, or run {' or '.join(takers)}."
    if near := difflib.get_close_matches(name, [*taken, *Parameters.model_fields], n=1):
        return f"There is no parameter {name!r}; did you mean {near[0]!r}?"
    return f"There is no parameter {name!r}; the chosen notebooks take {', '.join(taken) or 'none'}."


def typed(name: str, text: str, default: Any) -> Any:
    """Return the value of `-p name text`. Ours stay text, which `Parameters` parses.

    A user's own is read as bare papermill reads it, but for what that plainly gets wrong: a code such as
    010 where the default is text, `false` where it is a boolean, and a list or a mapping.
    """
    if name in Parameters.model_fields or (isinstance(default, str) and re.match(r"0\d", text)):
        return text
    if isinstance(default, bool) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.startswith(("[", "{")) and not isinstance(default, str):
        return read_yaml(text, f"{name} is {text!r}, which", loader=NoDatesSafeLoader)
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"True": True, "False": False, "None": None}.get(text, text)


def read_parameters(path: str | Path) -> dict[str, Any]:
    """Return the parameters in a YAML file. A user's own are read as bare papermill reads them."""
    if not Path(path).expanduser().is_file():
        raise InputError(f"{path}: no such file; give -f a YAML file of parameters.")
    text = read_text(path)
    parsed = read_yaml(text, str(path), loader=NoDatesSafeLoader) or {}
    if not isinstance(parsed, dict) or not all(isinstance(name, str) for name in parsed):
        raise InputError(f"{path} holds no mapping of names to values; write one `name: value` a line.")
    # YAML reads 010 as 8 and `no` as False. `Parameters` knows which of ours are text, and parses the rest.
    for name, as_typed in (read_yaml(text, str(path)) or {}).items():
        if name in Parameters.model_fields and name not in COLUMNS and parsed[name] is not None:
            parsed[name] = as_typed
    return parsed


def _read_inputs(settings: Parameters) -> None:
    given = settings.given()
    if "groups" in given and not _is_bundled(settings.groups, settings.language):
        inputs.load_groups(settings)
    if settings.test_groups:
        inputs.load_test_groups(settings)
    if "documents" in given and not _is_bundled(settings.documents, settings.documents_language):
        inputs.load_documents(settings)
    if settings.sentences:
        inputs.read_lines(settings.sentences, settings.encoding, language=settings.language)
    for path in (settings.outputs or {}).values():
        inputs.read_output_file(path, settings)


def _is_bundled(source: str, language: str) -> bool:
    """Return whether a corpus ships with the project in this language, and so is known to be readable."""
    corpus = named_corpus(source)
    return corpus is not None and corpus.bundled and corpus.language == language


def _require_own_systems(settings: Parameters) -> None:
    """Refuse a similarity whose code or scores are not there. Its code is not run, as that may be slow."""
    for place in [*(settings.systems or {}).values(), settings.measure]:
        if not isinstance(place, str):
            continue
        if function := re.fullmatch(r"(.+):\w+", place):
            if code_file(function[1]) is None:
                raise InputError(f"Cannot find {place}; give module:function or file.py:function.")
        elif Path(place).suffix:  # Anything else may be one of our measures.
            list_files(place)


def _require_steps(settings: Parameters, notebooks: Notebooks) -> None:
    """Refuse a variant that does not run, or that changes no step of the chosen notebooks' papers."""
    if not settings.variants:
        return
    # These are slow to import, and seldom needed here.
    from paraphrase_lab import finch, wang
    from paraphrase_lab.notebook.variants import read_steps

    takers = [declared for declared in notebooks.values() if "variants" in declared]
    steps: list[str] = []
    if any("documents" not in declared for declared in takers):
        steps += finch.STEPS
    if any("groups" not in declared for declared in takers):
        steps += wang.STEPS
    for place in settings.variants.values():
        defined = read_steps(place)
        if steps and not set(defined) & set(steps):
            raise InputError(
                f"The variant {place} defines {', '.join(defined)}, of the other paper; "
                f"the chosen notebooks take {', '.join(steps)}."
            )
