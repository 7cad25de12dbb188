"""A student's own versions of the papers' steps, loaded from files and checked as they run."""

import importlib.util
import runpy
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from paraphrase_lab import finch, wang
from paraphrase_lab.errors import InputError, InputWarning

Step = Callable[..., Any]
SIGNATURES = {
    "edit_distances": "edit_distances(sentences) takes a group's sentences, as lists of words, and returns "
    "the square, symmetric matrix of their distances, none below 0",
    "pair_cluster": "pair_cluster(sentences) takes a cluster's sentences, as lists of words, and returns "
    "a list of (long, short) pairs of their indices",
    "normalized_positions": "normalized_positions(sentences) takes a document's sentences, as texts, and "
    "returns a position above 0 and at most 1 for each",
    "fit_density": "fit_density(distances, bandwidth) takes the matches' relative distances, and returns "
    "a function from an array of distances to an array of as many finite weights",
    "overall_similarity": "overall_similarity(similarity, weight) takes two arrays, and returns "
    "an array of as many finite scores",
}


def load_variants(variants: Mapping[str, str] | None, paper: ModuleType) -> dict[str, dict[str, Step]]:
    """Return each variant's steps of `paper`, which is `finch` or `wang`, by the variant's name.

    The steps are ready to pass as keyword arguments. One that returns the wrong shape raises `InputError`.
    """
    loaded = {}
    for name, place in (variants or {}).items():
        steps = {step: function for step, function in read_steps(place).items() if step in paper.STEPS}
        if steps:
            loaded[name] = {step: _checked(step, function, place) for step, function in steps.items()}
        else:
            message = f"The variant {name!r} changes only the other paper's steps, so it is not shown here."
            warnings.warn(message, InputWarning, stacklevel=2)
    return loaded


def variant_file(place: str) -> Path:
    """Return the file of a variant, which is given as a path or as a module's name."""
    path = Path(place).expanduser()
    if path.is_file():
        return path
    if not place.endswith(".py") and all(part.isidentifier() for part in place.split(".")):
        beside = Path(*place.split(".")).with_suffix(".py")
        if beside.is_file():
            return beside
        try:
            module = importlib.util.find_spec(place)
        except ModuleNotFoundError:
            module = None
        if module and module.origin:
            return Path(module.origin)
    raise InputError(f"variants names {place!r}, which is no file or module; give the path of a Python file.")


def read_steps(place: str) -> dict[str, Step]:
    """Return the steps of either paper that a variant defines. It is run afresh, so that an edit counts."""
    path = variant_file(place)
    try:
        inherited = _names_of_its_paper(path.read_bytes())
        names = runpy.run_path(str(path), init_globals=inherited)
    except Exception as error:  # A student's file can raise anything.
        raise InputError(f"The variant {place} does not run: {type(error).__name__}: {error}") from error
    steps = {step: names[step] for step in SIGNATURES if names.get(step) is not inherited.get(step)}
    if not steps:
        raise InputError(f"The variant {place} defines no step. {'. '.join(SIGNATURES.values())}.")
    return steps


def _names_of_its_paper(code: bytes) -> dict[str, Any]:
    """Return the names of the paper whose steps the code mentions, so that a copied step needs no imports."""
    names: dict[str, Any] = {}
    for paper in (finch, wang):
        if any(step.encode() in code for step in paper.STEPS):
            names |= {name: value for name, value in vars(paper).items() if not name.startswith("__")}
            # Wrapped, so that a step which the file imports is told from one which it only inherits.
            names |= {step: partial(getattr(paper, step)) for step in paper.STEPS}
    return names


def _checked(step: str, function: Step, place: str) -> Step:
    """Return the step, made to show its signature where it fails or returns the wrong shape."""

    def run(call: Step, is_right: Callable[..., bool], *arguments: Any) -> Any:
        name = f"{step} in {place}" if call is function else f"The function from {step} in {place}"
        try:
            result = call(*arguments)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{name} failed with {cause}. {SIGNATURES[step]}.") from error
        try:
            right = is_right(result, *arguments)
        except (TypeError, ValueError):
            right = False
        if not right:
            raise InputError(f"{name} returned {_described(result)}, but {SIGNATURES[step]}.")
        return result

    def checked(*arguments: Any) -> Any:
        result = run(function, _IS_RIGHT[step], *arguments)
        if step == "fit_density":
            return lambda distances: np.asarray(run(result, _is_alike, np.asarray(distances)), float)
        if step == "pair_cluster":
            return [(int(long), int(short)) for long, short in result]
        return np.asarray(result)

    checked.__module__ = "variant"  # `remember` memoises only the library's own functions.
    return checked


def _described(result: Any) -> str:
    text = " ".join(repr(result).split())
    shortened = text if len(text) <= 60 else f"{text[:60]}…"
    return f"{shortened} of shape {result.shape}" if isinstance(result, np.ndarray) else shortened


def _is_distance_matrix(result: Any, sentences: Sequence[Any]) -> bool:
    matrix = np.asarray(result, float)
    if matrix.shape != (len(sentences), len(sentences)):
        return False
    return bool(np.isfinite(matrix).all() and (matrix >= 0).all() and np.allclose(matrix, matrix.T))


def _is_pair_list(result: Any, sentences: Sequence[Any]) -> bool:
    if not isinstance(result, Sequence | np.ndarray):
        return False
    if len(result) == 0:
        return True
    pairs = np.asarray(result)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not np.issubdtype(pairs.dtype, np.integer):
        return False
    return bool(pairs.min() >= 0 and pairs.max() < len(sentences))


def _is_positions(result: Any, sentences: Sequence[str]) -> bool:
    positions = np.asarray(result, float)
    return positions.shape == (len(sentences),) and bool(((positions > 0) & (positions <= 1 + 1e-9)).all())


def _is_alike(result: Any, *arrays: np.ndarray) -> bool:
    values = np.asarray(result, float)
    return values.shape == np.broadcast_shapes(*map(np.shape, arrays)) and bool(np.isfinite(values).all())


_IS_RIGHT: dict[str, Callable[..., bool]] = {
    "edit_distances": _is_distance_matrix,
    "pair_cluster": _is_pair_list,
    "normalized_positions": _is_positions,
    "fit_density": lambda result, distances, bandwidth: callable(result),
    "overall_similarity": _is_alike,
}
