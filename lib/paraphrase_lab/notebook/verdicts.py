"""The verdict on each claim in `data/claims.csv`, from each corpus's results."""

from collections.abc import Mapping
from math import nan
from typing import Any

import pandas as pd
from packaging.version import Version

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.report import Sources, value_at

FEWEST_MATCHES = 10  # With fewer in the test set, F1 is mostly luck.
_NO_ESTIMATE = Estimate(nan, nan, nan)


def read_claims() -> pd.DataFrame:
    """Return the table of claims: each one's `id` and `text`, the `path` of its estimate, and its rule."""
    return pd.read_csv(resource("data", "claims.csv"), keep_default_na=False, dtype={"since": str})


def weigh_claims(sources: Sources, part: str) -> pd.DataFrame:
    """Return a row for each claim of a part, "groups" or "documents", and each `corpus`.

    It has the claim's columns, its `estimate`, its `verdict`, and `why` where that is "untested".
    """
    claims = read_claims()
    rows = []
    for claim in claims[claims["part"] == part].to_dict("records"):
        for corpus, entries in sources.items():
            found = _estimate(entries, claim["path"]) if _is_todays_test(claim, entries) else _NO_ESTIMATE
            why = _why_untested(claim, found, entries)
            verdict = "untested" if why else _verdict(claim, found, entries)
            rows.append({**claim, "corpus": corpus, "estimate": found, "verdict": verdict, "why": why})
    return pd.DataFrame(rows, columns=[*claims, "corpus", "estimate", "verdict", "why"])


def _estimate(entries: Mapping[str, Any], path: str) -> Estimate:
    stored = value_at(entries, path) or {}
    return Estimate(*pd.Series(stored, dtype=object).reindex(Estimate._fields).astype(float))


def _is_todays_test(claim: Mapping[str, Any], entries: Mapping[str, Any]) -> bool:
    """Return whether the results were written since the claim's test last changed."""
    entry = entries.get(claim["path"][:2])
    if not entry or not claim["since"]:
        return True
    return Version(entry["versions"]["paraphrase-lab"]) >= Version(claim["since"])


def _why_untested(claim: Mapping[str, Any], found: Estimate, entries: Mapping[str, Any]) -> str:
    """Return why the evidence cannot carry a verdict, or "" if it can."""
    obstacle = value_at(entries, claim["no_verdict_if"])
    if obstacle:
        return obstacle if isinstance(obstacle, str) else "T2 is the same task as T1"
    if pd.isna(found.value):
        return "not measured"
    if pd.isna(found.low):
        return "it has no interval"
    entry = entries[claim["path"][:2]]
    if entry["corpus"]["model_written"]:
        return "model-written"
    if claim["needs_people"] and not entry["values"].get("by_people"):
        return "not labelled by people"
    if claim["matches"] and (value_at(entries, claim["matches"]) or 0) < FEWEST_MATCHES:
        return "too few matches"
    return ""


def _verdict(claim: Mapping[str, Any], found: Estimate, entries: Mapping[str, Any]) -> str:
    if found.low <= claim["bound"] <= found.high:
        return "inconclusive"
    side = "above" if found.low > claim["bound"] else "below"
    if side != claim["side"]:
        return "contradicted"
    # Where matches are rare, accuracy rises by accepting fewer pairs, so it must also beat accepting none.
    if claim["also"] and not _estimate(entries, claim["also"]).low > 0:
        return "inconclusive"
    return "supported"
