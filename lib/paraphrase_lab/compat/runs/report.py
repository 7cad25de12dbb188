from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from paraphrase_lab.runs.claims import FAILS, HOLDS, Claim
from paraphrase_lab.runs.display import written
from paraphrase_lab.runs.report import Sources

_MARKS = {HOLDS: "✓ ", FAILS: "✗ "}


def claims_table(claims: Sequence[Claim], sources: Sources) -> pd.DataFrame:
    table = pd.DataFrame(
        {"The paper": [c.paper for c in claims], "Rule": [c.rule for c in claims]}, [c.text for c in claims]
    )
    for heading, entries in sources.items():
        table[heading] = [_finding(claim, entries) for claim in claims]
    return table


def _finding(claim: Claim, entries: Mapping[str, Any]) -> str:
    (verdict, why), ours = claim.verdict(entries), written(claim.estimate(entries), claim.pattern)
    return _MARKS.get(verdict, "") + verdict + f" ({why})" * bool(why) + f": {ours}" * (ours != "–")
