"""Blind sheets, stored judgements and agreement; `docs/judging.md` is the manual.

Items are a table with `text_a` and `text_b`. Judgements are a table of `key, judge, value, kind, natural`.

- The questions: `ADEQUACY`, `CATEGORY`, `FRAGMENT`.
- Asking and reading: `collect`, `gather`, `report`, `keys`, `save`, `load`.
- What stands: `settle`, `conflicts`, `grades`.
- Who judged, and how far they agree: `by_people`, `credit`, `judges_answers`, `kappa`.
"""

from paraphrase_lab.judging.collect import collect, gather, report
from paraphrase_lab.judging.scales import ADEQUACY, CATEGORY, FRAGMENT
from paraphrase_lab.judging.store import keys, load, save
from paraphrase_lab.judging.verdicts import (
    by_people,
    conflicts,
    credit,
    grades,
    judges_answers,
    kappa,
    settle,
)

__all__ = ["ADEQUACY", "CATEGORY", "FRAGMENT", "collect", "gather", "keys", "load", "report", "save"]
__all__ += ["by_people", "conflicts", "credit", "grades", "judges_answers", "kappa", "settle"]
