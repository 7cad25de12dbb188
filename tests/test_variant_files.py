import inspect
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import paraphrase_lab as lab
from paraphrase_lab import finch, wang
from paraphrase_lab.notebook.variants import SIGNATURES, load_variants

BOTH = SimpleNamespace(STEPS=tuple(SIGNATURES))
WORDS = [["a"], ["a", "b"], ["a", "b", "c"]]


@pytest.fixture
def steps_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(code, place="mine.py"):
        Path("mine.py").write_text(code)
        return load_variants({"Mine": place}, BOTH)["Mine"]

    return load


@pytest.mark.parametrize("place", ["mine.py", "mine"])
def test_an_edit_counts_at_once_even_through_the_memo(steps_of, place):
    for long in (1, 2):
        step = steps_of(f"def pair_cluster(sentences): return [({long}, 0)]", place)["pair_cluster"]
        assert lab.remember(step, WORDS) == [(long, 0)]


@pytest.mark.parametrize(
    ("code", "message"),
    [("def pair_clusters(s): ...", r"no step.*pair_cluster\(sentences\)"), ("def (", "SyntaxError")],
)
def test_a_file_without_a_step_is_refused(steps_of, code, message):
    with pytest.raises(lab.InputError, match=message):
        steps_of(code)


def test_a_missing_file_is_named():
    with pytest.raises(lab.InputError, match="nowhere.py"):
        load_variants({"Mine": "nowhere.py"}, BOTH)


@pytest.mark.parametrize(
    ("step", "result", "arguments"),
    [
        ("edit_distances", "[1, 2, 3]", [WORDS]),
        ("edit_distances", "[[0, 1, 1], [2, 0, 1], [1, 1, 0]]", [WORDS]),
        ("pair_cluster", "[(a[0][1], a[0][0])]", [WORDS]),
        ("pair_cluster", "[(3, 0)]", [WORDS]),
        ("pair_cluster", "None", [WORDS]),
        ("pair_cluster", "1 / 0", [WORDS]),
        ("normalized_positions", "[0, 0.5]", [["One.", "Two."]]),
        ("normalized_positions", "[1]", [["One.", "Two."]]),
        ("fit_density", "[1.0]", [np.array([0.1]), 0.1]),
        ("overall_similarity", "1.0", [np.ones(2), np.ones(2)]),
        ("overall_similarity", "a[0] * float('nan')", [np.ones(2), np.ones(2)]),
    ],
)
def test_a_wrong_shape_shows_the_signature(steps_of, step, result, arguments):
    with pytest.raises(lab.InputError, match=rf"mine.py.*{step}\(\w+"):
        steps_of(f"def {step}(*a): return {result}")[step](*arguments)


def test_the_fitted_density_is_checked_too(steps_of):
    density = steps_of("def fit_density(d, h): return lambda x: 1.0")["fit_density"]([0.1], 0.1)
    with pytest.raises(lab.InputError, match=r"fit_density\(distances, bandwidth\)"):
        density(np.zeros(3))


@pytest.mark.parametrize("step", [getattr(paper, name) for paper in (finch, wang) for name in paper.STEPS])
def test_a_step_copied_or_imported_from_its_paper_is_the_only_one_found(steps_of, step):
    assert list(steps_of(inspect.getsource(step))) == [step.__name__]
    assert list(steps_of(f"from {step.__module__} import {step.__name__}")) == [step.__name__]


def test_a_copied_step_runs_without_imports(steps_of):
    copied = steps_of(inspect.getsource(finch.edit_distances))["edit_distances"]
    assert copied(WORDS).tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
