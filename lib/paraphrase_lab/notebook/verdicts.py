"""The verdict on each claim in `data/claims.csv`, from each corpus's results."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from paraphrase_lab.estimates import Estimate
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.report import Sources, value_at

FEWEST_MATCHES = 10  # With fewer in the test set, F1 is mostly luck.


def weigh_claims(sources: Sources, part: str) -> pd.DataFrame:
    """A row per claim on "groups" or "documents", and per `corpus`: its `estimate`, `verdict` and `why`."""
    claims = pd.read_csv(resource("data", "claims.csv"), keep_default_na=False)
    rows = []
    for claim in claims[claims["part"] == part].to_dict("records"):
        for corpus, entries in sources.items():
            found = _estimate(entries, claim["path"])
            verdict, why = _verdict(claim, found, entries)
            rows.append({**claim, "corpus": corpus, "estimate": found, "verdict": verdict, "why": why})
    return pd.DataFrame(rows, columns=[*claims, "corpus", "estimate", "verdict", "why"])


def _estimate(entries: Mapping[str, Any], path: str) -> Estimate:
    return Estimate(*pd.Series(value_at(entries, path), dtype=object).reindex(Estimate._fields).astype(float))


def _verdict(claim: Mapping[str, Any], found: Estimate, entries: Mapping[str, Any]) -> tuple[str, str]:
    if pd.isna(found.low):
        return "untested", "not measured"
    entry = entries[claim["path"][:2]]
    obstacles = {
        claim["never"]: claim["never"],
        "model-written": entry["corpus"]["model_written"],
        "not labelled by people": claim["needs_people"] and not entry["values"].get("by_people"),
        "too few matches": claim["matches"] and (value_at(entries, claim["matches"]) or 0) < FEWEST_MATCHES,
    }
    if why := next((why for why, applies in obstacles.items() if applies), ""):
        return "untested", why
    side = "above" if found.low > claim["bound"] else "below" if found.high < claim["bound"] else ""
    if side != claim["side"]:
        return "contradicted" if side else "inconclusive", ""
    if claim["also"] and not _estimate(entries, claim["also"]).low > 0:
        return "inconclusive", "refusing every pair does as well"
    return "supported", ""
