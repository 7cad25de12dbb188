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

from paraphrase_lab.corpora.columns import Layout, read_table, whole_number
from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.sources import list_files, only_file
from paraphrase_lab.corpora.tables import is_workbook
from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import PAIR
from paraphrase_lab.extraction.similarity import ALL_MEASURES, Measure, encode
from paraphrase_lab.judging import CATEGORY, keys
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.text.digest import pair_digest

FUNCTION = re.compile(r"(.+):(\w+)")
THOUSANDS = r"\s*[-+−]?[1-9]\d{0,2}(,\d{3})+\s*"
TEXTS = ["text_a", "text_b"]
LAYOUT = Layout(
    headings={name: name.replace("_", "") for name in ["pair", *PAIR, *TEXTS]}
    | {"score": r"scores?|similarity|sim"},
    required=["score"],
    example="",
)


def load_measure(given: Measure) -> Measure:
    """Return the function of `module:function` or `file.py:function`. Other measures stay as they are."""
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
    """Return the file of the pairs without their labels. One that the user has filled in is left alone."""
    path = Path(run.parameters.out, "tables", f"{run.name}_pairs_to_score.csv")
    sources = [each for each in (run.parameters.systems or {}).values() if isinstance(each, str)]
    named = {Path(each).expanduser().resolve() for each in sources}
    for own in (path, path.with_suffix(".jsonl")):
        if own.is_file() and own.resolve() in named:
            return own
    table = pd.concat([_names(pairs), pairs[[*PAIR, *TEXTS]]], axis=1)
    return run.save_table(table, "pairs_to_score")


def own_scores(
    source: Measure, pairs: pd.DataFrame, *, encoding: str | None = None, language: str = "en"
) -> np.ndarray:
    """Return a finite score for each pair, from a function, the name of one, or a file of scores."""
    if isinstance(source, str) and source not in ALL_MEASURES and not FUNCTION.fullmatch(source):
        return _read_scores(source, pairs, encoding)
    rows, texts = pd.factorize(pairs[TEXTS].to_numpy().ravel())
    return encode(texts, load_measure(source), language=language).paired(rows[::2], rows[1::2])


def _names(pairs: pd.DataFrame) -> pd.Series:
    """Return a name for each pair that no spreadsheet takes for a number or a date."""
    ends = (sorted([f"{a}#{i}", f"{b}#{j}"]) for a, i, b, j in pairs[PAIR].to_numpy())
    return pd.Series([pair_digest(*each) for each in ends], pairs.index, name="pair", dtype=str)


def _read_scores(source: str, pairs: pd.DataFrame, encoding: str | None) -> np.ndarray:
    table = _score_table(source, encoding)
    given, wanted = _names_in_file(table, pairs, source)
    table = table.assign(pair=given)[given.isin(wanted)]
    if set(TEXTS) <= set(table):
        _require_same_sentences(table, pairs.assign(pair=wanted), source)
    found: dict[str, float] = {}
    for row, name, score in zip(table.index, table.pair, _numbers(table.score, source), strict=True):
        if found.setdefault(name, score) != score:
            raise InputError(f"{source}, row {row} gives a pair a second, different score; keep one.")
    missing = pairs[~wanted.isin(found.keys())]
    if len(missing):
        a, i, b, j = missing[PAIR].iloc[0]
        raise InputError(
            f"{source} has no score for {len(missing):,} of {len(pairs):,} pairs, such as sentence {i} "
            f"of {a} with sentence {j} of {b}; score every row of the pairs to score."
        )
    return wanted.map(found).to_numpy(float)


def _score_table(source: str, encoding: str | None) -> pd.DataFrame:
    """Return the text cells, by row number, of a table with a column `score` or of one number a line."""
    file = only_file(list_files(Path(source).expanduser(), encoding=encoding), source)
    if not is_workbook(file):
        lines = pd.Series(decode(file).strip().splitlines(), dtype=object)
        lines.index += 1
        if len(lines) and math.isfinite(_number(lines[1])):
            return pd.DataFrame({"score": lines})
    try:
        return read_table(file, LAYOUT, None)
    except InputError as error:
        if "columns=" not in str(error):  # That remedy is for the readers which have such an argument.
            raise
        raise InputError(
            f"{source} has no column headed score; add one to the pairs to score, "
            "or give one number a line, with a decimal point."
        ) from error


def _names_in_file(table: pd.DataFrame, pairs: pd.DataFrame, source: str) -> tuple[pd.Series, pd.Series]:
    """Return a name for each row of the file and for each of our pairs, from what the file says of them."""
    wanted = _names(pairs)
    if "pair" in table and table.pair.isin(wanted).any():
        return table.pair, wanted
    if set(PAIR) <= set(table):
        numbers = {
            name: [whole_number(text, f"{source}, row {row}") for row, text in table[name].items()]
            for name in ("sentence_a", "sentence_b")
        }
        return _names(table.assign(**numbers)), wanted
    if set(TEXTS) <= set(table):
        return _text_keys(table), _text_keys(pairs)
    if table.shape[1] > 1 or any(table.attrs.get("unused", [])):  # Its rows may have been sorted.
        raise InputError(f"{source} does not say which pair a score is for; keep the column pair.")
    if len(table) != len(pairs):
        raise InputError(f"{source} has {len(table):,} scores for {len(pairs):,} pairs; give one for each.")
    return wanted.set_axis(table.index), wanted


def _text_keys(pairs: pd.DataFrame) -> pd.Series:
    """Return a key for each row's two sentences. A workbook made from our CSV file keeps our apostrophe."""
    return keys(pairs[TEXTS].replace("^'+", "", regex=True), CATEGORY)


def _require_same_sentences(table: pd.DataFrame, pairs: pd.DataFrame, source: str) -> None:
    """Refuse scores for other sentences, as after an edit to a document or a change of `splitting`."""
    ours = dict(zip(pairs.pair, _text_keys(pairs), strict=True))
    others = table[table.pair.map(ours) != _text_keys(table)]
    if len(others):
        first, second = (text[:40] for text in others[TEXTS].iloc[0])
        raise InputError(
            f"{source}, row {others.index[0]} quotes {first!r} and {second!r}, but this run has other "
            "sentences there; score its pairs again, or give the documents and `splitting` that you scored."
        )


def _numbers(cells: pd.Series, source: str) -> list[float]:
    """Return the cells as finite numbers. 12,500 is 12.5 only if another cell shows a decimal comma."""
    with_comma = cells[cells.str.contains(",")]
    if len(with_comma) and with_comma.str.fullmatch(THOUSANDS).all():
        raise InputError(
            f"{source}, row {with_comma.index[0]}: the comma in {with_comma.iloc[0]!r} may mark thousands "
            "or decimals; write the scores with a decimal point and no other separator."
        )
    numbers = [_number(text.replace(",", ".")) for text in cells]
    for (row, text), number in zip(cells.items(), numbers, strict=True):
        if not math.isfinite(number):
            raise InputError(f"{source}, row {row}: the score is {text[:40]!r}; give a finite number.")
    return numbers


def _number(text: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", text).replace("−", "-"))
    except ValueError:
        return math.nan
