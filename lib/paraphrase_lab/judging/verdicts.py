"""Which answer stands when several judges have answered, how far they agree, and who they are."""

import warnings
from collections import Counter
from itertools import combinations
from pathlib import PurePath

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.metrics import cohen_kappa_score

from paraphrase_lab.corpora.columns import TABLE_SUFFIXES
from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.estimates import Bootstrap, Estimate, estimate
from paraphrase_lab.judging.scales import ADEQUACY, NATURAL, SCALES, Scale
from paraphrase_lab.judging.store import (
    ALL_COLUMNS,
    is_settlement,
    keys,
    one_spelling,
    without_overruled,
    without_replaced,
)

# The items that a judge skips may be the hard ones, so a mean of too few would mislead.
LEAST_GRADED = 0.95


def settle(judgements: pd.DataFrame) -> pd.Series:
    """Return the value that stands for each key. A key whose judges are tied is left out.

    A person's answer replaces a model's, and a settlement overrules the judges. Otherwise the most votes
    win. A tie goes to a judge of more than half the keys, and one between paraphrase and related to related.
    """
    table = one_spelling(judgements)
    answered = table.groupby("judge")["key"].transform("size")
    table = without_overruled(table.assign(is_main=answered > table["key"].nunique() / 2))
    support = table.groupby(["key", "value"], as_index=False)["is_main"].agg(votes="size", main_votes="sum")
    for count in ("votes", "main_votes"):
        support = support[support[count] == support.groupby("key")[count].transform("max")]
    stands = support.drop_duplicates("key", keep=False).set_index("key")["value"]
    # Who says "paraphrase" also grants that a part of one sentence restates a part of the other.
    paraphrases = support.loc[support["value"] == "paraphrase", "key"]
    related = support[(support["value"] == "related") & support["key"].isin(paraphrases)]
    return pd.concat([stands, related.set_index("key")["value"]]).sort_index()


def judges_answers(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return a row per key and a column per judge, the busiest first. Settlements are left out."""
    own = one_spelling(judgements[~is_settlement(judgements)]).drop_duplicates(["key", "judge"], keep="last")
    table = own.pivot(index="key", columns="judge", values="value").rename_axis(columns=None)
    return table[sorted(table.columns, key=lambda judge: (-table[judge].count(), judge.casefold()))]


def two_judges(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the answers of the two judges whose agreement matters most, on the keys that both answered.

    Two people come first, then a person and a model, then two models; among those, the two who share the
    most keys. The table is empty if no two judges share a key.
    """
    answers = judges_answers(judgements)
    table = one_spelling(judgements).reindex(columns=ALL_COLUMNS)
    models = set(table.loc[table["kind"] == "model", "judge"])
    shared = [answers[list(pair)].dropna() for pair in combinations(answers.columns, 2)]
    shared = [both for both in shared if len(both)]
    return max(shared, key=lambda both: (len(set(both.columns) - models), len(both)), default=pd.DataFrame())


def conflicts(judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the keys on which judges differ: a column per judge, and `settled`, missing while it is open."""
    table = judges_answers(without_replaced(judgements))
    table = table[table.nunique(axis="columns") > 1]
    return table.assign(settled=settle(judgements).reindex(table.index))


def grades(items: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    """Return the items with `adequacy`, `natural` and `good` (natural, and 4 or 5), as means over the judges.

    A person's answer replaces a model's, and a settlement overrules the judges. A `system` that lacks an
    answer for more than 5% of its items has NaN throughout.
    """
    table = one_spelling(judgements).reindex(columns=ALL_COLUMNS)
    table["adequacy"] = table["value"].astype(float)
    table["fluent"] = table["natural"].map({"yes": 1, "no": 0}).astype(float)
    natural = without_overruled(table[table["natural"].isin(NATURAL.values)]).groupby("key")["fluent"].mean()

    graded = without_overruled(table)
    # Where the judges whose grades stand skipped naturalness, the others' answer to it is kept.
    is_skipped = graded.groupby("key")["fluent"].transform("count") == 0
    fluent = graded["fluent"].mask(is_skipped, graded["key"].map(natural))
    good = fluent.where((graded["adequacy"] >= 4) | fluent.isna(), 0.0)

    means = graded.assign(good=good).groupby("key")[["adequacy", "good"]].mean()
    means = means.assign(natural=natural).reindex(keys(items, ADEQUACY))
    if "system" in items:
        means = means.where(means.notna().groupby(items["system"].array).transform("mean") >= LEAST_GRADED)
    return items.assign(**{name: means[name].to_numpy(float) for name in ("adequacy", "natural", "good")})


def kappa(
    first: ArrayLike,
    second: ArrayLike,
    units: ArrayLike | Bootstrap,
    *,
    weights: str | None = None,
    seed: int = 0,
) -> Estimate:
    """Return Cohen's κ of two judges' answers, on the rows that both answered. A blank is no answer.

    `weights` is None, "linear" or "quadratic". The interval resamples whole `units`, each row's group or
    topic; a `Bootstrap` of the rows will also do. κ is NaN if the judges share no row or used one value.
    """
    if weights is not None:
        require_choice("weights", weights, ("linear", "quadratic"))
    arrays = {"first": np.asarray(first, object), "second": np.asarray(second, object)}
    if not isinstance(units, Bootstrap):
        arrays["units"] = np.asarray(units)
    if len({array.shape for array in arrays.values()}) > 1:
        raise InputError("first, second and units differ in length; give each a row per item.")
    both = pd.DataFrame(arrays)
    for judge in ("first", "second"):
        both = both[both[judge].notna() & (both[judge].astype(str).str.strip() != "")]
    ranks = _ranks(both[["first", "second"]].to_numpy().ravel())
    if len(set(ranks)) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    # Rows with the same two answers are one weighted row, which keeps a thousand resamples quick.
    cells, cell_of_row = np.unique(ranks.reshape(-1, 2), axis=0, return_inverse=True)
    labels = np.arange(ranks.max() + 1)

    def of_resample(times: np.ndarray) -> float:
        counts = np.bincount(cell_of_row.ravel(), times)
        if not counts.any():
            return np.nan
        return cohen_kappa_score(*cells.T, labels=labels, weights=weights, sample_weight=counts)

    # A resample with one value only has no κ, and scikit-learn would warn of each.
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        if isinstance(units, Bootstrap):
            return estimate(units.apply(lambda times: of_resample(times[both.index])))
        return estimate(Bootstrap(both["units"], seed).apply(of_resample))


def _ranks(answers: np.ndarray) -> np.ndarray:
    """Return each answer's place on its scale, so that weights also count the grades that nobody gave."""
    for scale in SCALES:
        values = [scale.parse(answer) for answer in answers]
        if all(values):
            return np.array([scale.values.index(value) for value in values], int)
    return pd.factorize(answers, sort=True)[0]


def by_people(judgements: pd.DataFrame) -> bool:
    """Return whether there are judgements, and every one that counts is by a declared person."""
    return set(without_replaced(judgements.reindex(columns=ALL_COLUMNS))["kind"]) == {"person"}


def credit(judgements: pd.DataFrame) -> str:
    """Return whose answers count, for a caption. Whoever answered only some of the keys has their count."""
    table = without_replaced(one_spelling(judgements)).reindex(columns=ALL_COLUMNS)
    total = table["key"].nunique()

    def described(name: str, rows: pd.DataFrame, *remarks: str) -> str:
        count = rows["key"].nunique()
        if count < total:
            remarks = (*remarks, f"{count:,} of {total:,}")
        return f"{name} ({', '.join(remarks)})" if remarks else name

    is_model = table["kind"] == "model"
    parts = [described("model-labelled", table[is_model])] if is_model.any() else []
    names = []
    for judge, rows in table[~is_model].groupby("judge"):
        if "person" in set(rows["kind"]):
            names.append(described(str(judge), rows))
        elif PurePath(str(judge)).suffix.lower() in TABLE_SUFFIXES:
            parts.append(described(f"labels from {judge}", rows))
        else:
            names.append(described(str(judge), rows, "undeclared"))
    if names:
        parts.append(f"judged by {', '.join(names)}")
    return " and ".join(parts) or "not judged"


def graded_by(
    items: pd.DataFrame, judgements: pd.DataFrame, *, scale: Scale = ADEQUACY, by: str = "system"
) -> pd.Series:
    """Return, for each value of the items' column `by`, the judges whose answers count for those items.

    A judge of only some of them has their share. Rows of a table whose judges differ should say so.
    """
    table = without_replaced(one_spelling(judgements))
    table = table[~is_settlement(table) | ~table["key"].duplicated(keep=False)]
    named = {}
    for row, own_keys in keys(items, scale).groupby(items[by].array, sort=False):
        own = table[table["key"].isin(own_keys)]
        total = own["key"].nunique()
        counts = sorted(Counter(own["judge"]).items())
        names = [judge if count == total else f"{judge} ({count} of {total})" for judge, count in counts]
        named[row] = "; ".join(names) or "nobody"
    return pd.Series(named, dtype=str, name="Graded by")
