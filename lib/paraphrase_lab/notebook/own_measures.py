"""A user's own similarity: a function named in a parameter, or a file of scores for the labelled pairs."""

import math
import pkgutil
import re
import runpy
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from paraphrase_lab.corpora.columns import JSON_SUFFIXES, Layout, read_table, whole_number
from paraphrase_lab.corpora.sources import list_files, only_file
from paraphrase_lab.corpora.tables import read_sheets
from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.similarity import ALL_MEASURES, Measure, encode
from paraphrase_lab.judging import CATEGORY, keys
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.text.digest import pair_digest

FUNCTION = re.compile(r"(.+):(\w+)")
TEXTS = ["text_a", "text_b"]
LAYOUT = Layout(
    headings={name: name.replace("_", "") for name in ["pair", *PAIR, *TEXTS]}
    | {"score": r"scores?|similarity|sim"},
    required=["score"],
    example="",
)


def load_measure(given: Measure) -> Measure:
    """The function behind `module:function` or `file.py:function`. Any other measure stays as it is."""
    if callable(given) or given in ALL_MEASURES:
        return given
    if not (parts := FUNCTION.fullmatch(given)):
        raise InputError(f"The measure is {given!r}; give module:function, or {', '.join(ALL_MEASURES)}.")
    path = Path(parts[1]).expanduser()
    is_file = path.suffix == ".py"
    if (home := str(path.resolve().parent if is_file else Path.cwd())) not in sys.path:
        sys.path.append(home)
    try:
        function = runpy.run_path(str(path)).get(parts[2]) if is_file else pkgutil.resolve_name(given)
    except (ImportError, AttributeError, OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"Cannot load {given} ({error}); give module:function or file.py:function."
        ) from error
    if not callable(function):
        raise InputError(
            f"{parts[1]} has no function {parts[2]}; give one that takes two lists of sentences."
        )
    return function


def save_pairs_to_score(run: Recorder, pairs: pd.DataFrame) -> Path:
    """The pairs without their labels. If the user has filled in this very file, it is left alone."""
    path = Path(run.parameters.out, "tables", f"{run.name}_pairs_to_score.csv")
    sources = [each for each in (run.parameters.systems or {}).values() if isinstance(each, str)]
    if path.is_file() and path.resolve() in [Path(each).expanduser().resolve() for each in sources]:
        return path
    table = pd.concat([_names(pairs), pairs[[*PAIR, *TEXTS]]], axis=1)
    return run.save_table(table, "pairs_to_score")


def own_scores(source: Measure, pairs: pd.DataFrame, encoding: str | None = None) -> np.ndarray:
    """A finite score for each of the pairs, from a function, the name of one, or a file of scores."""
    if isinstance(source, str) and source not in ALL_MEASURES and not FUNCTION.fullmatch(source):
        return _read_scores(source, pairs, encoding)
    rows, texts = pd.factorize(pairs[TEXTS].to_numpy().ravel())
    return encode(texts, load_measure(source)).paired(rows[::2], rows[1::2])


def _names(pairs: pd.DataFrame) -> pd.Series:
    """A name for each pair that no spreadsheet takes for a number or a date."""
    ends = (sorted([f"{a}#{i}", f"{b}#{j}"]) for a, i, b, j in pairs[PAIR].to_numpy())
    return pd.Series([pair_digest(*each) for each in ends], pairs.index, name="pair", dtype=str)


def _number(text: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _score_table(source: str, encoding: str | None) -> pd.DataFrame:
    file = only_file(list_files(Path(source).expanduser(), encoding=encoding), source)
    rows = [] if file.suffix in JSON_SUFFIXES else next(iter(read_sheets(file).values()), [])
    if rows and all(len(cells) == 1 for _, cells in rows) and math.isfinite(_number(rows[0][1][0])):
        return pd.DataFrame({"score": {number: cells[0] for number, cells in rows}})
    if rows and len(rows[0][1]) == 2 and not rows[0][1][0]:  # pandas writes its row numbers with no heading.
        numbered = {cells[0]: (number, cells[-1] * (len(cells) == 2)) for number, cells in rows[1:]}
        if set(numbered) == set(places := [str(place) for place in range(len(rows) - 1)]):
            return pd.DataFrame({"score": dict(numbered[place] for place in places)})
    try:
        return read_table(file, LAYOUT, None)
    except InputError as error:
        if "columns=" not in str(error):  # That remedy is for the readers which have such an argument.
            raise
        raise InputError(
            f"{source} has no column headed score; add one to the pairs to score, or give one number a line."
        ) from error


def _read_scores(source: str, pairs: pd.DataFrame, encoding: str | None) -> np.ndarray:
    table = _score_table(source, encoding)
    wanted = _names(pairs)
    if "pair" in table and table.pair.isin(wanted).any():
        given = table.pair
    elif set(PAIR) <= set(table):
        numbers = {
            name: [whole_number(text, f"{source}, row {row}") for row, text in table[name].items()]
            for name in PAIR[1::2]
        }
        given = _names(table.assign(**numbers))
    elif set(TEXTS) <= set(table):
        given, wanted = (keys(each[TEXTS].replace("^'", "", regex=True), CATEGORY) for each in (table, pairs))
    elif table.shape[1] > 1 or any(table.attrs.get("unused", [])):  # Its rows may have been sorted.
        raise InputError(f"{source} does not say which pair a score is for; keep the column pair.")
    elif len(table) != len(pairs):
        raise InputError(f"{source} has {len(table):,} scores for {len(pairs):,} pairs; give one for each.")
    else:
        given = wanted
    found: dict[str, float] = {}
    asked = set(wanted)
    for name, (row, text) in zip(given, table.score.items(), strict=True):
        if name not in asked:
            continue
        if not math.isfinite(score := _number(text)):
            raise InputError(f"{source}, row {row}: the score is {text[:40]!r}; give a finite number.")
        if found.setdefault(name, score) != score:
            raise InputError(f"{source}, row {row} gives a pair a second, different score; keep one.")
    if len(missing := pairs[~wanted.isin(found.keys())]):
        a, i, b, j = missing[PAIR].iloc[0]
        raise InputError(
            f"{source} has no score for {len(missing):,} of {len(pairs):,} pairs, such as sentence {i} "
            f"of {a} with sentence {j} of {b}; score every row of the pairs to score."
        )
    return wanted.map(found).to_numpy(float)
