"""Every notebook parameter: its one default, and what it may be."""

import difflib
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from paraphrase_lab.errors import InputError, require_choice

DEFAULTS: dict[str, Any] = {
    "groups": "phrasebook",
    "groups_columns": None,
    "language": "ja",
    "cluster_threshold": "auto",
    "schedule": "1^5 H^5 3^3 4^3",
    "sentences": None,
    "compression": None,
    "grades": "auto",
    "documents": "essays",
    "documents_columns": None,
    "topic": None,
    "regions": None,
    "labels": "auto",
    "labels_columns": None,
    "bandwidth": 0.1,
    "score_threshold": "auto",
    "judgements": "judgements",
    "judge": None,
    "runs": None,
    "seed": 0,
    "out": "runs/default",
}


def check_parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    """The values, parsed where they arrived as text. The first bad one raises an error that names it."""
    for name in given:
        if name not in DEFAULTS:
            near = difflib.get_close_matches(str(name), DEFAULTS, n=1)
            remedy = f"did you mean {near[0]!r}?" if near else f"use one of {', '.join(DEFAULTS)}."
            raise InputError(f"There is no parameter {name!r}; {remedy}")
    return {name: _check(name, value) for name, value in given.items()}


def _check(name: str, value: Any) -> Any:
    if DEFAULTS[name] is None and value in (None, "", "None", "none", "null"):
        return None
    return _CHECKS[name](name, value)


def _parsed(name: str, value: Any) -> Any:
    """papermill's `-p` hands over lists and mappings as strings."""
    try:
        return yaml.safe_load(value) if isinstance(value, str) else value
    except yaml.YAMLError as error:
        raise InputError(
            f"{name} is {value!r}, which is not valid JSON or YAML; check its brackets."
        ) from error


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | Path) or not str(value).strip():
        raise InputError(f"{name} is {value!r}; give a name or a path.")
    return str(value)


def _path(name: str, value: Any, words: tuple[str, ...] = ()) -> str:
    text = _text(name, value)
    if text in words:
        return text
    if not Path(text).expanduser().exists():
        others = f", or one of {', '.join(words)}" if words else ""
        raise InputError(f"{name} is {text!r}, which does not exist; give an existing path{others}.")
    return str(Path(text).expanduser())


def _folder(name: str, value: Any) -> str:
    path = Path(_text(name, value)).expanduser()
    if any(part.is_file() for part in (path, *path.parents)):
        raise InputError(f"{name} is {value!r}, where a file is in the way; give a folder.")
    return str(path) if str(value).startswith("~") else str(value)


def _corpus(name: str, value: Any) -> str:
    from paraphrase_lab.corpora.catalogue import CATALOGUE

    part = 1 if name == "groups" else 2
    return _path(name, value, tuple(key for key, corpus in CATALOGUE.items() if corpus.part == part))


def _judged(name: str, value: Any) -> str:
    return _path(name, "none" if value in (None, "None") else value, ("auto", "none"))


def _number(allowed: Callable[[float], bool], wanted: str, *words: str) -> Callable[[str, Any], Any]:
    def check(name: str, value: Any) -> Any:
        if value in words:
            return value
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number) or not allowed(number):
            raise InputError(f"{name} is {value!r}; give {' or '.join([wanted, *map(repr, words)])}.")
        return int(number) if number.is_integer() else number

    return check


def _columns(name: str, value: Any) -> dict[str, Any]:
    mapping = _parsed(name, value)
    if not isinstance(mapping, dict):
        raise InputError(f'{name} is {value!r}; give a mapping such as {{"text": "sentence"}}.')
    return mapping


def _list(name: str, value: Any) -> list[str]:
    if isinstance(value, str):
        value = _parsed(name, value) if value.lstrip().startswith("[") else value.split(",")
    if not isinstance(value, list | tuple):
        raise InputError(f'{name} is {value!r}; give a list such as ["a", "b"], or a,b.')
    return [_text(name, item).strip() for item in value]


def _runs(name: str, value: Any) -> list[str]:
    folders = [_path(name, folder) for folder in _list(name, value)]
    for folder in folders:
        if not (Path(folder) / "results.json").is_file():
            raise InputError(f"runs names {folder!r}, which has no results.json; give a run's `out` folder.")
    return folders


def _language(name: str, value: Any) -> str:
    from paraphrase_lab.text.words import LANGUAGES

    require_choice(name, value, LANGUAGES)
    return value


def _schedule(name: str, value: Any) -> str:
    from paraphrase_lab.alignment.schedule import parse_schedule

    parse_schedule(value)
    return value


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "groups": _corpus,
    "groups_columns": _columns,
    "language": _language,
    "cluster_threshold": _number(lambda x: x > 0, "a number above 0", "auto", "none"),
    "schedule": _schedule,
    "sentences": _path,
    "compression": _number(lambda x: 0 <= x < 1, "a share from 0 to below 1, such as 0.2"),
    "grades": _judged,
    "documents": _corpus,
    "documents_columns": _columns,
    "topic": _text,
    "regions": _list,
    "labels": _judged,
    "labels_columns": _columns,
    "bandwidth": _number(lambda x: x > 0, "a number above 0"),
    "score_threshold": _number(lambda x: x >= 0, "a number from 0 up", "auto"),
    "judgements": _folder,
    "judge": _text,
    "runs": _runs,
    "seed": _number(lambda x: x.is_integer() and 0 <= x < 2**32, "a whole number from 0 to 4294967295"),
    "out": _folder,
}
