"""Blind sheets, stored judgements and agreement; `docs/judging.md` is the manual.

Items are a table with `text_a` and `text_b`. Judgements are a table of `key, judge, value, kind, natural`.
"""

from paraphrase_lab.judging.collect import collect, gather, report
from paraphrase_lab.judging.scales import ADEQUACY, CATEGORY, FRAGMENT
from paraphrase_lab.judging.store import keys, load, save
from paraphrase_lab.judging.verdicts import (
    by_people,
    conflicts,
    credit,
    graded_by,
    grades,
    judges_answers,
    kappa,
    settle,
    two_judges,
)

__all__ = [
    "ADEQUACY",
    "CATEGORY",
    "FRAGMENT",
    "by_people",
    "collect",
    "conflicts",
    "credit",
    "gather",
    "graded_by",
    "grades",
    "judges_answers",
    "kappa",
    "keys",
    "load",
    "report",
    "save",
    "settle",
    "two_judges",
]
