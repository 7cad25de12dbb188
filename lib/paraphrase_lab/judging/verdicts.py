"""What stands when several judges have answered, how far they agree (Wang §3.3), and who they are."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.metrics import cohen_kappa_score

from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.estimates import Bootstrap, Estimate, estimate
from paraphrase_lab.judging.scales import ADEQUACY, SCALES
from paraphrase_lab.judging.store import is_settlement, keys, one_spelling, without_overruled

# The items that a judge skips may be the hard ones, so a mean of too few would mislead.
LEAST_GRADED = 0.95


def settle(judgements: pd.DataFrame) -> pd.Series:
    """Key to value: a settlement, else the most votes, else a main judge's over a checker's.

    A main judge has answered more than half of the keys. A key that is still tied is left out.
    """
    table = one_spelling(judgements)
    is_main = table.groupby("judge")["key"].transform("size") > table["key"].nunique() / 2
    votes = without_overruled(table.assign(vote=len(table) + is_main))
    support = votes.groupby(["key", "value"], as_index=False)["vote"].sum()
    best = support[support["vote"] == support.groupby("key")["vote"].transform("max")]
    return best.drop_duplicates("key", keep=False).set_index("key")["value"]


def judges_answers(judgements: pd.DataFrame) -> pd.DataFrame:
    """A row per key and a column per judge, the busiest first. Settlements are not independent: left out."""
    own = one_spelling(judgements[~is_settlement(judgements)]).drop_duplicates(["key", "judge"], keep="last")
    table = own.pivot(index="key", columns="judge", values="value").rename_axis(columns=None)
    return table[sorted(table.columns, key=lambda judge: (-table[judge].count(), judge.casefold()))]


def conflicts(judgements: pd.DataFrame) -> pd.DataFrame:
    """The keys on which judges differ: a column per judge, and `settled`, missing while it is open."""
    table = judges_answers(judgements)
    table = table[table.nunique(axis="columns") > 1]
    return table.assign(settled=settle(judgements).reindex(table.index))


def grades(items: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    """The items with `adequacy`, `natural` and `good` (natural, and 4 or 5), each a mean over the judges.

    A settlement replaces the judges' answers. A `system` with under 95% of an answer has NaN throughout.
    """
    table = one_spelling(judgements).reindex(columns=["key", "judge", "value", "natural"])
    answers = table[[]].assign(adequacy=table["value"], natural=table["natural"].map({"yes": 1, "no": 0}))
    answers = answers.astype(float)
    settled = answers.where(is_settlement(table), axis="index").groupby(table["key"]).transform("mean")
    answers = settled.fillna(answers)
    answers["good"] = answers["natural"] * (answers["adequacy"] >= 4)
    means = answers.groupby(table["key"]).mean().reindex(keys(items, ADEQUACY))
    if "system" in items:
        means = means.where(means.notna().groupby(items["system"].array).transform("mean") >= LEAST_GRADED)
    return items.assign(**{name: means[name].to_numpy() for name in answers.columns})


def kappa(
    first: ArrayLike, second: ArrayLike, units: ArrayLike, *, weights: str | None = None, seed: int = 0
) -> Estimate:
    """Cohen's κ of two judges' answers, on the rows that both have. The interval redraws whole `units`.

    `weights` is None, "linear" or "quadratic". NaN if they share no row, or used one value only.
    """
    if weights is not None:
        require_choice("weights", weights, ("linear", "quadratic"))
    columns = {"first": np.asarray(first), "second": np.asarray(second), "unit": np.asarray(units)}
    if len({column.shape for column in columns.values()}) > 1:
        raise InputError("first, second and units differ in length; give each a row per item.")
    both = pd.DataFrame(columns).dropna(subset=["first", "second"])
    ranks, used = pd.factorize(both[["first", "second"]].to_numpy().ravel(), sort=True)
    if len(used) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    # Weights measure distance along the whole scale, the grades that nobody gave included.
    if scale := next((scale for scale in SCALES if all(map(scale.parse, used))), None):
        ranks = np.array([scale.values.index(scale.parse(value)) for value in used])[ranks]
    # Rows with the same two answers are one weighted row, which keeps a thousand redraws quick.
    cells, cell_of_row = np.unique(ranks.reshape(-1, 2), axis=0, return_inverse=True)
    labels = np.arange(ranks.max() + 1)

    def of_redraw(times: np.ndarray) -> float:
        counts = np.bincount(cell_of_row.ravel(), times)
        return cohen_kappa_score(*cells.T, labels=labels, weights=weights, sample_weight=counts)

    # A redraw with one value only has no κ, and scikit-learn would warn of each.
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        return estimate(Bootstrap(both["unit"], seed).apply(of_redraw))


def by_people(judgements: pd.DataFrame) -> bool:
    """Whether there are judgements, and every one is by a declared person."""
    return set(judgements.get("kind", [])) == {"person"}


def credit(judgements: pd.DataFrame) -> str:
    """Who judged, for a title."""
    table = one_spelling(judgements).reindex(columns=["judge", "kind"]).drop_duplicates()
    is_model = table["kind"] == "model"
    names = {
        judge if kind == "person" else f"{judge} (undeclared)" for judge, kind in table[~is_model].to_numpy()
    }
    parts = ["model-labelled"] if is_model.any() else []
    if names:
        parts.append(f"judged by {', '.join(sorted(names))}")
    return " and ".join(parts) or "not judged"
